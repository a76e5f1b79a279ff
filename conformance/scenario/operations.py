"""The table of operations: for each, when it makes sense, what it does, and how many running Pods it may stop.

Replay files, the search, the races, `check` and the docs all take them from here, so a new one is one function. A test
calls the methods of `Job` and `Queue` itself, and those record the same operations.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from conformance import labels
from conformance.errors import NotRunnable
from conformance.history.record import Operation
from conformance.kube.client import ApiError
from conformance.kube.objects import WORKLOAD_PRIORITY_CLASS
from conformance.scenario.refusals import is_denial

if TYPE_CHECKING:
    from conformance.scenario.adapter import Adapter
    from conformance.scenario.targets import Targets

Pauses = Iterator[int | None]
"""At each of these the controllers are left to settle. It is the number of running Pods that they may stop."""
ANY = None
Effect = Callable[["Targets", Operation], Pauses | None]
WAITS = {
    "acknowledged": "wait_acknowledged",
    "admitted": "wait_admitted",
    "running": "wait_running",
    "stopped": "wait_stopped",
}
"""The values of `until`, each with the method of `Job` that waits for it."""


class NothingToActOn(Exception):
    """The operation is left out, and the script goes on."""


@dataclass
class Outlook:
    """How a job should stand after the steps so far. A generator works this out with no cluster."""

    adapter: "Adapter"
    queued: bool
    held: bool
    running: bool
    steps: int = 0


@dataclass(frozen=True)
class OperationType:
    """One row of the table."""

    effect: Effect | None
    """None for an operation that is recorded and cannot be played. One that returns no pauses has one, at its end."""
    may_stop: int | None = ANY
    argument: Literal["set", "of", "role", "until"] | None = None
    """The one that it needs."""
    needs_queue: bool = False
    in_replays: bool = True
    when: Callable[[Outlook], object] = lambda job: True
    """Its precondition."""
    then: Mapping[str, Any] = field(default_factory=dict)
    """What it changes in the outlook."""
    weight: int = 0
    """How often the search draws it, relative to the others whose precondition holds."""
    features: tuple[str, ...] = ()
    """Two findings are duplicates if they break a law alike, and their scripts have the same features."""


OPERATIONS = {
    name: OperationType(None, in_replays=False) for name in ("create", "fault", "note", "give-up-quota", "server-error")
}


def operation(name: str, **row: Any) -> Callable[[Effect], Effect]:
    """The function's docstring is the operation's line in the docs."""

    def add(effect: Effect) -> Effect:
        OPERATIONS[name] = OperationType(effect, **row)
        return effect

    return add


def _readmission(name: str, *features: str) -> Callable[[Effect], Effect]:
    """For an operation that evicts the job, and has it admitted again."""
    return operation(name, needs_queue=True, when=_is_open, weight=1, features=("stop", "start", *features))


def _on_a_pod(name: str, **row: Any) -> Callable[[Effect], Effect]:
    return operation(name, **({"argument": "of", "when": _runs, "weight": 1, "features": (name,)} | row))


def _is_open(job: Outlook) -> bool:
    return job.queued and not job.held


def _runs(job: Outlook) -> bool:
    return job.running


def _runs_to_an_end(job: Outlook) -> bool:
    return job.running and job.adapter.claims("finishes")


# On the job


@operation("submit", may_stop=0, in_replays=False)
def _submit(targets: "Targets", step: Operation) -> None:
    targets.job = targets.submit(step.set)


@operation("await", may_stop=0, argument="until")
def _await(targets: "Targets", step: Operation) -> None:
    """Waits `until` the job is `acknowledged`, `admitted`, `running` or `stopped`."""


@operation("edit", argument="set", weight=12)
def _edit(targets: "Targets", step: Operation) -> Pauses:
    """Changes the settings in `set`, in one write. If a webhook denies it, nothing has happened."""
    may_stop = targets.stops_called_for(step.set)
    try:
        targets.edit(step.set)
    except ApiError as error:
        if not is_denial(error):
            raise
        targets.scenario.history.note(f"is denied that edit: {error.message[:200]}", harmless=True)
        may_stop = 0
    yield may_stop


@operation("add-job", may_stop=0, when=_runs, weight=2, features=("add-job",))
def _add_job(targets: "Targets", step: Operation) -> None:
    """Submits a second job, to which the queue's later fate and the laws apply too."""
    targets.submit({}).wait_acknowledged()


