"""report.json and matrix.json."""

import shlex
from collections.abc import Iterable, Sequence
from typing import Literal, Self

from pydantic import Field

from conformance.judging.known_failures import KnownFailure
from conformance.judging.law import Law
from conformance.judging.results import DefectStatus, Entry, Key, Outcome, Result, Timestamp
from conformance.judging.verdict import Comparison, MethodRow, ProfileVerdict, Verdict
from conformance.report.coverage import Coverage
from conformance.requirements import Level, Requirement

NOTHING_RAN = "no test was judged, so this run shows nothing"


class RequirementInfo(Entry):
    """A requirement as it was worded when the run was made."""

    id: str
    text: str
    level: Level
    method: str | None = None
    """The methods of Kueue's job interface that it checks, separated by commas."""
    profile: str | None = None
    sources: list[str] = []
    """The URLs at which upstream makes the promise."""

    @classmethod
    def of(cls, promise: Requirement | Law) -> Self:
        return cls(**{name: getattr(promise, name, None) for name in cls.model_fields})


class ComponentInfo(Entry):
    """Which build of a component ran."""

    name: str
    version: str | None
    """Null for what has none, such as a folder or the user's own binary."""
    binaries: dict[str, str] = {}
    """The SHA-256 of each executable given in place of a released program."""
    images: dict[str, str] = {}
    """For each program that was taken out of an image: its name, and the digest of this platform's manifest."""
    commit: str | None = None
    """Of a checkout. It ends in `-dirty` if there were uncommitted edits."""

    @property
    def shown_version(self) -> str:
        return self.version or self.commit or "(no version)"


class GangSchedulerInfo(Entry):
    """A gang scheduler of the run, and whether it ran or only its API was installed."""

    name: str
    level: Literal["whole", "operator-side"]
    """On the operator's side no scheduler runs, and the tests that need one are skipped."""


class KnownFailureInfo(Entry):
    """A known failure that applied to the run."""

    id: str
    title: str
    cause: str = ""
    link: str | None = None
    component: str | None = None
    status: DefectStatus | None = None
    fixed_in: str | None = None
    remedy: str | None = None
    fix: str | None = None
    """The URL of the merged fix."""
    stale: bool = False
    """For some job kind, tests that it expected to fail passed, none showed it, and nothing was there to avoid it."""
    avoided_by: list[str] = []
    """In place of `stale`: what the run had that may have kept it away."""

    @classmethod
    def of(cls, entry: KnownFailure) -> Self:
        return cls(**entry.model_dump(include=set(cls.model_fields)), remedy=entry.cure.advice)

    @property
    def what_to_do(self) -> str:
        """Its remedy or, without one, the way to its fix."""
        if self.remedy:
            return self.remedy
        if self.fixed_in:
            return f"Use {self.component} {self.fixed_in} or later."
        return f"Use a build that has the fix, {self.fix}." if self.fix else "None is recorded."

    @property
    def absence(self) -> str:
        """Why tests that are about it passed, if some did."""
        if self.stale:
            return "Its tests passed for some job kind, so this build may have the fix, and the entry be out of date."
        return f"Its tests passed, with {' and '.join(self.avoided_by)} in place." if self.avoided_by else ""

    @property
    def standing(self) -> str:
        """Whose it is, and how it stands upstream."""
        unreleased = "fix merged, not released" if self.fix else self.status
        state = f"fixed in {self.fixed_in}" if self.fixed_in else unreleased
        return ", ".join(filter(None, [self.component, state]))

    @property
    def safe_link(self) -> str | None:
        return self.link if self.link and self.link.startswith(("https://", "http://")) else None


class ShardInfo(Entry):
    """Which share of a run this is, and what `report merge` must know of the whole."""

    index: int
    count: int
    command: str
    """That of the whole run, without the options that may differ from machine to machine."""
    allow_skips: bool
    tests: dict[str, int]
    """The shard of each selected test."""
    profiles: dict[str, str]
    """The profile of each requirement and law."""


