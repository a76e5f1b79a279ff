"""The summary at the end of a run or a matrix.

That of a run which passed fits one screen, since nothing in it needs to be acted on: the page has the rest.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from rich.console import Console
from rich.table import Table
from rich.text import Text

from conformance.judging import exit_status
from conformance.judging.results import Outcome, Result
from conformance.judging.verdict import BROKEN, Comparison, Verdict
from conformance.report.headline import (
    RANKING_HEAD,
    commands_to_repeat,
    counted,
    defects_absent,
    defects_met,
    headline,
    laws_not_shown,
    needing_attention,
    new_failures,
    old_failures,
    rankings,
    results_with,
    verdict_in_words,
    why_both,
)
from conformance.report.model import MatrixReport, Report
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
# What a run that passed shows of its known defects in words, of any other list, and of a matrix's ranking.
_DEFECTS, _BRIEFLY, _RANKED = 3, 2, 12
ReportT = TypeVar("ReportT", bound=AnyReport)


class _Screen(Generic[ReportT]):
    """A subject's words reach the terminal as text: no markup, no escape sequences."""

    def __init__(self, report: ReportT, console: Console) -> None:
        self._report = report
        self._console = console
        self._passed = report.exit_status == exit_status.OK
        self._promises = {info.id: info for info in report.requirements}

    def _say(self, text: str = "", style: str = "", indent: int = 0) -> None:
        for line in printable(text).split("\n"):
            self._console.print(Text(" " * indent + line, style), soft_wrap=True)

    def _headline(self) -> None:
        found = headline(self._report)
        self._say(str(found), _HEADLINE_STYLES[found.state])

    def _verdict(self) -> None:
        self._say(f"Verdict: {verdict_in_words(self._report)}", _VERDICT_STYLES[self._report.verdict])
        if why_both(self._report):
            self._say(why_both(self._report))

    def _line(self, title: str, items: Sequence[str], style: str = "") -> None:
        """As many of the items as fit the terminal's width, and at least one."""
        shown = 1
        while shown < len(items) and len(f"{title} {_some(items, shown + 1)}") <= self._console.width:
            shown += 1
        if items:
            self._say(f"{title} {_some(items, shown)}", style)

    def _first(self, lines: Sequence[str], most: int, style: str = "", indent: int = 0) -> None:
        more = [f"and {len(lines) - most} more, on the page"] if len(lines) > most + 1 else lines[most:]
        for line in (*lines[:most], *more):
            self._say(line, style, indent)

    def _briefly(self, lines: Sequence[str], style: str = "", indent: int = 0) -> None:
        self._first(lines, _BRIEFLY if self._passed else len(lines), style, indent)

    def _list(self, title: str, lines: Sequence[str], style: str = "") -> None:
        if self._passed:
            self._line(f"{title} ({len(lines)}):", lines, style)
            return
        self._say(f"{title}: {len(lines)}", style)
        self._first(lines, _LISTED, indent=2)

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
        if self._passed:
            self._verdicts_in_lines()
            self._skips_in_lines()
            self._against_the_baseline()
        else:
            self._what_is_new()
            self._profiles()
            self._methods()
        self._known_failures()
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
        self._against_the_baseline()

    def _against_the_baseline(self) -> None:
        if self._report.baseline:
            self._changes(self._report.baseline, "against the baseline")
            if old := [result.name for result in old_failures(self._report)]:
                self._list("Failed, and no worse than in the baseline", old)

    def _verdicts_in_lines(self) -> None:
        self._verdict()
        for verdict, style in _VERDICT_STYLES.items():
            profiles = [profile.name for profile in self._report.profiles if profile.verdict == verdict]
            self._line(f"  {verdict}:", profiles, style)
        broken = dict.fromkeys(row.method for row in self._report.methods if row.outcome in BROKEN)
        self._line("  broken Kueue methods:", list(broken), STYLES[Outcome.KNOWN_FAILURE])

    def _skips_in_lines(self) -> None:
        reasons = Counter(result.message.partition("\n")[0] for result in results_with(self._report, Outcome.SKIPPED))
        lines = [f"Skipped {counted(number, 'test')}: {reason}" for reason, number in reasons.most_common()]
        self._briefly(lines, STYLES[Outcome.SKIPPED])

    def _failure(self, result: Result, in_full: bool) -> None:
        self._say()
        self._say(f"FAILED {result.name}", STYLES[Outcome.FAILED])
        self._say(result.attribution, "bold", indent=2)
        if promise := self._promises.get(result.id):
            self._say(f"{result.level}: {promise.text}", indent=2)
        self._say(result.message if in_full else result.message[:300], indent=2)
        if in_full:
            self._evidence(result, promise.sources if promise else ())
        if result.repeat:
            self._say(f"repeat: {result.repeat}", indent=2)

    def _evidence(self, result: Result, sources: Sequence[str]) -> None:
        for title, lines in (("history", result.timeline), ("controller errors", result.log_lines)):
            if lines:
                self._say(f"{title}:", "bold", indent=2)
                self._say("\n".join(line[:400] for line in lines), "dim", indent=3)
        for source in sources:
            self._say(f"source: {source}", "dim", indent=2)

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
        self._verdict()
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

    def _known_failures(self) -> None:
        """Many would bury what is new, so they are only named, unless --strict makes them what the run failed by."""
        report, met = self._report, defects_met(self._report)
        entries, style = [entry for entry in report.known_failures if entry.id in met], STYLES[Outcome.KNOWN_FAILURE]
        if len(entries) > _DEFECTS and (self._passed or not report.strict):
            self._line("Known failures:", [entry.id for entry in entries], style)
        else:
            for entry in entries:
                standing = f" ({entry.standing})" if entry.standing else ""
                self._say(f"Known failure {entry.id}: {entry.title}{standing}", style)
                if not self._passed:
                    results = [result for result in report.results if result.known_failure == entry.id]
                    self._say(f"in {_names(results)}", "dim", indent=2)
                self._say(f"remedy: {entry.what_to_do}", indent=2)
        if entries:
            self._say(f"For a defect's cause and remedy: conformance explain {entries[0].id}", indent=2)
        self._absent_failures()

    def _absent_failures(self) -> None:
        by_reason = defaultdict(list)
        for entry in defects_absent(self._report):
            by_reason["Stale" if entry.stale else "Avoided", entry.absence].append(entry.id)
        lines = []
        for (word, reason), ids in by_reason.items():
            lines.append(f"{word} known failure {_some(ids, _LISTED)}: {reason}")
        self._briefly(lines, "cyan")

    def _the_run(self) -> None:
        report = self._report
        self._briefly([f"Unsupported pair: {pair}." for pair in report.unsupported_pairs], "yellow")
        self._briefly([f"Note: {note}" for note in report.notes], "yellow")
        self._briefly(laws_not_shown(report), "cyan")
        if helped := Counter(id for result in report.results for id in result.workarounds):
            self._line("Worked around", [f"{id} in {counted(number, 'test')}" for id, number in helped.items()], "dim")
        stack = ", ".join(f"{info.name} {info.shown_version}" for info in report.components)
        self._say(f"Stack:   {stack}, on {report.provider}")
        self._say(f"Gangs:   {', '.join(f'{gang.name} ({gang.level})' for gang in report.gang_schedulers)}")
        counts = Counter(result.outcome for result in report.results)
        totals = ", ".join(f"{counts[outcome]} {outcome}" for outcome in STYLES if counts[outcome]) or "none"
        left_out = f"; {len(report.deselected)} not selected" if report.deselected else ""
        self._say(f"Tests:   {totals} in {report.seconds:.1f} s{left_out}")
        if report.coverage:
            self._say(f"Coverage: {report.coverage.summary}")
            self._briefly(report.coverage.changed_code, indent=2)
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
        if not self._passed:
            self._first([f"repeat: {command}" for command in commands_to_repeat(report)], _IN_FULL, indent=2)
        self._verdict()
        met = defects_met(report)
        if ids := [entry.id for entry in report.known_failures if entry.id in met]:
            self._line("Known failures:", ids, STYLES[Outcome.KNOWN_FAILURE])
            self._say(f"For a defect's cause and remedy: conformance explain {ids[0]}", indent=2)
        self._say(f"Report:  {location}")
        self._headline()

    def _ranking(self) -> None:
        """A combination's name comes last and stays whole, since it is long, and is what `--cell` takes."""
        by_job, left_out = rankings(self._report), 0
        has_kinds = len(by_job) > 1
        rank, name, *figures = RANKING_HEAD
        rows = [(*["Job"] * has_kinds, rank, *figures, name)]
        for job, standings in by_job.items():
            present = [each for each in standings if each.status != "missing"]
            shown = present[: max(1, _RANKED // len(by_job))] if self._passed else present
            left_out += len(present) - len(shown)
            for standing in shown:
                rank, name, *figures = standing.row
                rows.append((*[job] * has_kinds, rank, *figures, name))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            self._say("  ".join(map(str.ljust, row, widths)).rstrip(), "dim" if row is rows[0] else "", indent=1)
        if left_out:
            self._say(f"and {left_out} more, on the page", "dim", indent=1)
        self._say()


def _some(items: Sequence[str], most: int) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def _names(results: Sequence[Result]) -> str:
    return _some([result.name for result in results], _NAMED)
