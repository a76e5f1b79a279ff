"""What a test leaves for its reader: its steps, a timeline, log lines about its objects, and its whole history."""

import json
import re
from pathlib import Path
from typing import Literal

from conformance import labels
from conformance.execution.requirement_test import TestExecution
from conformance.execution.scenario_run import SETTLING
from conformance.history.assertions import History
from conformance.history.describe import narrate, timeline
from conformance.history.record import Action, Change, Record
from conformance.judging.history_file import dump
from conformance.judging.results import LAW_PREFIX, Moment, Outcome, Result, TimedStep
from conformance.judging.verdict import BROKEN
from conformance.report import own_files
from conformance.report.folder import history_file
from conformance.report.scrub import publishable
from conformance.report.secrets import secrets_of
from conformance.stack.plan import Plan
from conformance.steps import Step

_AROUND = 14
_LANES = {"Workload": "Workload", "PodGroup": "PodGroup", "Pod": "Pods"}
_ELSEWHERE = ("Event", "Node", "ClusterQueue", "LocalQueue", "Queue")
# Bookkeeping that explains nothing. The history file has it.
_NOISE = re.compile(
    r"metadata\.finalizers|deletionGrace|uncountedTerminated|lastReconcileTime"
    r"|status\.(terminating|ready): 0|ContainersReady|^Initialized"
)
_MOMENTS, _CHANGES, _WIDTH = 120, 8, 200


def attach(result: Result, execution: TestExecution, plan: Plan, out: Path, keep_history: bool, turn: int) -> None:
    """A test that passed gets only its steps and, with `keep_history`, its history file."""
    run, judgement = execution.run, execution.judgement
    history, id = run.scenario.history, run.scenario.id
    went_wrong = result.outcome not in (Outcome.PASSED, Outcome.SKIPPED)
    is_own = not result.id.startswith(LAW_PREFIX)
    failure = judgement.recording.failure if judgement and is_own else None
    expected = failure.step.wording if failure else result.message.partition("\n")[0]
    expected = expected.removeprefix("expected: ")
    result.steps = [_plain(entry.text, id) for entry in list(history.entries) if isinstance(entry, Action)]
    result.timed_steps = _timed_steps(history, expected if result.outcome in BROKEN else None, id)
    if not history.entries or not (went_wrong or keep_history):
        return
    recording = judgement.recording if judgement else run.recording(settled=False)
    moment = failure.moment if failure else None
    lines = timeline(recording.history.entries[: recording.failed_at if failure else None], moment)
    if went_wrong:
        result.moments = _moments(history, moment, expected, id)
        marked = next((number for number, line in enumerate(lines) if line.startswith(">")), len(lines) - 3)
        result.timeline = [line[:400] for line in lines[max(0, marked + 3 - _AROUND) : marked + 3]]
        result.log_lines = run.log.errors()
    secrets = [*run.scenario.workspace.cluster.endpoint.secrets(), *secrets_of(plan)]
    text = json.dumps(publishable(dump(recording, result.name, result.message, lines), secrets), indent=1)
    result.history = own_files.write(out, history_file(result.name, turn), text + "\n")


def _moments(record: Record, violation: int | None, step: str, test_id: str) -> list[Moment]:
    """Without a violating change, as after a timeout, the last moment is the failed `step`."""
    found = []
    for entry, facts in narrate(list(record.entries)):
        changes = [_plain(fact, test_id) for fact in facts if not _NOISE.search(fact)]
        is_elsewhere = isinstance(entry, Change) and entry.object.kind.kind in _ELSEWHERE
        if entry.index == violation or (changes and not is_elsewhere):
            found.append(_moment(entry, changes, entry.index == violation, test_id))
    if not any(moment.violation for moment in found):
        ending = [f"The test ends here. It expected: {_plain(step, test_id)}"]
        found.append(Moment(seconds=round(record.age(), 3), lane="End", changes=ending, violation=True))
    end = next(number for number, moment in enumerate(found) if moment.violation) + 4
    return found[max(0, end - _MOMENTS) : end]


def _moment(entry: Change | Action, changes: list[str], violation: bool, test_id: str) -> Moment:
    seconds = round(entry.seconds, 3)
    if isinstance(entry, Action):
        return Moment(seconds=seconds, lane="Test", changes=changes)
    more = [f"and {len(changes) - _CHANGES} more"] if len(changes) > _CHANGES else []
    lane, name = _LANES.get(entry.object.kind.kind, "Job"), _plain(str(entry.object), test_id)
    return Moment(
        seconds=seconds,
        lane=lane,
        object=name,
        writer=entry.writer,
        changes=changes[:_CHANGES] + more,
        violation=violation,
    )


def _plain(text: str, test_id: str) -> str:
    return text.replace(f"{test_id}-", "").replace(f"{labels.DOMAIN}/", "")[:_WIDTH]


def _timed_steps(history: History, failed_step: str | None, test_id: str) -> list[TimedStep]:
    """A check that is made again before the next action, as in a loop, is there once."""
    actions = [entry for entry in list(history.entries) if isinstance(entry, Action)]
    found = [_step("action", entry.text, entry.seconds, entry.seconds, test_id) for entry in actions]
    for check in history.checks:
        # That wait comes after a failure too, where its tick would stand before the step that failed.
        if not (failed_step and check.step == SETTLING):
            found.append(_step("check", check.step, check.began, check.ended, test_id))
    kept, since_action = [], set[str]()
    for step in sorted(found, key=lambda step: step.began):
        if step.kind == "action":
            since_action.clear()
        if step.text not in since_action:
            kept.append(step)
            since_action.add(step.text)
    if failed_step:
        began = max((step.ended for step in found), default=0)
        kept.append(_step("check", failed_step, began, history.age(), test_id).model_copy(update={"failed": True}))
    return kept


def _step(kind: Literal["action", "check"], text: str, began: float, ended: float, test_id: str) -> TimedStep:
    wording = _plain(Step.parse(text).wording, test_id)
    return TimedStep(kind=kind, text=wording, began=round(began, 4), ended=round(ended, 4))
