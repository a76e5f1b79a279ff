"""Which component a failure is put down to.

A job passes along a chain: Kueue admits its Workload, the job's integration writes that into the job, the operator
makes Pods from the job, and a scheduler binds them. A component is named only if the record shows that it was handed
the right thing and passed on the wrong one, or nothing. Where two could be at fault, none is named.

The topic of a step says which link the step looks at. `steps.TOPICS` lists them. Each rule gives its reason with its
suspect, so that a report says what was in fact decided on.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from conformance import labels
from conformance.history.record import Change
from conformance.judging.failures import Failure
from conformance.judging.job_state import JobState, living_jobs
from conformance.judging.law import LawViolation
from conformance.judging.laws import law_named
from conformance.judging.ledger import gang_matches_job, quota_is_returned
from conformance.judging.progress import awaits_clean_up, held_though_admitted, standing_pods, wanted_state, was_ended
from conformance.judging.recording import Party, Recording
from conformance.kube.client import FIELD_MANAGER
from conformance.kube.objects import POD, Pod
from conformance.model.pod_requests import running_requests_of
from conformance.steps import TOPICS

_TOPIC_OF_KIND = {"Workload": "workload", "ClusterQueue": "workload", "LocalQueue": "workload"}
_TOPIC_OF_KIND |= {"Pod": "pod", "PodGroup": "podgroup"}
_KUEUES_REFUSAL = re.compile(r"admission webhook \W*[mv]\w+\.kb\.io\W* denied")
# Kueue's core alone decides these. An integration that runs elsewhere has only its share in the others.
_CORE_STEPS = ("workload.admitted", "workload.unadmitted", "workload.evicted")

_PINNED = "the test itself keeps a Pod from being deleted"
_WAIVED = "the test has waived the law that a job makes progress"
_WRONG_GANG = "the PodGroup, or the scheduler that the Pods name, is not what the job asks for"
_NO_WORKLOAD = "the job is in a queue, and has no Workload"
_OF_LAW = {
    Party.KUEUE: "Kueue itself decides what this law is about",
    Party.INTEGRATION: "the job's Kueue integration is responsible for what this law found",
    Party.OPERATOR: "the operator made the write that breaks this law",
    Party.SCHEDULER: "the scheduler made the write that breaks this law",
    Party.UNKNOWN: "more than one component can cause what this law found",
}
Suspect = tuple[Party, str]
"""A party, and what in the record points to it. For `UNKNOWN`: why the record does not tell."""
Suspects = dict[Party, str]


@dataclass(frozen=True)
class Blame:
    component: str | None
    because: str
    """A clause that says why that component is named, or why none is."""


def blame(failure: Failure, recording: Recording, checks_integration: bool = False) -> Blame:
    """`checks_integration` says that the test is of a method of Kueue's job interface."""
    if failure.kind == "crash":
        return Blame(failure.component, "a program has exited")
    if failure.component:
        return Blame(failure.component, "its webhook refused a valid request, or did not answer")
    return _sole_component(suspects_of(failure, recording, checks_integration), recording)


def blame_for_law(violation: LawViolation, recording: Recording) -> Blame:
    return _sole_component(suspects_of_law(violation, recording), recording)


def suspects_of(failure: Failure, recording: Recording, checks_integration: bool = False) -> Suspects:
    recording = at_deadline(failure, recording)
    entry = recording.history.entries[failure.moment] if failure.moment is not None else None
    if isinstance(entry, Change) and entry.writer == FIELD_MANAGER:
        return {Party.UNKNOWN: "the test itself made the write at which it failed"}
    topic = topic_of(failure, recording)
    in_core = not checks_integration or failure.step.id in _CORE_STEPS
    if topic == "workload" and recording.parties.integration != "kueue" and in_core:
        topic = None
    return _suspects(topic, recording, overdue=failure.kind == "timeout")


