"""The law about MultiKueue. Only a queue script has its worker clusters on record, so only there does it judge."""

from conformance.judging.job_state import JobState, Symptom, Symptoms
from conformance.judging.law import Law, of_each_job
from conformance.judging.queue_checks import Objections, check_of
from conformance.judging.queue_views import present
from conformance.judging.recording import Recording
from conformance.model import dispatch, sources


def _to_standstill(recording: Recording) -> Objections:
    return dispatch.to_standstill(present(recording), recording.workers) if recording.workers else ()


def to_leftovers(recording: Recording) -> Objections:
    return dispatch.to_leftovers(present(recording), recording.workers)


def _is_dispatched(state: JobState) -> bool:
    return bool(state.recording.workers) and state.option("managedBy") == dispatch.CONTROLLER


def _runs_on_manager(state: JobState) -> Symptoms:
    if _is_dispatched(state) and (pods := state.job.first_pods()):
        yield Symptom("[runs-here] a job that MultiKueue manages gets Pods on the manager", str(pods[0]))


LAW = Law(
    "always.dispatches",
    "Under MultiKueue, a Workload with quota runs on one worker that has room, ends with its copy, and leaves a worker "
    "that is lost.",
    (sources.DISPATCH, sources.REMOTE_DELETION, sources.LOST_WORKER, sources.LOST_WORKLOADS),
    "queueing",
    "workload",
    [
        check_of(_to_standstill, lambda recording: recording.workers),
        of_each_job(_runs_on_manager, _is_dispatched, is_safety=True),
    ],
)
