"""What the controllers have logged about one scenario's objects."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path

_ERROR = re.compile(r'^[EF]\d{4} |"level":"error"|\bERROR\b|level=error|\berr(or)?="')
# Controllers lose write races all the time, and try again. A scheduler logs each attempt at a Pod that does not fit
# yet, and the Pod's own condition has the last reason.
_ROUTINE = re.compile(
    r"the object has been modified|^kwok: "
    r"|(?i:(PreFilter|PostFilter|Permit) failed|after running PostFilter|Error scheduling pod|Error selecting node)"
)
_OFTEN_HARMLESS = re.compile(r"already exists|not found")
_CUT_OFF = re.compile(r"context canceled|connection refused|Precondition failed")


class LogReader:
    """The lines, written since it was made, that mention one test's objects."""

    def __init__(self, logs: Path, test_id: str) -> None:
        self._logs = logs
        self._test_id = test_id.encode()
        self._offsets = log_sizes(logs)
        self._lines: list[tuple[str, str]] = []

    def _read(self) -> list[tuple[str, str]]:
        for log in self._logs.glob("*.log"):
            with log.open("rb") as file:
                file.seek(self._offsets.get(log, 0))
                complete_lines = file.read().rpartition(b"\n")[0]
            self._offsets[log] = self._offsets.get(log, 0) + len(complete_lines)
            for line in complete_lines.split(b"\n") if self._test_id in complete_lines else ():
                if self._test_id in line:
                    self._lines.append((log.stem, line.decode(errors="replace")))
        return self._lines

    def add(self, source: str, lines: Iterable[str]) -> None:
        """For what a controller says somewhere other than in its log."""
        self._lines += [(source, line) for line in lines]

    def lines(self) -> list[str]:
        return [f"{program}: {line}" for program, line in self._read()]

    def errors(self, clean: Callable[[str], str] = str) -> list[str]:
        """The newest few, each once however often it was repeated. Routine ones are left out."""
        found = [f"{program}: {clean(message)[:600]}" for program, message in self._errors()]
        unusual = [line for line in found if not _OFTEN_HARMLESS.search(line)] or found
        return list({re.sub(r"[\da-f-]{36}|\d+", "", line): line for line in unusual}.values())[::-1][:6]

    def unusual_errors_of(self, program: str) -> list[str]:
        """Without those that a stale cache or a restart causes."""
        own = (message for source, message in self._errors() if source == program)
        return [message for message in own if not _OFTEN_HARMLESS.search(message) and not _CUT_OFF.search(message)]

    def _errors(self) -> list[tuple[str, str]]:
        errors = ((program, message_of(line)) for program, line in self._read() if _ERROR.search(line))
        return [(program, message) for program, message in errors if not _ROUTINE.search(f"{program}: {message}")]


def message_of(line: str) -> str:
    """Of a line of JSON, of zap's console with its message before the JSON, or of klog."""
    *before, fields = line.split("\t")
    try:
        entry = json.loads(fields)
        return f"{before[-1] if before else entry['msg']}: {entry.get('error') or entry.get('err', '')}"
    except (ValueError, KeyError, TypeError, AttributeError):
        plain = re.sub(r'^[EF]\d{4} [^\]]*\] |"Unhandled Error" | logger="\w+"', "", line)
        return plain.replace('\\"', "'")


def log_sizes(logs: Path) -> dict[Path, int]:
    return {log: log.stat().st_size for log in logs.glob("*.log")}
