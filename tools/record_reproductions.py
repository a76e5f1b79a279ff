"""Records a test of each open defect, and stores its requests for `conformance explain --out`."""

import argparse
import json
import lzma
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from conformance.bug_reports.shipped import RECORDINGS, Notes, Recorded, all_notes
from conformance.bug_reports.steps import Transcript
from conformance.judging import history_file
from conformance.judging.known_failures import KnownFailure, load_known_failures, root_causes
from conformance.registry import Registry, load_registry
from conformance.report.model import Report
from conformance.report.stored_history import read_history_file
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "# Written by `make reproductions`.\n"


def job_for(entry: KnownFailure, notes: Notes) -> str:
    return notes.script.job or next((job for job in entry.jobs if not job.startswith("!")), "job")


def options_for(entry: KnownFailure, notes: Notes) -> tuple[str, ...]:
    """Without a gang scheduler unless the notes name one, since a reproduction should need as little as it can."""
    has_gangs = any(option.startswith("--gang-scheduler") for option in notes.script.options)
    return (f"--job={job_for(entry, notes)}", *([] if has_gangs else ["--gang-scheduler=none"]), *notes.script.options)


def glob_for(entry: KnownFailure, notes: Notes) -> str:
    id, _, case = (notes.script.test or entry.requirements[0]).partition("/")
    return f"{id}/*/*/{case}" if case else id


def sightings() -> Iterator[tuple[str, dict[str, Any]]]:
    """Each defect that a published report or a recorded history shows, with the versions of that run."""
    for path in sorted((ROOT / "reports").glob("*/report.json")):
        if path.parent.name != "latest":
            report = Report.model_validate_json(path.read_text())
            versions = {each.name: each.shown_version for each in report.components}
            yield from ((each.known_failure, versions) for each in report.results if each.known_failure)
    for path in sorted((ROOT / "tests/histories").glob("defective*.xz")):
        for history in map(json.loads, lzma.decompress(path.read_bytes()).splitlines()):
            yield history["result"]["knownFailure"], history["versions"]


def recorded_in(out: Path, entry: KnownFailure, notes: Notes, registry: Registry) -> Recorded | None:
    report = Report.model_validate_json((out / "report.json").read_text())
    id, _, case_name = (notes.script.test or entry.requirements[0]).partition("/")
    for result in report.results:
        own_id, _, _, own_case = [*result.test_name.split("/", 3), ""][:4]
        if result.known_failure != entry.id or not result.history or own_id != id or case_name not in ("", own_case):
            continue
        recording = history_file.load(read_history_file(out / result.history))
        if notes.script.breaks_kueue:  # such a test ends with one request to undo that, and a restart
            *requests, undoing = recording.requests
            recording = replace(recording.up_to(undoing.before_entry), requests=requests)
        (case,) = (each for each in registry.cases if (each.requirement.id, each.name) == (id, own_case))
        policies = resolve(StackFile()).parts["kubernetes"].component.objects
        message = recording.failure.message if recording.failure else result.message.partition("\n")[2]
        config = dict(case.variant.config.get("kueue", {}))
        if gates := config.get("featureGates"):  # a test may also name gates that only other versions know
            config["featureGates"] = {name: on for name, on in gates.items() if name in recording.queue_rules.gates}
        return Recorded(
            test=result.test_name,
            message=message.partition("\nassert ")[0],  # pytest's account of an assertion is no use to upstream
            versions={each.name: each.shown_version for each in report.components if each.name in recording.builds},
            options=list(options_for(entry, notes)),
            config=config,
            steps=None if notes.no_script else Transcript(recording, entry.id.lower(), policies).steps(),
        )
    return None


class _Dumper(yaml.SafeDumper):
    """Puts each manifest on one line."""

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style="apiVersion" in data or None)


_Dumper.add_representer(dict, _Dumper.represent_dict)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", help="by default, every open defect")
    parser.add_argument("--out", type=Path, default=ROOT / "reports/latest/reproductions", help="runs here are kept")
    parser.add_argument("--kueue-main", default="main", help="a checkout to run in place of that branch")
    arguments, registry = parser.parse_args(), load_registry()
    entries = {entry.id: entry for entry in root_causes(load_known_failures(resolve(StackFile()), registry))}
    runs = defaultdict(list)
    for id in arguments.ids or [id for id in all_notes() if not entries[id].fixed_in]:
        runs[options_for(entries[id], all_notes()[id])].append(id)
    seen_on, missing = defaultdict(set), []
    for id, versions in sightings():
        if id in entries and (version := versions.get(entries[id].component or "")):
            seen_on[id].add(version)
    for options, ids in runs.items():
        out = arguments.out / "".join(options).replace("/", "-")[2:]
        if not (out / "report.json").exists():
            only = [f"--only={glob_for(entries[id], all_notes()[id])}" for id in ids]
            stack = [each.replace("kueue=main", f"kueue={arguments.kueue_main}") for each in options]
            subprocess.run([sys.executable, "-m", "conformance", "run", f"--out={out}", *stack, *only], check=False)
        for id in ids:
            found = (out / "report.json").exists() and recorded_in(out, entries[id], all_notes()[id], registry)
            if not found:
                missing.append(id)
                continue
            found.also_seen_on = sorted(seen_on[id] - {found.versions.get(entries[id].component or "")})
            data = found.model_dump(mode="json", by_alias=True, exclude_defaults=True)
            text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=sys.maxsize)
            (RECORDINGS / f"{id}.yaml").write_text(NOTICE + text)
    if missing:
        print(f"Their tests did not show these defects: {' '.join(missing)}")
    return bool(missing)


if __name__ == "__main__":
    sys.exit(main())
