"""Chooses suites/corpus: of some drawn scripts that break no law, those that together run the most of Kueue."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance import locations
from conformance.explore.options import Area
from conformance.explore.queues.scripts import draw_script
from conformance.explore.queues.trees import CYCLE
from conformance.programs.prepare import cores
from conformance.scenario.queue_script import QueueScript, Setup

CORPUS = locations.SUITES / "corpus"
# These need no other configuration of Kueue, which would cost the default run a restart.
AREAS: tuple[Area, ...] = ("quota", "values", "topology", "provisioning")
STEPS, SCRIPTS_PER_AREA = 18, 2
Statements = dict[str, int]
"""Each block that has run, with the number of its statements."""


def candidate(area: Area, number: int) -> QueueScript | None:
    """With a pause after each step. None if its outcome would be left to a race that Kueue is known to lose."""
    script = draw_script(f"corpus/{number}", area, Setup(), {}, {CYCLE})
    steps = [step.model_copy(update={"settle": True}) for step in (*script.steps[:STEPS], script.steps[-1])]
    script = script.model_copy(update={"steps": steps})
    return None if "StrictFIFO" in script.key else script


def statements_run(path: Path) -> Statements:
    """Empty if it has broken a law other than that of the metrics, which a test does not read."""
    out = path.with_suffix("")
    argv = [sys.executable, "-m", "conformance", "explore", f"--replay={path}", "--repeat=2", "--coverage"]
    subprocess.run([*argv, f"--out={out}"], stdout=subprocess.DEVNULL, check=False)
    report = json.loads((out / "explore.json").read_text())
    laws = {each["invariant"] for each in (*report["findings"], *report["unconfirmed"])} - {"always.metrics-agree"}
    errors = [each for each in report["errors"] if "was not taken" not in each]
    if laws or errors:
        print(f"{path.stem} is left out: {', '.join([*laws, *errors])}")
        return {}
    blocks = (line.split() for profile in out.glob("coverage/*.out") for line in profile.read_text().splitlines()[1:])
    return {block: int(statements) for block, statements, times in blocks if int(times)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=6, help="for each area")
    parser.add_argument("--out", type=Path, default=Path("reports/corpus"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    paths = []
    for area in AREAS:
        drawn = ((number, script) for number in range(1000) if (script := candidate(area, number)))
        for _, (number, script) in zip(range(options.candidates), drawn, strict=False):
            paths.append(options.out / f"{area}-{number}.yaml")
            paths[-1].write_text(script.as_yaml())
    subprocess.run(
        [sys.executable, "-m", "conformance", "prepare", "--job=job", "--gang-scheduler=none", "--coverage"], check=True
    )
    with ThreadPoolExecutor(2 * cores()) as pool:
        runs = dict(zip(paths, pool.map(statements_run, paths), strict=True))
    for old in CORPUS.glob("*.yaml"):
        old.unlink()
    covered: Statements = {}
    for area in AREAS * SCRIPTS_PER_AREA:
        gains = {
            path: sum(n for block, n in run.items() if block not in covered)
            for path, run in runs.items()
            if path.stem.startswith(area)
        }
        best = max(gains, key=lambda path: gains[path])
        if gains[best]:
            covered |= runs[best]
            (CORPUS / best.name).write_text(best.read_text())
            print(f"{best.stem} adds {gains[best]} statements")


if __name__ == "__main__":
    main()
