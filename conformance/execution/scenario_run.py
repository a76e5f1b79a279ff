"""One scenario on a leased stack, from its namespace to its judgement and its clean-up."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from conformance import labels
from conformance.errors import HarnessError, NotRunnable, Violation
from conformance.execution.controller_logs import LogReader
from conformance.execution.protocol import Lease
from conformance.judging.failures import error_for, failure_of
from conformance.judging.judge import Judge, Judgement
from conformance.judging.known_failures_file import Workaround
from conformance.judging.laws import violations
from conformance.judging.recording import Parties, Recording
from conformance.kube.client import ApiError
from conformance.kube.objects import CLUSTER_QUEUE, EVENT, LOCAL_QUEUE, POD, ROLE, ROLE_BINDING, Kind
from conformance.kube.polling import poll
from conformance.model.rules import Rules
from conformance.providers.base import MAIN, WORKERS, Cluster
from conformance.scenario.adapter import Adapter, adapter_for, filled
from conformance.scenario.company import Company
from conformance.scenario.faults import ProxyAccess
from conformance.scenario.scenario import Scenario
from conformance.scenario.workspace import Workspace
from conformance.stack import kueue_config
from conformance.stack.adapter import AdapterFile
from conformance.stack.timeouts import Pace
from conformance.stack.variant import Setting
from conformance.steps import Step

if TYPE_CHECKING:
    from conformance.execution.stacks import Stack

SETTLING = "the laws hold at the end of the test"
# A controller that polls takes a job through this many states, one at a time, before a Pod runs.
_POLLS_PER_STEP = 3


class ScenarioRun:
    """Owns a `Scenario`, ends its waits when the stack breaks, and takes what it has recorded to the `Judge`.

    As a context manager it opens the scenario, and in the end stops recording.
    """

    def __init__(
        self,
        stack: "Stack",
        lease: Lease,
        job: str | None,
        setting: Setting,
        *,
        simulated: bool = False,
        may_restart: bool = False,
        company: Company | None = None,
        namespace: str | None = None,
        make_adapter: Callable[[AdapterFile], Adapter] = adapter_for,
    ) -> None:
        """`simulated` asks for simulated nodes even where the cluster has real ones. With a `company`, no scenario
        runs meanwhile but its members. `namespace` is one of a user's own, in place of a new one.
        """
        self.judge = Judge(stack.defects(job, setting))
        self.lease = lease
        self.on_wait: list[Callable[[str], None]] = []
        """Each is called with the step now and then during a wait, and may raise to end it."""
        self.intent: dict[str, Any] = {}
        """The fields of a `Recording` that only the caller knows."""
        self.on_look: Callable[[Recording], Recording] = lambda recording: recording
        """It may add to each recording that `settle` is about to judge."""
        self.on_settled: Callable[[Judgement], None] = lambda judgement: None
        self._stack = stack
        self._plan = plan = stack.plan
        self._job = job
        self._setting = setting
        self._simulated = simulated
        self._may_restart = may_restart
        self._company = company
        self._namespace = namespace
        self._adapter = make_adapter(plan.adapter(job, setting.gang_scheduler)) if job else None
        self._poll_seconds = self._adapter.file.poll_seconds if self._adapter else 0
        self._watched = plan.involved(job, setting.gang_scheduler)
        self._parties = Parties.of(plan, job, setting.gang_scheduler)
        self._builds, self._older_builds = stack.builds_for(job, setting)
        self._cut_short: dict[BaseException, Recording] = {}
        self.scenario = self._scenario_on(lease.clusters[MAIN])
        workers = (lease.clusters[name] for name in WORKERS[: setting.variant.workers] if name in lease.clusters)
        self.scenario.workers = [self._scenario_on(cluster, self.scenario.id) for cluster in workers]
        self.log = LogReader(lease.clusters[MAIN].logs, namespace or self.scenario.id)

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as unless_opened:
            unless_opened.callback(self.scenario.close)
            self.scenario.open()
            unless_opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.scenario.close()

    def _scenario_on(self, cluster: Cluster, id: str | None = None) -> Scenario:
        plan, run, lease = self._plan, self._stack.run, self.lease
        gang = plan.gang_schedulers[self._setting.gang_scheduler]
        client = self._stack.client_for(cluster).for_scenario(self.check_stack, cluster.validators)
        timeouts = replace(plan.timeouts, step=plan.timeouts.step + _POLLS_PER_STEP * self._poll_seconds)
        return Scenario(
            Workspace(client, cluster, run, gang, timeouts, id, self._simulated, self._during_wait, self._namespace),
            self._adapter,
            gang,
            plan.scheduler_acts(gang.name),
            restarter=(lambda role: lease.restart(self._programs(role))) if self._may_restart else None,
            upgrader=lease.upgrade,
            why_not=self._why_not_submit(self._job, cluster.kueue_config) if self._job else None,
            proxy=None if id else ProxyAccess(lease.proxy, self._proxied_programs, lease.restart, self._company),
            monitor=self._stack.monitor_for(cluster),
        )

    def _why_not_submit(self, job: str, config: kueue_config.Config) -> dict[str, str | None]:
        plan = self._plan
        framework = kueue_config.framework_of(plan.adapters[job].job_sample)
        queued = kueue_config.why_queues_do_not_apply(config, framework if framework in plan.kueue_frameworks else None)
        if kueue_config.manages_all_jobs(self._setting.variant.config.get("kueue", {})):
            return {"queued": queued, "unqueued": queued}
        held = kueue_config.manages_all_jobs(config) and kueue_config.manages_new_namespaces(config)
        unqueued = "it runs a job without a queue, which Kueue holds under your manageJobsWithoutQueueName"
        return {"queued": queued, "unqueued": unqueued if held else None}

    def _proxied_programs(self, role: str) -> list[str]:
        proxied = self._plan.proxied(self._setting)
        programs = [name for name in self._programs(role) if name in proxied]
        if not programs:
            raise HarnessError(f"the {role} is not behind the proxy; give the test variant=BEHIND_PROXY, or its like")
        return programs

    def _programs(self, role: str) -> list[str]:
        job, gang_scheduler = self._job, self._setting.gang_scheduler
        programs = self._plan.controllers(job, gang_scheduler)[role]
        if not programs:
            where = f"the adapter {job}" if role == "operator" else f"the gang scheduler {gang_scheduler}"
            raise NotRunnable(f"it acts on the {role}, and {where} names none under `components`")
        return programs

    def check_stack(self) -> None:
        """Raises if the infrastructure has broken, or a program that the scenario involves has ended."""
        if error := error_for(self.lease.crashes(self._watched)):
            raise error

    def _during_wait(self, step: str) -> None:
        self.check_stack()
        self.scenario.nodes.check()
        self.scenario.faults.follow_up()
        for hook in self.on_wait:
            hook(step)

    def end_wait_at_known_defect(self, step: str) -> None:
        """For `on_wait`. It spares the rest of a wait whose failure a defect would excuse."""
        awaited = Step.parse(step)
        if not self.judge.may_excuse(awaited, self.intent.get("missing_workarounds", ())):
            return
        recording = self.recording()
        entry = self.judge.defect_in_wait(awaited, recording)
        if not entry:
            return
        # A newer build may have the fix, and be about to act. It gets a moment of quiet in which to.
        builds = [build for name, build in self._builds.items() if name in (*entry.versions, entry.component)]
        if self.is_at_rest() or not any(build.may_have_new_fixes for build in builds):
            violation = Violation(step, self.scenario.describe())
            self._cut_short[violation] = recording
            raise violation

    def recording(self, **fields: Any) -> Recording:
        """As things stand now."""
        scenario, live = self.scenario, self.scenario.history
        history = live.up_to(live.mark())
        nodes = {change.object.get("spec.nodeName") for change in history.changes(POD)} if POD in history.kinds else ()
        worker_jobs, worker_job_versions = [], []
        for worker in scenario.workers:
            if worker.adapter.kind in worker.history.kinds:
                worker_jobs += [job.data for job in worker.history.current(worker.adapter.kind)]
                worker_job_versions += [change.object.data for change in worker.history.changes(worker.adapter.kind)]
        recording = Recording(
            history,
            self._adapter,
            scenario.gang_setup if self._adapter else None,
            tuple(job.seen_in(history) for job in scenario.active_jobs),
            queue_specs=tuple(scenario.workspace.queue_specs),
            requests=tuple(scenario.workspace.requests),
            flavor_labels={name: flavor.node_labels for name, flavor in scenario.flavors.items()},
            flavor_tolerations={name: flavor.tolerations for name, flavor in scenario.flavors.items()},
            node_labels={name: found for name in nodes if name and (found := scenario.nodes.labels_of(name))},
            log_lines=tuple(self.log.lines()),
            has_worker_cluster=bool(scenario.workers),
            worker_jobs=tuple(worker_jobs),
            worker_job_versions=tuple(worker_job_versions),
            on_workers=() if scenario.fleet else tuple(map(self._recording_on, scenario.workers)),
            workers=tuple(scenario.fleet.states()) if scenario.fleet else (),
            readings=tuple(scenario.metrics.readings),
            quiet_seconds=live.quiet_for(),
            parties=self._parties,
            builds=self._builds,
            older_builds=self._older_builds,
            validators=scenario.workspace.cluster.validators,
            kueue_resources=(scenario.kueue_config.get("resources") or {}) if scenario.kueue_config else None,
            queue_rules=Rules.of(scenario.kueue_config),
            has_one_etcd=self._plan.provider.owns_cluster,
            waived=dict(scenario.waived),
        )
        return replace(recording, **self.intent | fields)

    def _recording_on(self, worker: Scenario) -> Recording:
        history = worker.history.up_to(worker.history.mark())
        return Recording(history, self._adapter, requests=tuple(worker.workspace.requests))

    def is_at_rest(self) -> bool:
        """A controller at work passes through states that look like a defect. It does not rest in one."""
        return self.scenario.history.quiet_for() > self._plan.timeouts.rest + self._poll_seconds

    def settle(self, pace: Pace, **fields: Any) -> Judgement:
        """Waits until the laws hold, or those that are broken will stay so. `fields` go into the recording."""
        history, began = self.scenario.history, time.monotonic()
        looks: list[Recording] = []

        def is_decided() -> bool:
            # A wait looks four times a second, which alone would make a short pause much longer.
            remaining = pace.if_laws_hold - history.quiet_for()
            time.sleep(remaining if 0 < remaining <= self._plan.timeouts.pause else 0)
            is_quiet = history.quiet_for() >= pace.if_laws_hold
            is_late = time.monotonic() - began > (self._plan.timeouts.rest if pace.under_load else pace.if_broken)
            if not is_quiet and not is_late:
                return False
            # A gauge or a worker cluster may be put right with no trace in the history.
            is_stale = not looks or looks[0].history.mark() != history.mark() or looks[0].readings or looks[0].workers
            if is_stale or not pace.under_load or self.is_at_rest():
                looks[:] = [self.on_look(self.recording(**fields))]
            broken = {violation.law for violation in violations(looks[0])}
            if not broken:
                return is_quiet
            if is_late and "always.comes-to-rest" in broken:
                return True  # controllers that fight never come to rest, and slow down every other scenario
            return is_quiet and self._stays_broken(looks[0], pace)

        try:
            history.eventually(SETTLING, is_decided, str, self._status_backlog(pace))
        except Violation as late:
            if late.step != SETTLING:
                raise
            looks[:] = [self.on_look(self.recording(**fields))]
        recording = looks[0]
        if violations(recording):
            history.checks = [check for check in history.checks if check.step != SETTLING]
            self.read_warnings()
            recording = replace(recording, log_lines=tuple(self.log.lines()))
        judgement = self.judge.judge(recording)
        self.on_settled(judgement)
        return judgement

    def _status_backlog(self, pace: Pace) -> float:
        """A test that watches a queue has its status judged, and shares Kueue with the queues of earlier tests."""
        watches_queues = {CLUSTER_QUEUE, LOCAL_QUEUE}.intersection(self.scenario.history.kinds)
        return self.scenario.workspace.backlog_seconds() if watches_queues and not pace.if_laws_hold else 0

    def _stays_broken(self, recording: Recording, pace: Pace) -> bool:
        """A breach of safety needs no more time, and nor does what has come to rest as a known defect describes."""
        history, at_rest = self.scenario.history, self.is_at_rest()
        if recording.quiet_seconds < pace.if_broken + self._poll_seconds:
            if not at_rest and (pace.under_load or not pace.if_laws_hold):
                return False
            rulings = [ruling for ruling in self.judge.judge(recording).rulings if ruling.violation]
            if not all(ruling.known or (at_rest and ruling.broken_law.is_safety) for ruling in rulings):
                return False
        self.scenario.workspace.recorder.catch_up()  # a subject is late only if the record is not
        return history.quiet_for() >= recording.quiet_seconds

    def judge_failure(self, error: BaseException, **fields: Any) -> Judgement:
        """Rules on the step that failed, and on the laws. Raises the cause of an error that is no subject's fault."""
        error = self.root_cause(error)
        failure = failure_of(error)
        if not failure:
            raise error
        if error in self._cut_short:
            failure = replace(failure, cut_short=True)
            return self.judge.judge(replace(self._cut_short[error], failure=failure, settled=False, **fields))
        is_free = not self._holds_controllers_back()
        has_had_time = failure.kind == "timeout" and self.is_at_rest()
        judgement = self.judge.judge(self.recording(failure=failure, settled=is_free and has_had_time, **fields))
        if failure.kind == "observed" and is_free and not judgement.rulings[0].known:
            self.on_wait.clear()
            # Whatever breaks from here on, the failure stands.
            with contextlib.suppress(Violation, HarnessError):
                failed_at = judgement.recording.history.mark()
                return self.settle(self._plan.timeouts.after_waits, failure=failure, failed_at=failed_at, **fields)
        return judgement

    def _holds_controllers_back(self) -> bool:
        """A test that ends early may leave a fault or a pinned Pod, under which no law of liveness need hold."""
        history = self.scenario.history
        pods = history.current(POD) if POD in history.kinds else []
        return self.scenario.faults.any_set or any(labels.PINNED in pod.labels for pod in pods)

    def read_warnings(self) -> None:
        """Adds the namespace's warning Events to the log. The Job controller reports a refused Pod only there."""
        workspace = self.scenario.workspace
        events, _ = workspace.client.snapshot(EVENT, workspace.namespace, fieldSelector="type=Warning")
        self.log.add("event", (f"{event.get('reason')}: {event.get('message')}" for event in events))

    def root_cause(self, error: BaseException) -> BaseException:
        """A subject is blamed only if the infrastructure and the record are sound, and a crash explains all else."""
        history = self.scenario.history
        try:
            if isinstance(error, ApiError) and "failed calling webhook" in error.message:
                # A program that panics drops its connections a moment before its process ends.
                poll(lambda: self.lease.crashes(self._watched), self._plan.timeouts.rest)
            self.check_stack()
            history.check_no_gap()
            self.scenario.nodes.check(at_end=True)
            if isinstance(error, Violation) and error.timed_out:
                self.read_warnings()
        except Exception as cause:
            error = cause
        if isinstance(error, Violation) and history.gap:
            return HarnessError(f"{history.gap}, and {error.observed}")
        return error

    @contextlib.contextmanager
    def cleaning_up(self) -> Iterator[None]:
        """For removing the scenario's objects, which goes on whichever subject has crashed. It ends the recording."""
        self._watched = set()
        try:
            self.scenario.faults.lift_all()
            yield
        finally:
            self.scenario.close()


def apply_workaround(workaround: Workaround, component: str | None, scenario: Scenario) -> bool:
    """False where the cluster does not allow it, or the component has no ServiceAccount to grant anything to."""
    workspace = scenario.workspace
    manifests = [filled(manifest, namespace=workspace.namespace) for manifest in workaround.apply]
    if workaround.grant:
        account = workspace.cluster.accounts.get(component or "")
        if not account:
            return False
        name = f"workaround-{scenario.id}-{len(workspace.created)}"
        subject = {"kind": "ServiceAccount", "namespace": account[0], "name": account[1]}
        role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name}
        manifests += [ROLE.new(name, rules=workaround.grant), ROLE_BINDING.new(name, roleRef=role, subjects=[subject])]
    try:
        for manifest in manifests:
            if not workspace.client.namespaced(Kind.of(manifest)):  # tests run side by side
                manifest["metadata"]["name"] = f"{scenario.id}-{manifest['metadata']['name']}"
            workspace.create(manifest)
    except ApiError as error:
        if error.status != 403:
            raise
        return False
    scenario.job_fields |= workaround.set
    return True
