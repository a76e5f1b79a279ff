"""The summary at the end of a run or a matrix."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from rich.console import Console
from rich.table import Table
from rich.text import Text

from conformance.judging.results import Outcome, Result
from conformance.judging.verdict import Comparison, Verdict
from conformance.report.headline import (
    RANKING_HEAD,
    counted,
    headline,
    laws_not_shown,
    needing_attention,
    new_failures,
    old_failures,
    ranking,
    results_with,
    verdict_in_words,
)
from conformance.report.model import KnownFailureInfo, MatrixReport, Report
from conformance.report.reading import AnyReport
from conformance.report.scrub import printable

STYLES = {
    Outcome.PASSED: "green",
    Outcome.FAILED: "bold red",
    Outcome.KNOWN_FAILURE: "yellow",
    Outcome.ERROR: "bold magenta",
    Outcome.SKIPPED: "cyan",
    Outcome.UNSUPPORTED: "dim",
}
_HEADLINE_STYLES = {"passed": "bold green", "failed": "bold red", "unproven": "bold magenta"}
_VERDICT_STYLES = {Verdict.CONFORMANT: "green", Verdict.NONCONFORMANT: "yellow", Verdict.INCOMPLETE: "cyan"}
# Beyond these, the report has them all in full.
_IN_FULL, _NAMED, _LISTED = 5, 3, 20
ReportT = TypeVar("ReportT", bound=AnyReport)


class _Screen(Generic[ReportT]):
    """A subject's words reach the terminal as text: no markup, no escape sequences."""

    def __init__(self, report: ReportT, console: Console) -> None:
        self._report = report
        self._console = console
        self._promises = {info.id: info for info in report.requirements}

    def _say(self, text: str = "", style: str = "", indent: int = 0) -> None:
        for line in printable(text).split("\n"):
            self._console.print(Text(" " * indent + line, style), soft_wrap=True)

    def _headline(self) -> None:
        found = headline(self._report)
        self._say(str(found), _HEADLINE_STYLES[found.state])

    def _list(self, title: str, lines: Sequence[str], style: str = "") -> None:
        more = [f"and {len(lines) - _LISTED} more"] if len(lines) > _LISTED else []
        self._say(f"{title}: {len(lines)}", style)
        for line in (*lines[:_LISTED], *more):
            self._say(line, indent=2)

    def _changes(self, comparison: Comparison, since: str) -> None:
        for title, lines in comparison.sections.items():
            self._list(f"{title} {since}", lines)


