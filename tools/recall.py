"""Runs the suites on two releases of Kueue, and prints which of the fixes between them they tell apart.

A fix counts if a test fails on the older release with that fix's own signature, and passes on the newer one.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from conformance.judging.known_failures import KnownFailure, load_known_failures
from conformance.judging.results import Outcome, Result
from conformance.registry import load_registry
from conformance.report.model import Report
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

ROOT = Path(__file__).resolve().parent.parent
FIXES: dict[str, Any] = yaml.safe_load((ROOT / "tools/recall.yaml").read_text())
KINDS = ["--job=mpijob", "--job=job"]


def entries() -> dict[int, KnownFailure]:
    """By the pull request, the known failure that describes the time before it."""
    known = {entry.id: entry for entry in load_known_failures(resolve(StackFile()), load_registry())}
    return {number: known[id] for number, id in FIXES["shown"].items()}


def tests_of_fixes() -> list[str]:
    """As globs for `--only`."""
    return sorted({name.replace("/", "/*/") for entry in entries().values() for name in entry.requirements})


def run(version: str, out: Path, options: list[str]) -> list[Result]:
    if not (report := out / version / "report.json").exists():
        command = [sys.executable, "-m", "conformance", "run", f"--use=kueue={version}", f"--out={out / version}"]
        done = subprocess.run([*command, *KINDS, *options], stdout=subprocess.PIPE, text=True)
        if not report.exists():
            sys.exit(f"the run on {version} exited {done.returncode} without a report:\n{done.stdout}")
    return Report.model_validate_json(report.read_text()).results


def telling_tests(entry: KnownFailure, old: list[Result], new: list[Result]) -> list[str]:
    passing = {result.name for result in new if result.outcome == Outcome.PASSED}
    return [result.name for result in old if result.known_failure == entry.id and result.name in passing]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.recall", description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "reports/latest/recall", help="runs found here are kept")
    parser.add_argument("--all", action="store_true", help="run every test, and not only those about the fixes")
    options = parser.parse_args()
    selection = [] if options.all else [f"--only={glob}" for glob in tests_of_fixes()]
    old, new = (run(FIXES[key], options.out, selection) for key in ("older", "newer"))
    told = {number: (entry, telling_tests(entry, old, new)) for number, entry in entries().items()}
    for number, (entry, tests) in told.items():
        print(f"{'caught' if tests else 'MISSED'}  {number:5}  {entry.id:4} {tests[0] if tests else entry.title}")
    for number, why in FIXES["notShown"].items():
        print(f"not     {number:5}  {why}")
    unexplained = [result for result in (*old, *new) if result.outcome in (Outcome.FAILED, Outcome.ERROR)]
    for result in unexplained:
        print(f"{result.outcome}  {result.name}: {result.message}")
    caught = sum(bool(tests) for _, tests in told.values())
    total = len(told) + len(FIXES["notShown"])
    print(f"{caught} of {total} fixes fail on {FIXES['older']} and pass on {FIXES['newer']}.")
    return 0 if caught == len(told) and not unexplained else 1


if __name__ == "__main__":
    sys.exit(main())
