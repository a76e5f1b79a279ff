"""Which component a failure is put down to.

A job passes along a chain: Kueue admits its Workload, the job's integration writes that into the job, the operator
makes Pods from the job, and a scheduler binds them. A component is named only if the record shows that it was handed
the right thing and passed on the wrong one, or nothing. Where two could be at fault, none is named.

The topic of a step says which link the step looks at. `steps.TOPICS` lists them.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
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


def blame(failure: Failure, recording: Recording, checks_integration: bool = False) -> str | None:
    """`checks_integration` says that the test is of a method of Kueue's job interface."""
    if failure.component or failure.kind == "crash":
        return failure.component
    return _sole_component(suspects_of(failure, recording, checks_integration), recording)


def blame_for_law(violation: LawViolation, recording: Recording) -> str | None:
    return _sole_component(suspects_of_law(violation, recording), recording)


def suspects_of(failure: Failure, recording: Recording, checks_integration: bool = False) -> set[Party]:
    recording = at_deadline(failure, recording)
    entry = recording.history.entries[failure.moment] if failure.moment is not None else None
    if isinstance(entry, Change) and entry.writer == FIELD_MANAGER:
        return {Party.UNKNOWN}
    topic = topic_of(failure, recording)
    in_core = not checks_integration or failure.step.id in _CORE_STEPS
    if topic == "workload" and recording.parties.integration != "kueue" and in_core:
        topic = None
    return _suspects(topic, recording, overdue=failure.kind == "timeout")


def suspects_of_law(violation: LawViolation, recording: Recording) -> set[Party]:
    if violation.party and (not recording.has_worker_cluster or recording.is_of_a_tree):
        return {violation.party}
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


def _suspects(topic: str | None, recording: Recording, overdue: bool) -> set[Party]:
    """`overdue` says that every component has had its time, so that one which has not acted is at fault."""
    if recording.has_worker_cluster:
        return {Party.INTEGRATION if topic == "webhook" else Party.UNKNOWN}
    states = living_jobs(recording)
    suspects = {party for state in states for party in has_not_acted(state)} if overdue else set()
    if suspects - {Party.UNKNOWN}:
        suspects.discard(Party.UNKNOWN)
    elif not suspects or topic == "podgroup":
        without_a_job = Party.INTEGRATION if topic in ("webhook", "workload") else Party.UNKNOWN
        suspects = {_responsible_for(topic, state) for state in states} or {without_a_job}
    if Party.OPERATOR not in suspects:
        return suspects
    # With a controller of another component between the job and its Pods, the operator's own work is the PodGroup.
    has_children = recording.adapter and recording.adapter.file.children
    # If Kueue has refused another's request, either the request or the refusal is wrong.
    refusals = (line for line in recording.log_lines if _KUEUES_REFUSAL.search(line) and not line.startswith("kueue:"))
    if (has_children and topic != "podgroup") or (overdue and any(refusals)):
        return suspects - {Party.OPERATOR} | {Party.UNKNOWN}
    return suspects


def _sole_component(suspects: set[Party], recording: Recording) -> str | None:
    components = {recording.parties.component(party) for party in suspects}
    return components.pop() if len(components) == 1 else None


def _responsible_for(topic: str | None, state: JobState) -> Party:
    """Who produced what the step looked at, provided that their input was right."""
    involves_kueue = state.queued or bool(state.job.workload.versions())
    if topic in ("template", "webhook"):
        return Party.INTEGRATION
    if topic == "workload":
        return Party.UNKNOWN if _status_is_wrong(state) else Party.INTEGRATION
    if state.adapter.claims("scheduling-gate") and involves_kueue and topic in ("injected", "pod"):
        return Party.INTEGRATION if topic == "injected" and not state.adapter.claims("controller") else Party.UNKNOWN
    if topic == "injected":
        return Party.UNKNOWN if state.suspended else _who_altered_template(state) or Party.INTEGRATION
    if topic == "binding":
        return Party.OPERATOR if _gang_is_wrong(state) else Party.SCHEDULER
    if topic not in ("job", "status", "pod", "podgroup", "child"):
        return Party.UNKNOWN
    if not involves_kueue:
        return Party.OPERATOR
    was_started = any(not state.adapter.is_suspended(version) for version in state.job.versions())
    if was_started and not any(workload.has("Admitted") for workload in state.job.workload.versions()):
        return Party.UNKNOWN  # Kueue has let it start, or the admission has yet to reach the record
    return Party.UNKNOWN if topic == "job" or (topic == "pod" and was_started) else Party.OPERATOR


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


