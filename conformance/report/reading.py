"""Reading a run's or a matrix's report back."""

import contextlib
import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pydantic

from conformance.errors import UsageError
from conformance.inputs.documents import read_text
from conformance.judging.results import Result, TimedStep
from conformance.judging.verdict import Outcomes
from conformance.report.model import MatrixReport, Report, repeat_in, short_name
from conformance.requirements import MUST

AnyReport = Report | MatrixReport
MAX_REPORT_BYTES = 256 << 20


def locate(path: Path) -> Path:
    """A folder stands for the report in it or, if it has a run's and a matrix's, for the later one."""
    found = [path / name for name in ("matrix.json", "report.json") if (path / name).is_file()]
    if len(found) > 1:
        return max(found, key=lambda file: read_report(file).started)
    return found[0] if found else path


def read_report(path: Path) -> AnyReport:
    path = locate(path)
    if path.is_dir() or not path.exists():
        raise UsageError(f"{path}: there is no report there")
    with read_json(path, "report") as data:
        model = MatrixReport if isinstance(data, dict) and "cells" in data else Report
        return _migrated(model.model_validate(data))


@contextlib.contextmanager
def read_json(path: Path, what: str) -> Iterator[Any]:
    """Gives the file's data. An error in reading it, or in validating it within the block, names the file."""
    try:
        data = json.loads(read_text(path, MAX_REPORT_BYTES))
        version = data.get("schemaVersion") if isinstance(data, dict) else None
        if isinstance(version, int) and version > 1:
            raise UsageError(f"{path}: its format, version {version}, is a later release's; upgrade batch-conformance")
        yield data
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply to be a {what}") from None
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{path}: not a {what}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except ValueError as error:  # a number of thousands of digits
        raise UsageError(f"{path}: not a {what}: {error}") from None


def _migrated(report: AnyReport) -> AnyReport:
    """Brings a report of an earlier release up to date, so that no other code needs to know of its form."""
    for result in results_of(report):
        if not result.timed_steps:  # 0.1.0 kept only a test's actions, and not their times
            result.timed_steps = [TimedStep(kind="action", text=text, began=0, ended=0) for text in result.steps]
    if isinstance(report, MatrixReport):
        _migrate_cells(report)
        _restore_repeats(report)
    return report


def _migrate_cells(report: MatrixReport) -> None:
    """Earlier cells had no `repeat`, `defaults` or `levels`. The results that did not pass tell most of those."""
    old = [cell for cell in report.cells if cell.repeat is None]
    usual = {info.id: info.level for info in report.requirements}
    defaults, levels = {"config": "default"}, {}
    for cell in old:
        for result in cell.details:
            for axis, value in (("job", result.job), ("gangScheduler", result.gang_scheduler)):
                if axis not in cell.axes:
                    cell.defaults[axis] = value
                    defaults.setdefault(axis, value)
            if result.level != usual.get(result.id, result.level):
                levels[short_name(result)] = result.level
    for cell in old:
        cell.repeat = shlex.join(["conformance", "matrix", report.matrix, "--cell", cell.name])
        cell.defaults = {axis: value for axis, value in defaults.items() if axis not in cell.axes} | cell.defaults
        cell.levels = {test: level for test, level in levels.items() if test in cell.outcomes}


def _restore_repeats(report: MatrixReport) -> None:
    """The compact form leaves out each result's command, which follows from its cell's."""
    for cell in report.cells:
        for result in cell.details:
            result.repeat = result.repeat or repeat_in(cell, result)


def results_of(report: AnyReport) -> list[Result]:
    """A matrix keeps only the results that did not pass."""
    if isinstance(report, Report):
        return report.results
    return [result for cell in report.cells for result in cell.details]


def outcomes_of(report: AnyReport) -> Outcomes:
    if isinstance(report, Report):
        left_out = frozenset(key.name for key in report.deselected)
        return Outcomes({result.name: result for result in report.results}, bool(report.errors), left_out)
    results = {}
    for cell in report.cells:
        details = {short_name(result): result for result in cell.details}
        for test, outcome in cell.outcomes.items():
            plain = Result(id=test, job="", gang_scheduler="", case="", level=MUST, outcome=outcome)
            results[f"{cell.name} {test}"] = details.get(test, plain)
    return Outcomes(results, broke_off=any(cell.status in ("broken", "missing") for cell in report.cells))


def mismatch(old: AnyReport, tested: set[tuple[str, str]]) -> str | None:
    """Says so if an earlier run has none of these pairs of a job kind and a gang scheduler."""
    before = {(result.job, result.gang_scheduler) for result in old.results} if isinstance(old, Report) else set()
    if not before or not tested or before & tested:
        return None
    was, now = (", ".join(f"{job} under {gang}" for job, gang in sorted(pairs)) for pairs in (before, tested))
    return f"it is of {was}, and the other run of {now}; run both with the same --job and --gang-scheduler"
