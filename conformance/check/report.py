"""The contents of check.json."""

from collections import Counter
from enum import StrEnum
from typing import Literal

from conformance.judging.results import Entry, Outcome
from conformance.report.model import ComponentInfo

PROGRAM = "program"
"""The kind under which a controller stands among the `objects`."""


class Stage(Entry):
    """One stage of the job's life."""

    name: str
    outcome: Outcome
    """`passed`, `failed` or `error`; `unsupported` if it does not apply, and `skipped` if it was not run."""
    message: str
    seconds: float = 0
    defects: list[str] = []
    """The IDs of the known defects that the job met here."""
    component: str | None = None
    """Of a stage that failed: the component at fault, if the record tells."""
    because: str | None = None
    """What in the record points to `component`, or why the record cannot tell."""
    errors: list[str] = []
    """Of a stage that failed: the newest that the controllers logged about the job's namespace."""
    timeline: list[str] = []


class Defect(Entry):
    """A known defect that this job met."""

    id: str
    title: str
    stage: str
    consequence: str
    remedy: str
    remedy_helped: bool | None = None
    """Whether the job got through that stage without the defect once it had the remedy. Null if it was not tried."""
    link: str | None = None

    @property
    def result_of_remedy(self) -> str:
        """Empty if it was not tried."""
        if self.remedy_helped is None:
            return ""
        if self.remedy_helped:
            return f"The remedy works: with it, the job gets through `{self.stage}` without {self.id}."
        return f"The remedy did not help: with it, the job still does not get through `{self.stage}` unharmed."

    @property
    def details(self) -> list[str]:
        lines = [f"Met at `{self.stage}`. {self.consequence}", f"Remedy: {self.remedy}"]
        return [*lines, *filter(None, [self.result_of_remedy, self.link])]


class Retry(Entry):
    """A copy of the job, taken through its life with remedies in place."""

    remedies: list[str]
    """The IDs of their defects."""
    stages: list[Stage]


class Standing(StrEnum):
    """The outcome of a queue, a job or another object, from best to worst."""

    PASSED = "passed"
    WARNING = "warning"
    """It may be intended."""
    WAITING = "waiting"
    """Of a job: it would run if others ended."""
    ERROR = "error"
    FAILED = "failed"


class Reclaim(StrEnum):
    """Whether a queue gets its nominal quota back once others have borrowed it, from best to worst."""

    NOT_LENT = "not-lent"
    ALWAYS = "always"
    BY_PRIORITY = "by-priority"
    NEVER = "never"


class JobState(StrEnum):
    RUNNING = "running"
    WAITING = "waiting"
    PREEMPTED = "preempted"
    """And it has not run since."""
    UNPLACED = "unplaced"
    """It has quota, and some of its Pods do not run."""
    REFUSED = "refused"


