"""Markdown for pull requests and step summaries, and GitHub's annotations."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from conformance.judging.results import Outcome, Result
from conformance.judging.verdict import Comparison, got_worse
from conformance.report.headline import (
    RANKING_HEAD,
    commands_to_repeat,
    defects_absent,
    defects_met,
    headline,
    laws_not_shown,
    needing_attention,
    new_failures,
    old_failures,
    rankings,
    verdict_in_words,
    why_both,
)
from conformance.report.model import MatrixReport, Report, RequirementInfo
from conformance.report.prose import pieces
from conformance.report.reading import AnyReport
from conformance.report.scrub import printable

# A comment holds 65,536 characters, so only so many failures are shown in full.
_IN_FULL = 10
_BLOCK_LENGTH = 3000
_LISTED = 100
_WEB = ("https://", "http://")
_BAD = (Outcome.FAILED, Outcome.ERROR)


def text(value: object) -> str:
    """One line in which nothing is markup, a link or a mention."""
    return _escaped(printable(" ".join(str(value).split())))


def prose(value: object) -> str:
    """Like `text`, but what stands between backticks is set as code."""
    shown = []
    for kind, piece in pieces(" ".join(str(value).split())):
        # `text` would drop the blanks at either end.
        escaped = _escaped(printable(piece))
        shown.append(f"<code>{escaped}</code>" if kind == "code" else escaped)
    return "".join(shown)


def link(url: str, title: str) -> str:
    """Plain text, unless it leads to the web."""
    return f"[{text(title)}]({quote(url, safe=':/?=&#%')})" if url.startswith(_WEB) else text(title)


def _escaped(line: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&#!~@$:]|(?<=www)\.", lambda found: f"&#{ord(found[0])};", line)


def fenced(lines: list[str]) -> str:
    body = printable("\n".join(lines))
    body = body if len(body) <= _BLOCK_LENGTH else f"{body[:_BLOCK_LENGTH]} [cut]"
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}text\n{body}\n{fence}"


def table(head: list[str], rows: list[list[object]]) -> str:
    lines = [[*map(text, head)], ["-"] * len(head), *([*map(prose, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def bullets(items: list[str]) -> str:
    more = [f"and {len(items) - _LISTED} more"] if len(items) > _LISTED else []
    return "\n".join(f"- {prose(item)}" for item in items[:_LISTED] + more)


def markdown(report: AnyReport) -> str:
    found = headline(report)
    blocks = [f"## Batch conformance: {found.state}", f"**{text(found.reason[:1].upper() + found.reason[1:])}.**"]
    if why_both(report):
        blocks.append(text(why_both(report)))
    blocks += _run(report) if isinstance(report, Report) else _matrix(report)
    return "\n\n".join([*blocks, *_known_defects(report)]) + "\n"


def _run(report: Report) -> Iterator[str]:
    stack = ", ".join(f"{info.name} {info.shown_version}" for info in report.components)
    counts = Counter(result.outcome for result in report.results)
    totals = ", ".join(f"{counts[outcome]} {outcome}" for outcome in reversed(Outcome) if counts[outcome])
    yield text(f"{totals}. {stack}, on {report.provider}.")
    for pair in report.unsupported_pairs:
        yield text(f"Unsupported pair: {pair}.")
    for note in report.notes:
        yield text(f"Note: {note}")
    new = new_failures(report)
    bad = [*new, *(result for result in report.results if result.outcome == Outcome.ERROR)]
    promises = {info.id: info for info in report.requirements}
    for result in bad[:_IN_FULL]:
        yield from _failure(result, promises.get(result.id))
    if rest := bad[_IN_FULL:]:
        yield f"### Also\n\n{bullets([f'{result.name} {result.outcome}. {result.attribution}' for result in rest])}"
    if report.errors:
        yield f"### Errors\n\n{fenced(report.errors)}"
    if report.baseline:
        yield from _changes(report.baseline, "against the baseline")
    if old := [result.name for result in old_failures(report)]:
        yield f"### Failed, and no worse than in the baseline\n\n{bullets(old)}"
    if report.coverage and report.coverage.changed_code:
        yield f"### Changed code\n\n{bullets(report.coverage.changed_code)}"
    yield f"### Verdict: {text(verdict_in_words(report))}"
    if report.profiles:
        yield table(["Profile", "Verdict"], [[profile.name, profile.verdict] for profile in report.profiles])
    if lines := laws_not_shown(report):
        yield bullets(lines)


def _failure(result: Result, promise: RequirementInfo | None) -> Iterator[str]:
    yield f"### {'Error' if result.outcome == Outcome.ERROR else 'Failed'}: {text(result.name)}"
    if result.attribution:
        yield f"**{text(result.attribution)}**"
    if promise:
        links = [link(url, "source") for url in promise.sources if url.startswith(_WEB)]
        yield " ".join([f"{result.level}: {prose(promise.text)}", *links])
    if result.repeat:  # in a block of its own, which gets a copy button and is never cut with a long message
        yield from ("Repeat it:", fenced([result.repeat]))
    yield fenced([result.message, *result.log_lines])


def _changes(comparison: Comparison, since: str) -> Iterator[str]:
    for title, lines in comparison.sections.items():
        yield f"### {title} {text(since)}\n\n{bullets(lines or ['none'])}"


def _known_defects(report: AnyReport) -> Iterator[str]:
    met = defects_met(report)
    rows: list[list[object]] = [
        [entry.id, entry.title, met[entry.id], entry.standing, entry.what_to_do]
        for entry in report.known_failures
        if met[entry.id]
    ]
    if rows:
        yield f"### Known defects\n\n{table(['ID', 'Defect', 'Tests', 'Upstream', 'Remedy'], rows)}"
    if absent := [f"{entry.id} ({entry.title}). {entry.absence}" for entry in defects_absent(report)]:
        yield f"### Known defects that did not show\n\n{bullets(absent)}"


def _matrix(report: MatrixReport) -> Iterator[str]:
    if report.only:
        yield text(f"Only {', '.join(report.only)} ran.")
    by_job = rankings(report)
    most = max(1, _LISTED // len(by_job))
    for job, standings in by_job.items():
        if len(by_job) > 1:
            yield f"### Job kind {text(job)}"
        yield table(list(RANKING_HEAD), [[*standing.row] for standing in standings[:most]])
        if len(standings) > most:
            yield f"The page has {len(standings) - most} more."
    if report.changes:
        yield from _changes(report.changes, f"since {report.previous}")
    if lines := needing_attention(report):
        yield f"### Needs attention\n\n{bullets(lines)}"
    if commands := commands_to_repeat(report)[:_IN_FULL]:
        yield from ("Repeat them:", fenced(commands))
    yield f"### Verdict: {text(verdict_in_words(report))}"


def annotations(report: AnyReport) -> str:
    """Workflow commands. Against a baseline, a failure that is no worse is a warning."""
    found = []
    if isinstance(report, MatrixReport):
        for cell in report.cells:
            found += [("error", f"{cell.name} {r.name}", r.message) for r in cell.details if r.outcome in _BAD]
        found += [("error", cell.name, cell.note) for cell in report.cells if cell.status in ("broken", "missing")]
    else:
        changes = got_worse(report.baseline, bool(report.errors)) if report.baseline else []
        worse = {change.test: change for change in changes}
        bad = {result.name: result for result in report.results if result.outcome in _BAD}
        for name, result in bad.items():
            is_excused = report.baseline and result.outcome == Outcome.FAILED and name not in worse
            found.append(("warning" if is_excused else "error", name, result.message))
        found += [("error", t, f"was {c.before}, now {c.after or 'absent'}") for t, c in worse.items() if t not in bad]
        found += [("error", "harness", error) for error in report.errors]
    return "".join(annotation(*each) for each in found)


def annotation(level: str, title: str, message: str) -> str:
    return f"::{level} title={_escape(title, ':,')}::{_escape(message)}\n"


def _escape(value: str, also: str = "") -> str:
    return printable(re.sub(f"[%\r\n{also}]", lambda found: f"%{ord(found[0]):02X}", value))
