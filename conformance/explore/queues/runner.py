"""One stack on which many queue scripts are played at once."""

import contextlib
import random
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import replace
from typing import Any

from conformance.errors import HarnessError, Violation
from conformance.execution.protocol import Lease
from conformance.execution.scenario_run import ScenarioRun
from conformance.execution.stacks import OpenStack, Stack
from conformance.explore.queues.metering import Meter, Mismatches, not_read
from conformance.explore.queues.playing import Outcome, QueuePlay
from conformance.explore.queues.values import Schemas, read_schemas
from conformance.explore.queues.wake_ups import WakeUps
from conformance.inputs.fieldpaths import get, merge
from conformance.judging.judge import UNANSWERED
from conformance.kube.client import ApiError
from conformance.kube.polling import poll
from conformance.model.rules import STRATEGIES
from conformance.providers.base import MAIN, Cluster, Crash
from conformance.providers.proxy.rules import ProxyControl
from conformance.scenario import cleanup
from conformance.scenario.queue_script import RESTARTS, QueueScript, QueueStep, Setup
from conformance.stack.plan import Plan
from conformance.stack.timeouts import Pace
from conformance.stack.variant import ALL_METRICS, Setting, Variant

# Each play reads the log for its own lines, and its history has every decision already.
_QUIET = {"kueue": ["--zap-log-level=error"]}
_FAIR = {"fairSharing": {"preemptionStrategies": list(STRATEGIES)}}
# The manager gives up a lost worker, and clears the others, within the time that a play waits.
_OF_A_MANAGER = {"multiKueue": {"workerLostTimeout": "1s", "gcInterval": "1s"}}
_EXTENDED_RESOURCES = {"kube-apiserver": ["--feature-gates=DRAExtendedResource=true"]}
# A stack keeps the namespaces and the Events of all its trees, so an old one is replaced.
_STACK_SECONDS = 600
_FIRST_RESTART_SECONDS, _RESTART_SECONDS, _SCRIPTED_RESTART_SECONDS = (40, 110), 150, 10
_CHECK_SECONDS = 0.25
_MOST_LOST_STACKS = 1


def config_for(setup: Setup) -> dict[str, Any]:
    """The patch of Kueue's configuration that a script needs."""
    config = merge(_FAIR if setup.fair_sharing else {}, _OF_A_MANAGER if setup.workers else {})
    return dict(merge(config, setup.config))


def variant_for(setup: Setup) -> Variant:
    has_devices = get(setup.config, "resources.deviceClassMappings")
    return Variant(
        "queues",
        {"kueue": merge(ALL_METRICS, config_for(setup))},
        _QUIET | _EXTENDED_RESOURCES if has_devices else _QUIET,
        worker_cluster=setup.workers > 0,
        second_worker=setup.workers > 1,
        proxied=("kueue",) if setup.has_faults else (),
    )


class FirstWorkloadFails(HarnessError):
    """A new stack's Kueue has not refused a Workload and then, given more quota, admitted it."""

    def __init__(self, violation: Violation) -> None:
        super().__init__(f"Kueue fails with its first Workload\n{violation}")
        self.violation = violation


