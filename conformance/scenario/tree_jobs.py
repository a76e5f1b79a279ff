"""The real jobs of a queue script."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from conformance import labels
from conformance.errors import suggest
from conformance.kube.objects import Pod
from conformance.scenario import settings, short_form
from conformance.scenario.adapter import Adapter, Draft
from conformance.scenario.job import Job
from conformance.scenario.nodes import topology_request
from conformance.scenario.operations import NothingToActOn
from conformance.scenario.scenario import Scenario
from conformance.scenario.short_form import Fields
from conformance.scenario.workspace import DeletionPolicy

ENDS_OF_A_POD = ("succeeded", "failed", "evicted", "deleted")
_ONLY_AT_THE_START: Fields = {
    "requests": {"cpu": 1},
    "topologyRequest": {"required": "rack"},
    "elastic": True,
    "slowToStop": True,
}
_OWN_FIELDS: Fields = {"queueName": "a", "active": False, **_ONLY_AT_THE_START}
"""Each with an example."""


def why_not_a_field(adapter: Adapter, name: str, value: object) -> str | None:
    examples = {key: [example] for key, example in _OWN_FIELDS.items()}
    examples |= {key: setting.values for key, setting in settings.settings_of(adapter).items()}
    if name not in examples:
        return None if _is_path(name) else f"a job of kind {adapter.name} has no {name!r}; {suggest(name, examples)}"
    return None if type(value) in map(type, examples[name]) else f"{name} takes a value like {examples[name][0]!r}"


def _is_path(field: str) -> bool:
    return field.startswith("spec.")


class TreeJobs:
    """Each is known by its name in the script. It also does for a group of plain Pods what their maker would."""

    def __init__(self, scenario: Scenario, prefix: str) -> None:
        self._scenario = scenario
        self._prefix = prefix
        self._jobs: dict[str, Job] = {}
        self._ended: set[str] = set()

    @property
    def names(self) -> list[str]:
        """Of those that the script has not removed."""
        return [name for name, job in self._jobs.items() if job.present() or job.workload.all()]

    def holders(self) -> list[str]:
        return [
            name for name, job in self._jobs.items() if any(each.get("status.admission") for each in job.workload.all())
        ]

    def _job(self, name: str) -> Job:
        if name not in self._jobs or not self._jobs[name].present():
            raise NothingToActOn(f"there is no Job/{name}")
        return self._jobs[name]

    def submit(self, name: str, fields: Fields) -> None:
        if name in self._jobs:
            raise NothingToActOn(f"there has been a Job/{name}, and the Pods of two could not be told apart")
        scenario = self._scenario
        request = fields.get("topologyRequest") or {}
        template = topology_request(**{f"{how}_topology": short_form.level(level) for how, level in request.items()})
        if fields.get("slowToStop"):
            # Longer than a search's pause, and too short to pass for a stuck controller.
            template["metadata"]["annotations"][labels.TERMINATES_IN] = f"{scenario.workspace.timeouts.rest / 2:g}s"
        draft = scenario.draft(
            name=self._prefix + name,
            queue=fields.get("queueName"),
            requests={resource: str(amount) for resource, amount in fields.get("requests", {"cpu": 1}).items()},
            annotations={labels.ELASTIC: "true"} if fields.get("elastic") else None,
            template=template,
        )
        self._write(fields, draft)
        self._jobs[name] = scenario.submit(draft)

    def _write(self, fields: Mapping[str, Any], draft: Draft) -> None:
        if fields.get("queueName"):
            draft.put(f'metadata.labels."{labels.QUEUE_NAME}"', fields["queueName"])
        known = settings.settings_of(self._scenario.adapter)
        settings.apply(self._scenario, {key: value for key, value in fields.items() if key in known}, draft)
        draft.put_all({key: value for key, value in fields.items() if _is_path(key) and key not in known})
        if self._scenario.fleet:
            self._scenario.fleet.mirror(draft.job)

    def change(self, name: str, changes: Mapping[str, Any]) -> None:
        job, adapter = self._job(name), self._scenario.adapter
        if fixed := changes.keys() & set(_ONLY_AT_THE_START):
            raise NothingToActOn(f"a job's {min(fixed)} cannot change")
        if "active" in changes:
            self._set_active(job, changes["active"] is not False)
        if edits := {key: value for key, value in changes.items() if key != "active"}:
            action = f"sets {settings.in_words(edits)} on {job.stored}"
            job.edit(action, partial(self._write, edits), self._stops_called_for(job, edits))
            job.counts.update(adapter.counts(job.intent))

    def _set_active(self, job: Job, active: bool) -> None:
        workloads = [each for each in job.workload.all() if not each.has("Finished")]
        if not workloads:
            raise NothingToActOn(f"{job.stored} has no Workload")
        action = f"{'activates' if active else 'deactivates'} {workloads[-1]}"
        self._scenario.workspace.patch(action, workloads[-1], {"spec": {"active": active}}, harmless=active)

    def _stops_called_for(self, job: Job, edits: Mapping[str, Any]) -> int | None:
        known = settings.settings_of(self._scenario.adapter)
        if all(key in known and known[key].harmless for key in edits):
            return 0
        sizes = [value for key, value in edits.items() if key in ("size", "spec.parallelism")]
        is_elastic = labels.ELASTIC in job.stored.annotations and len(sizes) == len(edits) == 1
        return max(0, job.size - sizes[0]) if is_elastic else None

    def remove(self, name: str, policy: DeletionPolicy = "Background") -> None:
        job, adapter = self._jobs.get(name), self._scenario.adapter
        if not job or name not in self.names:
            raise NothingToActOn(f"there is no Job/{name}")
        if _is_group_of_pods(adapter):
            step = "[workload.of-held-pods] the group of Pods has its Workload"
            self._scenario.history.eventually(step, job.workload.versions, job.describe_all)
        self._ended.add(name)
        job.delete(policy)

    def remove_workload(self, name: str) -> None:
        workloads = self._job(name).workload.all()
        if not workloads or not self._scenario.adapter.claims("controller"):
            raise NothingToActOn(f"Job/{name} has no Workload that would be made again")
        self._scenario.delete(workloads[-1])

    def complete(self, name: str) -> None:
        job, adapter = self._running(name), self._scenario.adapter
        running = {pod_set: [pod for pod in job.pods(pod_set) if pod.ready] for pod_set in adapter.pod_sets}
        if not adapter.claims("finishes") or not all(running.values()):
            raise NothingToActOn(f"Job/{name} does not run, or is of a kind that never ends")
        self._ended.add(name)
        job.set_pods("succeeded", adapter.pods_to_end(running, succeed=True))

    def end_pod(self, name: str, how: str, pod_set: str | None) -> None:
        job = self._running(name)
        pods: list[Pod] = [pod for pod in job.pods(pod_set) if pod.ready][-1:]
        if not pods or (how != "deleted" and not self._scenario.adapter.claims("finishes")):
            raise NothingToActOn(f"Job/{name} has no running Pod that could have {how}")
        if how == "deleted":
            job.delete_pod(pods[0])
        elif how == "evicted":
            job.evict_pod(pods[0])
        else:
            job.set_pods("succeeded" if how == "succeeded" else "failed", pods)

    def _running(self, name: str) -> Job:
        """Under MultiKueue, its copy has the Pods."""
        job = self._job(name)
        return (self._scenario.fleet and self._scenario.fleet.running_copy_of(job)) or job

    def replace_pods(self) -> None:
        for name, job in self._jobs.items() if _is_group_of_pods(self._scenario.adapter) else ():
            if name not in self._ended and any(not each.has("Finished") for each in job.workload.all()):
                job.replace_pods()


def _is_group_of_pods(adapter: Adapter) -> bool:
    return not adapter.claims("controller") and adapter.file.workloads != "per-pod"
