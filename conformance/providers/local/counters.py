"""The coverage counters of the processes of one program. programs/write_counters.go is the other side.

A process writes into a folder of its own: every 2 s, when it exits, and when it gets SIGWINCH. Counters that are known
to be complete move up into the program's folder. So each folder that is left there stands for a process that may have
run more than its counters say.
"""

import contextlib
import os
import signal
import tempfile
from collections.abc import Callable
from pathlib import Path

from conformance.kube.polling import poll

_WRITE_SECONDS = 5
# Go's runtime ends with this status after a panic or a fatal error, and writes nothing.
_GO_CRASH = 2


class Counters:
    """Those of one process."""

    def __init__(self, of_program: Path) -> None:
        of_program.mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix="process-", dir=of_program))
        self._written = self.folder / "written"

    def ask(self, group: int, has_ended: Callable[[], object]) -> None:
        """Has a running process write them now. It runs none of its own shutdown, so a SIGKILL still surprises it."""

        def is_done() -> bool:
            if self._written.exists() or has_ended():
                return True
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGWINCH)  # each time, since a process that is still starting ignores it
            return False

        self._written.unlink(missing_ok=True)
        poll(is_done, _WRITE_SECONDS, interval=0.005)

    def collect(self, status: int) -> None:
        """Once the process has ended, with this status as `subprocess` gives it."""
        has_exited = status >= 0 and status != _GO_CRASH and any(self.folder.glob("covcounters.*"))
        if not has_exited and not self._written.exists():
            return
        for file in list(self.folder.iterdir()):
            if file.name.startswith(("covmeta.", "covcounters.")):
                file.replace(self.folder.parent / file.name)
            else:
                file.unlink()
        self.folder.rmdir()


def folders_of(of_program: Path) -> tuple[list[Path], int]:
    """The folders that have counters of the program, and how many of its processes left theirs incomplete."""
    incomplete = sorted(of_program.glob("process-*"))
    return [folder for folder in (of_program, *incomplete) if any(folder.glob("covmeta.*"))], len(incomplete)
