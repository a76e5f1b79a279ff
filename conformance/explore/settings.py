"""What a script can set in a job of any kind."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from conformance import labels
from conformance.kube.objects import WORKLOAD_PRIORITY_CLASS
from conformance.scenario.adapter import Adapter, Draft
from conformance.scenario.pods import IMAGE, cpu
from conformance.scenario.scenario import Scenario

_OPTIONS: dict[str, list[Any]] = {
    "cleanPodPolicy": ["Running", "All", "None"],
    "minAvailable": [2, 1, 3],
    "scheduleTimeoutSeconds": [30, 60],
}
_OWN = "example.com/own"


@dataclass(frozen=True)
class JobSetting:
    """One field of a job, with the values that scripts may give it."""

    values: list[Any]
    write: Callable[[Scenario, Draft, Any], object]
    topic: str
    """Findings that differ only in settings of one topic are taken to have one cause."""
    editable: bool = True
    harmless: bool = False
    """Changing it is no reason to stop a Pod."""


def settings_of(adapter: Adapter) -> dict[str, JobSetting]:
    return dict(_job_settings(adapter))


def apply(scenario: Scenario, settings: Mapping[str, Any], draft: Draft) -> None:
    job_settings = settings_of(scenario.adapter)
    for name, value in settings.items():
        job_settings[name].write(scenario, draft, value)


def _job_settings(adapter: Adapter) -> Iterator[tuple[str, JobSetting]]:
    yield "size", JobSetting([1, 3, 2, 4], lambda _, draft, size: adapter.resize(draft, size), "size")
    yield "suspend", JobSetting([True, False], lambda _, draft, value: adapter.set_suspend(draft, value), "suspend")
    yield "priority", JobSetting([1, 2], _set_priority, "priority", harmless=True)
    for name, path in cast(dict[str, str], adapter.file.options).items():
        if name in _OPTIONS:
            yield name, JobSetting(_OPTIONS[name], partial(_put, path), name, harmless=True)
    for path, values in adapter.file.choices.items():
        yield path, JobSetting(values, partial(_put, path), path, editable=False)
    for name, pod_set in adapter.pod_sets.items():
        spec = f"{pod_set.template}.spec"
        label, selector = f'{pod_set.template}.metadata.labels."{_OWN}"', f'{spec}.nodeSelector."kubernetes.io/os"'
        yield f"{name}.cpu", JobSetting([2, 1, 3], partial(_set_cpu, spec), "cpu")
        yield f"{name}.label", JobSetting(["a", "b"], partial(_put, label), "template")
        yield f"{name}.selector", JobSetting(["linux"], partial(_put, selector), "template")
        yield f"{name}.toleration", JobSetting(["a"], partial(_tolerate, spec), "template")
        yield f"{name}.sidecar", JobSetting([1], partial(_add_sidecar, spec), "sidecar", editable=False)
        yield f"{name}.priority", JobSetting([1, 2], partial(_set_pod_priority, spec), "pod-priority", editable=False)


def _put(path: str, scenario: Scenario, draft: Draft, value: Any) -> None:
    draft.put(path, value)


def _set_priority(scenario: Scenario, draft: Draft, value: int) -> None:
    made = (item for item in scenario.workspace.created if item.kind == WORKLOAD_PRIORITY_CLASS)
    name = next((item.name for item in made if item.get("value") == value), None)
    name = name or scenario.priority_class(value, WORKLOAD_PRIORITY_CLASS)
    draft.put(f'metadata.labels."{labels.KUEUE}/priority-class"', name)


def _set_pod_priority(spec: str, scenario: Scenario, draft: Draft, value: int) -> None:
    draft.put(f"{spec}.priorityClassName", scenario.priority_class(value))


def _set_cpu(spec: str, scenario: Scenario, draft: Draft, units: int) -> None:
    draft.put(f"{spec}.containers[0].resources.requests.cpu", cpu(units))


def _tolerate(spec: str, scenario: Scenario, draft: Draft, value: str) -> None:
    others = [each for each in draft.get(f"{spec}.tolerations", []) if each.get("key") != _OWN]
    draft.put(f"{spec}.tolerations", [*others, {"key": _OWN, "operator": "Equal", "value": value}])


def _add_sidecar(spec: str, scenario: Scenario, draft: Draft, units: int) -> None:
    sidecar = {"name": "sidecar", "image": IMAGE, "restartPolicy": "Always"}
    draft.put(f"{spec}.initContainers", [sidecar | {"resources": {"requests": {"cpu": cpu(units)}}}])
