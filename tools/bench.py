"""Measures the speed figures of docs/speed.md. Run it on a quiet machine."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from dataclasses import dataclass
from pathlib import Path

from conformance.programs.prepare import cores

CONFORMANCE = (sys.executable, "-m", "conformance")
# The requirements that need neither a variant nor more than the basics of Kueue.
CORE = (
    *("suspend.*", "mpijob.*", "gang.*", "quota.over-quota", "quota.other-flavor"),
    *(f"adapter.{name}" for name in ("default-suspend", "one-workload", "podsets", "no-bypass")),
    *(f"adapter.{name}" for name in ("inject", "restore", "finish")),
)


@dataclass
class Sample:
    seconds: float
    cpu_seconds: float
    ready_seconds: float
    requirements: int


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(*only: str, env: dict[str, str] | None = None) -> Sample:
    """From the command to its exit."""
    with tempfile.TemporaryDirectory() as out:
        began, cpu = time.monotonic(), _cpu_seconds()
        argv = [*CONFORMANCE, "run", "--out", out, *(f"--only={glob}" for glob in only)]
        run = subprocess.run(argv, env={**os.environ, **(env or {})}, capture_output=True, text=True)
        seconds = time.monotonic() - began
        if run.returncode:
            sys.exit(f"the run exited {run.returncode}, so its time means nothing:\n{run.stdout}{run.stderr}")
        report = json.loads(Path(out, "report.json").read_text())
    ran = {result["id"] for result in report["results"] if result["outcome"] != "unsupported"}
    return Sample(seconds, _cpu_seconds() - cpu, report["readySeconds"], len(ran))


def show(title: str, values: list[float]) -> None:
    print(f"{title:58} {statistics.median(values):7.2f} s  ({min(values):.2f} to {max(values):.2f})", flush=True)


def warm(repeats: int) -> None:
    subprocess.run([*CONFORMANCE, "prepare"], check=True, stdout=subprocess.DEVNULL)
    show("stack ready", [measure("suspend.no-pods").ready_seconds for _ in range(repeats)])
    core = [measure(*CORE) for _ in range(repeats)]
    show(f"{core[0].requirements} core requirements, from a stopped stack", [sample.seconds for sample in core])
    whole = [measure() for _ in range(repeats)]
    show(f"the default run of {whole[0].requirements} requirements", [sample.seconds for sample in whole])
    show("  a requirement", [sample.seconds / sample.requirements for sample in whole])
    show("  CPU time of all its processes", [sample.cpu_seconds for sample in whole])
    subprocess.run([*CONFORMANCE, "up"], check=True, stdout=subprocess.DEVNULL)
    try:
        show("one requirement on a warm stack", [measure("suspend.no-pods").seconds for _ in range(repeats)])
    finally:
        subprocess.run([*CONFORMANCE, "down"], check=True, stdout=subprocess.DEVNULL)


def big_matrix(repeats: int) -> None:
    """Ten shards, each with a copy of every cell of the published nightly report."""
    nightly = json.loads((Path(__file__).parent.parent / "reports/nightly/matrix.json").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        for shard in range(10):
            cells = [cell | {"name": f"{cell['name']},copy={shard}"} for cell in nightly["cells"]]
            Path(scratch, f"{shard}.json").write_text(json.dumps(nightly | {"cells": cells}))
        argv = [*CONFORMANCE, "report", "merge", *map(str, Path(scratch).glob("*.json")), "--out", scratch]
        seconds = timeit.repeat(lambda: subprocess.run(argv, stdout=subprocess.DEVNULL), repeat=repeats, number=1)
        merged = json.loads(Path(scratch, "matrix.json").read_text())
    show(f"merging and rendering {len(merged['cells'])} cells", seconds)


def cold() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        env = {name: f"{scratch}/{name}" for name in ("CONFORMANCE_CACHE_DIR", "GOCACHE", "GOMODCACHE")}
        show("the first run ever, with empty caches", [measure(env=env | {"GOFLAGS": "-modcacherw"}).seconds])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cold", action="store_true", help="measure only the first run ever")
    options = parser.parse_args()
    print(f"On {cores()} cores, with a load of {os.getloadavg()[0]:.1f} at the start. Medians:")
    with tempfile.TemporaryDirectory(dir="/tmp") as state:
        os.environ["CONFORMANCE_STATE_DIR"] = state  # so that no warm stack of the user's is used or stopped
        if options.cold:
            cold()
        else:
            warm(options.repeats)
            big_matrix(options.repeats)


if __name__ == "__main__":
    main()