def suspects_of_law(violation: LawViolation, recording: Recording) -> Suspects:
    if violation.party and (not recording.has_worker_cluster or recording.is_of_a_tree):
        return {violation.party: _OF_LAW[violation.party]}
    if violation.moments:  # its Pod has gone since
        recording = recording.up_to(violation.moments[0])
    topic = law_named(violation.law).topic
    if violation.job and (topic == "injected" or violation.moments):  # no other job has a part in how a Pod was made
        recording = replace(recording, jobs=[job for job in recording.jobs if job.stored.uid == violation.job])
    return _suspects(topic, recording, overdue=topic == "pods" and not violation.moments)


def at_deadline(failure: Failure, recording: Recording) -> Recording:
    """A subject that acts just too late would leave the next in line looking overdue."""
    has_moved_on = failure.deadline is not None and failure.deadline < recording.history.mark()
    return recording.up_to(failure.deadline or 0) if has_moved_on else recording


def topic_of(failure: Failure, recording: Recording) -> str | None:
    link = TOPICS.get(failure.step.topic)
    if link:
        return link
    is_about_job = recording.adapter and failure.about == recording.adapter.kind.kind
    return _TOPIC_OF_KIND.get(failure.about or "", "job" if is_about_job else None)


def _suspects(topic: str | None, recording: Recording, overdue: bool) -> Suspects:
    """`overdue` says that every component has had its time, so that one which has not acted is at fault."""
    if recording.has_worker_cluster and topic != "webhook":
        return {Party.UNKNOWN: "the job involves a worker cluster, whose controllers may be at fault too"}
    states = [] if recording.has_worker_cluster else living_jobs(recording)
    suspects: Suspects = {}
    for state in states if overdue else ():
        suspects |= has_not_acted(state)
    if suspects.keys() - {Party.UNKNOWN}:
        suspects.pop(Party.UNKNOWN, None)
    elif not suspects or topic == "podgroup":
        suspects = dict(_responsible_for(topic, state) for state in states) or dict([_without_a_job(topic)])
    if Party.OPERATOR not in suspects:
        return suspects
    # With a controller of another component between the job and its Pods, the operator's own work is the PodGroup.
    has_children = recording.adapter and recording.adapter.file.children
    # If Kueue has refused another's request, either the request or the refusal is wrong.
    refusals = (line for line in recording.log_lines if _KUEUES_REFUSAL.search(line) and not line.startswith("kueue:"))
    if has_children and topic != "podgroup":
        doubt = "another controller stands between the operator and the Pods"
    elif overdue and any(refusals):
        doubt = "Kueue's webhook refused a request, which may have been the operator's"
    else:
        return suspects
    suspects[Party.UNKNOWN] = f"{suspects.pop(Party.OPERATOR)}, but {doubt}"
    return suspects


def _sole_component(suspects: Suspects, recording: Recording) -> Blame:
    components = {recording.parties.component(party) for party in suspects}
    return Blame(components.pop() if len(components) == 1 else None, "; ".join(suspects.values()))


def _without_a_job(topic: str | None) -> Suspect:
    if topic == "webhook":
        return Party.INTEGRATION, "the webhook of the job's Kueue integration defaults and validates the job"
    if topic == "workload":
        return Party.INTEGRATION, "Workloads and queues are Kueue's, and no job's status can have misled it"
    return Party.UNKNOWN, "no job is left whose state would tell"


