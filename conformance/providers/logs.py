"""Reading what a program said last."""

import re
from pathlib import Path

_TRACE_START = re.compile(rb"^(panic: |fatal error: |F\d{4} |SIG[A-Z]+: |Traceback \()", re.MULTILINE)


def _read_end(log: Path, start: int, size: int) -> bytes:
    with log.open("rb") as file:
        file.seek(max(start, log.stat().st_size - size))
        return file.read()


def tail(log: Path, start: int = 0, lines: int = 15) -> str:
    found = _read_end(log, start, 1 << 16).decode(errors="replace").splitlines()[-lines:]
    return "\n".join(line[:400] for line in found) or "(its log is empty)"


def stack_trace(log: Path, start: int = 0) -> str:
    """From the line that announces a crash; or else the end of the log."""
    text = _read_end(log, start, 1 << 23)
    if not (match := _TRACE_START.search(text)):
        return tail(log, start)
    return "\n".join(line[:400] for line in text[match.start() :].decode(errors="replace").splitlines()[:40])


def was_let_down(trace: str) -> bool:
    """A controller is right to exit when it cannot renew its lease, or an API server that has restarted refuses it."""
    return bool(re.search(r"leader ?election (stopped|lost)|error from a previous attempt", trace, re.IGNORECASE))
