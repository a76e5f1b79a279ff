"""What one play has broken, and what a search keeps of all the plays that broke the same."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, Self, TypeVar

from conformance.judging.judge import CRASHED, UNANSWERED
from conformance.judging.known_failures import KnownFailure
from conformance.judging.law import LawViolation
from conformance.scenario.queue_script import QueueScript
from conformance.scenario.script import Script

S = TypeVar("S", Script, QueueScript)
CONFIRMATIONS = 5
Against = Literal["new", "both"]


def is_red(against: Against | None, is_known: bool) -> bool:
    """With a second build, only that decides."""
    return against == "new" if against else not is_known


@dataclass
class Sighting(Generic[S]):
    """What one play of a script broke."""

    script: S
    """Up to the step that broke something."""
    violations: list[LawViolation]
    """The first names the finding. `known` and `component` are about that violation."""
    known: KnownFailure | None = None
    component: str | None = None
    timeline: list[str] = field(default_factory=list)
    log_lines: list[str] = field(default_factory=list)
    conclusive: bool = False
    """A crash or a breach of safety. No slow controller explains it, so it counts though it never comes again."""
    tree: list[str] = field(default_factory=list)
    """Of a queue script: a picture of its tree at the end."""
    history: dict[str, Any] | None = None
    """Its recording, as `report judge` reads it."""
    because: str | None = None
    """Why that component is at fault, or why none is named."""
    details: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    """How to get its timeline, tree and history. They are costly, and most sightings become no finding."""
    is_on_both: bool = False
    """The other build has had the same symptom in the same script."""

    def in_detail(self, with_history: bool) -> Self:
        fields = {name: get() for name, get in self.details.items() if with_history or name != "history"}
        return replace(self, **fields, details={})

    @property
    def crash(self) -> bool:
        """Every script that is being played when a program goes down has these symptoms."""
        return any(each.symptom_id in (CRASHED, UNANSWERED) for each in self.violations)

    @property
    def identity(self) -> str:
        return self.known.id if self.known else self.violations[0].title


@dataclass(eq=False)
class Finding(Generic[S]):
    """A broken law, the shortest script known to break it, and how often that repeats."""

    observation: Sighting[S]
    features: frozenset[str]
    replays: int
    """How many of its `tries` broke the same thing."""
    tries: int
    seconds: float
    times_observed: int = 1
    against: Against | None = None
    """Whether the other build has it too, if there is one."""
    is_too_rare: bool = False
    """To tell whether the other build has it too."""
    saved_as: Any = None
    """Its entry in the report, once its files have been written."""

    @property
    def repeats(self) -> bool:
        """In most plays."""
        return self.replays * 2 > self.tries

    @property
    def confirmed(self) -> bool:
        """It counts for the exit status."""
        return self.repeats or (self.observation.conclusive and not self.is_too_rare)

    @property
    def fails(self) -> bool:
        """It makes the search exit 1."""
        return self.confirmed and is_red(self.against, bool(self.observation.known))

    def fill_in(self) -> None:
        """A known defect that both builds have is not worth the seconds that its history and its script would take."""
        self.observation = self.observation.in_detail(not self.observation.known or self.against != "both")

    @property
    def frequency(self) -> str:
        if self.replays:
            return f"{self.replays} times of {self.tries}"
        return f"seen, and then not in {self.tries} replays" if self.tries else "seen, and not replayed"


OnChange = Callable[[Finding[Any] | None], None]
"""It is called with each new finding, and now and then with None."""
