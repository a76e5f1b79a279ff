"""From the counters that a command's stacks have written to its coverage."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from conformance.errors import HarnessError
from conformance.programs import progress
from conformance.programs.golang import Go
from conformance.providers import pidfiles
from conformance.providers.local.counters import folders_of
from conformance.report.coverage import COVERAGE, Coverage, Measurement, Profile, profile_file
from conformance.stack.coverage import not_measured
from conformance.stack.plan import Plan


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


def measure(plan: Plan, errors: list[str]) -> Measurement | None:
    """Once every stack has stopped. If the counters cannot be read, `errors` says so."""
    if not plan.counters:
        return None
    try:
        return _measure(plan, plan.counters)
    except HarnessError as error:
        errors.append(f"cannot read the coverage counters: {error}")
        return None


def _measure(plan: Plan, counters: Path) -> Measurement:
    components, profiles, go = [], {}, Go()
    for part in plan.parts.values():
        if not part.measured:
            continue
        folders, not_started, incomplete = [], [], 0
        for program in part.measured:
            own, count = folders_of(counters / part.name / program)
            folders += [str(folder.relative_to(counters)) for folder in own]
            incomplete += count
            if not own:
                not_started.append(program)
        profile = profiles[part.name] = Profile()
        if folders:
            output = counters / f"{part.name}.out"
            go.run("tool", "covdata", "textfmt", f"-i={','.join(folders)}", f"-o={output}", cwd=counters)
            profile.add(output)
        components.append(profile.of_component(part.name, not_started, incomplete))
    return Measurement(Coverage(components=components, not_measured=not_measured(plan)), profiles)
