"""`--coverage`: which programs of a plan are built with Go's coverage counters, and why the others are not."""

from dataclasses import dataclass

from conformance.errors import UsageError
from conformance.inputs.options import Options, switch
from conformance.stack.component import StackComponent
from conformance.stack.plan import Plan


@dataclass(frozen=True)
class CoverageOptions(Options):
    coverage: bool = switch("local: build the subjects with Go's coverage, and report the statements that they run")


def measure_coverage(plan: Plan, has_base: bool = False) -> None:
    """Marks each subject's programs that can be measured. Raises if there is none.

    A gate, which `has_base`, asks about its checkouts alone. It need not build the other subjects a second time.
    """
    if not plan.provider.runs_processes:
        raise UsageError(f"--coverage is for --provider local, not {plan.stack.provider}")
    checkouts = [part for part in plan.parts.values() if part.checkout and has_base]
    for part in checkouts or plan.parts.values():
        part.measured = [name for name in _started(part) if not _why_not_measured(part, name)]
    if not any(part.measured for part in plan.parts.values()):
        raise UsageError(f"--coverage has nothing to measure: {'; '.join(not_measured(plan))}")


def can_measure_checkouts(plan: Plan) -> bool:
    checkouts = [part for part in plan.parts.values() if part.checkout and plan.provider.runs_processes]
    return any(not _why_not_measured(part, name) for part in checkouts for name in _started(part))


def not_measured(plan: Plan) -> list[str]:
    """A line for each program of a subject that runs without counters."""
    lines = []
    for part in plan.parts.values():
        for name in _started(part):
            if why := _why_not_measured(part, name):
                lines.append(f"{name} {why}")
            elif name not in part.measured:
                lines.append(f"{name} is not of the checkout")
    for name, older in plan.older.items():
        lines.append(f"{name} {older.version} runs only before the upgrade")
    return lines


def _started(part: StackComponent) -> list[str]:
    return [name for name, program in part.programs.items() if program.command and part.is_subject]


def _why_not_measured(part: StackComponent, program: str) -> str | None:
    if program in part.binaries:
        return "is given with --binary"
    if program in part.from_images:
        return "is taken out of an image"
    if part.component.source.conda or not part.programs[program].package:
        return "is not built from Go source by the harness"
    return None
