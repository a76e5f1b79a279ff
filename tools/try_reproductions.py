"""Runs the scripts of `conformance explain --out` against `conformance up`, and says how each ended."""

import argparse
import contextlib
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from conformance.bug_reports.script import CONFIG, SCRIPT
from conformance.bug_reports.shipped import all_notes, recorded

CONFORMANCE = (sys.executable, "-m", "conformance")


def environment_from(printed: str) -> dict[str, str]:
    """What a shell would have after the lines that `conformance up` prints."""
    variables = {}
    for words in (shlex.split(line) for line in printed.splitlines() if line.startswith(("export ", "alias "))):
        name, _, value = words[1].partition("=")
        variables[name] = value
    return variables | {"PATH": f"{Path(variables.pop('kubectl')).parent}{os.pathsep}{os.environ['PATH']}"}


@contextlib.contextmanager
def stack(options: Sequence[str]) -> Iterator[dict[str, str]]:
    """With a state folder of its own, so that it leaves any warm stack alone."""
    with tempfile.TemporaryDirectory(dir="/tmp") as state:
        own = os.environ | {"CONFORMANCE_STATE_DIR": state}
        try:
            up = subprocess.run([*CONFORMANCE, "up", *options], env=own, stdout=subprocess.PIPE, text=True, check=True)
            yield own | environment_from(up.stdout)
        finally:
            subprocess.run([*CONFORMANCE, "down"], env=own, stdout=subprocess.DEVNULL, check=False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", help="by default, every defect that has a script")
    parser.add_argument(
        "--out", type=Path, default=Path("reports/latest/scripts"), help="for the scripts and their logs"
    )
    parser.add_argument("--kueue-main", default="main", help="a checkout to run in place of that branch")
    parser.add_argument(
        "--fixed-by", action="append", default=[], metavar="OPTION", help="with these, each must exit 0"
    )
    arguments, stacks, wrong = parser.parse_args(), defaultdict(list), []
    for id in arguments.ids or all_notes():
        if (seen := recorded(id)) and seen.steps:
            alone = id if all_notes()[id].script.breaks_kueue else None
            workers = f"--worker-clusters={len(seen.steps.workers)}"
            stacks[(*seen.options, workers), yaml.safe_dump(seen.config), alone].append(id)
    for (options, _, _), ids in stacks.items():
        for id in ids:
            subprocess.run(
                [*CONFORMANCE, "explain", id, f"--out={arguments.out / id}"], capture_output=True, check=True
            )
        config = arguments.out / ids[0] / CONFIG
        words = [each.replace("kueue=main", f"kueue={arguments.kueue_main}") for each in options]
        replaced = tuple(each.rpartition("=")[0] for each in arguments.fixed_by if each.startswith("--use="))
        words = [each for each in words if not each.startswith(replaced)] + arguments.fixed_by
        with stack([*words, *([f"--config=kueue={config}"] if config.exists() else [])]) as environment:
            for id in ids:
                began = time.monotonic()
                with (arguments.out / f"{id}.log").open("w") as log:
                    status = subprocess.call([arguments.out / id / SCRIPT], env=environment, stdout=log, stderr=log)
                print(f"{id}: exit {status} in {time.monotonic() - began:.0f} s", flush=True)
                wrong += [id] if status != (0 if arguments.fixed_by else 1) else []
    print(f"Not as expected: {' '.join(wrong) or 'none'}")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