@operation("finish", when=_runs_to_an_end, weight=1, features=("finish",))
def _finish(targets: "Targets", step: Operation) -> None:
    """Makes the job succeed."""
    job = targets.job
    if targets.is_held_back() and sum(pod.ready for pod in job.pods()) < job.size:
        raise NotRunnable("the fault keeps the job from running")
    job.set_pods("succeeded", targets.deciding_pods(succeed=True))


@operation("run-to-end", in_replays=False)
def _run_to_end(targets: "Targets", step: Operation) -> None:
    """Ends the Pods that decide the job, and waits until it has succeeded."""
    targets.job.finish()


@operation("fail")
def _fail(targets: "Targets", step: Operation) -> None:
    """Makes the job fail."""
    targets.job.set_pods("failed", targets.deciding_pods(succeed=False))


@operation("delete")
def _delete(targets: "Targets", step: Operation) -> None:
    """Deletes the job. No step can follow."""
    has_controller = targets.scenario.adapter.claims("controller")
    if targets.is_held_back() and not has_controller and not targets.job.workload.all():
        raise NotRunnable("the fault keeps the Pods from getting the Workload by which they are deleted")
    targets.job.delete()


# On its Pods and nodes


@_on_a_pod("fail-pod", when=_runs_to_an_end)
def _fail_pod(targets: "Targets", step: Operation) -> None:
    """Makes the last running Pod of the pod set `of` fail."""
    targets.job.set_pods("failed", [targets.running_pod(step.of)])


@_on_a_pod("evict-pod")
def _evict_pod(targets: "Targets", step: Operation) -> None:
    """Evicts the last running Pod of the pod set `of`, as a kubelet does."""
    targets.job.evict_pod(targets.running_pod(step.of))


@_on_a_pod("delete-pod")
def _delete_pod(targets: "Targets", step: Operation) -> None:
    """Deletes the last running Pod of the pod set `of`."""
    targets.scenario.delete(targets.running_pod(step.of))


@_on_a_pod("slow-pod", may_stop=0, weight=2)
def _slow_pod(targets: "Targets", step: Operation) -> None:
    """Makes the last running Pod of the pod set `of` slow to terminate: once deleted, it runs on for a second."""
    # Longer than a search's pause, so that its next step comes meanwhile, and too short to pass for a stuck controller.
    targets.job.slow_pods(targets.scenario.workspace.timeouts.rest / 2, [targets.running_pod(step.of)])


@operation("lose-pod", in_replays=False)
def _lose_pod(targets: "Targets", step: Operation) -> None:
    """Deletes a running Pod, and waits until it is replaced or the job has failed."""
    pod = targets.running_pod(step.of)
    targets.scenario.delete(pod)
    targets.job.wait_replaced([pod])


@operation("replace-pods", may_stop=0, needs_queue=True, in_replays=False)
def _replace_pods(targets: "Targets", step: Operation) -> None:
    """Once the queue is active, makes anew the Pods that no controller replaces."""
    targets.queue.wait_active()
    targets.job.replace_pods()


@operation("lose-node", when=_runs, weight=2, features=("lose-node",))
def _lose_node(targets: "Targets", step: Operation) -> None:
    """Deletes a node that a Pod of the job is on, with its Pods. Adds an identical node first, for their successors."""
    scenario = targets.scenario
    name = next((pod.node for pod in targets.job.pods() if pod.live and pod.node), None)
    node = next((each for each in scenario.nodes.simulated if each.name == name), None)
    if not node:
        raise NothingToActOn("no Pod is on a node")
    scenario.nodes.add({key: value for key, value in node.labels.items() if key != labels.HOSTNAME})
    scenario.delete(node)
    scenario.nodes.collect_pods_of(node)


# On its queue, flavors and Workload


@operation("hold", may_stop=0, needs_queue=True, when=_is_open, then={"held": True}, weight=2)
def _hold(targets: "Targets", step: Operation) -> None:
    """Has the queue admit nothing new."""
    targets.admits = False
    targets.queue.hold()


@operation(
    "drain", needs_queue=True, when=_is_open, then={"held": True, "running": False}, weight=2, features=("stop",)
)
def _drain(targets: "Targets", step: Operation) -> None:
    """Holds the queue, and evicts what runs."""
    targets.admits = False
    targets.queue.drain()
    targets.await_eviction()


