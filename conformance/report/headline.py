"""The conclusions that every form of a report shares: whether it passed and why, and a matrix's ranking."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal

from conformance.judging import exit_status
from conformance.judging.results import Outcome, Result
from conformance.judging.verdict import BROKEN, JUDGED, Verdict, got_worse, laws_without_evidence
from conformance.report.model import Cell, KnownFailureInfo, MatrixReport, Report
from conformance.report.reading import AnyReport, results_of
from conformance.requirements import MUST, SHOULD

UNATTRIBUTED = "the record does not tell whose"
RANKING_HEAD = ("Rank", "Combination", "Broken MUSTs", "Broken SHOULDs", "New failures", "Judged")
_STATUSES = ("ran", "broken", "missing", "unsupported")


@dataclass(frozen=True)
class Headline:
    """It follows the exit status, which a gate acts on, and not the verdict, which known defects decide too."""

    state: Literal["passed", "failed", "unproven"]
    reason: str

    def __str__(self) -> str:
        return f"{self.state.capitalize()}: {self.reason}"


def headline(report: AnyReport) -> Headline:
    if isinstance(report, MatrixReport):
        return _of_matrix(report)
    share = f", in shard {report.shard.index} of {report.shard.count}" if report.shard else ""
    if report.exit_status == exit_status.OK:
        return Headline("passed", "; ".join(filter(None, [_why_passed(report), _musts_not_run(report)])) + share)
    if report.exit_status == exit_status.BROKEN_PROMISE:
        return Headline("failed", _why_failed(report) + share)
    return Headline("unproven", _why_unproven(report) + share)


def new_failures(report: Report) -> list[Result]:
    """Those that no known defect explains or, against a baseline, those that got worse."""
    if not report.baseline:
        return results_with(report, Outcome.FAILED)
    worse = {change.test for change in report.baseline.regressions}
    return [result for result in report.results if result.name in worse]


def old_failures(report: Report) -> list[Result]:
    """Those that are no worse than in the baseline."""
    new = {result.name for result in new_failures(report)}
    return [result for result in results_with(report, Outcome.FAILED) if result.name not in new]


def needing_attention(report: MatrixReport) -> list[str]:
    """A line for each combination that could not run, and for each test that failed or broke.

    What is missing comes last, since in one shard's report that is most combinations.
    """
    lines = [f"{cell.name} is broken: {cell.note}" for cell in report.cells if cell.status == "broken"]
    for cell in report.cells:
        for result in cell.details:
            if result.outcome in (Outcome.FAILED, Outcome.ERROR):
                lines.append(f"{cell.name} {result.name} {result.outcome}. {result.attribution}".strip())
    if missing := [cell.name for cell in report.cells if cell.status == "missing"]:
        more = f" and {len(missing) - 1} more" if missing[1:] else ""
        lines.append(f"This report lacks {missing[0]}{more}.")
    return lines


def commands_to_repeat(report: MatrixReport) -> list[str]:
    """For the combinations and tests that are `needing_attention`."""
    commands = [cell.repeat for cell in report.cells if cell.status == "broken"]
    commands += [result.repeat for result in results_of(report) if result.outcome in (Outcome.FAILED, Outcome.ERROR)]
    return list(dict.fromkeys(filter(None, commands)))


def verdict_in_words(report: AnyReport) -> str:
    broken = [result for result in results_of(report) if result.level == MUST and result.outcome in BROKEN]
    if not broken:
        why = "every MUST that applies was seen to hold" if report.complete else "not every MUST was judged"
        return f"{report.verdict} ({why})"
    total, new = {result.id for result in broken}, {r.id for r in broken if r.outcome == Outcome.FAILED}
    how = f"{len(new)} not by a known defect" if new else "by known defects alone"
    return f"{report.verdict} ({counted(len(total), 'MUST')} broken, {how})"


def why_both(report: AnyReport) -> str:
    """How a run can pass without being conformant. Empty for any other run."""
    if report.exit_status != exit_status.OK or report.verdict == Verdict.CONFORMANT:
        return ""
    if report.verdict == Verdict.INCOMPLETE:
        return '"Passed" is about the tests that ran; "incomplete" means some MUSTs did not run.'
    if isinstance(report, Report) and report.baseline:
        return '"Passed" means nothing got worse; "nonconformant" counts old failures too.'
    return '"Passed" means no new failure; "nonconformant" counts known defects too.'


def defects_met(report: AnyReport) -> Counter[str]:
    """The number of tests that met each known defect."""
    return Counter(result.known_failure for result in results_of(report) if result.known_failure)


def defects_absent(report: AnyReport) -> list[KnownFailureInfo]:
    """Those that were expected and showed nowhere. A defect that showed for some job kind or cell is still there."""
    met = defects_met(report)
    return [entry for entry in report.known_failures if entry.absence and entry.id not in met]


def laws_not_shown(report: Report) -> list[str]:
    """A line for each reason for which the run shows nothing of some laws, or less than they say."""
    by_reason = defaultdict(list)
    for law, reason in laws_without_evidence(report.results).items():
        by_reason[reason].append(law)
    return [f"Not shown to hold: {', '.join(laws)} ({reason})" for reason, laws in by_reason.items()]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def results_with(report: Report, outcome: Outcome) -> list[Result]:
    return [result for result in report.results if result.outcome == outcome]


def _why_passed(report: Report) -> str:
    if report.baseline:
        return "nothing got worse than the baseline"
    if known := results_with(report, Outcome.KNOWN_FAILURE):
        defects = counted(len({result.known_failure for result in known}), "known defect")
        return f"no new failure; {counted(len(known), 'test')} met {defects}"
    return f"no failure in {counted(len(results_with(report, Outcome.PASSED)), 'test')}"


def _new_and_whose(failures: list[Result]) -> str:
    owners = Counter[str]()
    for failure in failures:
        owners[f"refused by {failure.refused_by}" if failure.refused_by else failure.component or UNATTRIBUTED] += 1
    whose = ", ".join(owner if len(owners) == 1 else f"{owner}: {number}" for owner, number in owners.most_common())
    return f"{counted(len(failures), 'new failure')} ({whose})"


def _why_failed(report: Report) -> str:
    reasons = []
    if new := new_failures(report):
        reasons.append(_new_and_whose(new))
    if report.baseline and (lost := len(got_worse(report.baseline, bool(report.errors))) - len(new)):
        reasons.append(f"{counted(lost, 'test')} passed in the baseline and did not run")
    if report.strict:
        old = len(results_with(report, Outcome.KNOWN_FAILURE)) + len(results_with(report, Outcome.FAILED)) - len(new)
        if old:
            reasons.append(f"--strict counts {counted(old, 'known failure')}")
    return "; ".join(reasons) or "a promise was broken"


def _musts_not_run(report: Report) -> str:
    skipped = [result for result in results_with(report, Outcome.SKIPPED) if result.level == MUST]
    return f"{counted(len(skipped), 'test')} of a MUST did not run" if skipped else ""


def _why_unproven(report: Report) -> str:
    if report.errors:
        return report.errors[0].partition("\n")[0]
    if errors := results_with(report, Outcome.ERROR):
        return f"{counted(len(errors), 'test')} ended in an error, which says nothing about a subject"
    if not_run := _musts_not_run(report):
        return not_run
    if failed := results_with(report, Outcome.FAILED):
        return f"{counted(len(failed), 'test')} failed that the baseline did not judge"
    return "no test was judged"


def _of_matrix(report: MatrixReport) -> Headline:
    cells = [cell for cell in report.cells if cell.status != "unsupported"]
    ran = [cell for cell in cells if cell.status == "ran"]
    if report.exit_status == exit_status.OK:
        return Headline("passed", f"no new failure in {counted(len(ran), 'combination')}")
    of_all = f"of {counted(len(cells), 'combination')}"
    if report.exit_status == exit_status.BROKEN_PROMISE:
        failed = sum(cell.exit_status == exit_status.BROKEN_PROMISE for cell in ran)
        new = [result for cell in ran for result in cell.details if result.outcome == Outcome.FAILED]
        reason = _new_and_whose(new) if new else "--strict counts known failures"
        return Headline("failed", f"{reason} in {failed} {of_all}")
    unproven = len(cells) - sum(cell.exit_status == exit_status.OK for cell in ran)
    return Headline("unproven", f"{unproven} {of_all} did not run to the end" if cells else "no combination ran")


class Standing:
    """How one combination fared. A requirement counts once, however many of its tests show it broken."""

    def __init__(self, cell: Cell) -> None:
        broken = [result for result in cell.details if result.outcome in BROKEN]
        outcomes = list(cell.outcomes.values())
        self.cell = cell.name
        self.job = cell.job
        self.status = cell.status
        self.broken_musts = len({result.id for result in broken if result.level == MUST})
        self.broken_shoulds = len({result.id for result in broken if result.level == SHOULD})
        self.new_failures = outcomes.count(Outcome.FAILED)
        self.tests = len(outcomes)
        self.judged = sum(outcome in JUDGED for outcome in outcomes)
        self.is_comparable = self.status == "ran" and self.judged * 2 > self.tests
        self.rank: int | None = None
        """Among the combinations of its job kind. Equals share one. None if too little of it ran to compare it."""

    @property
    def order(self) -> tuple[bool, int, int, int, int]:
        unjudged = self.tests - self.judged
        return not self.is_comparable, _STATUSES.index(self.status), self.broken_musts, unjudged, self.broken_shoulds

    @property
    def row(self) -> list[str]:
        """Under RANKING_HEAD."""
        if self.status != "ran":
            return ["", self.cell, "", "", "", self.status]
        counts = map(str, (self.broken_musts, self.broken_shoulds, self.new_failures))
        return [str(self.rank or ""), self.cell, *counts, f"{self.judged} of {self.tests} tests"]


def rankings(report: MatrixReport) -> dict[str, list[Standing]]:
    """By job kind, from the best combination to the worst. Kinds run different tests, so they do not compare."""
    by_job = defaultdict(list)
    for cell in report.cells:
        by_job[cell.job].append(Standing(cell))
    for standings in by_job.values():
        standings.sort(key=lambda standing: standing.order)
        ranks: dict[tuple[object, ...], int] = {}
        for place, standing in enumerate(standings, 1):
            if standing.is_comparable:
                standing.rank = ranks.setdefault(standing.order, place)
    return dict(by_job)