class Summary(_Screen[Report]):
    """Whether a run passed, what is new, each profile's verdict, and the known defects that it met."""

    def _table(self, head: Sequence[str], rows: Iterable[Sequence[Text]]) -> None:
        table = Table(box=None, header_style="dim")
        for title in head:
            table.add_column(Text(printable(title)), overflow="fold")
        for row in rows:
            table.add_row(*row)
        self._console.print(table)
        self._say()

    def print(self, location: str) -> None:
        """It ends with the headline again, since that is all that shows of a long log."""
        self._say()
        self._headline()
        self._what_is_new()
        self._profiles()
        self._methods()
        for entry in self._report.known_failures:
            self._known_failure(entry)
        self._say()
        self._the_run()
        self._say(f"Report:  {location}")
        self._headline()

    def _what_is_new(self) -> None:
        report, new = self._report, new_failures(self._report)
        for number, result in enumerate(new):
            self._failure(result, in_full=number < _IN_FULL)
        self._grouped(Outcome.ERROR)
        said = {result.message for result in results_with(self._report, Outcome.ERROR)}
        for error in report.errors:
            if error not in said:
                self._say(f"Error: {error}", STYLES[Outcome.ERROR])
        self._grouped(Outcome.SKIPPED)
        if report.baseline:
            self._say()
            self._changes(report.baseline, "against the baseline")
            if old := [result.name for result in old_failures(report)]:
                self._list("Failed, and no worse than in the baseline", old)

    def _failure(self, result: Result, in_full: bool) -> None:
        self._say()
        self._say(f"FAILED {result.name}", STYLES[Outcome.FAILED])
        self._say(result.attribution, "bold", indent=2)
        if promise := self._promises.get(result.id):
            self._say(f"{result.level}: {promise.text}", indent=2)
        self._say(result.message if in_full else result.message[:300], indent=2)
        if not in_full:
            return
        for title, lines in (("history", result.timeline), ("controller errors", result.log_lines)):
            if lines:
                self._say(f"{title}:", "bold", indent=2)
                self._say("\n".join(line[:400] for line in lines), "dim", indent=3)
        for source in promise.sources if promise else ():
            self._say(f"source: {source}", "dim", indent=2)
        self._say(f"repeat: {result.repeat}", indent=2)

    def _grouped(self, outcome: Outcome) -> None:
        by_message = defaultdict(list)
        for result in results_with(self._report, outcome):
            by_message[result.message].append(result)
        for message, results in by_message.items():
            self._say()
            self._say(f"{outcome.capitalize()}: {_names(results)}", STYLES[outcome])
            self._say(message, indent=2)

    def _profiles(self) -> None:
        report = self._report
        profile_of = {info.id: info.profile for info in report.requirements}
        counts = Counter((profile_of.get(result.id), result.outcome) for result in report.results)
        columns = [outcome for outcome in STYLES if outcome != Outcome.UNSUPPORTED and results_with(report, outcome)]
        rows = []
        for profile in report.profiles:
            verdict = Text(profile.verdict, _VERDICT_STYLES[profile.verdict])
            cells = (Text(str(counts[profile.name, outcome] or ""), STYLES[outcome]) for outcome in columns)
            rows.append([Text(printable(profile.name)), verdict, *cells])
        self._say()
        self._say(f"Verdict: {verdict_in_words(report)}", _VERDICT_STYLES[report.verdict])
        if rows:
            self._table(["profile", "verdict", *columns], rows)

    def _methods(self) -> None:
        """Only those that do not hold. The page has them all."""
        rows = self._report.methods
        methods = dict.fromkeys(row.method for row in rows if row.outcome not in (Outcome.PASSED, Outcome.UNSUPPORTED))
        jobs = list(dict.fromkeys(row.job for row in rows))
        cells = {(row.method, row.job): Text(row.outcome, STYLES[row.outcome]) for row in rows}
        if methods:
            body = ([Text(printable(name)), *(cells.get((name, job), Text()) for job in jobs)] for name in methods)
            self._table(["Kueue method", *jobs], body)

    def _known_failure(self, entry: KnownFailureInfo) -> None:
        if results := [result for result in self._report.results if result.known_failure == entry.id]:
            standing = f" ({entry.standing})" if entry.standing else ""
            self._say(f"Known failure {entry.id}: {entry.title}{standing}", STYLES[Outcome.KNOWN_FAILURE])
            self._say(f"in {_names(results)}", "dim", indent=2)
            self._say(f"remedy: {entry.what_to_do}", indent=2)
        if entry.absence:
            self._say(f"{'Stale' if entry.stale else 'Avoided'} known failure {entry.id}: {entry.title}", "cyan")
            self._say(entry.absence, indent=2)

    def _the_run(self) -> None:
        report = self._report
        for pair in report.unsupported_pairs:
            self._say(f"Unsupported pair: {pair}.", "yellow")
        for note in report.notes:
            self._say(f"Note: {note}", "yellow")
        for line in laws_not_shown(report):
            self._say(line, "cyan")
        if helped := Counter(id for result in report.results for id in result.workarounds):
            each = (f"{id} in {counted(number, 'test')}" for id, number in helped.items())
            self._say(f"Worked around {', '.join(each)}.", "dim")
        stack = ", ".join(f"{info.name} {info.shown_version}" for info in report.components)
        self._say(f"Stack:   {stack}, on {report.provider}")
        self._say(f"Gangs:   {', '.join(f'{gang.name} ({gang.level})' for gang in report.gang_schedulers)}")
        counts = Counter(result.outcome for result in report.results)
        totals = ", ".join(f"{counts[outcome]} {outcome}" for outcome in STYLES if counts[outcome]) or "none"
        left_out = f"; {len(report.deselected)} not selected" if report.deselected else ""
        self._say(f"Tests:   {totals} in {report.seconds:.1f} s{left_out}")
        if report.coverage:
            self._say(f"Coverage: {report.coverage.summary}")
            for line in report.coverage.changed_code:
                self._say(f"  {line}")
        if repeated := [r.executions for r in report.results if r.executions and r.outcome != Outcome.UNSUPPORTED]:
            total, changed = sum(sum(each.values()) for each in repeated), sum(len(each) > 1 for each in repeated)
            self._say(f"Repeats: {total} executions; {changed} tests changed their outcome")


class MatrixSummary(_Screen[MatrixReport]):
    """Whether a matrix passed, its combinations from the best, and what changed."""

    def print(self, location: str) -> None:
        report = self._report
        self._headline()
        self._ranking()
        if report.changes:
            self._changes(report.changes, f"since {report.previous}")
        if lines := needing_attention(report):
            self._list("Needs attention", lines, STYLES[Outcome.FAILED])
        self._say(f"Verdict: {verdict_in_words(report)}", _VERDICT_STYLES[report.verdict])
        self._say(f"Report:  {location}")
        self._headline()

    def _ranking(self) -> None:
        """A combination's name comes last and stays whole, since it is long, and is what `--cell` takes."""
        standings = [each.row for each in ranking(self._report) if each.status != "missing"]
        rows = [(rank, *figures, name) for rank, name, *figures in (RANKING_HEAD, *standings)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            self._say("  ".join(map(str.ljust, row, widths)).rstrip(), "dim" if row is rows[0] else "", indent=1)
        self._say()


def _names(results: Sequence[Result]) -> str:
    more = f" and {len(results) - _NAMED} more" if len(results) > _NAMED else ""
    return ", ".join(result.name for result in results[:_NAMED]) + more
