"""One pass of a job through its life: the outcome of each stage, and the known defects that it met."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from conformance.check.fitted_adapter import FittedAdapter, Lineage, fitted_adapter_for
from conformance.check.life import WAITING, StagePlan, UsersTargets, stages_for
from conformance.check.report import Stage
from conformance.check.request import Request
from conformance.check.stand_ins import StandIns
from conformance.check.submission import TurnedDown
from conformance.check.users_files import UsersJob
from conformance.errors import HarnessError, NotRunnable, Unsupported
from conformance.execution.player import Player
from conformance.execution.stacks import Stack
from conformance.history.describe import listed, summary
from conformance.history.record import Action, Change, Operation
from conformance.judging.judge import Judge, Ruling
from conformance.judging.known_failures import KnownFailure
from conformance.judging.laws import LAWS
from conformance.judging.results import Outcome
from conformance.kube.client import FIELD_MANAGER, ApiError, Client
from conformance.kube.objects import EVENT, POD, WORKLOAD, Object
from conformance.programs import progress
from conformance.stack.variant import Setting
from conformance.steps import Step

_FIRST_LINES, _LAST_LINES = 120, 60
_WARNINGS_SHOWN = 3


class Attempt:
    """A stage that breaks a law fails, and the job goes on. One that the job does not get through is its last."""

    def __init__(self, request: Request, stack: Stack, setting: Setting, stand_ins: StandIns) -> None:
        self.stages: list[Stage] = []
        self.met: dict[str, tuple[KnownFailure, str]] = {}
        """By ID: each defect, and the first stage at which the job met it."""
        self._request = request
        self._stand_ins = stand_ins
        self._reported: set[Step] = set()
        self._ended_at: str | None = None
        (job,) = request.jobs
        self._run = run = stack.scenario(
            job.adapter.name, setting, namespace=job.namespace, make_adapter=fitted_adapter_for
        )
        run.on_wait.append(self._during_wait)
        self.scenario = run.scenario
        defects = list(run.judge.defects)
        for wrapped in job.wrapped:
            defects += [entry for entry in stack.defects(wrapped.name, setting) if entry not in defects]
        run.judge = Judge(defects, is_users_job=True)
        cast(FittedAdapter, self.scenario.adapter).lineage = Lineage(self.scenario.workspace)

    def run(self, job: UsersJob, upgrades: bool) -> None:
        self.targets = UsersTargets(self._request, self._run, job, self._stand_ins)
        for stage in stages_for(job, upgrades):
            if self._ended_at:
                why = f"not reached: the job did not get past `{self._ended_at}`"
                self.stages.append(Stage(name=stage.name, outcome=Outcome.SKIPPED, message=why))
            else:
                self.stages.append(self._take(stage))
                progress.say(f"  {stage.name}: {self.stages[-1].outcome}")

    def _during_wait(self, step: str) -> None:
        history = self.scenario.history
        self._stand_ins.tend(history.current(WORKLOAD), history.current(POD))
        if self._run.is_at_rest():
            self._run.end_wait_at_known_defect(step)

    def _play(self, operations: Sequence[Operation]) -> None:
        for operation in operations:
            Player(self._run, self.targets.waiting if operation.target == WAITING else self.targets).take(operation)

    def _take(self, stage: StagePlan) -> Stage:
        name, history, began = stage.name, self.scenario.history, time.monotonic()
        since = history.mark()
        client, namespace = self.scenario.workspace.client, self.scenario.workspace.namespace
        last_warning = max((event.version for event in _warning_events(client, namespace)), default=0)
        try:
            if not self.stages:
                self.targets.open()  # within the first stage, which fails if the queue cannot take the job
            self._play(stage.operations)
            if stage.if_job_fails and self.targets.job.has_failed():
                self._play(stage.if_job_fails)
            outcome, message, rulings = self._judge_laws(name, stage.says(self.targets))
        except Unsupported as why:
            outcome, message, rulings = Outcome.UNSUPPORTED, f"does not apply: {why}", []
        except (AssertionError, HarnessError, NotRunnable) as error:
            self._ended_at = name
            outcome, message, rulings = self._judge_error(error)
        defects = [ruling.known for ruling in rulings if ruling.known]
        for entry in defects:
            self.met.setdefault(entry.id, (entry, name))
        redactor, errors = self._request.redactor, []
        if outcome == Outcome.FAILED:
            for line in warnings_in(client, namespace, last_warning):
                message += f"\nwarning: {redactor.quoted(line)}"
            errors = self._run.log.errors(redactor.quoted)[:3]
        because = rulings[0].because if outcome == Outcome.FAILED else None
        return Stage(
            name=name,
            outcome=outcome,
            message=redactor.own(message),
            seconds=round(time.monotonic() - began, 1),
            defects=list(dict.fromkeys(entry.id for entry in defects)),
            component=rulings[0].component if outcome == Outcome.FAILED else None,
            because=redactor.own(because) if because else None,
            errors=errors,
            timeline=[redactor.own(line) for line in _timeline(history.entries, since)],
        )

    def _judge_laws(self, name: str, seen: str) -> tuple[Outcome, str, Sequence[Ruling]]:
        run = self._run
        judgement = run.settle(self._request.plan.timeouts.after_waits, reported=frozenset(self._reported))
        run.check_stack()
        self._reported.update(ruling.failure.step for ruling in judgement.rulings)
        passed = run.judge.on_passed_step(Step(f"stage.{name.lower().replace(' ', '-')}", name), judgement.recording)
        outcome = Outcome.FAILED if judgement.rulings else Outcome.PASSED
        return outcome, "\n".join([seen, *_broken_laws(judgement.rulings)]), [*judgement.rulings, *passed]

    def _judge_error(self, error: BaseException) -> tuple[Outcome, str, Sequence[Ruling]]:
        if isinstance(error, NotRunnable):
            return Outcome.SKIPPED, str(error), []
        quoted = self._request.redactor.quoted
        try:
            rulings = self._run.judge_failure(error, reported=frozenset(self._reported)).rulings
        except HarnessError as cause:
            return Outcome.ERROR, quoted(str(cause)), []
        if isinstance(error, TurnedDown) and not rulings[0].known:
            rulings = [replace(rulings[0], component=None), *rulings[1:]]
        failure = rulings[0].failure
        is_quotation = isinstance(error, ApiError) or failure.kind == "crash"
        message = quoted(failure.message) if is_quotation else failure.message
        return Outcome.FAILED, "\n".join([message, *_broken_laws(rulings)]), rulings


def _broken_laws(rulings: Sequence[Ruling]) -> list[str]:
    """Each symptom once."""
    found = {}
    for violation in filter(None, (ruling.violation for ruling in rulings)):
        observed = listed([violation.symptom, violation.facts])
        found[violation.step] = f"expected: {violation.law}: {LAWS[violation.law].text}\nobserved: {observed}"
    return list(found.values())


def _timeline(entries: Sequence[Change | Action], since: int) -> list[str]:
    """It shows names, phases and conditions, and never a value from a spec."""
    lines, shown = [], dict[str, str]()
    for entry in list(entries):
        if isinstance(entry, Action):
            text = f"check {entry.text}"
        else:
            state = f"{entry.object} is gone" if entry.type == "DELETED" else summary(entry.object)
            if shown.get(entry.object.uid) == state:
                continue
            shown[entry.object.uid] = state
            text = state + (f", by {entry.writer}" if entry.writer not in (None, FIELD_MANAGER) else "")
        if entry.index >= since:
            lines.append(f"{entry.seconds:7.3f} s  {text}")
    hidden = len(lines) - _FIRST_LINES - _LAST_LINES
    if hidden > 0:
        lines[_FIRST_LINES:-_LAST_LINES] = [f"... and {hidden} more changes"]
    return lines


def _warning_events(client: Client, namespace: str) -> list[Object]:
    """The Job controller, for one, says only there why a Pod was refused."""
    with contextlib.suppress(HarnessError):  # the stage itself reports a cluster that has broken
        return client.snapshot(EVENT, namespace, fieldSelector="type=Warning")[0]
    return []


def warnings_in(client: Client, namespace: str, after_version: int = 0) -> list[str]:
    """The newest for each reason and kind of object. A Workload's only repeat its conditions."""
    found = {}
    for event in sorted(_warning_events(client, namespace), key=lambda event: event.version):
        kind, reason = event.get("involvedObject.kind"), event.get("reason")
        if event.version > after_version and kind != WORKLOAD.kind:
            found[kind, reason] = f"{kind} {event.get('involvedObject.name')}: {reason}: {event.get('message')}"
    return list(found.values())[-_WARNINGS_SHOWN:]
