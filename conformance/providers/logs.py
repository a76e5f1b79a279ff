"""Reading what a program said last."""

import re
from pathlib import Path

# A refused flag is followed by so long a usage text that the end of the log would not show it.
_TRACE_START = re.compile(
    rb"^(panic: |fatal error: |F\d{4} |SIG[A-Z]+: |Traceback \("
    rb"|flag provided but not defined: |invalid (boolean )?value \"|(Error: )?unknown (shorthand )?flag: )",
    re.MULTILINE,
)
_GO_CRASH = re.compile(rb"^(panic: |fatal error: )", re.MULTILINE)
# What the loader, the container runtime or Go's start-up code says before any of the program's own code has run.
_CANNOT_RUN_HERE = re.compile(
    r"version `[A-Z]+_[\w.]+' not found|error while loading shared libraries|Error (loading shared library|relocating)"
    r"|dyld(\[\d+\])?: |^exec \S+: exec format error|CPU ISA level is lower|does not support x86-64-v"
    r"|This program can only be run on",
    re.MULTILINE,
)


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


def has_crashed(log: Path, start: int = 0) -> bool:
    """Whether Go's runtime has begun to write the trace with which it ends a program."""
    return bool(_GO_CRASH.search(_read_end(log, start, 1 << 20)))


def outside_cause(trace: str) -> str | None:
    """Why a controller's end was not its own doing, if the way that it ended or its last lines show that."""
    ending = trace.partition("\n")[0]
    if "(OOMKilled)" in ending:
        return "the kernel killed a controller for lack of memory"
    if "was killed by signal 9" in ending:
        return "a controller was killed from outside, as the kernel does when the machine runs out of memory"
    if _CANNOT_RUN_HERE.search(trace):
        return "a controller was built for other system libraries or another processor than it has here"
    if re.search(r"leader ?election (stopped|lost)|error from a previous attempt", trace, re.IGNORECASE):
        return "a controller exited after it lost its lease, or its connection to the API server"
    return None