class _SharedLease:
    """Every wait of every tree asks after crashes. This passes on a few of those questions."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self.seen: list[Crash] = []
        self._asked = 0.0

    @property
    def clusters(self) -> Mapping[str, Cluster]:
        return self._lease.clusters

    def crashes(self, components: Set[str]) -> list[Crash]:
        if not self.seen and time.monotonic() - self._asked > _CHECK_SECONDS:
            self._asked = time.monotonic()
            self.seen += self._lease.crashes(components)
        return self.seen

    def restart(self, programs: list[str], gracefully: bool = False) -> None:
        self._lease.restart(programs, gracefully)

    def upgrade(self) -> None:
        raise HarnessError("a queue script upgrades nothing")

    def proxy(self) -> ProxyControl:
        return self._lease.proxy()


class QueueRunner:
    """Any thread may call `play`. A thread of the runner's own keeps the stack, and restarts Kueue.

    While Kueue is down its webhooks refuse every write, and a restart retries every Workload. So a restart waits until
    each play has come to rest, and becomes a step of each.
    """

    def __init__(
        self,
        plan: Plan,
        start: Callable[[Setting], contextlib.AbstractContextManager[OpenStack]],
        setup: Setup,
        restarts: bool,
        mismatches: Mismatches,
    ) -> None:
        """Without `restarts`, Kueue is restarted only when a script says so."""
        self.secrets: list[str] = []
        self.notes: list[str] = []
        self.errors: list[str] = []
        """What has ended while no play could notice."""
        self._start = start
        self._setting = replace(plan.default_setting, variant=variant_for(setup))
        self._restarts = restarts
        self._changed = threading.Condition()
        self._stack: Stack | None = None
        self._lease: _SharedLease | None = None
        self._schemas: Schemas = {}
        self._checking = threading.Lock()
        self._last_decided = 0.0
        self._mismatches = mismatches
        self._error: Exception | None = None
        self._is_closed = False
        self._due_restart: QueueStep | None = None
        self._asked_restart: QueueStep | None = None
        """That of the first play to wait for one."""
        self._playing = self._at_rest = self._restarts_done = 0
        self._wake_ups = WakeUps(lambda: self._playing - self._at_rest)
        self._keeper = threading.Thread(target=self._keep_stacks, name="stack", daemon=True)
        self._keeper.start()

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._keeper.join()

    def schemas(self) -> Schemas:
        with self._turn():
            return self._schemas

    def _keep_stacks(self) -> None:
        try:
            while not self._is_closed:
                with self._start(self._setting) as stack:
                    if self._has_started(stack):
                        self._keep(stack)
                        self.errors += stack.finish().errors
        except Exception as error:  # it is raised again in each play
            self._error = error
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _has_started(self, stack: OpenStack) -> bool:
        """A stack that does not start is an error of the search, and need not cost the rest of its budget."""
        try:
            stack.lease(self._setting, True)
        except HarnessError as error:
            if not self._restarts or len(self.errors) >= _MOST_LOST_STACKS:
                raise
            self.errors.append(f"a stack did not start: {error}")
            return False
        return True

    def _keep(self, stack: OpenStack) -> None:
        lease = _SharedLease(stack.lease(self._setting, True))
        shared = Stack(stack.plan, stack.run, lambda setting, exclusive: lease, stack.known_failures, stack.builds)
        self.secrets += [secret for cluster in lease.clusters.values() for secret in cluster.endpoint.secrets()]
        self.notes = not_read(lease.clusters[MAIN])
        self._schemas = read_schemas(shared.client_for(lease.clusters[MAIN]))
        try:
            self._await_decisions(shared)
        except Violation as violation:
            raise FirstWorkloadFails(violation) from None
        began = restarted = time.monotonic()
        if self._restarts:  # within its turn, and mostly while the other stacks work
            restarted -= _RESTART_SECONDS - random.uniform(*_FIRST_RESTART_SECONDS)
        with contextlib.closing(shared), self._changed:
            self._stack, self._lease = shared, lease
            self._changed.notify_all()
            while self._stack or self._playing:
                self._changed.wait(_CHECK_SECONDS)
                now = time.monotonic()
                if self._is_closed or lease.seen or now - began > _STACK_SECONDS:
                    self._stack = None  # the plays that have begun go on
                if self._asked_restart and now - restarted > _SCRIPTED_RESTART_SECONDS:
                    self._due_restart = self._asked_restart
                elif self._restarts and now - restarted > _RESTART_SECONDS:
                    self._due_restart = random.choice(RESTARTS)
                if self._due_restart and self._at_rest == self._playing:
                    self._restart(shared, lease, self._due_restart.set.get("signal") == "SIGTERM")
                    restarted = time.monotonic()

    def _restart(self, stack: Stack, lease: _SharedLease, gracefully: bool) -> None:
        with contextlib.suppress(AssertionError, HarnessError):  # each play finds out for itself what has broken
            if not lease.seen and not self._is_closed:
                lease.restart(stack.plan.controllers(None, "none")["kueue"], gracefully)
                self._await_decisions(stack)
        self._due_restart, self._asked_restart, self._at_rest = None, None, 0
        self._restarts_done += 1
        self._changed.notify_all()

    def _check_for_hang(self, stack: Stack, unless_within: float = 0) -> None:
        """A Kueue that hangs leaves every tree waiting. That counts as a crash, and not as a finding in each."""
        asked, lease = time.monotonic() - unless_within, self._lease
        with self._checking:
            if not lease or lease.seen or self._last_decided > asked:
                return
            try:
                self._await_decisions(stack)
            except (Violation, ApiError) as error:
                hang = Crash(
                    "kueue", "kueue", f"kueue hangs: it does not decide about a new Workload in a new queue\n{error}"
                )
                lease.seen = lease.crashes({"kueue"}) or [hang]

    def _await_decisions(self, stack: Stack) -> None:
        """A Kueue that is still starting is quiet too. Once it has retried a new Workload, it has seen every tree."""
        with stack.scenario(setting=self._setting) as control:
            began = time.monotonic()
            try:
                control.scenario.outwait_retries()
            except (Violation, ApiError) as error:
                raise control.root_cause(error) from None
            self._last_decided = began
            cleanup.remove(control.scenario, keep_namespace=True)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[Stack]:
        with self._changed:
            self._changed.wait_for(
                lambda: (
                    self._is_closed
                    or (self._stack and not self._due_restart and not (self._lease and self._lease.seen))
                )
            )
            if self._is_closed or not self._stack:
                raise self._error or HarnessError("the search has ended")
            self._playing += 1
            stack = self._stack
        try:
            yield stack
        finally:
            with self._changed:
                self._playing -= 1
                self._changed.notify_all()

    def _await_restart(self, step: QueueStep, run: ScenarioRun) -> None:
        with self._changed:
            self._asked_restart = self._asked_restart or step
            self._at_rest += 1
            done = self._restarts_done
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._restarts_done > done or not self._keeper.is_alive() or self._error)
        run.scenario.history.end_quiet()  # the new Kueue has yet to have its time

    def play(
        self, script: QueueScript, pace: Pace, outcome: Outcome, until: Callable[[], bool] = lambda: False
    ) -> None:
        """Fills in `outcome` as it goes. It is cut short at the first pause after `until` has become true."""
        with self._turn() as stack, stack.scenario(script.job, self._setting) as run:
            run.on_wait.append(lambda step: self._attend(stack, run))
            meter = Meter(run, self._mismatches if pace.under_load else Mismatches(), outcome.is_drawn, outcome.sought)
            play = QueuePlay(script, run, outcome, self._wake_ups)
            run.scenario.restarter = lambda role: self._await_restart(play.last_step, run)
            if outcome.reads_metrics:
                run.on_look, run.on_settled = meter.look, meter.note
            judgement = play.take_steps(pace, lambda: self._due_restart, until)
            if judgement and judgement.rulings[0].broken_law.symptom_id == UNANSWERED:
                poll(lambda: run.lease.crashes({"kueue"}), stack.plan.timeouts.rest)  # the stack is about to notice
            elif not self._restarts or (judgement and not all(each.known for each in judgement.rulings)):
                self._check_for_hang(stack)
            play.conclude(judgement)

    def _attend(self, stack: Stack, run: ScenarioRun) -> None:
        if self._is_closed:
            raise HarnessError("the search has ended")
        if self._restarts and run.scenario.history.quiet_for() > 2 * stack.plan.timeouts.rest:
            self._check_for_hang(stack, stack.plan.timeouts.stuck)
