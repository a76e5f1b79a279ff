"""Which component a failure is put down to.

A job passes along a chain: Kueue admits its Workload, the job's integration writes that into the job, the operator
makes Pods from the job, and a scheduler binds them. A component is named only if the record shows that it was handed
the right thing and passed on the wrong one, or nothing. Where two could be at fault, none is named.

The first word of a step's ID is its *topic*, and says which link the step looks at:

    workload   the Workload, or a queue              status    the job's status
    template   what is written into the job's spec   pod       whether a Pod exists, and what its operator puts in it
    webhook    defaulting and validation             podgroup  the PodGroup
    injected   what admission puts in a Pod          child     the job's other children
    binding    whether a Pod is bound
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from conformance import labels
from conformance.history.record import Change
from conformance.judging.failures import Failure
from conformance.judging.job_state import JobState, cpu_of, job_states
from conformance.judging.laws import gang_matches_job
from conformance.judging.progress import standing_pods, wanted_state, was_ended
from conformance.judging.recording import Recording
from conformance.kube.client import FIELD_MANAGER
from conformance.kube.objects import POD, Pod
from conformance.stack import kueue_config
from conformance.stack.plan import Plan


class Party(Enum):
    KUEUE = auto()
    INTEGRATION = auto()
    OPERATOR = auto()
    SCHEDULER = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Parties:
    """The component that plays each part for one job kind and gang scheduler, if a single one does."""

    integration: str | None
    """Where the kind's Kueue adapter runs: in Kueue, or in the kind's own controller."""
    operator: str | None
    scheduler: str | None

    @classmethod
    def of(cls, plan: Plan, job: str, gang_scheduler: str) -> "Parties":
        operator = next(iter(plan.operator_components(job)), None)
        built_in = kueue_config.framework_of(plan.adapters[job].job_sample) in plan.kueue_frameworks
        scheduler = next(iter(plan.gang_schedulers[gang_scheduler].components), None)
        return cls("kueue" if built_in else operator, operator, scheduler)

    def component(self, party: Party) -> str | None:
        players = {Party.INTEGRATION: self.integration, Party.OPERATOR: self.operator, Party.SCHEDULER: self.scheduler}
        return "kueue" if party is Party.KUEUE else players.get(party)


_TOPIC_OF_KIND = {"Workload": "workload", "ClusterQueue": "workload", "LocalQueue": "workload"}
_TOPIC_OF_KIND |= {"Pod": "pod", "PodGroup": "podgroup"}
_TOPICS = ("workload", "template", "webhook", "injected", "binding", "status", "pod", "podgroup", "child")
# Kueue's core alone decides these. An integration that runs elsewhere has only its share in the others.
_CORE_STEPS = ("workload.admitted", "workload.unadmitted", "workload.evicted")


def blame(failure: Failure, recording: Recording, parties: Parties, checks_integration: bool = False) -> str | None:
    """`checks_integration` says that the test is of a method of Kueue's job interface."""
    if failure.component or failure.kind == "crash":
        return failure.component
    entry = recording.history.entries[failure.moment] if failure.moment is not None else None
    if isinstance(entry, Change) and entry.writer == FIELD_MANAGER:
        return None
    prefix = (failure.step_id or "").partition(".")[0]
    topic = prefix if prefix in _TOPICS else _TOPIC_OF_KIND.get(failure.about or "")
    if not topic and failure.about == recording.adapter.kind.kind:
        topic = "job"
    in_core = not checks_integration or failure.step_id in _CORE_STEPS
    if topic == "workload" and parties.integration != "kueue" and in_core:
        topic = None
    return blame_for_topic(topic, recording, parties, overdue=failure.kind == "timeout")


