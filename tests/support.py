"""Running the command as a user does, and looking at what it leaves."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

import psutil

from conformance.kube.polling import poll

ROOT = Path(__file__).resolve().parent.parent
CONFORMANCE = (sys.executable, "-m", "conformance")
# A first run builds its programs. This only keeps a hang from taking CI with it.
LIMIT = 2400


def git(folder, *words):
    argv = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words]
    return subprocess.run(argv, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


@dataclass
class Finished:
    status: int
    output: str
    out: Path

    @property
    def report(self):
        assert (self.out / "report.json").exists(), self.output
        return json.loads((self.out / "report.json").read_text())

    def results(self, id=None, job=None):
        return [r for r in self.report["results"] if id in (None, r["id"]) and job in (None, r["job"])]

    def outcomes(self, id=None, job=None):
        return {result["outcome"] for result in self.results(id, job)}


class Started:
    def __init__(self, argv, cwd, env, out):
        self.out = out
        self._log = out.with_suffix(".output")
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )

    def wait_for(self, path):
        assert poll(lambda: path.exists() or self.process.poll() is not None, LIMIT)
        assert path.exists(), self._log.read_text()

    def finish(self):
        status = self.process.wait(LIMIT)
        return Finished(status, self._log.read_text(), self.out)


class User:
    """A working folder and a state folder of their own, so that their processes can be told from all others."""

    def __init__(self, folder, state):
        self.folder = folder
        self.state = state
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
        self.env |= {"CONFORMANCE_STATE_DIR": str(state), "COLUMNS": "200"}
        self._started = []

    def write(self, name, text, executable=False):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        path.chmod(0o755 if executable else 0o644)
        return path

    def spawn(self, *argv, out=None, cwd=None, **env):
        out = out or self.next_out()
        self._started.append(Started([str(word) for word in argv], cwd or self.folder, self.env | env, out))
        return self._started[-1]

    def next_out(self):
        return self.folder / f"out{len(self._started)}"

    def start(self, *options, **env):
        return self.spawn(*CONFORMANCE, "run", "--out", self.next_out(), *options, **env)

    def run(self, *options, **env):
        return self.start(*options, **env).finish()

    def command(self, *words, **env):
        return self.spawn(*CONFORMANCE, *words, **env).finish()

    def processes(self):
        """Every descendant has the state folder in its environment, as that variable or as its HOME."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if any(value.startswith(str(self.state)) for value in process.environ().values()):
                    found.append(process)
        return found

    def process(self, program):
        (found,) = [process for process in self.processes() if Path(process.exe()).name == program]
        return found

    def supervisor(self):
        (found,) = (each for each in self.processes() if "conformance.supervisor" in each.cmdline())
        return found

    def leftovers(self):
        commands = []
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):  # it has ended since it was listed
                commands.append(process.cmdline())
        return commands + list(self.state.glob("run-*"))

    def end_all(self):
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.send_signal(signal.SIGKILL)
        for started in self._started:
            started.process.wait()


@contextlib.contextmanager
def new_user(folder):
    # Not under tmp_path, which is too long for the sockets in it.
    with tempfile.TemporaryDirectory(prefix="bc-", dir="/tmp") as state:
        user = User(folder, Path(state))
        try:
            yield user
        finally:
            user.end_all()
