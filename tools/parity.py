"""Compares two reports of one stack on different providers: `parity.py FIRST.json SECOND.json`."""

import sys
from pathlib import Path

from conformance.judging.results import Outcome
from conformance.report.model import Report


def outcomes(path: Path) -> dict[str, str]:
    """Of the tests that ran."""
    results = Report.model_validate_json(path.read_bytes()).results
    ran = (result for result in results if result.outcome not in (Outcome.SKIPPED, Outcome.UNSUPPORTED))
    return {result.name: f"{result.outcome} {result.known_failure or ''}".strip() for result in ran}


def main(first: Path, second: Path) -> int:
    left, right = outcomes(first), outcomes(second)
    both = [name for name in left if name in right]
    different = [name for name in both if left[name] != right[name]]
    for name in different:
        print(f"{name}: {left[name]} in {first}, {right[name]} in {second}")
    print(f"{len(both)} tests ran in both, and {len(different)} of them differ.")
    return 1 if different or not both else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