def _responsible_for(topic: str | None, state: JobState) -> Suspect:
    """Who produced what the step looked at, provided that their input was right."""
    involves_kueue = state.queued or bool(state.job.workload.versions())
    if topic in ("template", "webhook"):
        return Party.INTEGRATION, "the job's Kueue integration defaults, validates and writes this part of the job"
    if topic == "workload":
        if _status_is_wrong(state):
            return Party.UNKNOWN, "the job's status, which Kueue relies on, does not match its Pods"
        return Party.INTEGRATION, "the Workload is wrong although the job's status matches its Pods"
    if state.adapter.claims("scheduling-gate") and involves_kueue and topic in ("injected", "pod"):
        if topic == "injected" and not state.adapter.claims("controller"):
            return Party.INTEGRATION, "only Kueue writes to these Pods as they are admitted"
        return Party.UNKNOWN, "both Kueue and the job's controller write to these Pods"
    if topic == "injected":
        if state.suspended:
            return Party.UNKNOWN, "the job is suspended, so its template no longer shows what the Pods were made from"
        faithful = Party.INTEGRATION, "the Pods are true copies of the job's template, which Kueue's integration wrote"
        return _who_altered_template(state) or faithful
    if topic == "binding":
        if _gang_is_wrong(state):
            return Party.OPERATOR, _WRONG_GANG
        return Party.SCHEDULER, "the scheduler binds the Pods, and it was told what the job asks for"
    if topic not in ("job", "status", "pod", "podgroup", "child"):
        return Party.UNKNOWN, "the step depends on more than one component"
    if not involves_kueue:
        return Party.OPERATOR, "the job is in no queue, so only its operator acts on it"
    was_started = any(not state.adapter.is_suspended(version) for version in state.job.versions())
    if was_started and not any(workload.has("Admitted") for workload in state.job.workload.versions()):
        # Kueue has let it start, or the admission has yet to reach the record.
        return Party.UNKNOWN, "the job was started, and the record has no admission"
    if topic == "job" or (topic == "pod" and was_started):
        return Party.UNKNOWN, "both Kueue and the operator have acted on the job"
    made = {"status": "status", "pod": "Pods", "podgroup": "PodGroup", "child": "child objects"}[topic]
    return Party.OPERATOR, f"the step is about the job's {made}, for which the operator is responsible"


def _status_is_wrong(state: JobState) -> bool:
    """Kueue takes the job's word for how its Pods are."""
    pods = [Pod(change.object.data) for change in state.history.changes(POD)]
    ended = {wanted_state(pod) for pod in pods if state.job.owns(pod) and was_ended(pod)}
    if state.finished:
        return state.adapter.reports(state.now, "succeeded") != ("succeeded" in ended) or not ended
    if state.live and state.adapter.reports(state.now, "suspended") and not state.adapter.active(state.now):
        return True
    runs_whole = len(state.live) >= state.job.size and all(pod.ready for pod in state.live)
    return state.adapter.reports(state.now, "running") and not runs_whole


def has_not_acted(state: JobState) -> Suspects:
    """Each party that has something to do for this job, and has not done it."""
    return dict(_overdue(state))


def _overdue(state: JobState) -> Iterator[Suspect]:
    if state.adapter.file.status.suspended and not any(version.get("status") for version in state.job.versions()):
        # It reports on a job whether that is suspended or not.
        yield Party.OPERATOR, "the operator has never written the job's status"
    for symptom in quota_is_returned(state):
        if symptom.party:
            yield symptom.party, "the job has finished or stopped, and its Workload still holds quota"
    if state.finished:
        if awaits_clean_up(state) and not any(labels.PINNED in pod.labels for pod in state.live):
            yield Party.OPERATOR, "the job has finished, and the Pods that should be cleaned up still run"
        return
    workloads = state.job.workload.all()
    if any(workload.has("Finished") for workload in workloads):
        # Kueue may have finished the Workloads that it made for Pods which still wait, and have made no other.
        is_prebuilt = f"{labels.KUEUE}/prebuilt-workload-name" in state.now.labels
        if state.held and not is_prebuilt and all(each.has("Finished") for each in workloads):
            yield Party.INTEGRATION, "Pods wait behind Kueue's gate, and all their Workloads are finished"
        else:
            yield Party.UNKNOWN, "a Workload is finished, and the job is not"
        return
    if state.adapter.claims("scheduling-gate"):
        yield from _has_not_acted_on_gated(state)
        return
    may_run = any(each.has("Admitted") and not each.has("Evicted") and not each.deleting for each in workloads)
    if not state.queued and not workloads:
        may_run = not state.job.intent.get(state.adapter.file.suspend)
    if state.queued and not workloads:
        yield Party.INTEGRATION, _NO_WORKLOAD
    elif may_run and state.suspended:
        yield Party.INTEGRATION, "the job is allowed to run, and is still suspended"
    elif not may_run and not state.suspended:
        yield Party.INTEGRATION, "the job is not allowed to run, and is not suspended"
    elif "always.makes-progress" in state.recording.waived:
        yield Party.UNKNOWN, _WAIVED
    else:
        yield from _has_not_stopped(state) if state.suspended else _has_not_started(state)