class Report(Entry):
    """Everything that a run found. Every other format is rendered from it."""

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
    shard: ShardInfo | None = None
    """With --shard. The other shards' tests are then among the deselected."""
    inputs: dict[str, str] = {}
    """A digest of the content of each input that decides results. `report merge` and `--failed` compare them."""
    provider: str
    started: Timestamp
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
    coverage: Coverage | None = None
    """With --coverage: the same as coverage.json."""
    files: list[str] = []
    """The other files of this report, relative to it."""


class Cell(Entry):
    """One combination of a matrix, and the outcomes of its run."""

    name: str
    axes: dict[str, str]
    """As the matrix file gives them. What `latest` or a branch resolved to is under `components`."""
    defaults: dict[str, str] = {}
    """What it has for the axes that it leaves out: its job kind, gang scheduler, provider, config and versions."""
    repeat: str | None = None
    """The command that runs this cell alone."""
    page: str | None = None
    """The page of its own run, relative to the report."""
    status: Literal["ran", "broken", "unsupported", "missing"]
    """A broken cell could not be run, and a missing one belongs to a shard that is not here."""
    note: str = ""
    """Why it is broken or missing, or why its versions are not supported together."""
    verdict: Verdict | None = None
    complete: bool = False
    profiles: list[ProfileVerdict] = []
    exit_status: int = 3
    seconds: float = 0
    components: list[ComponentInfo] = []
    outcomes: dict[str, Outcome] = {}
    """By `ID` or `ID/CASE`, without the tests that are unsupported."""
    details: list[Result] = []
    """The results that are neither passed nor unsupported."""
    levels: dict[str, Level] = {}
    """Of those `outcomes` whose case has a level other than its requirement's."""

    @property
    def job(self) -> str:
        return self.axes.get("job") or self.defaults.get("job", "")


class MatrixReport(Entry):
    """The cells of a matrix, with the verdict over all of them."""

    schema_version: Literal[1]
    verdict: Verdict
    complete: bool
    exit_status: int
    harness: str
    matrix: str
    definition: str
    """A digest of the matrix file and the tests chosen. Only shards that agree on it can be merged."""
    inputs: dict[str, str] = {}
    """A digest of the content of each file and option that the cells use. Shards must agree on these too."""
    only: list[str] = []
    started: str
    previous: str | None = None
    """When the matrix started that `changes` compares this one with."""
    changes: Comparison | None = None
    """Since that one. A change's `test` is `CELL TEST`. It has no effect on the exit status."""
    requirements: list[RequirementInfo] = []
    known_failures: list[KnownFailureInfo] = []
    cells: list[Cell] = Field(min_length=1)


def short_name(result: Result) -> str:
    return "/".join(filter(None, [result.id, result.case]))


def repeat_in(cell: Cell, result: Result) -> str | None:
    """The command that runs one test of a cell again. For a broken law, that is the test which met it."""
    return cell.repeat and f"{cell.repeat} --only {shlex.quote(result.test_name)}"


def known_failures_met(entries: Iterable[KnownFailureInfo], results: Sequence[Result]) -> list[KnownFailureInfo]:
    """Those that a report lists: a test met them, worked around them, or was expected to meet them."""
    met, found = {(result.known_failure, result.job) for result in results}, []
    for entry in entries:
        passed = [result for result in results if entry.id in result.stale and (entry.id, result.job) not in met]
        if passed or any(entry.id in (result.known_failure, *result.workarounds) for result in results):
            causes = [(result.avoided_by or {}).get(entry.id, []) for result in passed]
            is_stale = not all(causes)
            avoided_by = [] if is_stale else list(dict.fromkeys(each for own in causes for each in own))
            found.append(entry.model_copy(update={"stale": is_stale, "avoided_by": avoided_by}))
    return found
