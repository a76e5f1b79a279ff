"""Reading a run's or a matrix's report back."""

import json
from pathlib import Path

import pydantic

from conformance.errors import UsageError
from conformance.inputs.documents import decode
from conformance.judging.compare import Outcomes
from conformance.judging.results import Result
from conformance.report.matrix_model import MatrixReport, short_name
from conformance.report.model import Report
from conformance.requirements import MUST

AnyReport = Report | MatrixReport


def locate(path: Path) -> Path:
    """A folder stands for the report in it."""
    return next((path / name for name in ("matrix.json", "report.json") if (path / name).is_file()), path)


def read_report(path: Path) -> AnyReport:
    path = locate(path)
    try:
        data = json.loads(decode(path.read_bytes(), str(path)))
        return (MatrixReport if isinstance(data, dict) and "cells" in data else Report).model_validate(data)
    except OSError as error:
        raise UsageError(f"{path}: cannot read a report there: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply to be a report") from None
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{path}: not a report: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def outcomes_of(report: AnyReport) -> Outcomes:
    if isinstance(report, Report):
        return Outcomes({result.name: result for result in report.results}, broke_off=bool(report.errors))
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
