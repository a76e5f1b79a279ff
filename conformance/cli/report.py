"""`conformance report merge`, `diff` and `render`."""

import argparse
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from conformance.cli.common import Commands, add_command
from conformance.errors import HarnessError, UsageError
from conformance.judging import exit_status
from conformance.judging.compare import compare
from conformance.judging.results import Outcome
from conformance.matrix.combine import merge_shards
from conformance.report import folder
from conformance.report.allure import allure_files
from conformance.report.compact import compact
from conformance.report.html import page
from conformance.report.markdown import annotations, markdown
from conformance.report.matrix_model import MatrixReport
from conformance.report.model import Report
from conformance.report.reading import AnyReport, locate, mismatch, outcomes_of, read_report
from conformance.report.scrub import shown
from conformance.report.terminal import printable

_FORMATS: dict[str, Callable[[AnyReport], str]] = {
    "html": page,
    "markdown": markdown,
    "annotations": annotations,
    "compact": compact,
}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("report", help="Merge, compare or render reports.")
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    merging = add_command(actions, "merge", merge)
    merging.add_argument("shards", nargs="+", metavar="SHARD", type=Path)
    merging.add_argument("--out", metavar="DIR", type=Path, default=folder.DEFAULT, help="(default: reports/latest)")
    comparing = add_command(actions, "diff", diff)
    comparing.add_argument("old", metavar="OLD", type=Path)
    comparing.add_argument("new", metavar="NEW", type=Path)
    rendering = add_command(actions, "render", render)
    rendering.add_argument("report", metavar="REPORT", type=Path)
    rendering.add_argument("--format", required=True, choices=[*_FORMATS, "allure"])
    rendering.add_argument("--out", metavar="DIR", type=Path, help="for allure (default: allure-results beside REPORT)")


def merge(options: argparse.Namespace) -> int:
    """Put the shards of a matrix together. With one missing, the result is incomplete."""
    shards = []
    for path in options.shards:
        if not isinstance(shard := read_report(path), MatrixReport):
            raise UsageError(f"{path} is the report of one run, not of a matrix's shard")
        shards.append(shard)
    return finish_matrix(merge_shards(shards), options.out)


def finish_matrix(report: MatrixReport, out: Path) -> int:
    try:
        folder.write(out, "matrix.json", report.model_dump_json(exclude_defaults=True) + "\n")
        folder.write(out, "matrix.html", page(report))
        folder.write(out, "matrix.md", markdown(report))
    except OSError as error:
        raise HarnessError(f"cannot write the report to {out}: {error.strerror}") from error
    statuses = Counter(cell.status for cell in report.cells)
    print(f"Cells:   {', '.join(f'{count} {status}' for status, count in statuses.items())}")
    print(f"Report:  {shown(out / 'matrix.html')}")
    print(f"Verdict: {report.verdict}" + ("" if report.complete else " (not every MUST was judged in every cell)"))
    return report.exit_status


def diff(options: argparse.Namespace) -> int:
    """List the regressions, fixes and lost coverage between two reports. Exits 1 if something got worse."""
    old, new = read_report(options.old), read_report(options.new)
    if type(old) is not type(new):
        raise UsageError("one report is of a run and the other of a matrix; compare like with like")
    tested = {(result.job, result.gang_scheduler) for result in new.results} if isinstance(new, Report) else set()
    if why := mismatch(old, tested):
        raise UsageError(f"{options.old} has no test in common with {options.new}: {why}")
    before, after = outcomes_of(old), outcomes_of(new)
    for title, lines in compare(before, after).sections.items():
        print(printable("\n  ".join([f"{title}: {len(lines)}", *lines])))
    for path, outcomes in ((options.old, before), (options.new, after)):
        if outcomes.broke_off:
            print(f"Note: the run of {path} broke off, so the tests that it did not reach show nothing.")
    if errors := sum(result.outcome == Outcome.ERROR for result in after.results.values()):
        print(f"Note: {errors} tests of {options.new} ended in an error.")
    return exit_status.of_run(after, before, allow_skips=True)


def render(options: argparse.Namespace) -> int:
    """Print a report in another form, or write it as Allure results."""
    report = read_report(options.report)
    if options.format in _FORMATS:
        print(_FORMATS[options.format](report), end="")
        return 0
    if not isinstance(report, Report):
        raise UsageError("--format allure is for one run; a matrix has one in each folder under cells/")
    source = locate(options.report).parent
    out = options.out or source / "allure-results"
    for name, text in allure_files(report, source):
        folder.write(out, name, text)
    print(f"Wrote {out}. View it with: allure serve {out}")
    return 0
