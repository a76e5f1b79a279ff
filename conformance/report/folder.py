"""The folder that a run writes to."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from conformance import locations
from conformance.errors import UsageError
from conformance.programs.cache import digest
from conformance.report import own_files
from conformance.report.coverage import COVERAGE_FILES, Measurement
from conformance.report.exports import junit
from conformance.report.html import page
from conformance.report.markdown import markdown
from conformance.report.model import Report
from conformance.report.own_files import write
from conformance.report.scrub import without_credentials

DEFAULT = Path("reports", "latest")
REPORT = "report.json"
PAGE = "report.html"
_JUNIT = "junit.xml"


@dataclass(frozen=True)
class Layout:
    """The files that one command writes."""

    index: str
    """The JSON file."""
    others: tuple[str, ...]
    globs: tuple[str, ...] = ()
    """For those whose names vary. A file of the user's that matches one is in no command's way by that alone."""


RUN = Layout(REPORT, (PAGE, "report.md", _JUNIT), ("history/*.json", "logs/*.log", *COVERAGE_FILES))
MATRIX = Layout("matrix.json", ("matrix.html", "matrix.md"))


def history_file(test: str, turn: int = 1) -> str:
    """Each turn of a repeated test has its own, so that a result never shows another execution's."""
    name = test if turn == 1 else f"{test}.{turn}"
    return f"history/{name.replace('/', '_')}.json"


class ReportFolder:
    """Holds a run's folder against other runs, and writes the report's files into it."""

    def __init__(self, chosen: str | None) -> None:
        self._chosen = chosen
        artifacts = os.environ.get("ARTIFACTS")  # what Prow keeps, and searches for junit*.xml
        self.path = Path(chosen or (Path(artifacts, "conformance") if artifacts else DEFAULT)).absolute()
        self._lock: FileLock | None = None

    def claim(self) -> None:
        """Takes the folder for this run. A second run at once gets a folder inside the default one."""
        lock = FileLock(locations.state_dir() / f"out-{digest(self.path.resolve())}.lock")
        try:
            lock.acquire(timeout=0)
            self._lock = lock
        except Timeout:
            if self._chosen:
                raise UsageError(f"--out {self._chosen}: another run is writing there") from None
            self.path /= f"run-{os.getpid()}"
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not os.access(self.path, os.W_OK):
                raise PermissionError(0, "Permission denied")
        except OSError as error:
            raise UsageError(f"--out: cannot write to {self.path}: {error.strerror}") from None

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    @contextlib.contextmanager
    def claimed(self) -> Iterator[Self]:
        try:
            self.claim()
            yield self
        finally:
            self.release()

    def refuse_others(self, layout: Layout, expected: Sequence[str] = ()) -> None:
        """Raises if a file of the user's would be overwritten. `expected` narrows the layout's globs."""
        try:
            own_files.refuse_others(self.path, [layout.index, *layout.others, *expected])
        except OSError as error:
            raise UsageError(f"--out: cannot use {error.filename}: {error.strerror}") from None

    def remove_previous(self, layout: Layout = RUN) -> None:
        """So that a command that is killed cannot leave an older verdict standing."""
        self.refuse_others(layout)
        own_files.remove(self.path, [layout.index, *layout.others, *layout.globs])

    def remove_junit(self) -> None:
        own_files.remove(self.path, [_JUNIT])
        if (self.path / REPORT).exists() and own_files.is_free(self.path, REPORT):
            data = json.loads((self.path / REPORT).read_bytes())
            data["files"] = [name for name in data["files"] if name != _JUNIT]
            write(self.path, REPORT, json.dumps(data, indent=1) + "\n")

    def add_logs(self, source: Path, offsets: dict[Path, int], secrets: list[str]) -> list[str]:
        names = []
        for log in sorted(source.glob("*.log")):
            with log.open("rb") as file:
                file.seek(offsets.get(log, 0))
                if text := file.read().decode(errors="replace"):
                    names.append(write(self.path, f"logs/{log.name}", without_credentials(text, secrets)))
        return names

    def add_coverage(self, measurement: Measurement | None) -> list[str]:
        return [write(self.path, name, text) for name, text in measurement.files().items()] if measurement else []

    def add_report(self, report: Report) -> None:
        report.files.append(write(self.path, _JUNIT, junit(report, report.strict)))
        report.files += [write(self.path, PAGE, page(report)), write(self.path, "report.md", markdown(report))]
        data = report.model_dump(mode="json")
        data["results"] = [_without_empty_fields(result) for result in data["results"]]
        write(self.path, REPORT, json.dumps(data, indent=1) + "\n")


def _without_empty_fields(result: dict[str, Any]) -> dict[str, Any]:
    kept = ["workarounds"] if result["outcome"] == "passed" else ["workarounds", "component", "failure"]
    return {key: value for key, value in result.items() if value not in (None, [], {}) or key in kept}
