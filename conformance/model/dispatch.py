"""What MultiKueue owes the Workloads of a manager cluster, and what it may leave on its workers (sources.DISPATCH)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from conformance.labels import KUEUE
from conformance.model.state import Objection, State
from conformance.model.tree import Manifest, is_deleting, is_true, spec_of
from conformance.model.workload import Workload

CONTROLLER = f"{KUEUE}/multikueue"


@dataclass(frozen=True)
class Worker:
    """A worker cluster as it is now. Its queue has quota for every job."""

    name: str
    """That of its MultiKueueCluster."""
    is_reachable: bool
    is_active: bool
    """As the manager reports it."""
    is_listed: bool
    """In the MultiKueueConfig."""
    admits: bool
    """Its queue is not stopped."""
    workloads: tuple[dict[str, Any], ...] = ()
    jobs: tuple[str, ...] = ()
    """The names of those that are not being deleted."""

    @property
    def is_in_use(self) -> bool:
        return self.is_reachable and self.is_active and self.is_listed

    def copy_of(self, workload: Workload) -> Manifest | None:
        return next((each for each in self.workloads if each["metadata"]["name"] == workload.name), None)


def to_standstill(state: State, workers: Sequence[Worker]) -> Iterator[Objection | None]:
    """Of a state in which the Kueues have done all that they are going to."""
    for workload in state.holders:
        queue, check = state.queue_of(workload), _check_of(state, workload)
        if not check or not queue or not state.tree.is_surely_active(queue) or not _job_of(workload):
            continue
        if workload.is_evicted:
            yield _to_evicted(workload, workers)
        elif workload.surely_holds and workload.check_states[check] == "Ready":
            yield _to_dispatched(workload, workers)
        elif workload.surely_holds:
            yield _to_undispatched(workload, check, workers)


def _check_of(state: State, workload: Workload) -> str | None:
    controllers = {name: spec_of(state.tree.checks.get(name)).get("controllerName") for name in workload.check_states}
    return next((name for name, controller in controllers.items() if controller == CONTROLLER), None)


def _job_of(workload: Workload) -> str | None:
    return next((each["name"] for each in workload.manifest["metadata"].get("ownerReferences") or []), None)


def _to_undispatched(workload: Workload, check: str, workers: Sequence[Worker]) -> Objection | None:
    others = {state for name, state in workload.check_states.items() if name != check}
    open_to_it = [each.name for each in workers if each.is_in_use and each.admits]
    if workload.check_states[check] != "Pending" or not others <= {"Ready"} or not open_to_it:
        return None
    nominated = workload.status.get("nominatedClusterNames") or []
    with_copy = [each.name for each in workers if each.copy_of(workload)]
    facts = f"{workload}: {' and '.join(open_to_it)} would admit it; nominated: {nominated}; copies on: {with_copy}"
    return Objection("[not-dispatched] a Workload that has quota goes to no worker, though one has room", facts)


def _to_dispatched(workload: Workload, workers: Sequence[Worker]) -> Objection | None:
    home = next((each for each in workers if each.name == workload.status.get("clusterName")), None)
    for other in (each for each in workers if each is not home and each.is_in_use and each.copy_of(workload)):
        facts = f"{workload} is on {home.name if home else 'no worker'}, and {other.name} has a copy"
        facts += ", which is admitted" if is_true(other.copy_of(workload) or {}, "Admitted") else ""
        return Objection("[several] a dispatched Workload keeps a copy on another worker", facts)
    if home and not home.is_reachable and not home.is_active:
        return Objection("[lost-worker] a Workload stays admitted on a worker that is lost", f"{workload}: {home.name}")
    if not home or not home.is_in_use:
        return None
    copy, where = home.copy_of(workload), f"{workload}, on {home.name}"
    if copy and is_true(copy, "Finished"):
        return Objection("[not-finished] a Workload goes on after its copy has finished", where)
    if not copy or not is_true(copy, "Admitted") or is_true(copy, "Evicted"):
        return Objection("[no-copy] an admitted Workload does not run on its worker", f"{where}: none is admitted")
    if _job_of(workload) not in home.jobs:
        return Objection("[no-copy] an admitted Workload does not run on its worker", f"{where}: its job has no copy")
    return None


def _to_evicted(workload: Workload, workers: Sequence[Worker]) -> Objection:
    home = next((each for each in workers if each.name == workload.status.get("clusterName")), None)
    # An eviction by the check takes the worker's name out of the status.
    home = home or next((each for each in workers if not each.is_in_use and each.copy_of(workload)), None)
    if not home:
        where = "it names no worker"
    elif home.is_in_use:
        where = f"{home.name} is in use, and has {'a' if home.copy_of(workload) else 'no'} copy"
    else:
        where = f"{home.name} is {'lost' if home.is_listed else 'no longer listed'}"
    facts = f"{workload}, for {workload.condition('Evicted')['reason']}: {where}"
    return Objection("[kept] an evicted Workload keeps its quota on the manager", facts)


def to_leftovers(state: State, workers: Sequence[Worker]) -> Iterator[Objection]:
    """sources.DISPATCH and REMOTE_DELETION."""
    by_name = {each.name: each for each in state.workloads}
    jobs = {_job_of(each) for each in state.workloads if each.holds_quota}
    symptom = "[copy] a worker keeps a copy of what has no quota on the manager"
    for worker in (each for each in workers if each.is_in_use):
        for name in (each["metadata"]["name"] for each in worker.workloads if not is_deleting(each)):
            original = by_name.get(name)
            if not original or not original.holds_quota:
                why = "has gone" if not original else "is finished" if original.is_finished else "waits"
                yield Objection(symptom, f"{worker.name} has the Workload {name}, which {why}")
        for name in sorted(set(worker.jobs) - jobs):
            yield Objection(symptom, f"{worker.name} has the job {name}")
