"""Writing a run's report, without the secrets and paths that the terminal may show."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from conformance.execution.stack_handle import StackHandle
from conformance.judging import exit_status
from conformance.report.folder import ReportFolder
from conformance.report.model import Report
from conformance.report.scrub import publishable


def publish(
    report: Report, secrets: Sequence[str], folder: ReportFolder, stack: StackHandle | None, allure: str | None
) -> Report:
    """Returns the report for the terminal, which keeps its paths. It has an error if the files could not be written."""
    data = report.model_dump(mode="json")
    published = Report.model_validate(publishable(data, secrets))
    shown = Report.model_validate(publishable(data, secrets, keep_paths=True))
    try:
        if stack:
            published.files += folder.add_logs(stack.logs, stack.log_offsets, list(secrets))
        folder.add_report(published, report.strict)
        if allure:
            _write_allure_environment(Path(allure), published)
    except OSError as error:
        shown.errors.append(f"cannot write the report: {error}")
        shown.exit_status = shown.exit_status or exit_status.UNPROVEN
    return shown


def _write_allure_environment(folder: Path, report: Report) -> None:
    from conformance.report.allure import write_environment

    with contextlib.suppress(FileExistsError):  # the user's own
        write_environment(folder, report.components)
