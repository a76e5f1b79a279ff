"""A job of any kind as a history shows it. This only reads the record, so the laws can use it on a saved one."""

import copy
from typing import Any, cast

from conformance import labels
from conformance.history.assertions import History
from conformance.history.describe import listed, summaries
from conformance.kube.objects import BATCH_JOB, POD, WORKLOAD, Object, Pod
from conformance.scenario.adapter import Adapter, Draft
from conformance.scenario.gang import Gang
from conformance.scenario.track import Track


class JobView(Track):
    """Finds one job's Workloads, PodGroup, child Jobs and Pods among all that its test recorded."""

    def __init__(self, history: History, adapter: Adapter, draft: Draft, stored: Object, gang: Gang) -> None:
        super().__init__(history, adapter.kind, lambda item: item.uid == stored.uid, "the job")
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

    def seen_in(self, history: History) -> "JobView":
        """The same job, as another history shows it."""
        view = JobView(history, self._adapter, self.intent, self.stored, self._gang)
        view.counts = self.counts
        return view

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

    def directives(self, job: Object) -> dict[str, Any]:
        """What admission may add to that version of the job, and a stop must take out."""
        return self._adapter.directives(self.as_draft(job))
