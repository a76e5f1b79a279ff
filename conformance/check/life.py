"""The stages of `check`: the operations of each, what they act on, and what the report then says."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from conformance.check.request import Request
from conformance.check.stand_ins import StandIns
from conformance.check.submission import Submission, TurnedDown, submit
from conformance.check.users_files import DEFAULT_QUEUE, UsersJob
from conformance.check.users_queue import UsersQueue
from conformance.errors import Violation
from conformance.execution.scenario_run import ScenarioRun
from conformance.history.record import Operation
from conformance.kube.objects import LIMIT_RANGE, POD, RESOURCE_FLAVOR, Object, Pod
from conformance.scenario.queues import Flavor
from conformance.scenario.targets import Targets
from conformance.stack import kueue_config

WAITING = "waiting"
"""The `target` of an operation on the copy that waits through an upgrade."""

_QUEUE = [Operation(do="hold"), Operation(do="submit"), Operation(do="release", until="admitted")]
_RUN = Operation(do="await", until="running")
_REMOVE = Operation(do="delete", until="removed")


def pods_in_words(count: int) -> str:
    return f"{count} Pod{'s' * (count != 1)}"


class UsersTargets(Targets):
    """Each `submit` creates the job as its user wrote it, and from the second on under another name."""

    job: Submission
    _queue: UsersQueue | None

    def __init__(self, request: Request, run: ScenarioRun, written: UsersJob, stand_ins: StandIns) -> None:
        super().__init__(run.scenario)
        self.request = request
        self.written = written
        self.submissions = 0
        self.lost_pod: Pod | None = None
        self.has_upgraded = False
        self._run = run
        self._stand_ins = stand_ins

    def open(self) -> None:
        self.scenario.open()
        self.scenario.watch(LIMIT_RANGE)
        for flavor in self.scenario.workspace.client.find(RESOURCE_FLAVOR):
            node_labels, tolerations = flavor.get("spec.nodeLabels", {}), flavor.get("spec.tolerations", [])
            self.scenario.flavors[flavor.name] = Flavor(flavor.name, node_labels, tolerations, flavor)
        self._stand_ins.tend([], [])
        framework, needed = kueue_config.framework_of(self.written.manifests[0]), self.request.plan.kueue_frameworks
        if framework in needed and framework not in kueue_config.frameworks(self.scenario.kueue_config):
            why = f"your configuration leaves {framework} out of integrations.frameworks, so the job runs without quota"
            raise TurnedDown("[workload.exists] Kueue makes the job's Workload", why)
        self._queue = UsersQueue(self.scenario, self.written.queue or DEFAULT_QUEUE, not self.written.queue)

    @property
    def queue(self) -> UsersQueue:
        assert self._queue, "open() finds it"
        return self._queue

    def release_queue(self) -> None:
        """An attempt may have ended before it found the queue."""
        if self._queue:
            self._queue.release()

    @cached_property
    def waiting(self) -> "UsersTargets":
        """A copy of the job, and a LocalQueue of its own in which it can wait."""
        queue = self.queue.sibling()
        targets = UsersTargets(self.request, self._run, self._copy_in(queue, "waiting"), self._stand_ins)
        targets._queue = queue
        return targets

    def _copy_in(self, queue: UsersQueue, prefix: str) -> UsersJob:
        return self.written.renamed(prefix).in_queue(queue.name)

    def submit(self, choices: Mapping[str, Any]) -> Submission:
        written = self.written.renamed("again") if self.submissions else self.written
        self.submissions += 1
        job = submit(self.request, self._run, written, self.queue)
        template_of = self.scenario.adapter.template
        pod_sets = [(template_of(job.intent, name)["spec"], count) for name, count in job.counts.items()]
        self._stand_ins.make_room(self.request.jobs[0], pod_sets, self.queue.cluster_queue)
        return job

    def running_pod(self, pod_set: str | None) -> Pod:
        self.lost_pod = self.job.pod_to_lose()
        return self.lost_pod

    def await_eviction(self) -> None:
        self.job.wait_drained()

    def wait_until(self, state: str) -> None:
        job, queue = self.job, self.queue
        if state == "charged":
            queue.wait_charged("for the running job", len(job.workloads))
        elif state == "uncharged":
            job.wait_quota_returned()
            queue.wait_charged("nothing", 0, lambda: not queue.reserved)
            job.wait_none_runs_on()
        elif state == "without-quota":
            job.wait_quota_returned()
        elif state == "removed":
            job.wait_removed()
        else:
            super().wait_until(state)

    def upgrade(self) -> None:
        """The running job must keep its Pods and its quota, and be charged once."""
        job, queue, history = self.job, self.queue, self.scenario.history
        admitted = {workload.uid for workload in job.workloads}
        queue.wait_charged("for the running job", len(admitted), self._run.is_at_rest)
        reserved, pods, since = queue.reserved, {pod.uid for pod in job.live}, history.mark()

        def is_charged_alike() -> bool:
            return queue.reserved == reserved and self._run.is_at_rest()

        def upgrade() -> None:
            self.has_upgraded = True
            self.scenario.upgrade()
            # A controller comes to a new job only after all those that it found at its start.
            held = self.waiting.queue
            control = submit(self.request, self._run, self._copy_in(held, "control"), held)
            queue.forget_usage()
            before = "what it was before the upgrade"
            queue.wait_charged(before, len(admitted), is_charged_alike, "upgrade.charged-once")
            control.delete()
            control.wait_removed()

        def has_lost_quota(now: Object) -> bool:
            return now.uid not in admitted or now.deleting or now.has("Evicted") or not now.has("Admitted")

        def keep_quota() -> None:
            step = "[upgrade.same-admission] the running job keeps its Workload and its quota"
            job.workload.never(step, has_lost_quota, since=since, until=upgrade)

        step = "[upgrade.same-pods] the upgrade stops no Pod"
        history.never(step, POD, lambda pod: pod.uid in pods and pod.deleting, since=since, until=keep_quota)
        gone = pods - {pod.uid for pod in job.live}
        if gone:
            raise Violation(step, f"{pods_in_words(len(gone))} no longer running")


@dataclass(frozen=True)
class StagePlan:
    """It passes if its operations can be played, and the laws then hold."""

    name: str
    operations: Sequence[Operation]
    says: Callable[[UsersTargets], str]
    if_job_fails: Sequence[Operation] = ()
    """Played next, if the job has then failed by its own policy."""
    needs_upgrade: bool = False


def stages_for(written: UsersJob, upgrades: bool) -> list[StagePlan]:
    """The job waits in its queue first, as on a busy cluster, and is evicted by a drain of that queue."""
    readmit = [Operation(do="release"), Operation(do="replace-pods", until="admitted"), _RUN]
    start_over = [Operation(do="await", until="without-quota"), _REMOVE, *_QUEUE, _RUN]
    end = [_REMOVE] if written.why_it_never_finishes else []
    evicted = "a drain of its queue removes its Pods, and returns its quota"
    started = "a copy that has waited since before the upgrade runs whole"
    stages = [
        StagePlan("admitted", _QUEUE, _admitted),
        StagePlan("running whole", [_RUN], _running_whole),
        StagePlan("upgraded", [*_on_the_copy(*_QUEUE[:2]), Operation(do="upgrade")], _upgraded, needs_upgrade=True),
        StagePlan("evicted", [Operation(do="drain")], lambda _: evicted),
        StagePlan("waiting job started", _on_the_copy(_QUEUE[2], _RUN, _REMOVE), lambda _: started, needs_upgrade=True),
        StagePlan("running again", readmit, _running_again),
        StagePlan("a Pod lost", [Operation(do="lose-pod")], _pod_lost, if_job_fails=start_over),
        StagePlan("finished", [Operation(do="await", until="charged"), Operation(do="run-to-end")], _finished),
        StagePlan("quota freed", [*end, Operation(do="await", until="uncharged")], _quota_freed),
    ]
    return [stage for stage in stages if upgrades or not stage.needs_upgrade]


def _on_the_copy(*operations: Operation) -> list[Operation]:
    return [operation.model_copy(update={"target": WAITING}) for operation in operations]


def _admitted(targets: UsersTargets) -> str:
    flavors: set[str] = set()
    for workload in targets.job.workloads:
        for assignment in workload.get("status.admission.podSetAssignments", []):
            flavors.update(assignment.get("flavors", {}).values())
    where = f" on {', '.join(sorted(flavors))}" if flavors else ", which request nothing that it counts"
    return f"{targets.queue.cluster_queue} gives quota for {pods_in_words(targets.job.size)}{where}"


def _running_whole(targets: UsersTargets) -> str:
    counts = targets.job.counts
    parts = ", ".join(f"{count} {name}" for name, count in counts.items())
    return f"{pods_in_words(targets.job.size)} ready" + (f": {parts}" if len(counts) > 1 else "")


def _upgraded(targets: UsersTargets) -> str:
    older = ", ".join(f"{name} {part.version}" for name, part in targets.request.plan.older.items())
    pods = pods_in_words(len(targets.job.live))
    return f"from {older}: the job keeps its {pods} and its quota, which is charged once"


def _running_again(targets: UsersTargets) -> str:
    how = "" if targets.scenario.adapter.claims("controller") else ", which its user has to make anew"
    return f"admitted a second time, with {pods_in_words(targets.job.size)} ready{how}"


def _pod_lost(targets: UsersTargets) -> str:
    if targets.submissions > 1:
        return f"{targets.lost_pod} is deleted, and the job fails and returns its quota; a new copy goes on"
    by_whom = "" if targets.scenario.adapter.claims("controller") else ", by its user"
    return f"{targets.lost_pod} is deleted and replaced{by_whom}, and the job runs whole"


def _finished(targets: UsersTargets) -> str:
    return f"its status says so, after the success of {pods_in_words(targets.job.ended_pods)}"


def _quota_freed(targets: UsersTargets) -> str:
    once = "once it is deleted, " if targets.written.why_it_never_finishes else ""
    return f"{once}{targets.queue.cluster_queue} is charged nothing"
