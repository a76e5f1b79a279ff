"""The combinations of a matrix, from the best to the worst."""

from dataclasses import dataclass, replace

from conformance.judging.compare import JUDGED
from conformance.judging.results import Outcome
from conformance.judging.verdict import BROKEN
from conformance.report.matrix_model import Cell, MatrixReport
from conformance.requirements import MUST, SHOULD, Level

RANKING_HEAD = ("Rank", "Combination", "Broken MUSTs", "Broken SHOULDs", "New failures", "Judged")
_STATUSES = ("ran", "broken", "missing", "unsupported")


@dataclass(frozen=True)
class Standing:
    """How one combination fared. A requirement counts once, however many of its tests show it broken."""

    cell: str
    status: str
    broken_musts: int
    broken_shoulds: int
    new_failures: int
    judged: int
    """Of its `tests`, those that passed or failed."""
    tests: int
    rank: int | None = None
    """Equals share one. None for a combination of which too little ran to compare it."""

    @property
    def is_comparable(self) -> bool:
        return self.status == "ran" and self.judged * 2 > self.tests

    @property
    def row(self) -> list[str]:
        """Under RANKING_HEAD."""
        if self.status != "ran":
            return ["", self.cell, "", "", "", self.status]
        counts = map(str, (self.broken_musts, self.broken_shoulds, self.new_failures))
        return [str(self.rank or ""), self.cell, *counts, f"{self.judged} of {self.tests} tests"]


def ranking(report: MatrixReport) -> list[Standing]:
    ordered = sorted(map(_standing, report.cells), key=_order)
    ranks: dict[tuple[object, ...], int] = {}
    return [
        replace(each, rank=ranks.setdefault(_order(each), place)) if each.is_comparable else each
        for place, each in enumerate(ordered, 1)
    ]


def _order(standing: Standing) -> tuple[bool, int, int, int, int]:
    unjudged = standing.tests - standing.judged
    status = _STATUSES.index(standing.status)
    return not standing.is_comparable, status, standing.broken_musts, unjudged, standing.broken_shoulds


def _standing(cell: Cell) -> Standing:
    def broken(level: Level) -> int:
        return len({result.id for result in cell.details if result.level == level and result.outcome in BROKEN})

    outcomes = list(cell.outcomes.values())
    judged = sum(outcome in JUDGED for outcome in outcomes)
    new_failures = outcomes.count(Outcome.FAILED)
    return Standing(cell.name, cell.status, broken(MUST), broken(SHOULD), new_failures, judged, len(outcomes))