def blame_for_topic(topic: str | None, recording: Recording, parties: Parties, overdue: bool) -> str | None:
    """`overdue` says that every component has had its time, so that one which has not acted is at fault."""
    if recording.has_worker_cluster:
        return parties.integration if topic == "webhook" else None
    states = job_states(recording)
    suspects = {party for state in states for party in _has_not_acted(state)} if overdue else set()
    if suspects - {Party.UNKNOWN}:
        suspects.discard(Party.UNKNOWN)
    elif not suspects or topic == "podgroup":
        suspects = {_answers_for(topic, state) for state in states} or {_answers_without_a_job(topic)}
    # With a controller of another component between the job and its Pods, the operator's own work is the PodGroup.
    if recording.adapter.file.children and Party.OPERATOR in suspects and topic != "podgroup":
        return None
    components = {parties.component(party) for party in suspects}
    return components.pop() if len(components) == 1 else None


def _has_not_acted(s: JobState) -> Iterator[Party]:
    """Each party that has something to do for this job, and has not done it."""
    if s.finished:
        return
    workloads = s.job.workload.all()
    if any(workload.has("Finished") for workload in workloads):
        yield Party.UNKNOWN
        return
    may_run = any(each.has("Admitted") and not each.has("Evicted") and not each.deleting for each in workloads)
    if not s.queued and not workloads:
        may_run = not s.job.intent.get(s.adapter.file.suspend)
    if (s.queued and not workloads) or may_run == s.suspended:
        yield Party.INTEGRATION
    elif "always.makes-progress" in s.recording.waived:
        yield Party.UNKNOWN
    else:
        yield from _has_not_stopped(s) if s.suspended else _has_not_started(s)


def _has_not_stopped(s: JobState) -> Iterator[Party]:
    left = [pod for pod in s.pods if pod.live or pod.deleting]
    if any(labels.PINNED in pod.labels for pod in left):
        yield Party.UNKNOWN
    elif not s.adapter.reports(s.now, "suspended") or any(_is_operators_to_remove(s, pod) for pod in left):
        yield Party.OPERATOR
    elif left:
        yield Party.UNKNOWN
    elif s.adapter.active(s.now) or s.adapter.reports(s.now, "running"):
        yield Party.OPERATOR


def _is_operators_to_remove(s: JobState, pod: Pod) -> bool:
    """A child Job that is suspended removes its own Pods, and it is a kubelet that ends a Pod once it is deleted."""
    parents = [child for child in s.job.child_jobs.all() if child.uid == pod.controller_uid]
    return pod.live and (pod.controller_uid == s.job.stored.uid or any(not job.get("spec.suspend") for job in parents))


def _has_not_started(s: JobState) -> Iterator[Party]:
    standing = standing_pods(s)
    missing = [name for name, count in s.counts.items() if len(s.of_set(name, standing)) < count]
    for name in missing:
        children = (job for job in s.job.child_jobs.all() if not job.get("spec.suspend"))
        handed_on = any(job.get(f'spec.template.metadata.labels."{labels.POD_SET}"') == name for job in children)
        waits = s.recording.gang.holds_pods_back or (s.late_pods and not all(pod.ready for pod in s.live))
        yield Party.UNKNOWN if handed_on or waits else Party.OPERATOR
    if missing:
        return
    if any({"name": f"{labels.KUEUE}/topology"} in pod.get("spec.schedulingGates", []) for pod in s.live):
        yield Party.KUEUE if _unfaithful_copier(s) is None else Party.UNKNOWN
    elif any(not pod.node for pod in s.live):
        yield Party.OPERATOR if _gang_is_wrong(s) else Party.UNKNOWN
    elif len(standing) > len(s.live) or any(pod.ready != (wanted_state(pod) == "ready") for pod in s.live):
        yield Party.UNKNOWN
    elif all(pod.ready for pod in s.live) and not s.adapter.reports(s.now, "running"):
        yield Party.OPERATOR


def _answers_without_a_job(topic: str | None) -> Party:
    return Party.INTEGRATION if topic in ("webhook", "workload") else Party.UNKNOWN