class ObjectResult(Entry):
    name: str
    kind: str
    namespace: str | None = None
    outcome: Standing
    message: str
    """Its first line stands by itself."""

    @property
    def title(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


class Quota(Entry):
    """Of one resource of one flavor. The amounts are Kubernetes' quantities."""

    flavor: str
    resource: str
    nominal: str
    """For a Cohort, with that of all below it."""
    borrowing_limit: str | None = None
    lending_limit: str | None = None
    used: str = "0"
    borrowed: str = "0"
    most: str | None = None
    """What Kueue gave the queue when no other asked for any. Null if that was not tried."""
    on_nodes: str | None = None
    """What the given Nodes of the flavor have. Null if they do not bound it."""


class QueueResult(ObjectResult):
    """A ClusterQueue, or a LocalQueue that has a fault of its own."""

    parent: str | None = None
    """Its Cohort or its ClusterQueue."""
    local_queues: list[str] = []
    quotas: list[Quota] = []
    reclaim: Reclaim | None = None
    """Null if it was not tried, or the queue has no Cohort or no nominal quota."""
    running: int = 0
    waiting: int = 0


class CohortResult(Entry):
    name: str
    parent: str | None = None
    quotas: list[Quota] = []


class JobResult(ObjectResult):
    """A job that was submitted, or a Workload of a snapshot."""

    is_saved: bool = False
    """It is of the snapshot."""
    was_running: bool = False
    """It had quota in the snapshot."""
    state: JobState | None = None
    """Null for a job that was taken through its life."""
    queue: str | None = None
    flavors: list[str] = []
    nodes: list[str] = []
    preempted: list[str] = []
    preempted_by: list[str] = []
    change: str | None = None
    """The smallest that let it in when it was tried."""

    def note_change(self, change: str | None, was_any_tried: bool) -> None:
        self.change = change
        if change:
            self.message += f"\nit gets in with this change, which was tried: {change}"
        else:
            self.message += "\nno change that was tried lets it in" if was_any_tried else "\nno change could be tried"


class Restored(Entry):
    """What the snapshot had, and what Kueue did with it before any job was submitted."""

    running: int
    waiting: int
    pods: int
    nodes: int
    admitted: list[str]
    evicted: list[str]


class Difference(Entry):
    """From the baseline."""

    subject: str
    effect: Literal["worse", "better", "changed"]
    message: str


class CheckReport(Entry):
    """The contents of check.json."""

    schema_version: Literal[1]
    command: str
    job: str
    """The jobs that were given."""
    exit_status: int
    seconds: float
    stages: list[Stage]
    """Of a job that is alone."""
    queues: list[QueueResult] = []
    jobs: list[JobResult] = []
    cohorts: list[CohortResult] = []
    objects: list[ObjectResult] = []
    """The flavors, Cohorts, admission checks and programs about which there is something to say."""
    restored: Restored | None = None
    differences: list[Difference] | None = None
    """Null without a baseline."""
    defects: list[Defect]
    retries: list[Retry]
    supplied: list[str]
    """All that stood in for the user's cluster, or differs from their files."""
    components: list[ComponentInfo]
    deviations: list[str]
    """How the stack differs from the shipped manifests."""
    logs: list[str] = []
    """Unless it exits 0: the files beside this one that have the programs' logs."""

    @property
    def conclusion(self) -> str:
        if self.differences is None:
            return self.answer
        worse = len({each.subject for each in self.differences if each.effect == "worse"})
        if worse:
            return f"{worse} {'is' if worse == 1 else 'are'} worse off than in the baseline"
        return "Nothing is worse off than in the baseline"

    @property
    def answer(self) -> str:
        """Without regard to a baseline."""
        if broken := next((each for each in self.objects if each.kind == PROGRAM), None):
            return f"{broken.name} fails on this set-up"
        if self.stages:
            return self._of_stages()
        failed = Counter(each.kind for each in (*self.queues, *self.objects) if each.outcome == Standing.FAILED)
        unsound = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in failed.items())
        if given := [each for each in self.jobs if not each.is_saved]:
            running = sum(each.outcome == Standing.PASSED for each in given)
            runs = f"{running} of {len(given)} jobs {'runs' if running == 1 else 'run'}"
            runs = runs if given[1:] else f"{self.job} {'runs' if running else 'does not run'}"
            return f"{runs}; not sound: {unsound}" if unsound else runs
        count = sum(each.kind == "ClusterQueue" for each in self.queues)
        sound = "The ClusterQueue is sound" if count == 1 else f"All {count} ClusterQueues are sound"
        warnings = sum(each.outcome == Standing.WARNING for each in (*self.queues, *self.objects))
        sound += f", with {warnings} warning{'s' * (warnings > 1)}" if warnings else ""
        return f"Not sound: {unsound}" if unsound else sound

    def _of_stages(self) -> str:
        for outcome, words in ((Outcome.FAILED, "fails at"), (Outcome.ERROR, "could not be checked at")):
            if names := [f"`{stage.name}`" for stage in self.stages if stage.outcome == outcome]:
                return f"{self.job} {words} {', '.join(names)}"
        if any(stage.outcome == Outcome.SKIPPED for stage in self.stages):
            return f"{self.job} could not be taken through all its life"
        return f"{self.job} gets through its life"