def _has_not_acted_on_gated(state: JobState) -> Iterator[Suspect]:
    """Here the operator goes first, and it is the integration that lets Pods through and deletes them."""
    stopping = [pod for each in state.admissions if not each.may_run and state.queued for pod in each.live]
    if any(labels.PINNED in pod.labels for pod in stopping):
        yield Party.UNKNOWN, _PINNED
    elif "always.makes-progress" in state.recording.waived:
        yield Party.UNKNOWN, _WAIVED
    elif stopping:
        yield Party.INTEGRATION, "Pods that are not admitted have not been deleted"
    elif held_though_admitted(state):
        yield Party.INTEGRATION, "Pods that are admitted are still behind Kueue's gate"
    elif len(standing_pods(state)) + len(state.held) < sum(state.counts.values()):
        if _kueue_holds_a_name(state):
            yield Party.INTEGRATION, "Kueue's finalizer on a Pod that has ended keeps it from being replaced"
        else:
            yield Party.UNKNOWN, "Pods are missing, which either their controller or Kueue may have caused"
    elif state.held and not state.job.workload.all():
        yield Party.INTEGRATION, _NO_WORKLOAD
    elif not state.held:
        yield from _has_not_started(state)


def _kueue_holds_a_name(state: JobState) -> bool:
    """A StatefulSet's Pod is replaced by a namesake, and so only once it has gone."""
    return any(
        pod.deleting
        and pod.get("status.phase") in ("Succeeded", "Failed")
        and pod.get("metadata.finalizers") == [f"{labels.KUEUE}/managed"]
        and "statefulset.kubernetes.io/pod-name" in pod.labels
        for pod in state.history.current(POD)
        if state.adapter.is_pod_of(pod, state.job.stored)
    )


def _has_not_stopped(state: JobState) -> Iterator[Suspect]:
    left = [pod for pod in state.pods if pod.live or pod.deleting]
    if any(labels.PINNED in pod.labels for pod in left):
        yield Party.UNKNOWN, _PINNED
    elif any(_is_operators_to_remove(state, pod) for pod in left):
        yield Party.OPERATOR, "the job is suspended, and the operator has not stopped its Pods"
    elif state.adapter.file.status.suspended and not state.adapter.reports(state.now, "suspended"):
        yield Party.OPERATOR, "the job is suspended, and its status does not say so"
    elif left:
        yield Party.UNKNOWN, "the Pods that are left wait for the Job controller or a kubelet"
    elif state.adapter.active(state.now) or state.adapter.reports(state.now, "running"):
        yield Party.OPERATOR, "the job's Pods have gone, and its status says that it still runs"


def _is_operators_to_remove(state: JobState, pod: Pod) -> bool:
    """A child Job that is suspended removes its own Pods, and it is a kubelet that ends a Pod once it is deleted."""
    parents = [child for child in state.job.child_jobs.all() if child.uid == pod.controller_uid]
    is_its_own = pod.controller_uid == state.job.stored.uid
    return pod.live and (is_its_own or any(not job.get("spec.suspend") for job in parents))