@operation(
    "release",
    may_stop=0,
    needs_queue=True,
    when=lambda job: job.held,
    then={"held": False, "running": True},
    weight=8,
    features=("start",),
)
def _release(targets: "Targets", step: Operation) -> None:
    """Lifts the queue's stop policy."""
    targets.admits = True
    targets.queue.release()


@_readmission("delete-workload")
def _delete_workload(targets: "Targets", step: Operation) -> None:
    """Deletes the job's Workload."""
    for workload in targets.job.workload.all():
        targets.scenario.delete(workload)
    targets.await_eviction()


@_readmission("preempt")
def _preempt(targets: "Targets", step: Operation) -> Pauses:
    """Preempts the job for a more important Workload that needs the whole quota, and then deletes that Workload."""
    admitted, targets.admits = targets.admits, False
    rival = targets.add_rival()
    if admitted:
        targets.await_eviction()
    yield ANY
    rival.delete()
    targets.admits = admitted
    yield ANY


@_readmission("compete")
def _compete(targets: "Targets", step: Operation) -> Pauses:
    """Cuts the quota to one job's, submits a more important job, and then makes room for both."""
    scenario = targets.scenario
    targets.reopen(scenario.job_size(), admits=False)
    yield ANY
    priority = scenario.priority_class(next(targets.priorities), WORKLOAD_PRIORITY_CLASS)
    scenario.submit(queue=targets.queue, labels={labels.PRIORITY_CLASS: priority}).wait_admitted()
    yield ANY
    targets.reopen()
    yield ANY


@_readmission("squeeze")
def _squeeze(targets: "Targets", step: Operation) -> Pauses:
    """Evicts the job, offers it one Pod too few, which admits it in part or not at all, and then enough."""
    _drain(targets, step)
    yield ANY
    targets.reopen(sum(targets.scenario.adapter.counts(targets.job.intent).values()) - 1, admits=False)
    yield ANY
    targets.reopen()
    yield ANY


@_readmission("change-flavor")
def _change_flavor(targets: "Targets", step: Operation) -> Pauses:
    """Evicts the job, and has it admitted on another flavor."""
    _drain(targets, step)
    yield ANY
    targets.flavors.reverse()
    targets.reopen()
    yield ANY


@_readmission("taint-flavor", "taint-flavor")
def _taint_flavor(targets: "Targets", step: Operation) -> Pauses:
    """Evicts the job, taints its flavor, and then removes the taint."""
    _drain(targets, step)
    yield ANY
    flavor = targets.flavors[0].stored
    targets.scenario.edit(flavor, {"spec.nodeTaints": [{"key": "example.com/closed", "effect": "NoSchedule"}]})
    targets.reopen(admits=False)
    yield ANY
    targets.scenario.edit(flavor, {"spec.nodeTaints": None})
    targets.admits = True
    yield ANY


@_readmission("edit-flavor")
def _edit_flavor(targets: "Targets", step: Operation) -> Pauses:
    """Evicts the job, adds a toleration to its flavor, and has it admitted again."""
    _drain(targets, step)
    yield ANY
    flavor = targets.flavors[0]
    if not flavor.stored.get("spec.topologyName"):  # the tolerations of a topology-aware flavor cannot change
        added = {"key": f"example.com/added-{len(flavor.tolerations)}", "operator": "Exists"}
        targets.flavors[0] = flavor = replace(flavor, tolerations=[*flavor.tolerations, added])
        targets.scenario.edit(flavor.stored, {"spec.tolerations": flavor.tolerations})
        targets.scenario.flavors[flavor.name] = flavor
        yield ANY
    targets.reopen()
    yield ANY


# On the stack


@operation("restart", may_stop=0, argument="role", when=lambda job: job.steps == 1, weight=4, features=("restart",))
def _restart(targets: "Targets", step: Operation) -> None:
    """Kills and restarts the `role`: `kueue`, `operator` or `gang-scheduler`. Only on `local`."""
    assert step.role
    targets.scenario.restart(step.role)


@operation("upgrade", may_stop=0, in_replays=False)
def _upgrade(targets: "Targets", step: Operation) -> None:
    targets.upgrade()
