"""A job and all around it, as the record shows them now."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from conformance import labels
from conformance.caching import cached_property
from conformance.judging.recording import Party, Recording, once
from conformance.kube.objects import Object, Pod
from conformance.scenario.job_view import JobView


@dataclass(frozen=True)
class Symptom:
    """What a law yields."""

    wording: str
    """With its ID in front, and alike for every job."""
    facts: str
    pod_set: str | None = None
    pods: Sequence[Pod] = ()
    """Those that show it."""
    party: Party | None = None
    """Who has brought it about, where the symptom itself tells."""
    moments: tuple[int, ...] = ()
    """For one about a Pod that has gone: lengths of the history at which that Pod lived."""
    pod_sets: frozenset[str] = frozenset()
    """Like `job`, it is filled in by `of_each_job`."""
    job: str | None = None


Symptoms = Iterator[Symptom]


@dataclass(frozen=True)
class Admission:
    """A Workload, and the live Pods that run on its quota. With no admitted Workload, all but `live` is empty."""

    workload: Object
    live: list[Pod]
    assignments: dict[str, Any]
    """What each pod set was given."""
    reclaimable: dict[str, int]
    """For how many Pods of each pod set the Workload has given back its quota."""

    def places(self, pod_set: str) -> int:
        """For how many Pods it has quota. Those given back before the admission were left out of that."""
        admitted = self.assignments[pod_set].get("count", 0)
        asked = next(
            (
                each["count"]
                for each in self.workload.get("spec.podSets", [])
                if each["name"] == self.assignments[pod_set]["name"]
            ),
            admitted,
        )
        return int(min(admitted, asked - self.reclaimable.get(pod_set, 0)))

    @property
    def may_run(self) -> bool:
        """Kueue has admitted it, and has seen no reason since to stop it."""
        workload = self.workload
        is_over = workload.has("Evicted") or workload.has("Finished") or workload.deleting
        return bool(self.assignments) and not is_over and workload.get("spec.active", True)


class JobState:
    """The facts about one job that the laws and the blame rules share."""

    def __init__(self, recording: Recording, job: JobView, now: Object) -> None:
        assert recording.adapter, "a recording that has a job has its kind"
        assert recording.gang
        self.recording = recording
        self.history = recording.history
        self.adapter = recording.adapter
        self.gang = recording.gang
        self.job = job
        self.now = now
        self.deleted = job.present() is None
        """Then `now` is its last version."""
        self.spec = job.as_draft(now)
        self.expectation = None if self.deleted else recording.expectation
        self.pods = job.pods()
        self.live = [pod for pod in self.pods if pod.live]
        self.held = job.held_pods()
        self.suspended = self.adapter.is_suspended(now)
        self.queued = labels.QUEUE_NAME in now.labels
        self.finished = self.adapter.is_finished(now)

    @cached_property
    def counts(self) -> dict[str, int]:
        """Of the pod sets that the job has now: a user can remove one."""
        present = (name for name in self.adapter.pod_sets if self.adapter.template(self.spec, name))
        return {name: self.adapter.count(self.spec, name) * self.adapter.replicas(self.spec) for name in present}

    @cached_property
    def admissions(self) -> list[Admission]:
        """One for each admitted Workload, and one for any live Pods that have none. There is always one."""
        admitted = [workload for workload in self.job.workload.all() if workload.has("Admitted")]
        if self.adapter.file.workloads == "per-job":  # an elastic job's earlier ones are finished, and stay admitted
            admitted = sorted(admitted, key=lambda workload: workload.has("Finished"))[:1]
        found = [
            self.admission_of(workload, [pod for pod in self.live if self.job.is_workload_of(workload, pod)])
            for workload in admitted
        ]
        covered = {pod.uid for admission in found for pod in admission.live}
        rest = [pod for pod in self.live if pod.uid not in covered]
        return [*found, self.admission_of(Object({}), rest)] if rest or not found else found

    def admission_of(self, workload: Object, live: list[Pod]) -> Admission:
        paths = ("status.admission.podSetAssignments", "status.reclaimablePods")
        assignments, reclaimable = (self.job.by_pod_set(workload.get(path)) for path in paths)
        return Admission(workload, live, assignments, {name: each["count"] for name, each in reclaimable.items()})

    @property
    def assignments(self) -> dict[str, Any]:
        """Of a job that has one Workload. Empty unless that is admitted."""
        return self.admissions[0].assignments

    @property
    def late_pods(self) -> int:
        """How many of the job's Pods wait to be created until the others are ready."""
        return self.adapter.late_pods(self.spec, self.counts)

    def option(self, name: str) -> Any:
        path = cast(dict[str, str], self.adapter.file.options).get(name)
        return path and self.spec.get(path)

    def of_set(self, pod_set: str, pods: list[Pod]) -> list[Pod]:
        return [pod for pod in pods if self.job.pod_set_of(pod) == pod_set]


@once
def job_states(recording: Recording) -> list[JobState]:
    """Of every job, deleted ones too."""
    states = []
    for job in recording.jobs:
        present, versions = job.present(), job.versions()
        if versions:
            states.append(JobState(recording, job, present or versions[-1]))
    return states


def living_jobs(recording: Recording) -> list[JobState]:
    """Of the jobs that exist now, and are not being deleted."""
    return [state for state in job_states(recording) if not state.deleted]
