"""Running the command, and sampling what its processes use."""

import contextlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

CONFORMANCE = (sys.executable, "-m", "conformance")
HARNESS = "the harness"
_SAMPLE_SECONDS = 0.25
_SAMPLES_PER_WEIGHING = 16
"""Finding which pages are shared takes a tenth of a second."""


@dataclass
class Sample:
    seconds: float
    report: dict[str, Any]
    cpu: Counter[str]
    """Milliseconds, by program."""
    worker_megabytes: float
    """The most that one Python process of the run held."""
    megabytes: float
    """The most that all its processes held together, with each shared page counted once."""
    idle: float
    """The share of the cores' time in which nothing ran, on the whole machine."""

    @property
    def tests(self) -> int:
        return sum(result["outcome"] != "unsupported" for result in self.report["results"])

    @property
    def requirements(self) -> int:
        return len({result["id"] for result in self.report["results"] if result["outcome"] != "unsupported"})


def measure(*options: str, env: dict[str, str] | None = None, command: str = "run") -> Sample:
    """From the command to its exit. Processes are sampled, so each loses up to its last quarter of a second."""
    used: dict[int, tuple[str, float]] = {}
    memory, total, before = 0, 0, psutil.cpu_times()
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        began, argv = time.monotonic(), [*CONFORMANCE, command, "--out", out, *options]
        run = psutil.Popen(argv, env={**os.environ, **(env or {})}, stdout=log, stderr=log)
        for sample in itertools.count():
            if _has_ended(run):
                break
            held = 0
            with contextlib.suppress(psutil.Error):
                for process in [run, *run.children(recursive=True)]:
                    if not (program := process.exe()):  # it has ended, and its last sample stands
                        continue
                    name = HARNESS if "python" in program else Path(program).name
                    used[process.pid] = name, sum(process.cpu_times()[:2])
                    memory = max(memory, process.memory_info().rss if name == HARNESS else 0)
                    if sample % _SAMPLES_PER_WEIGHING == 0:
                        held += process.memory_full_info().pss
            total = max(total, held)
        seconds, after = time.monotonic() - began, psutil.cpu_times()
        if run.wait() not in ((0,) if command == "run" else (0, 1)):  # a search may well find something
            log.seek(0)
            sys.exit(f"the run exited {run.wait()}, so its time means nothing:\n{log.read()}")
        report = json.loads(Path(out, "report.json" if command == "run" else f"{command}.json").read_text())
    cpu = Counter[str]()
    for name, spent in used.values():
        cpu[name] += round(spent * 1000)
    return Sample(
        seconds, report, cpu, memory / 1e6, total / 1e6, (after.idle - before.idle) / (sum(after) - sum(before))
    )


def _has_ended(run: psutil.Popen) -> bool:
    try:
        run.wait(_SAMPLE_SECONDS)
    except psutil.TimeoutExpired:
        return False
    return True


@contextlib.contextmanager
def warm_stack(*options: str) -> Iterator[Path]:
    """Gives its kubeconfig."""
    up = subprocess.run([*CONFORMANCE, "up", *options], check=True, stdout=subprocess.PIPE, text=True)
    try:
        yield Path(up.stdout.partition("KUBECONFIG=")[2].split()[0])
    finally:
        subprocess.run([*CONFORMANCE, "down"], check=True, stdout=subprocess.DEVNULL)
