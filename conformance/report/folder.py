"""The folder that a run writes to."""

import json
import os
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from conformance import locations
from conformance.errors import UsageError
from conformance.programs.cache import digest
from conformance.report.html import page
from conformance.report.junit import junit
from conformance.report.markdown import markdown
from conformance.report.model import Report
from conformance.report.scrub import without_credentials

DEFAULT = Path("reports", "latest")
REPORT = "report.json"
_JUNIT = "junit.xml"


class ReportFolder:
    """Holds a run's folder against other runs, and writes the report's files into it."""

    def __init__(self, chosen: str | None) -> None:
        self._chosen = chosen
        artifacts = os.environ.get("ARTIFACTS")  # what Prow keeps, and searches for junit*.xml
        self.path = Path(chosen or (Path(artifacts, "conformance") if artifacts else DEFAULT)).absolute()
        self._lock: FileLock | None = None

    def claim(self) -> None:
        """Takes the folder for this run. A second run at once gets a folder inside the default one."""
        if not self._try_lock():
            if self._chosen:
                raise UsageError(f"--out {self._chosen}: another run is writing there")
            self.path /= f"run-{os.getpid()}"
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not os.access(self.path, os.W_OK):
                raise PermissionError(0, "Permission denied")
        except OSError as error:
            raise UsageError(f"--out: cannot write to {self.path}: {error.strerror}") from None

    def _try_lock(self) -> bool:
        lock = FileLock(locations.state_dir() / f"out-{digest(self.path.resolve())}.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            return False
        self._lock = lock
        return True

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    def remove_previous(self) -> None:
        """So that a run that is killed cannot leave an older verdict standing. Only files of that report go."""
        previous = self.path / REPORT
        if not previous.exists():
            return
        try:
            data = json.loads(previous.read_text())
            files = [self.path / name for name in data["files"]] if data["verdict"] else []
        except (ValueError, KeyError, TypeError, OSError):
            raise UsageError(f"{previous} is not a report of ours; move it, or choose another --out") from None
        for file in [*files, previous]:
            if file.resolve().is_relative_to(self.path.resolve()):
                file.unlink(missing_ok=True)

    def remove_junit(self) -> None:
        (self.path / _JUNIT).unlink(missing_ok=True)
        if (self.path / REPORT).exists():
            data = json.loads((self.path / REPORT).read_text())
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

    def add_report(self, report: Report, strict: bool) -> None:
        report.files.append(write(self.path, _JUNIT, junit(report, strict)))
        report.files += [write(self.path, "report.html", page(report)), write(self.path, "report.md", markdown(report))]
        data = report.model_dump(mode="json")
        data["results"] = [_without_empty_fields(result) for result in data["results"]]
        write(self.path, REPORT, json.dumps(data, indent=1) + "\n")


def _without_empty_fields(result: dict[str, Any]) -> dict[str, Any]:
    kept = ["workarounds"] if result["outcome"] == "passed" else ["workarounds", "component", "failure"]
    return {key: value for key, value in result.items() if value not in (None, []) or key in kept}


def write(folder: Path, name: str, text: str) -> str:
    """Whole or not at all. Returns `name`."""
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        scratch.write_text(text, encoding="utf-8", errors="replace")
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
    return name
