"""What a script can set in a job of any kind, and in its namespace."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from conformance import labels
from conformance.kube.objects import LIMIT_RANGE, WORKLOAD_PRIORITY_CLASS
from conformance.scenario.adapter import Adapter, Draft
from conformance.scenario.nodes import RACK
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
    found = dict(_job_settings(adapter))
    if not adapter.claims("controller"):  # a Pod's spec cannot change, and a group has no size to edit
        return {name: replace(each, editable=name == "priority") for name, each in found.items()}
    return found


def apply(scenario: Scenario, settings: Mapping[str, Any], draft: Draft) -> None:
    job_settings = settings_of(scenario.adapter)
    for name, value in settings.items():
        job_settings[name].write(scenario, draft, value)


def in_words(settings: Mapping[str, Any]) -> str:
    pairs = (f"{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in settings.items())
    return ", ".join(pairs)


def _job_settings(adapter: Adapter) -> Iterator[tuple[str, JobSetting]]:
    if adapter.claims("resizable"):
        yield "size", JobSetting([1, 3, 2, 4], lambda _, draft, size: adapter.resize(draft, size), "size")
    if adapter.claims("suspend-field"):
        yield "suspend", JobSetting([True, False], lambda _, draft, held: adapter.set_suspend(draft, held), "suspend")
    if adapter.file.replicas:
        yield "replicas", JobSetting([2, 3, 1], partial(_put, adapter.file.replicas), "replicas")
    yield "priority", JobSetting([1, 2], _set_priority, "priority", harmless=not adapter.claims("rolling-update"))
    yield "limitRange", JobSetting([2], _add_limit_range, "limit-range", editable=False)
    if adapter.claims("topology"):
        yield "topology", JobSetting(["required", "preferred"], _ask_for_a_rack, "topology", editable=False)
    if adapter.claims("partial"):
        yield "minSize", JobSetting([1], _allow_partial_admission, "partial", editable=False)
    for name, path in cast(dict[str, str], adapter.file.options).items():
        if name in _OPTIONS:
            yield name, JobSetting(_OPTIONS[name], partial(_put, path), name, harmless=True)
    for path, values in adapter.file.choices.items():
        yield path, JobSetting(values, partial(_put, path), path, editable=False)
    for name, pod_set in adapter.pod_sets.items():
        spec = f"{pod_set.template}.spec"
        label, selector = f'{pod_set.template}.metadata.labels."{_OWN}"', f'{spec}.nodeSelector."kubernetes.io/os"'
        yield f"{name}.cpu", JobSetting([2, 1, 3], partial(_set_cpu, spec), "cpu")
        yield f"{name}.limit", JobSetting([3], partial(_set_limit, spec), "limit", editable=False)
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
    draft.put(f'metadata.labels."{labels.PRIORITY_CLASS}"', name)


def _set_pod_priority(spec: str, scenario: Scenario, draft: Draft, value: int) -> None:
    draft.put(f"{spec}.priorityClassName", scenario.priority_class(value))


def _set_cpu(spec: str, scenario: Scenario, draft: Draft, units: int) -> None:
    draft.put(f"{spec}.containers[0].resources.requests.cpu", cpu(units))


def _set_limit(spec: str, scenario: Scenario, draft: Draft, units: int) -> None:
    """In place of the request. No value of the setting `cpu` is above it."""
    resources = f"{spec}.containers[0].resources"
    draft.put_all({f"{resources}.requests.cpu": None, f"{resources}.limits.cpu": cpu(units)})


def _add_limit_range(scenario: Scenario, draft: Draft, units: int) -> None:
    scenario.watch(LIMIT_RANGE)
    limits = [{"type": "Container", "defaultRequest": {"cpu": cpu(units)}}]
    scenario.create(LIMIT_RANGE.new("defaults", spec={"limits": limits}))


def _ask_for_a_rack(scenario: Scenario, draft: Draft, how: str) -> None:
    """The player gives a job with this setting topology-aware flavors."""
    for pod_set in scenario.adapter.pod_sets.values():
        draft.put(f'{pod_set.template}.metadata.annotations."{labels.KUEUE}/podset-{how}-topology"', RACK)


def _allow_partial_admission(scenario: Scenario, draft: Draft, size: int) -> None:
    draft.put(f'metadata.annotations."{labels.KUEUE}/job-min-parallelism"', str(size))


def _tolerate(spec: str, scenario: Scenario, draft: Draft, value: str) -> None:
    others = [each for each in draft.get(f"{spec}.tolerations", []) if each.get("key") != _OWN]
    draft.put(f"{spec}.tolerations", [*others, {"key": _OWN, "operator": "Equal", "value": value}])


def _add_sidecar(spec: str, scenario: Scenario, draft: Draft, units: int) -> None:
    sidecar = {"name": "sidecar", "image": IMAGE, "restartPolicy": "Always"}
    draft.put(f"{spec}.initContainers", [sidecar | {"resources": {"requests": {"cpu": cpu(units)}}}])
