"""report.json."""

from enum import StrEnum
from typing import Literal

import pydantic
from pydantic.alias_generators import to_camel

from conformance.requirements import Level


class Outcome(StrEnum):
    """From best to worst: a requirement's outcome is the last of these that any of its tests had."""

    UNSUPPORTED = "unsupported"
    PASSED = "passed"
    SKIPPED = "skipped"
    ERROR = "error"
    KNOWN_FAILURE = "known-failure"
    FAILED = "failed"


class Verdict(StrEnum):
    CONFORMANT = "conformant"
    NONCONFORMANT = "nonconformant"
    INCOMPLETE = "incomplete"


DefectStatus = Literal["open", "disputed", "intended", "fixed"]


class Entry(pydantic.BaseModel):
    """Unknown keys are kept, so that a report from a later release passes through whole."""

    model_config = pydantic.ConfigDict(
        alias_generator=to_camel,
        populate_by_name=True,
        serialize_by_alias=True,
        extra="allow",
        defer_build=True,
        use_attribute_docstrings=True,
    )


class Key(Entry):
    id: str
    job: str
    gang_scheduler: str
    case: str
    """Empty for a requirement that has one case."""
    level: Level

    @property
    def name(self) -> str:
        return "/".join(filter(None, [self.id, self.job, self.gang_scheduler, self.case]))


class Moment(Entry):
    seconds: float
    lane: Literal["Test", "Job", "Workload", "PodGroup", "Pods", "End"]
    object: str = ""
    changes: list[str]
    violation: bool = False


class Result(Key):
    outcome: Outcome
    seconds: float = 0
    message: str = ""
    known_failure: str | None = None
    """The entry that describes this failure."""
    stale: list[str] = []
    """Known-failure entries that expected this test to fail."""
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
    log_lines: list[str] = []
    """The controllers' errors about this test's objects."""
    history: str | None = None
    """The file with the whole history, relative to the report."""
    repeat: str | None = None
    """The command that runs this test alone."""


class RequirementInfo(Entry):
    id: str
    text: str
    level: Level
    method: str | None = None
    """The methods of Kueue's job interface that it checks, separated by commas."""
    profile: str | None = None
    sources: list[str] = []
    """The URLs at which upstream makes the promise."""


class ProfileVerdict(Entry):
    name: str
    verdict: Verdict


class ComponentInfo(Entry):
    name: str
    version: str | None
    """Null for what has none, such as a folder or the user's own binary."""
    binaries: dict[str, str] = {}
    """The SHA-256 of each executable given in place of a released program."""
    commit: str | None = None
    """Of a checkout. It ends in `-dirty` if there were uncommitted edits."""

    @property
    def shown_version(self) -> str:
        return self.version or self.commit or "(no version)"


class GangSchedulerInfo(Entry):
    name: str
    level: Literal["whole", "operator-side"]
    """On the operator's side no scheduler runs, and the tests that need one are skipped."""


class KnownFailureInfo(Entry):
    id: str
    title: str
    cause: str = ""
    link: str | None = None
    component: str | None = None
    status: DefectStatus | None = None
    fixed_in: str | None = None
    fix: str | None = None
    """The URL of the merged fix."""
    stale: bool = False
    """For some job kind, tests that it expected to fail passed, and none showed it."""

    @property
    def standing(self) -> str:
        """Whose it is, and how it stands upstream."""
        unreleased = "fix merged, not released" if self.fix else self.status
        state = f"fixed in {self.fixed_in}" if self.fixed_in else unreleased
        return ", ".join(filter(None, [self.component, state]))

    @property
    def safe_link(self) -> str | None:
        return self.link if self.link and self.link.startswith(("https://", "http://")) else None


class Change(Entry):
    test: str
    before: Outcome | None
    after: Outcome | None
    """Null for a test that is absent."""


class Comparison(Entry):
    regressions: list[Change] = []
    fixes: list[Change] = []
    lost_coverage: list[Change] = []


class MethodRow(Entry):
    method: str
    job: str
    outcome: Outcome
    requirements: list[str]


class Report(Entry):
    schema_version: Literal[1]
    verdict: Verdict
    complete: bool
    profiles: list[ProfileVerdict] = []
    """Those of which a test that applies was selected."""
    exit_status: int
    strict: bool = False
    baseline: Comparison | None = None
    """Against --baseline, which then decides the exit status."""
    harness: str
    command: str
    provider: str
    started: str
    seconds: float
    ready_seconds: float | None = None
    """From the supervisor's start until the first job had run."""
    components: list[ComponentInfo]
    gang_schedulers: list[GangSchedulerInfo] = []
    deviations: list[str] = []
    """How what ran differs from the shipped manifests."""
    unsupported_pairs: list[str] = []
    """Why upstream does not support these versions together."""
    notes: list[str] = []
    errors: list[str] = []
    """What went wrong outside any one test, an interrupt included."""
    known_failures: list[KnownFailureInfo] = []
    requirements: list[RequirementInfo] = []
    methods: list[MethodRow] = []
    results: list[Result]
    deselected: list[Key] = []
    """Tests that apply but were not asked for."""
    files: list[str] = []
    """The other files of this report, relative to it."""
