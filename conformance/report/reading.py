"""Reading a run's or a matrix's report back."""

import json
from pathlib import Path

import pydantic

from conformance.errors import UsageError
from conformance.inputs.documents import decode
from conformance.report.matrix_model import MatrixReport
from conformance.report.model import Outcome, Report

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


def outcomes_of(report: AnyReport) -> dict[str, Outcome]:
    if isinstance(report, Report):
        return {result.name: result.outcome for result in report.results}
    return {f"{cell.name} {test}": outcome for cell in report.cells for test, outcome in cell.outcomes.items()}