def _has_not_started(state: JobState) -> Iterator[Suspect]:
    standing = standing_pods(state)
    missing = [name for name, count in state.counts.items() if len(state.of_set(name, standing)) < count]
    for name in missing:
        children = (job for job in state.job.child_jobs.all() if not job.get("spec.suspend"))
        if any(job.get(f'spec.template.metadata.labels."{labels.POD_SET}"') == name for job in children):
            yield Party.UNKNOWN, f"Pods of {name} are missing, and the operator has started the Job that makes them"
        elif state.gang.holds_pods_back or (state.late_pods and not all(pod.ready for pod in state.live)):
            yield Party.UNKNOWN, f"Pods of {name} are missing, and the operator may rightly be waiting"
        else:
            yield Party.OPERATOR, f"the job is not suspended, and the operator has not made all the Pods of {name}"
    if missing:
        return
    if any({"name": f"{labels.KUEUE}/topology"} in pod.get("spec.schedulingGates", []) for pod in state.live):
        if _who_altered_template(state):
            yield Party.UNKNOWN, "Pods are behind Kueue's topology gate, and may differ from the job's template"
        else:
            yield Party.KUEUE, "Pods that are true copies of the job's template are still behind Kueue's topology gate"
    elif any(not pod.node for pod in state.live):
        if _gang_is_wrong(state):
            yield Party.OPERATOR, _WRONG_GANG
        else:
            yield Party.UNKNOWN, "a Pod is not bound, for which the scheduler may have a good reason"
    elif len(standing) > len(state.live) or any(pod.ready != (wanted_state(pod) == "ready") for pod in state.live):
        yield Party.UNKNOWN, "a Pod has ended, or its kubelet has yet to act on it"
    elif state.live and all(pod.ready for pod in state.live) and not state.adapter.reports(state.now, "running"):
        yield Party.OPERATOR, "all the Pods are ready, and the job's status does not say that it runs"


def _who_altered_template(state: JobState) -> Suspect | None:
    """Who has made a Pod, or a child Job, that differs from the job's template. None if all are true copies."""
    if state.adapter.file.injected:
        return Party.UNKNOWN, "this job kind has no template of its own to compare the Pods with"
    children, live, found = {job.uid: job for job in state.job.child_jobs.all()}, {pod.uid for pod in state.live}, None
    for pod in (pod for pod in state.job.first_pods() if pod.uid in live):
        if not (name := state.job.pod_set_of(pod)):
            return Party.UNKNOWN, "a Pod belongs to none of the job's pod sets"
        template = state.adapter.template(state.spec, name)
        child = children.get(pod.controller_uid or "")
        if not _is_copy_of(child.get("spec.template") if child else pod.data, template):
            made = "Job" if child else "Pod"
            found = Party.OPERATOR, f"the {made} that the operator made for {name} differs from the job's template"
        elif not _is_copy_of(pod.data, template):
            # It may have altered the others too.
            return Party.UNKNOWN, "something other than the operator alters Pods as they are created"
    return found


def _is_copy_of(copy: dict[str, Any], template: dict[str, Any]) -> bool:
    """In all that admission may change. Operators add labels and annotations, and the API server tolerations."""
    for key in ("labels", "annotations"):
        if not (template["metadata"].get(key) or {}).items() <= (copy["metadata"].get(key) or {}).items():
            return False
    return _directives(copy["spec"]) == _directives(template["spec"])


def _directives(spec: dict[str, Any]) -> list[object]:
    own = [each for each in spec.get("tolerations") or [] if not each.get("key", "").startswith("node.kubernetes.io/")]
    tolerations = sorted(sorted(each.items()) for each in own)
    return [spec.get("nodeSelector") or {}, spec.get("schedulingGates") or [], tolerations, running_requests_of(spec)]


def _gang_is_wrong(state: JobState) -> bool:
    """Whether the operator has told the gang scheduler something other than the job says."""
    scheduler = state.gang.scheduler
    if not scheduler.scheduler_name or not state.adapter.claims("gang") or state.suspended:
        return False
    groups = {group.name for group in state.job.pod_group.all()}
    links = {pod.get(scheduler.link.path) for pod in state.live}
    asked = {state.adapter.template(state.spec, name)["spec"].get("schedulerName") for name in state.counts}
    wrong_scheduler = any(pod.get("spec.schedulerName") not in {scheduler.scheduler_name, *asked} for pod in state.live)
    return wrong_scheduler or not links <= groups or any(gang_matches_job(state))
