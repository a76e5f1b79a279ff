"""Markdown for pull requests and step summaries, and GitHub's annotations."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from conformance.judging import compare
from conformance.judging.results import Outcome, Result
from conformance.report.matrix_model import Cell, MatrixReport
from conformance.report.model import Report
from conformance.report.reading import AnyReport

# A comment holds 65,536 characters, so only so many failures are shown in full.
_IN_FULL = 10
_LISTED = 100
_WEB = ("https://", "http://")
_BAD = (Outcome.FAILED, Outcome.ERROR)


def text(value: object) -> str:
    """One line in which nothing is markup, a link or a mention."""
    return re.sub(
        r"[\\`*_\[\]<>|&#!~@$:]|(?<=www)\.", lambda found: f"&#{ord(found[0])};", " ".join(str(value).split())
    )


def _link(url: str) -> str:
    return quote(url, safe=":/?=&#%")


def _fenced(lines: list[str]) -> str:
    body = "\n".join(lines)[:4000]
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}text\n{body}\n{fence}"


def _table(head: list[str], rows: list[list[object]]) -> str:
    lines = [[*map(text, head)], ["-"] * len(head), *([*map(text, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _count_outcomes(outcomes: list[Outcome]) -> str:
    counts = Counter(outcomes)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in reversed(Outcome) if counts[outcome])


def _list(items: list[str]) -> str:
    more = [f"and {len(items) - _LISTED} more"] if len(items) > _LISTED else []
    return "\n".join(f"- {text(item)}" for item in items[:_LISTED] + more)


def markdown(report: AnyReport) -> str:
    blocks = [f"## Batch conformance: {report.verdict}"]
    blocks += _run(report) if isinstance(report, Report) else _matrix(report)
    if report.known_failures:
        rows: list[list[object]] = [
            [entry.id, entry.title + (" (stale)" if entry.stale else ""), entry.standing]
            for entry in report.known_failures
        ]
        blocks += ["### Known failures", _table(["ID", "Defect", "Upstream"], rows)]
    return "\n\n".join(blocks) + "\n"


def _run(report: Report) -> Iterator[str]:
    stack = ", ".join(f"{info.name} {info.shown_version}" for info in report.components)
    yield text(f"{_count_outcomes([result.outcome for result in report.results])}. {stack}, on {report.provider}.")
    for pair in report.unsupported_pairs:
        yield text(f"Unsupported pair: {pair}.")
    if report.profiles:
        yield _table(["Profile", "Verdict"], [[profile.name, profile.verdict] for profile in report.profiles])
    for title, lines in report.baseline.sections.items() if report.baseline else ():
        yield f"### {title} against the baseline\n\n{_list(lines or ['none'])}"
    if report.errors:
        yield f"### Errors\n\n{_fenced(report.errors)}"
    bad = [result for result in report.results if result.outcome in _BAD]
    promises = {info.id: info.text for info in report.requirements}
    sources = {info.id: info.sources for info in report.requirements}
    for result in bad[:_IN_FULL]:
        links = [f"[source]({_link(url)})" for url in sources.get(result.id, []) if url.startswith(_WEB)]
        yield f"### {result.outcome.capitalize()}: {text(result.name)}"
        yield " ".join([f"{result.level}: {text(promises.get(result.id, ''))}", *links])
        if result.attribution:
            yield text(result.attribution)
        yield _fenced([result.message, *result.log_lines, f"repeat: {result.repeat}"])
    if rest := bad[_IN_FULL:]:
        yield f"### Also\n\n{_list([f'{result.name} {result.outcome}' for result in rest])}"


def _matrix(report: MatrixReport) -> Iterator[str]:
    if report.only:
        yield text(f"Only {', '.join(report.only)} ran.")
    yield grid(report)
    bad = [f"{cell.name} {result.name} {result.outcome}" for cell in report.cells for result in _bad_in(cell)]
    bad += [
        f"{cell.name} is {cell.status}: {cell.note}" for cell in report.cells if cell.status in ("broken", "missing")
    ]
    if bad:
        yield f"### Needs attention\n\n{_list(bad)}"


def _bad_in(cell: Cell) -> list[Result]:
    return [result for result in cell.details if result.outcome in _BAD]


def grid(report: MatrixReport) -> str:
    """The first axis across, and the others down."""
    across = next(iter(report.cells[0].axes))
    columns = list(dict.fromkeys(cell.axes.get(across, "default") for cell in report.cells))
    down = list(dict.fromkeys(axis for cell in report.cells for axis in cell.axes if axis != across))
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for cell in report.cells:
        row = rows.setdefault(tuple(cell.axes.get(axis, "") for axis in down), {})
        row[cell.axes.get(across, "default")] = _summary(cell)
    head = [*down, *(f"{across} {column}" for column in columns)]
    return _table(head, [[*key, *(row.get(column, "") for column in columns)] for key, row in rows.items()])


def _summary(cell: Cell) -> str:
    if cell.status != "ran":
        return cell.status
    known = sorted({result.known_failure for result in cell.details if result.known_failure}, key=lambda i: (len(i), i))
    facts = [_count_outcomes([result.outcome for result in _bad_in(cell)]), " ".join(known)]
    return (", ".join(filter(None, facts)) or "no failure") + (" (unsupported pair)" if cell.note else "")


def annotations(report: AnyReport) -> str:
    """Workflow commands. Against a baseline, a failure that is no worse is a warning."""
    if isinstance(report, MatrixReport):
        found = [("error", f"{cell.name} {r.name}", r.message) for cell in report.cells for r in _bad_in(cell)]
        found += [("error", c.name, c.note) for c in report.cells if c.status in ("broken", "missing")]
    else:
        worse = (
            {change.test: change for change in compare.got_worse(report.baseline, bool(report.errors))}
            if report.baseline
            else {}
        )
        bad = {result.name: result for result in report.results if result.outcome in _BAD}
        excused = {name for name, r in bad.items() if report.baseline and r.outcome == Outcome.FAILED} - set(worse)
        found = [("warning" if name in excused else "error", name, result.message) for name, result in bad.items()]
        found += [("error", t, f"was {c.before}, now {c.after or 'absent'}") for t, c in worse.items() if t not in bad]
        found += [("error", "harness", error) for error in report.errors]
    return "".join(f"::{level} title={_escape(title, ':,')}::{_escape(message)}\n" for level, title, message in found)


def _escape(value: str, also: str = "") -> str:
    return re.sub(f"[%\r\n{also}]", lambda found: f"%{ord(found[0]):02X}", value)
