"""A job of any kind as a history shows it. This only reads the record, so the laws can use it on a saved one."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

from conformance import labels
from conformance.history.assertions import History
from conformance.history.describe import listed, summaries
from conformance.history.record import Change
from conformance.kube.objects import BATCH_JOB, POD, WORKLOAD, Object, Pod
from conformance.scenario.adapter import Adapter, Draft, Gang
from conformance.scenario.track import Track


class JobView(Track):
    """Finds one job's Workloads, PodGroup, child Jobs and Pods among all that its test recorded."""

    def __init__(self, history: History, adapter: Adapter, draft: Draft, stored: Object, gang: Gang) -> None:
        super().__init__(history, adapter.kind, lambda item: adapter.is_version_of(item, self.stored), "the job")
        self._adapter = adapter
        self._companions = draft.companions
        self._gang = gang
        self._is_gated = adapter.claims("scheduling-gate")
        self._owners = {stored.uid}
        self._pod_changes: list[Change] = []
        self._pods_read = 0
        self.draft = draft
        self.intent = copy.deepcopy(draft)
        """The job as the test has written it, edits included."""
        self.name = stored.name
        self.stored = stored
        """The job as the API server first stored it."""
        self.counts = adapter.counts(draft)
        """The Pods that each pod set should have."""
        has_several = adapter.file.workloads != "per-job"
        self.workload = Track(self._history, WORKLOAD, self._is_its_workload, "its Workload", has_several)
        self.pod_group = Track(self._history, gang.pod_group_kind, self._is_its_pod_group, "its PodGroup")
        self.child_jobs = Track(self._history, BATCH_JOB, self._is_child, "its batch Job")

    def seen_in(self, history: History) -> "JobView":
        """The same job, as another history shows it."""
        view = JobView(history, self._adapter, self.intent, self.stored, self._gang)
        view.counts = self.counts
        return view

    @property
    def size(self) -> int:
        """The number of Pods in all its pod sets."""
        return sum(self.counts.values())

    def present(self) -> Object | None:
        """The job as it is now, unless it is gone or being deleted. Of plain Pods, one that has not ended if any."""
        found = (item for item in self.all() if not item.deleting)
        return min(found, key=self._adapter.is_finished, default=None)

    def _is_its_workload(self, item: Object) -> bool:
        """Under a gate its owners may be the job, its Pods or both, and none of them need be its controller."""
        if not self._is_gated:
            return self._controls(item)
        if self._owners.isdisjoint(item.owner_uids):
            self._read_new_pods()
        return not self._owners.isdisjoint(item.owner_uids)

    def is_workload_of(self, workload: Object, pod: Object) -> bool:
        """For one of its Workloads and one of its Pods."""
        if self._adapter.file.workloads == "per-job":
            return True
        return pod.uid in workload.owner_uids or workload.name == cast(Pod, pod).group

    def by_pod_set(self, entries: Iterable[Mapping[str, Any]] | None) -> dict[str, Any]:
        """A Workload's pod sets, assignments or reclaimable Pods, by the names that the adapter gives its pod sets."""
        ours = {self.name_in_workload(name): name for name in self._adapter.pod_sets}
        return {ours.get(each["name"], each["name"]): each for each in entries or []}

    def name_in_workload(self, pod_set: str) -> str:
        """What its Workload calls one of the adapter's pod sets."""
        return self._adapter.name_in_workload(pod_set, self.name, self._pod_versions(pod_set))

    def _pod_versions(self, pod_set: str) -> Iterator[Object]:
        for change in self.pod_changes():
            if self.pod_set_of(change.object) == pod_set:
                yield change.object

    def _controls(self, item: Object) -> bool:
        return item.controller_uid == self.stored.uid

    def _is_child(self, item: Object) -> bool:
        """Directly, or as a batch Job further down that was made from one of its templates."""
        return self._controls(item) or (item.uid != self.stored.uid and self._adapter.is_made_from(item, self.stored))

    def _is_own(self, item: Object) -> bool:
        return self._controls(item) or item.name == self.name

    def _is_its_pod_group(self, item: Object) -> bool:
        """An operator may leave it to one of the job's Pods, such as a group's leader."""
        return self._is_own(item) or any(change.object.uid == item.controller_uid for change in self.pod_changes())

    def _concerns(self, item: Object) -> bool:
        """The job's own objects, those named after it, and the Events about its PodGroup."""
        about_its_gang = any(item.get("involvedObject.uid") == group.uid for group in self.pod_group.all())
        return self._is_own(item) or item.name.startswith((f"{self.name}-", f"{self.name}.")) or about_its_gang

    def _has(self, pod: Object) -> bool:
        return self._adapter.is_pod_of(pod, self.stored)

    def _is_held(self, pod: Object) -> bool:
        return self._is_gated and labels.ADMISSION_GATE in cast(Pod, pod).gates

    def owns(self, pod: Object, pod_set: str | None = None) -> bool:
        """For a kind that is held by a gate, a Pod counts from when Kueue lets it through."""
        return self._has(pod) and not self._is_held(pod) and (not pod_set or self.pod_set_of(pod) == pod_set)

    def pod_changes(self, since: int = 0) -> list[Change]:
        """Of all its Pods, held or not."""
        if since:
            return [change for change in self._history.changes(POD, since) if self._has(change.object)]
        self._read_new_pods()
        return list(self._pod_changes)

    def _read_new_pods(self) -> None:
        """A tree has many jobs, and every law asks each for its Pods."""
        if self._pods_read == self._history.mark():
            return
        with self._history.changed:
            changes = (each for each in self._history.changes(POD) if each.index >= self._pods_read)
            new = [change for change in changes if self._has(change.object)]
            self._pods_read = self._history.mark()
        self._pod_changes += new
        self._owners.update(change.object.uid for change in new)

    def pod_set_of(self, pod: Object) -> str | None:
        """The adapter's name for the pod set of one of its Pods."""
        return self._adapter.pod_set_of(cast(Pod, pod), self.name)

    def pods(self, pod_set: str | None = None) -> list[Pod]:
        """Those that have started and exist now, in order of name, without the `lost_pods`."""
        found = [cast(Pod, pod) for pod in self._history.current(POD) if self.owns(pod, pod_set)]
        return sorted((pod for pod in found if not self._awaits_replacement(pod)), key=lambda pod: pod.name)

    def lost_pods(self) -> list[Pod]:
        """The deleted Pods of a group that Kueue's finalizer keeps until others take their place. None of them runs."""
        found = (cast(Pod, pod) for pod in self._history.current(POD) if self._has(pod))
        return [pod for pod in found if self._awaits_replacement(pod)]

    def _awaits_replacement(self, pod: Pod) -> bool:
        return self._is_gated and pod.deleting and (pod.phase in ("Succeeded", "Failed") or not pod.node)

    def held_pods(self) -> list[Pod]:
        """Those that wait behind Kueue's gate now. A kind with a suspend field has none."""
        found = [cast(Pod, pod) for pod in self._history.current(POD) if self._has(pod) and self._is_held(pod)]
        return sorted((pod for pod in found if pod.live), key=lambda pod: pod.name)

    def starts(self) -> list[Change]:
        """For every Pod that the job has had: its creation, or the lifting of its gate."""
        firsts: dict[str, Change] = {}
        for change in self.pod_changes():
            if not self._is_held(change.object):
                firsts.setdefault(change.object.uid, change)
        return list(firsts.values())

    def first_pods(self) -> list[Pod]:
        """Every Pod that the job has had, as it was created or let through the gate."""
        return [cast(Pod, change.object) for change in self.starts()]

    def count_in(self, job: Object, pod_set: str) -> int:
        """The size of a pod set in one version of the job."""
        return self._adapter.count(self.as_draft(job), pod_set)

    def min_member_of(self, pod_group: Object) -> int | None:
        """The gang's size, wherever this gang scheduler's PodGroup has it."""
        size: int | None = pod_group.get(self._gang.scheduler.min_member)
        return size

    def describe_all(self) -> str:
        """The job with its Workload, child Jobs and Pods, for a failure's message."""
        children = [self.child_jobs.describe()] if self.child_jobs.all() else []
        workloads = [self.workload.describe()] if self.workload.all() else []
        return listed([super().describe(), *workloads, *children, summaries(self.pods() + self.held_pods(), "Pod")])

    def title_of(self, pod: Pod) -> str:
        """What a message calls the Pod."""
        return f"the {self.pod_set_of(pod)} {pod}"

    def as_draft(self, job: Object) -> Draft:
        """One version of the job, with the objects that it refers to."""
        return self._adapter.spec_of(Draft(job.data, self._companions), self.intent)

    def directives(self, job: Object) -> dict[str, Any]:
        """What admission may add to that version of the job, and a stop must take out."""
        return self._adapter.directives(self.as_draft(job))
