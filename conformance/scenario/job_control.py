"""A submitted job of any kind: what it has now, and what a test can do to it."""

import copy
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, cast

from conformance import labels
from conformance.history.describe import listed, summaries
from conformance.kube.objects import BATCH_JOB, POD, WORKLOAD, Object, Pod
from conformance.scenario.adapter import Adapter, Draft
from conformance.scenario.gang import Gang
from conformance.scenario.pods import PodState
from conformance.scenario.track import Track
from conformance.scenario.workspace import Workspace


class JobControl(Track):
    def __init__(self, workspace: Workspace, adapter: Adapter, draft: Draft, stored: Object, gang: Gang) -> None:
        super().__init__(workspace.history, adapter.kind, lambda item: item.uid == stored.uid, "the job")
        self._workspace = workspace
        self._adapter = adapter
        self._companions = draft.companions
        self._gang = gang
        self.draft = draft
        self.intent = copy.deepcopy(draft)
        """The job as the test has written it, edits included."""
        self.name = stored.name
        self.stored = stored
        """The job as the API server first stored it."""
        self.counts = {name: adapter.count(draft, name) for name in adapter.pod_sets}
        """The Pods that each pod set should have."""
        self.workload = Track(self._history, WORKLOAD, self._controls, "its Workload")
        self.pod_group = Track(self._history, gang.pod_group_kind, self._is_own, "its PodGroup")
        self.child_jobs = Track(self._history, BATCH_JOB, self._is_child, "its batch Job")

    @property
    def size(self) -> int:
        return sum(self.counts.values())

    def _controls(self, item: Object) -> bool:
        return item.controller_uid == self.stored.uid

    def _is_child(self, item: Object) -> bool:
        """Directly, or as a batch Job further down that was made from one of its templates."""
        return self._controls(item) or (
            item.uid != self.stored.uid and item.get(f'spec.template.metadata.labels."{labels.JOB}"') == self.name
        )

    def _is_own(self, item: Object) -> bool:
        return self._controls(item) or item.name == self.name

    def _concerns(self, item: Object) -> bool:
        """The job's own objects, those named after it, and the Events about its PodGroup."""
        about_its_gang = any(item.get("involvedObject.uid") == group.uid for group in self.pod_group.all())
        return self._is_own(item) or item.name.startswith((f"{self.name}-", f"{self.name}.")) or about_its_gang

    def owns(self, pod: Object, pod_set: str | None = None) -> bool:
        """A Pod that no job can claim counts for every job, so that losing a label cannot hide it."""
        return pod.labels.get(labels.JOB, self.name) == self.name and (not pod_set or self.pod_set_of(pod) == pod_set)

    def pod_set_of(self, pod: Object) -> str | None:
        return self._adapter.pod_set_of(cast(Pod, pod), self.name)

    def pods(self, pod_set: str | None = None) -> list[Pod]:
        """Those that exist now, in order of name."""
        found = [cast(Pod, pod) for pod in self._history.current(POD) if self.owns(pod, pod_set)]
        return sorted(found, key=lambda pod: pod.name)

    def first_pods(self) -> list[Pod]:
        """Every Pod that the job has had, as it was created."""
        return [cast(Pod, c.object) for c in self._history.changes(POD) if c.type == "ADDED" and self.owns(c.object)]

    def count_in(self, job: Object, pod_set: str) -> int:
        return self._adapter.count(self.as_draft(job), pod_set)

    def describe_all(self) -> str:
        children = [self.child_jobs.describe()] if self.child_jobs.all() else []
        workloads = [self.workload.describe()] if self.workload.all() else []
        return listed([self.describe(), *workloads, *children, summaries(self.pods(), "Pod")])

    def title_of(self, pod: Pod) -> str:
        return f"the {self.pod_set_of(pod)} {pod}"

    def as_draft(self, job: Object) -> Draft:
        return Draft(job.data, self._companions)

    def refresh(self) -> Object:
        """The job as it is now. What the record shows of other kinds says nothing of how fresh `now` is."""
        self._workspace.recorder.catch_up_with(self._adapter.kind)
        return self.now

    def directives(self, job: Object) -> dict[str, Any]:
        """What admission may add to that version of the job, and a stop must take out."""
        return self._adapter.directives(self.as_draft(job))

    def edit(self, action: str, change: Callable[[Draft], object]) -> Object:
        written = self._workspace.update(action, self.stored, lambda data: change(Draft(data, self._companions)))
        change(self.intent)
        self.skip_to(written)
        return written

    def set(self, fields: Mapping[str, Any]) -> Object:
        action = f"sets {', '.join(f'{path} to {value}' for path, value in fields.items())} on {self.stored}"
        return self.edit(action, lambda draft: draft.put_all(fields))

    def set_option(self, option: str, value: Any) -> Object:
        return self.set({cast(dict[str, str], self._adapter.file.options)[option]: value})

    def label(self, key: str, value: str | None) -> Object:
        return self.set({f'metadata.labels."{key}"': value})

    def suspend(self) -> Object:
        return self.edit(f"suspends {self.stored}", lambda draft: self._adapter.set_suspend(draft, True))

    def resume(self) -> Object:
        return self.edit(f"resumes {self.stored}", lambda draft: self._adapter.set_suspend(draft, False))

    def resize(self, size: int) -> Object:
        written = self.edit(f"resizes {self.stored} to {size}", lambda draft: self._adapter.resize(draft, size))
        self.counts[self._adapter.resizable] = size
        return written

    def delete(self) -> None:
        self._workspace.delete(self.stored)

    def set_pods(self, state: PodState, pods: Iterable[Pod] | None = None) -> None:
        """By default, all the job's Pods that exist now."""
        self._gang.require_scheduler()
        for pod in self.pods() if pods is None else pods:
            self._workspace.patch(f"makes {pod} {state}", pod, {"metadata": {"annotations": {labels.POD_STATE: state}}})

    def evict_pod(self, pod: Pod) -> None:
        """As a kubelet does when its node runs short of something."""
        status = {"phase": "Failed", "reason": "Evicted", "message": "evicted by the test"}
        self._workspace.patch(f"evicts {pod}", pod, {"status": status}, "status")

    def pin_pods(self, pinned: bool = True) -> None:
        """While a Pod is pinned, the API server refuses to delete it."""
        for pod in (pod for pod in self.pods() if pinned or labels.PINNED in pod.labels):
            patch = {"metadata": {"labels": {labels.PINNED: "true" if pinned else None}}}
            self._workspace.patch(f"{'pins' if pinned else 'unpins'} {pod}", pod, patch)

    def hasten(self, condition: str, seconds: float) -> None:
        """Makes a condition of the Workload `seconds` older, to bring near a timeout that counts from it."""

        def change(data: dict[str, Any]) -> None:
            found = Object(data).condition(condition)
            then = datetime.fromisoformat(found["lastTransitionTime"]) - timedelta(seconds=seconds)
            found["lastTransitionTime"] = then.strftime("%Y-%m-%dT%H:%M:%SZ")

        action = f"moves the Workload's {condition} condition {seconds:g} s into the past"
        self._workspace.update(action, self.workload.now, change, "status")

    def set_active(self, active: bool) -> None:
        action = f"{'activates' if active else 'deactivates'} {self.workload.now}"
        self._workspace.patch(action, self.workload.now, {"spec": {"active": active}})
