"""Getting all that a plan needs."""

import os
from dataclasses import replace

from conformance.programs import progress
from conformance.programs.golang import Go
from conformance.programs.supply import Supplied, Supply
from conformance.stack.plan import Part, Plan
from conformance.stack.versions import Build, is_release, newest

Toolbox = dict[str, Supplied]


def supplies(plan: Plan) -> list[Supply]:
    go = Go()
    parts = plan.parts.values() if plan.provider.owns_cluster else []
    return [Supply(_without_unneeded(plan, part), go) for part in parts]


def _without_unneeded(plan: Plan, part: Part) -> Part:
    """Of a program that runs from somebody else's image, only the configuration file is fetched."""
    programs = {
        name: program if plan.runs_from_file(part, name) else program.model_copy(update={"package": None})
        for name, program in part.programs.items()
        if plan.runs_from_file(part, name) or program.config
    }
    return replace(part, component=part.component.model_copy(update={"programs": programs}))


def builds(plan: Plan, toolbox: Toolbox) -> dict[str, Build]:
    """What is known of each component's version."""
    found = {}
    for name, part in plan.parts.items():
        supplied, default = toolbox[name], part.component.version
        if part.binaries or part.images or (name == "kubernetes" and plan.stack.has_own_nodes):
            found[name] = Build(default=newest([default, supplied.version, supplied.contains]))
        elif is_release(supplied.version):
            found[name] = Build(release=supplied.version, default=default)
        elif supplied.version:  # a branch, whose Go pseudo-version starts from the newest tag that it reaches
            found[name] = Build(contains=newest([default, supplied.version.partition("-")[0]]))
        else:
            found[name] = Build(contains=supplied.contains, default=default)
    return found


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def estimate(unbuilt: list[Supply]) -> str:
    # Linking and the longest chain of packages do not spread over cores, so the gain is less than linear.
    seconds = sum(supply.part.component.build_seconds for supply in unbuilt) * (2 / cores()) ** 0.7
    return f"about {progress.duration(seconds)} on {cores()} cores, less if Go's own cache is warm"


def prepare(plan: Plan) -> Toolbox:
    needed = supplies(plan)
    # The user's own choices first: they are the ones that may be wrong.
    for supply in sorted(needed, key=lambda supply: supply.part.version == supply.part.component.version):
        supply.locate()
    if unbuilt := [supply for supply in needed if supply.lacks_programs()]:
        progress.say(f"Building {', '.join(supply.title for supply in unbuilt)}, once: {estimate(unbuilt)}.")
    kubectl = next(supply for supply in needed if supply.part.name == "kubernetes").programs()["kubectl"]
    return {supply.part.name: supply.supplied(kubectl) for supply in needed}
