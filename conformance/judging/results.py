"""What judging produces: a result for each test. Reports store them as they are."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

import pydantic
from pydantic.alias_generators import to_camel

from conformance.registry import ConformanceTest
from conformance.requirements import Level


class Outcome(StrEnum):
    """From best to worst: a requirement's outcome is the last of these that any of its tests had."""

    UNSUPPORTED = "unsupported"
    PASSED = "passed"
    SKIPPED = "skipped"
    ERROR = "error"
    KNOWN_FAILURE = "known-failure"
    FAILED = "failed"


DefectStatus = Literal["open", "disputed", "intended", "fixed"]
FailureKind = Literal["observed", "timeout", "crash"]
LAW_PREFIX = "always."
WAIVED = "waived: "


def _timestamp(text: str) -> str:
    datetime.fromisoformat(text)
    return text


Timestamp = Annotated[str, pydantic.AfterValidator(_timestamp)]


class Entry(pydantic.BaseModel):
    """Unknown keys are kept, so that a report from a later release passes through whole."""

    model_config = pydantic.ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        serialize_by_alias=True,
        extra="allow",
        defer_build=True,
    )


class Key(Entry):
    """What identifies a test across runs, so that two reports can be compared."""

    id: str
    job: str
    gang_scheduler: str
    case: str
    """Empty for a requirement that has one case. For a broken law, the `ID` or `ID/CASE` of the test that met it."""
    level: Level

    @property
    def name(self) -> str:
        return "/".join(filter(None, [self.id, self.job, self.gang_scheduler, self.case]))

    @property
    def test_name(self) -> str:
        """The name of the test that gives this result, which for a broken law is not its own."""
        # A user's requirement may have an ID like a law's. Its case then names no test.
        if not self.id.startswith(LAW_PREFIX) or "." not in self.case.partition("/")[0]:
            return self.name
        id, _, case = self.case.partition("/")
        return "/".join(filter(None, [id, self.job, self.gang_scheduler, case]))


class Moment(Entry):
    """One row of a timeline: a change to an object, and who wrote it."""

    seconds: float
    lane: Literal["Test", "Job", "Workload", "PodGroup", "Pods", "End"]
    object: str = ""
    writer: str | None = None
    """The field manager that wrote the change."""
    changes: list[str]
    violation: bool = False


class TimedStep(Entry):
    """Something that a test did, or checked. Its times are seconds from the test's start."""

    kind: Literal["action", "check"]
    text: str
    began: float
    ended: float
    failed: bool = False
    """The test ended here."""


class Result(Key):
    """The outcome of one test or one broken law, with its evidence."""

    outcome: Outcome
    started: Timestamp | None = None
    seconds: float = 0
    message: str = ""
    step: str | None = None
    """The stable ID of the step that failed, if it has one."""
    failure: FailureKind | None = None
    """Whether the breach was seen, a subject did not act in time, or one crashed."""
    component: str | None = None
    """The one to blame. Null if the record cannot tell."""
    because: str | None = None
    """What in the record points to `component`, or why the record cannot tell."""
    refused_by: str | None = None
    """A policy or webhook of the cluster's own that refused a controller's request. Then no subject is to blame."""
    vacuous_laws: list[str] = []
    """The laws that had nothing to look at in this test. Their holding shows nothing."""
    unchecked_laws: dict[str, str] = {}
    """The laws that were not checked in this test, or only in part, with the reasons."""
    workarounds: list[str] = []
    """The known defects that the test would have met, and worked around."""
    known_failure: str | None = None
    """The entry that describes this failure."""
    stale: list[str] = []
    """Known-failure entries that expected this test to fail."""
    avoided_by: dict[str, list[str]] | None = None
    """For those of them that the run may have kept away: with what."""
    executions: dict[Outcome, int] | None = None
    """Under --repeat, how often it had each outcome. The rest of the result is that of the worst."""
    simulated_nodes: int | None = None
    """On a cluster with real nodes: the test ran on this many simulated ones instead."""
    timeline: list[str] = []
    """The history around the failure. `>` marks the violation."""
    moments: list[Moment] = []
    """More of it, by lane."""
    steps: list[str] = []
    """What the test did."""
    timed_steps: list[TimedStep] = []
    """What it did and what it checked, in the order in which they began."""
    log_lines: list[str] = []
    """The controllers' errors about this test's objects."""
    history: str | None = None
    """The file with the whole history, relative to the report."""
    repeat: str | None = None
    """The command that runs this test alone."""

    @property
    def attribution(self) -> str:
        """How it failed, whose fault that is, and why."""
        how = {"observed": "A breach was observed", "timeout": "A step timed out", "crash": "A controller crashed"}
        who = f"At fault: {self.component}" if self.component else "The record does not tell who is at fault"
        if self.refused_by:
            who = f"No subject is at fault: {self.refused_by} refused a controller's request"
        why = f" Reason: {self.because}." if self.because else ""
        return f"{how[self.failure]}. {who}.{why}" if self.failure else ""


def key_of(test: ConformanceTest) -> Key:
    case = test.case
    return Key(
        id=case.requirement.id, job=test.job, gang_scheduler=test.gang_scheduler, case=case.name, level=case.level
    )


def result_for(test: Key, outcome: Outcome, message: str = "") -> Result:
    return Result(**{name: getattr(test, name) for name in Key.model_fields}, outcome=outcome, message=message)
