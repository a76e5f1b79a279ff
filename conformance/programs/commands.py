"""Running a tool so that nothing of it outlives an interrupt."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from conformance.errors import HarnessError


class CommandFailed(HarnessError):
    """A tool exited with a status other than 0."""

    def __init__(self, argv: Sequence[str | Path], stdout: str, stderr: str) -> None:
        end = "\n".join(stderr.strip().splitlines()[-20:])
        super().__init__(f"`{Path(argv[0]).name} {argv[1] if len(argv) > 1 else ''}` failed:\n{end}")
        self.stdout = stdout
        self.stderr = stderr


def run(
    argv: Sequence[str | Path],
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    on_line: Callable[[str], None] = lambda line: None,
) -> str:
    """Returns standard output. `on_line` sees standard error as it comes."""
    with tempfile.TemporaryFile("w+") as output:
        try:
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise HarnessError(f"cannot run {argv[0]}: {error.strerror}") from error
        lines = []
        with process:
            try:
                for line in process.stderr or ():
                    lines.append(line)
                    on_line(line)
            except BaseException:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
        output.seek(0)
        if process.returncode:
            raise CommandFailed(argv, output.read(), "".join(lines))
        return output.read()
