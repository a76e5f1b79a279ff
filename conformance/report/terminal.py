"""The summary at the end of a run."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from conformance.judging.results import Outcome, Result, Verdict
from conformance.judging.verdict import BROKEN, worst
from conformance.report.model import Report
from conformance.requirements import MUST

STYLES = {
    Outcome.PASSED: "green",
    Outcome.FAILED: "bold red",
    Outcome.KNOWN_FAILURE: "yellow",
    Outcome.ERROR: "bold magenta",
    Outcome.SKIPPED: "cyan",
    Outcome.UNSUPPORTED: "dim",
}
_VERDICT_STYLES = {Verdict.CONFORMANT: "bold green", Verdict.NONCONFORMANT: "bold red", Verdict.INCOMPLETE: "bold cyan"}
# Failures beyond these are listed by name; the report has them all in full.
_IN_FULL = 5


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


class Summary:
    """Prints a report's totals, failures and verdict."""

    def __init__(self, report: Report, console: Console) -> None:
        self._report = report
        self._console = console
        self._texts = {info.id: info.text for info in report.requirements}
        self._sources = {info.id: info.sources for info in report.requirements}

    def _say(self, text: str = "", style: str = "", indent: int = 0) -> None:
        """A subject's words reach the terminal as text: no markup, no escape sequences."""
        for line in printable(text).split("\n"):
            self._console.print(Text(" " * indent + line, style), soft_wrap=True)

    def _with(self, outcome: Outcome) -> list[Result]:
        return [result for result in self._report.results if result.outcome == outcome]

    def print(self, location: str) -> None:
        self._methods()
        self._areas()
        self._known_failures()
        self._grouped(Outcome.SKIPPED)
        self._grouped(Outcome.ERROR)
        self._failures()
        for pair in self._report.unsupported_pairs:
            self._say(f"Unsupported pair: {pair}.", "yellow")
        for note in self._report.notes:
            self._say(f"Note: {note}", "yellow")
        said = {result.message for result in self._with(Outcome.ERROR)}
        for error in self._report.errors:
            if error not in said:
                self._say(f"Error: {error}", STYLES[Outcome.ERROR])
        for title, lines in self._report.baseline.sections.items() if self._report.baseline else ():
            self._say("\n  ".join([f"{title} against the baseline: {len(lines)}", *lines]))
        self._verdict(location)

    def _areas(self) -> None:
        outcomes = _group(self._report.results, lambda result: result.id)
        counts: dict[str, Counter[Outcome]] = defaultdict(Counter)
        for id, results in outcomes.items():
            counts[id.partition(".")[0]][worst(result.outcome for result in results)] += 1
        columns = [outcome for outcome in STYLES if any(count[outcome] for count in counts.values())]
        table = Table("requirements", *columns, box=box.SIMPLE_HEAD)
        for area, count in sorted(counts.items()):
            table.add_row(Text(area), *(Text(str(count[outcome] or ""), STYLES[outcome]) for outcome in columns))
        self._console.print(table)

    def _methods(self) -> None:
        if not (rows := self._report.methods):
            return
        jobs = list(dict.fromkeys(row.job for row in rows))
        cells = {(row.method, row.job): Text(row.outcome, STYLES[row.outcome]) for row in rows}
        table = Table("Kueue method", *jobs, box=box.SIMPLE_HEAD)
        for method in dict.fromkeys(row.method for row in rows):
            table.add_row(Text(method), *(cells.get((method, job), "") for job in jobs))
        self._console.print(table)

    def _known_failures(self) -> None:
        for entry in self._report.known_failures:
            if results := [result for result in self._report.results if result.known_failure == entry.id]:
                standing = f" ({entry.standing})" if entry.standing else ""
                title = f"Known failure {entry.id}: {entry.title}{standing} {entry.link or ''}"
                self._say(title, STYLES[Outcome.KNOWN_FAILURE])
                self._say("\n".join(result.name for result in results), indent=2)
                self._say("\n".join(line[:200] for line in results[0].message.split("\n")[1:3]), "dim", indent=4)
                if entry.remedy:
                    self._say(f"remedy: {entry.remedy}", indent=2)
            if helped := [result.name for result in self._report.results if entry.id in result.workarounds]:
                self._say(f"Worked around {entry.id} in: {', '.join(helped)}", "dim")
            if entry.stale:
                passed = [result.name for result in self._report.results if entry.id in result.stale]
                self._say(f"Stale known failure {entry.id}: these passed: {', '.join(passed)}", "yellow")

    def _grouped(self, outcome: Outcome) -> None:
        for message, results in _group(self._with(outcome), lambda result: result.message).items():
            more = f" and {len(results) - 3} more" if len(results) > 3 else ""
            self._say(f"{outcome.capitalize()}: {', '.join(r.name for r in results[:3])}{more}", STYLES[outcome])
            self._say(message, indent=2)

    def _failures(self) -> None:
        for number, result in enumerate(self._with(Outcome.FAILED)):
            self._say()
            self._say(f"FAILED {result.name}", STYLES[Outcome.FAILED])
            self._say(result.attribution, "bold", indent=2)
            self._say(f"{result.level}: {self._texts.get(result.id, '')}", indent=2)
            for source in self._sources.get(result.id, []):
                self._say(f"source: {source}", "dim", indent=2)
            self._say(result.message if number < _IN_FULL else result.message[:300], indent=2)
            if number < _IN_FULL:
                for title, lines in (("history", result.timeline), ("controller errors", result.log_lines)):
                    if lines:
                        self._say(f"{title}:", "bold", indent=2)
                        self._say("\n".join(line[:300] for line in lines), "dim", indent=3)
                self._say(f"repeat: {result.repeat}", indent=2)

    def _verdict(self, location: str) -> None:
        report = self._report
        counts = Counter(result.outcome for result in report.results)
        stack = ", ".join(f"{info.name} {info.shown_version}" for info in report.components)
        self._say()
        self._say(f"Stack:   {stack}, on {report.provider}")
        self._say(f"Gangs:   {', '.join(f'{gang.name} ({gang.level})' for gang in report.gang_schedulers)}")
        totals = ", ".join(f"{counts[outcome]} {outcome}" for outcome in STYLES if counts[outcome]) or "none"
        left_out = f"; {len(report.deselected)} not selected" if report.deselected else ""
        self._say(f"Tests:   {totals} in {report.seconds:.1f} s{left_out}")
        if repeated := [r.executions for r in report.results if r.executions and r.outcome != Outcome.UNSUPPORTED]:
            total, changed = sum(sum(each.values()) for each in repeated), sum(len(each) > 1 for each in repeated)
            self._say(f"Repeats: {total} executions; {changed} tests changed their outcome")
        self._say(f"Report:  {location}")
        for profile in report.profiles:
            self._say(f"Profile: {profile.name}: {profile.verdict}", _VERDICT_STYLES[profile.verdict].split()[-1])
        self._say(f"Verdict: {report.verdict}{_verdict_reason(report)}", _VERDICT_STYLES[report.verdict])


def _verdict_reason(report: Report) -> str:
    broken = [result for result in report.results if result.level == MUST and result.outcome in BROKEN]
    if not broken:
        return "" if report.complete else " (not every MUST was judged)"
    new = {result.id for result in broken if result.outcome == Outcome.FAILED}
    total = len({result.id for result in broken})
    return f" (MUST requirements broken: {total}, of which not by known failures: {len(new)})"


def _group(results: Iterable[Result], key: Callable[[Result], str]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return groups
