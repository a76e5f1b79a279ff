"""Runs each requirement under its faults, and prints which caught which, and whom it blamed.

Exits 1 if one got through, or an innocent component was named.
"""

import argparse
import fnmatch
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from conformance.judging.results import Outcome, Result
from conformance.report.model import Report
from mutants.fault import Fault, runs
from mutants.faults import EXCEPTIONS, FAULTS

ROOT = Path(__file__).resolve().parent.parent


def run(faults: list[Fault], out: Path) -> dict[str, Result]:
    argv = [sys.executable, "-m", "conformance", "run", f"--out={out}", "--timeout-scale=0.4", *faults[0].options]
    argv += [f"--only={fault.name}" for fault in faults]
    argv += {f"--job={fault.job}" for fault in faults} | {f"--gang-scheduler={f.gang_scheduler}" for f in faults}
    env = os.environ | {"MUTANTS": " ".join(str(FAULTS.index(fault)) for fault in faults), "PYTHONPATH": str(ROOT)}
    (out / "report.json").unlink(missing_ok=True)
    done = subprocess.run([*argv, "--", "-p", "mutants.plugin"], env=env, stdout=subprocess.PIPE, text=True)
    if not (out / "report.json").exists():
        sys.exit(f"the run exited {done.returncode} without a report:\n{done.stdout}")
    return {result.name: result for result in Report.model_validate_json((out / "report.json").read_text()).results}


def why_missed(fault: Fault, result: Result) -> str | None:
    wanted = Outcome.KNOWN_FAILURE if fault.defect else Outcome.FAILED
    if (result.outcome, result.known_failure) != (wanted, fault.defect) or len(result.executions or {}) > 1:
        return f"{result.executions or result.outcome} {result.known_failure or ''} {result.message}"
    if result.component not in (None, fault.imitates):
        return f"blamed {result.component}, and not {fault.imitates}: {result.message}"
    return None if re.search(fault.caught_at, result.message) else f"failed at another step: {result.message}"


def judge(faults: list[Fault], out: Path) -> Iterator[tuple[bool, Result]]:
    for number, group in enumerate(runs(faults)):
        results = run(group, out / str(number))
        for fault in group:
            result = results[fault.name]
            missed, times = why_missed(fault, result), sum((result.executions or {}).values())
            note = f"\n        {missed[:700]}" if missed else f" ({times} times of {times})" if times else ""
            outcome, blamed = "MISSED" if missed else "caught", result.component or "-"
            print(f"{outcome}  {fault.test:45} {blamed:13} {fault.does}{note}", flush=True)
            yield not missed, result


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m mutants", description=__doc__)
    parser.add_argument("only", nargs="*", default=["*"], metavar="GLOB", help="requirement IDs")
    parser.add_argument("--out", type=Path, default=ROOT / "reports/latest/mutants")
    parser.add_argument("--job", action="append", metavar="NAME", help="only the faults for this job kind")
    parser.add_argument("--gang-scheduler", action="append", metavar="NAME", help="only those under this one")
    options = parser.parse_args()
    faults = [fault for fault in FAULTS if any(fnmatch.fnmatchcase(fault.id, glob) for glob in options.only)]
    faults = [fault for fault in faults if fault.job in (options.job or [fault.job])]
    faults = [fault for fault in faults if fault.gang_scheduler in (options.gang_scheduler or [fault.gang_scheduler])]
    if not faults:
        parser.error("no fault is aimed at such a requirement")
    caught, results = zip(*judge(faults, options.out), strict=True)
    for id, reason in EXCEPTIONS.items():
        print(f"none    {id:45} {reason}")
    print(f"{sum(caught)} of {len(caught)} faults were caught, by {len({fault.id for fault in faults})} requirements.")
    print(f"{sum(bool(result.component) for result in results)} results name a component.")
    return 0 if all(caught) else 1


if __name__ == "__main__":
    sys.exit(main())
