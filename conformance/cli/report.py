"""`conformance report merge`, `diff` and `render`, and `conformance matrix`, which ends as a merge of shards does."""

import glob
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from rich.console import Console

from conformance.errors import HarnessError, UsageError, unknown
from conformance.inputs.options import Options, Share, one_of, option, repeated, switch
from conformance.judging import exit_status
from conformance.judging.results import Outcome
from conformance.judging.verdict import compare
from conformance.matrix.runner import MatrixRunner, compare_with, copy_pages, merge_shards
from conformance.matrix.spec import CellPlan, Matrix, load_matrix
from conformance.plugin.earlier_run import read_baseline
from conformance.plugin.options import SelectionOptions, VerdictOptions
from conformance.programs.prepare import CORES_PER_STACK, cores
from conformance.registry import conformance_tests, load_registry, select
from conformance.report import folder, own_files
from conformance.report.exports import compact
from conformance.report.html import page
from conformance.report.markdown import annotations, markdown
from conformance.report.merging import RunShards
from conformance.report.model import MatrixReport, Report
from conformance.report.reading import AnyReport, locate, mismatch, outcomes_of, read_report
from conformance.report.scrub import openable, printable
from conformance.report.terminal import MatrixSummary, Summary
from conformance.stack.plan import resolve

Format = Literal["html", "markdown", "annotations", "compact", "allure"]
_SUFFIXES = {"html": "html", "markdown": "md", "annotations": "annotations.txt", "compact": "compact.json"}
_FORMATS: dict[str, Callable[[AnyReport], str]] = {
    "html": page,
    "markdown": markdown,
    "annotations": annotations,
    "compact": compact,
}


@dataclass(frozen=True)
class MergeOptions(Options):
    shards: list[Path] = repeated("SHARD", None, Path, is_positional=True)
    baseline: str | None = option("REPORT", "as for `run`, or as for `matrix`")
    out: Path = option("DIR", "(default: reports/latest)", Path, default=Path(folder.DEFAULT))


@dataclass(frozen=True)
class DiffOptions(Options):
    old: Path = option("OLD", None, Path, is_positional=True)
    new: Path = option("NEW", None, Path, is_positional=True)


@dataclass(frozen=True)
class RenderOptions(Options):
    report: Path = option("REPORT", None, Path, is_positional=True)
    format: Format = option("|".join(get_args(Format)), None, one_of("format", Format), is_required=True)
    out: Path | None = option("FILE|DIR", "(default: print it; for allure, allure-results beside REPORT)", Path)


def merge(options: MergeOptions) -> int:
    """Put the shards of a run, a matrix or a search together. With one missing, the result is incomplete."""
    if any(map(_is_of_a_search, options.shards)):
        from conformance.explore.merging import merge_searches  # only this case pays for loading it

        if options.baseline:
            raise UsageError("--baseline is for the shards of a run or of a matrix")
        return merge_searches(options.shards, options.out)
    given = [(locate(path), read_report(path)) for path in options.shards]
    runs = [(path, report) for path, report in given if isinstance(report, Report)]
    matrices = [report for _, report in given if isinstance(report, MatrixReport)]
    if runs and matrices:
        raise UsageError(f"{runs[0][0]} is the report of one run, not of a matrix's shard")
    if runs:
        return _merge_runs(RunShards(runs), options)
    merged = merge_shards(matrices)
    with folder.ReportFolder(str(options.out)).claimed() as out:
        out.refuse_others(folder.MATRIX)
        previous = _previous_matrix(options.baseline, out.path)
        try:
            copy_pages(merged, [path.parent for path, _ in given], out.path)
        except OSError as error:
            raise HarnessError(f"cannot write the report to {out.path}: {error.strerror}") from error
        return _finish_matrix(merged, out.path, previous)


def _is_of_a_search(shard: Path) -> bool:
    return shard.name == "explore.json" or (locate(shard).is_dir() and (shard / "explore.json").is_file())


def _merge_runs(shards: RunShards, options: MergeOptions) -> int:
    merged = shards.merged(read_baseline(Path(options.baseline), shards.tested) if options.baseline else None)
    with folder.ReportFolder(str(options.out)).claimed() as out:
        try:
            shards.write(merged, out)
        except OSError as error:
            raise HarnessError(f"cannot write the report to {out.path}: {error.strerror}") from error
    Summary(merged, Console(highlight=False)).print(openable(out.path / folder.PAGE))
    return merged.exit_status


def _previous_matrix(chosen: str | None, out: Path) -> MatrixReport | None:
    if not chosen and not (out / folder.MATRIX.index).exists():
        return None
    if not isinstance(report := read_report(Path(chosen or out / folder.MATRIX.index)), MatrixReport):
        raise UsageError(f"--baseline: {chosen} is the report of one run; give that of a matrix")
    return report


