"""Runs every requirement for each shipped job kind, and rewrites reports/kinds.json, the source of the README's table.

Each kind has a stack of its own: Kueue slows down with the queues that earlier tests have left. A report that is in the
output folder already is kept, and so is counted any other that you put there, such as one under Volcano.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from conformance import locations
from conformance.judging.results import Outcome, Result
from conformance.judging.verdict import is_complete, verdict
from conformance.report.model import Report
from conformance.stack.plan import load_adapter

ROOT = Path(__file__).resolve().parent.parent
SUMMARY = ROOT / "reports/kinds.json"


def runs() -> dict[str, list[str]]:
    """The options of each. Kubernetes' own gangs take a build of each version that has them."""
    adapters = [load_adapter(path.stem) for path in sorted(locations.ADAPTERS.glob("*.yaml"))]
    linked = [each.name for each in adapters if each.name == "job" or "scheduling-group" in each.features]
    native = ["--gang-scheduler=native", "--profile=gang", *(f"--job={name}" for name in linked)]
    return {
        **{each.name: [f"--job={each.name}"] for each in adapters},
        "upgrade": ["--profile=upgrade", "--upgrade-from=kueue=v0.17.0", "--upgrade-from=mpi-operator=v0.8.0"],
        "native-1.37": native,
        "native-1.36": [*native, "--use=kubernetes=v1.36.3"],
    }


def summary(reports: dict[str, Report]) -> dict[str, Any]:
    cells: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for report in reports.values():
        profiles = {requirement.id: requirement.profile for requirement in report.requirements}
        for result in (each for each in report.results if each.outcome != Outcome.UNSUPPORTED):
            cells[result.job][profiles[result.id] or ""].append(result)
    return {
        "runs": {name: _run(report) for name, report in sorted(reports.items())},
        "kinds": {job: {name: _cell(own) for name, own in sorted(cells[job].items())} for job in sorted(cells)},
    }


def _run(report: Report) -> dict[str, Any]:
    return {
        "started": report.started,
        "seconds": report.seconds,
        "components": {component.name: component.shown_version for component in report.components},
        "gangSchedulers": [scheduler.name for scheduler in report.gang_schedulers],
        "outcomes": _outcomes(report.results),
    }


def _cell(results: list[Result]) -> dict[str, Any]:
    defects = {result.known_failure for result in results if result.known_failure}
    return {
        "verdict": verdict(results, is_complete(results, [], [])),
        "outcomes": _outcomes(results),
        "knownFailures": sorted(defects, key=lambda id: (len(id), id)),
    }


def _outcomes(results: Iterable[Result]) -> dict[str, int]:
    return dict(sorted(Counter(str(result.outcome) for result in results).items()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "reports/latest/kinds")
    out = parser.parse_args().out
    for name, options in runs().items():
        if not (out / name / "report.json").exists():
            subprocess.run([sys.executable, "-m", "conformance", "run", f"--out={out / name}", *options], check=False)
    reports = {path.parent.name: Report.model_validate_json(path.read_text()) for path in out.glob("*/report.json")}
    SUMMARY.write_text(json.dumps(summary(reports), indent=1) + "\n")
    red = sorted(name for name in {*runs(), *reports} if name not in reports or reports[name].exit_status)
    print(f"Wrote {SUMMARY.relative_to(ROOT)}. Runs that did not exit 0: {', '.join(red) or 'none'}.")
    return 1 if red else 0


if __name__ == "__main__":
    sys.exit(main())
