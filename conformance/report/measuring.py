"""From the counters that a command's stacks have written to its coverage."""

import contextlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from conformance.errors import HarnessError
from conformance.programs import progress
from conformance.programs.go_changes import ChangedFunction
from conformance.programs.golang import Go
from conformance.providers import pidfiles
from conformance.providers.local.counters import folders_of
from conformance.report.coverage import COVERAGE, Coverage, Measurement, Profile, profile_file
from conformance.stack.coverage import not_measured
from conformance.stack.plan import Plan

Changes = Mapping[str, Sequence[ChangedFunction]]
"""By component."""
_APART = "apart-"


@contextlib.contextmanager
def keeping_counters(plan: Plan) -> Iterator[None]:
    """Gives a plan with measured programs a folder for their counters, which outlasts each of its stacks."""
    if not any(part.measured for part in plan.parts.values()):
        yield
        return
    directory = pidfiles.new_directory()
    plan.counters = directory / "counters"
    plan.counters.mkdir()
    try:
        yield
    finally:
        shutil.rmtree(directory, ignore_errors=True)


def announce_gaps(plan: Plan) -> None:
    for line in not_measured(plan) if plan.counters else []:
        progress.say(f"Without coverage: {line}.")


def expected_files(plan: Plan) -> list[str]:
    profiles = [profile_file(part.name) for part in plan.parts.values() if part.measured]
    return [COVERAGE, *profiles] if profiles else []


def measure(plan: Plan, errors: list[str], changes: Changes | None = None) -> Measurement | None:
    """Once every stack has stopped. If the counters cannot be read, `errors` says so."""
    if not plan.counters:
        return None
    try:
        return _measure(plan, plan.counters, changes or {})
    except HarnessError as error:
        errors.append(f"cannot read the coverage counters: {error}")
        return None


def _measure(plan: Plan, counters: Path, changes: Changes) -> Measurement:
    components, profiles = [], {}
    for part in plan.parts.values():
        if not part.measured:
            continue
        folders, not_started, incomplete = [], [], 0
        for program in part.measured:
            own, count = _folders(counters, part.name, program)
            folders += own
            incomplete += count
            if not own:
                not_started.append(program)
        profile = profiles[part.name] = _profile(counters, folders)
        component = profile.of_component(part.name, not_started, incomplete)
        components.append(profile.with_changes(component, changes[part.name]) if part.name in changes else component)
    return Measurement(Coverage(components=components, not_measured=not_measured(plan)), profiles)


def _folders(counters: Path, component: str, program: str) -> tuple[list[str], int]:
    """With how many of the program's processes left their counters incomplete."""
    found = [folders_of(root / component / program) for root in (counters, *counters.glob(f"{_APART}*"))]
    folders = [str(folder.relative_to(counters)) for own, _ in found for folder in own]
    return folders, sum(count for _, count in found)


def _profile(counters: Path, folders: Sequence[str], *flags: str) -> Profile:
    profile = Profile()
    if folders:
        with tempfile.NamedTemporaryFile(dir=counters) as output:
            Go().run("tool", "covdata", "textfmt", f"-i={','.join(folders)}", f"-o={output.name}", *flags, cwd=counters)
            profile.add(Path(output.name))
    return profile


def counted_apart(plan: Plan, name: str) -> Plan:
    """Its stacks' counters count for the whole command, and `hits_on_changes` can read them by themselves."""
    return replace(plan, counters=plan.counters / f"{_APART}{name}") if plan.counters else plan


def prepare_to_read(plan: Plan) -> None:
    """Go builds its reader of counters when that is first used, which would hold up a search."""
    if plan.counters:
        with contextlib.suppress(HarnessError):  # `measure` reports it
            Go().run("tool", "-n", "covdata", cwd=plan.counters)


def hits_on_changes(plan: Plan, changes: Changes) -> Counter[str]:
    """How often each changed block has run so far. The programs may be running."""
    hits = Counter[str]()
    for name, functions in changes.items():
        if not plan.counters or not functions or not plan.parts[name].measured:
            continue
        folders = [each for program in plan.parts[name].measured for each in _folders(plan.counters, name, program)[0]]
        # A program may replace its counters as they are read. They only steer a search, and are read again later.
        with contextlib.suppress(HarnessError):
            profile = _profile(plan.counters, folders, f"-pkg={','.join({each.package for each in functions})}")
            hits.update({block: profile.hits[block] for each in functions for block in profile.blocks_of(each, True)})
    return +hits