def _finish_matrix(report: MatrixReport, out: Path, previous: MatrixReport | None) -> int:
    if previous and previous.started < report.started:
        compare_with(previous, report)
    try:
        own_files.write(out, "matrix.json", report.model_dump_json(exclude_defaults=True) + "\n")
        own_files.write(out, "matrix.html", page(report))
        own_files.write(out, "matrix.md", markdown(report))
    except OSError as error:
        raise HarnessError(f"cannot write the report to {out}: {error.strerror}") from error
    MatrixSummary(report, Console(highlight=False)).print(openable(out / "matrix.html"))
    return report.exit_status


def diff(options: DiffOptions) -> int:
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


def render(options: RenderOptions) -> int:
    """Give a report in another form."""
    source = locate(options.report)
    report = read_report(source)
    if options.format in _FORMATS and not options.out:
        sys.stdout.buffer.write(_FORMATS[options.format](report).encode(errors="replace"))
        return 0
    out = options.out or source.parent / "allure-results"
    try:
        if options.format in _FORMATS:
            _write_form(report, options.format, out)
        else:
            _write_allure(report, source.parent, out)
    except OSError as error:
        raise UsageError(f"--out: cannot write to {out}: {error.strerror}") from None
    return 0


def _write_form(report: AnyReport, format: str, out: Path) -> None:
    if out.is_dir() or not (out.suffix or out.exists()):
        out /= f"{'report' if isinstance(report, Report) else 'matrix'}.{_SUFFIXES[format]}"
    own_files.refuse_others(out.parent, [glob.escape(out.name)])
    if out.name in (folder.RUN.index, folder.MATRIX.index) and format != "compact":
        raise UsageError(f"--out: {out.name} is the name of a report itself; choose another")
    for cell in report.cells if isinstance(report, MatrixReport) else ():
        if cell.page and not os.path.isfile(out.parent / cell.page):  # a link to it would lead nowhere
            cell.page = None
    own_files.write(out.parent, out.name, _FORMATS[format](report))
    print(f"Wrote {out}")


def _write_allure(report: AnyReport, source: Path, out: Path) -> None:
    from conformance.report.allure import write_results

    if not isinstance(report, Report):
        raise UsageError("--format allure is for one run; a matrix has one in each folder under cells/")
    try:
        write_results(report, source, out)
    except (OverflowError, ValueError) as error:
        raise UsageError(f"{source}: the report has a time that Allure cannot hold: {error}") from None
    print(f"Wrote {out}. View it with: allure serve {out}")


@dataclass(frozen=True)
class MatrixOptions(VerdictOptions, SelectionOptions):
    file: Path = option("FILE", None, Path, is_positional=True)
    baseline: str | None = option("REPORT", "show what changed since this matrix (default: the one in --out)")
    shard: Share | None = option("I/N", "run the I-th of N shares of the cells", Share.parse)
    cell: str | None = option("NAME", "run this cell alone")
    only_list: bool = switch("print the cells and stop", flag="--list")


def matrix(options: MatrixOptions) -> int:
    """Run every cell of a matrix of stacks."""
    found = load_matrix(options.file, options.only, options.profile)
    own = _own_cells(found, options)
    for cell in own:
        tests = conformance_tests(load_registry(cell.stack.suites).cases, resolve(cell.stack))
        select(tests, found.only, found.profiles)
    if options.only_list:
        for cell in own:
            print(cell.name + (f"  (unsupported: {cell.unsupported.why})" if cell.unsupported else ""))
        return 0
    parallel = max(1, min(cores() // CORES_PER_STACK, len(own)))
    flags = options.words(VerdictOptions, without=["--out"])
    with folder.ReportFolder(options.out).claimed() as out:
        runner = MatrixRunner(found, out.path, flags, ["conformance", "matrix", str(options.file)], parallel)
        runner.refuse_others(own)
        previous = _previous_matrix(options.baseline, out.path)
        out.remove_previous(folder.MATRIX)
        return _finish_matrix(runner.run(own), out.path, previous)


def _own_cells(found: Matrix, options: MatrixOptions) -> list[CellPlan]:
    cells = [cell for cell in found.cells if options.cell in (None, cell.name)]
    if not cells:
        raise unknown("cell", options.cell or "", (cell.name for cell in found.cells))
    if not options.shard:
        return cells
    index, count = options.shard
    # Neighbouring cells share most of their programs, so each shard gets a run of them.
    runnable = [cell for cell in cells if not cell.unsupported or cell.unsupported.run]
    return runnable[(index - 1) * len(runnable) // count : index * len(runnable) // count]