def _answers_for(topic: str | None, s: JobState) -> Party:
    """Who produced what the step looked at, provided that their input was right."""
    involves_kueue = s.queued or bool(s.job.workload.versions())
    if topic in ("template", "webhook"):
        return Party.INTEGRATION
    if topic == "workload":
        return Party.UNKNOWN if _status_is_untrue(s) else Party.INTEGRATION
    if topic == "injected":
        return Party.UNKNOWN if s.suspended else _unfaithful_copier(s) or Party.INTEGRATION
    if topic == "binding":
        return Party.OPERATOR if _gang_is_wrong(s) else Party.SCHEDULER
    if topic not in ("job", "status", "pod", "podgroup", "child"):
        return Party.UNKNOWN
    if not involves_kueue:
        return Party.OPERATOR
    was_started = any(not s.adapter.is_suspended(version) for version in s.job.versions())
    if was_started and not any(workload.has("Admitted") for workload in s.job.workload.versions()):
        return Party.UNKNOWN  # Kueue has let it start, or the admission has yet to reach the record
    return Party.UNKNOWN if topic == "job" or (topic == "pod" and was_started) else Party.OPERATOR


def _status_is_untrue(s: JobState) -> bool:
    """Kueue takes the job's word for how its Pods are."""
    ended = {
        wanted_state(pod)
        for change in s.history.changes(POD)
        if s.job.owns(pod := Pod(change.object.data)) and was_ended(pod)
    }
    if s.finished:
        return s.adapter.reports(s.now, "succeeded") != ("succeeded" in ended) or not ended
    return s.adapter.reports(s.now, "running") and (len(s.live) < s.job.size or not all(pod.ready for pod in s.live))


def _unfaithful_copier(s: JobState) -> Party | None:
    """Who has made a Pod, or a child Job, that differs from the job's template. None if all are true copies."""
    if s.adapter.file.injected:
        return Party.UNKNOWN
    children, live, found = {job.uid: job for job in s.job.child_jobs.all()}, {pod.uid for pod in s.live}, None
    for pod in (pod for pod in s.job.first_pods() if pod.uid in live):
        if not (name := s.job.pod_set_of(pod)):
            return Party.UNKNOWN
        template = s.adapter.template(s.spec, name)
        child = children.get(pod.controller_uid or "")
        if not _is_copy_of(child.get("spec.template") if child else pod.data, template):
            found = Party.OPERATOR
        elif not _is_copy_of(pod.data, template):
            return Party.UNKNOWN  # something alters Pods as they are created, and so may have altered the others
    return found


def _is_copy_of(copy: dict[str, Any], template: dict[str, Any]) -> bool:
    """In all that admission may change. Operators add labels and annotations, and the API server tolerations."""

    def directives(spec: dict[str, Any]) -> list[object]:
        own = [
            each for each in spec.get("tolerations") or [] if not each.get("key", "").startswith("node.kubernetes.io/")
        ]
        tolerations = sorted(sorted(each.items()) for each in own)
        return [spec.get("nodeSelector") or {}, spec.get("schedulingGates") or [], tolerations, cpu_of(spec)]

    marks = (
        (template["metadata"].get(key) or {}, copy["metadata"].get(key) or {}) for key in ("labels", "annotations")
    )
    return all(ours.items() <= theirs.items() for ours, theirs in marks) and directives(copy["spec"]) == directives(
        template["spec"]
    )


def _gang_is_wrong(s: JobState) -> bool:
    """Whether the operator has told the gang scheduler something other than the job says."""
    scheduler = s.recording.gang.scheduler
    if not scheduler.scheduler_name or not s.adapter.claims("gang") or s.suspended:
        return False
    groups = {group.name for group in s.job.pod_group.all()}
    links = {
        pod.labels.get(scheduler.link.label or "") or pod.annotations.get(scheduler.link.annotation or "")
        for pod in s.live
    }
    asked = {s.adapter.template(s.spec, name)["spec"].get("schedulerName") for name in s.counts}
    astray = any(pod.get("spec.schedulerName") not in {scheduler.scheduler_name, *asked} for pod in s.live)
    return astray or not links <= groups or any(gang_matches_job(s))