def has_not_acted(state: JobState) -> Iterator[Party]:
    """Each party that has something to do for this job, and has not done it."""
    if state.adapter.file.status.suspended and not any(version.get("status") for version in state.job.versions()):
        yield Party.OPERATOR  # it reports on a job whether that is suspended or not
    yield from (symptom.party for symptom in quota_is_returned(state) if symptom.party)
    if state.finished:
        if awaits_clean_up(state) and not any(labels.PINNED in pod.labels for pod in state.live):
            yield Party.OPERATOR
        return
    workloads = state.job.workload.all()
    if any(workload.has("Finished") for workload in workloads):
        # Kueue may have finished the Workloads that it made for Pods which still wait, and have made no other.
        is_prebuilt = f"{labels.KUEUE}/prebuilt-workload-name" in state.now.labels
        is_left_at_the_gate = state.held and not is_prebuilt and all(each.has("Finished") for each in workloads)
        yield Party.INTEGRATION if is_left_at_the_gate else Party.UNKNOWN
        return
    if state.adapter.claims("scheduling-gate"):
        yield from _has_not_acted_on_gated(state)
        return
    may_run = any(each.has("Admitted") and not each.has("Evicted") and not each.deleting for each in workloads)
    if not state.queued and not workloads:
        may_run = not state.job.intent.get(state.adapter.file.suspend)
    if (state.queued and not workloads) or may_run == state.suspended:
        yield Party.INTEGRATION
    elif "always.makes-progress" in state.recording.waived:
        yield Party.UNKNOWN
    else:
        yield from _has_not_stopped(state) if state.suspended else _has_not_started(state)


def _has_not_acted_on_gated(state: JobState) -> Iterator[Party]:
    """Here the operator goes first, and it is the integration that lets Pods through and deletes them."""
    stopping = [pod for each in state.admissions if not each.may_run and state.queued for pod in each.live]
    if any(labels.PINNED in pod.labels for pod in stopping) or "always.makes-progress" in state.recording.waived:
        yield Party.UNKNOWN
    elif stopping or held_though_admitted(state):
        yield Party.INTEGRATION
    elif len(standing_pods(state)) + len(state.held) < sum(state.counts.values()):
        # A finalizer of Kueue's can keep a controller from replacing a Pod.
        yield Party.INTEGRATION if _kueue_holds_a_name(state) else Party.UNKNOWN
    elif state.held and not state.job.workload.all():
        yield Party.INTEGRATION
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


def _has_not_stopped(state: JobState) -> Iterator[Party]:
    left = [pod for pod in state.pods if pod.live or pod.deleting]
    if any(labels.PINNED in pod.labels for pod in left):
        yield Party.UNKNOWN
    elif (state.adapter.file.status.suspended and not state.adapter.reports(state.now, "suspended")) or any(
        _is_operators_to_remove(state, pod) for pod in left
    ):
        yield Party.OPERATOR
    elif left:
        yield Party.UNKNOWN
    elif state.adapter.active(state.now) or state.adapter.reports(state.now, "running"):
        yield Party.OPERATOR


def _is_operators_to_remove(state: JobState, pod: Pod) -> bool:
    """A child Job that is suspended removes its own Pods, and it is a kubelet that ends a Pod once it is deleted."""
    parents = [child for child in state.job.child_jobs.all() if child.uid == pod.controller_uid]
    is_its_own = pod.controller_uid == state.job.stored.uid
    return pod.live and (is_its_own or any(not job.get("spec.suspend") for job in parents))


def _has_not_started(state: JobState) -> Iterator[Party]:
    standing = standing_pods(state)
    missing = [name for name, count in state.counts.items() if len(state.of_set(name, standing)) < count]
    for name in missing:
        children = (job for job in state.job.child_jobs.all() if not job.get("spec.suspend"))
        handed_on = any(job.get(f'spec.template.metadata.labels."{labels.POD_SET}"') == name for job in children)
        waits = state.gang.holds_pods_back or (state.late_pods and not all(pod.ready for pod in state.live))
        yield Party.UNKNOWN if handed_on or waits else Party.OPERATOR
    if missing:
        return
    if any({"name": f"{labels.KUEUE}/topology"} in pod.get("spec.schedulingGates", []) for pod in state.live):
        yield Party.KUEUE if _who_altered_template(state) is None else Party.UNKNOWN
    elif any(not pod.node for pod in state.live):
        yield Party.OPERATOR if _gang_is_wrong(state) else Party.UNKNOWN
    elif len(standing) > len(state.live) or any(pod.ready != (wanted_state(pod) == "ready") for pod in state.live):
        yield Party.UNKNOWN
    elif state.live and all(pod.ready for pod in state.live) and not state.adapter.reports(state.now, "running"):
        yield Party.OPERATOR


def _who_altered_template(state: JobState) -> Party | None:
    """Who has made a Pod, or a child Job, that differs from the job's template. None if all are true copies."""
    if state.adapter.file.injected:
        return Party.UNKNOWN
    children, live, found = {job.uid: job for job in state.job.child_jobs.all()}, {pod.uid for pod in state.live}, None
    for pod in (pod for pod in state.job.first_pods() if pod.uid in live):
        if not (name := state.job.pod_set_of(pod)):
            return Party.UNKNOWN
        template = state.adapter.template(state.spec, name)
        child = children.get(pod.controller_uid or "")
        if not _is_copy_of(child.get("spec.template") if child else pod.data, template):
            found = Party.OPERATOR
        elif not _is_copy_of(pod.data, template):
            return Party.UNKNOWN  # something alters Pods as they are created, and so may have altered the others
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
