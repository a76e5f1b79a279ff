"""What the report says about the stack that was tested."""

import itertools
import json
from collections.abc import Sequence

from conformance.inputs.fieldpaths import leaves
from conformance.judging.known_failures import KnownFailure
from conformance.judging.results import Result
from conformance.programs.prepare import PreparedStack, builds
from conformance.report.model import ComponentInfo, GangSchedulerInfo
from conformance.report.scrub import described, program_flags, shown
from conformance.scenario.adapter import adapter_for
from conformance.stack.plan import Plan, load_adapter, shipped_adapters
from conformance.stack.variant import Variant


def versions(plan: Plan, prepared: PreparedStack) -> dict[str, str | None]:
    found = {name: None if part.has_users_programs else prepared[name].version for name, part in plan.parts.items()}
    return found | ({"kubernetes": None} if plan.stack.has_own_nodes else {})


def components(plan: Plan, prepared: PreparedStack) -> list[ComponentInfo]:
    return [
        ComponentInfo(
            name=name,
            version=version,
            commit=prepared[name].commit,
            binaries=prepared[name].digests,
            images=prepared[name].images,
        )
        for name, version in versions(plan, prepared).items()
        if not plan.parts[name].crds_only
    ]


def unsupported_pairs(plan: Plan, prepared: PreparedStack) -> list[str]:
    running = {name: build for name, build in builds(plan, prepared).items() if not plan.parts[name].crds_only}
    known = {name: build.known_version for name, build in running.items()}
    return [rule.why for name in running for rule in plan.parts[name].component.unsupported if rule.applies_to(known)]


def gang_schedulers(plan: Plan) -> list[GangSchedulerInfo]:
    return [
        GangSchedulerInfo(name=name, level="whole" if plan.scheduler_acts(name) else "operator-side")
        for name in plan.gang_schedulers
    ]


def user_deviations(plan: Plan) -> list[str]:
    """Names the keys of a configuration patch but not its values, which may be secret."""
    found = []
    for part in plan.parts.values():
        found += [f"{name}: replaced by {shown(path)}" for name, path in part.binaries.items()]
        found += [f"{name}: given {program_flags(args)}" for name, args in part.args.items()]
        if part.manifests:
            found.append(f"{part.name}: manifests from {described([part.manifests])}")
        if part.config:
            found.append(f"{part.name}: configuration patched at {', '.join(leaves(part.config))}")
    found += [f"{name}: the `upgrade.` tests start on {part.version}" for name, part in plan.older.items()]
    for adapter in plan.adapters.values():
        found += [f"{name}: given {program_flags(args)} for {adapter.name}" for name, args in adapter.args.items()]
        paths = adapter_for(adapter).left_to_tests()
        if paths:
            found.append(
                f"{adapter.name}: the tests set these themselves, in place of the sample's: {', '.join(paths)}"
            )
        if "withheld-" in json.dumps(adapter.sample) and not _is_shipped(adapter.name, plan):
            found.append(f"{adapter.name}: placeholders stand for the sample's text that only a container would read")
    for path, manifests in plan.applied.items():
        names = ", ".join(f"{manifest['kind']} {manifest['metadata']['name']}" for manifest in manifests)
        found.append(f"applied from {shown(path)}: {names}")
    return found


def workaround_deviations(plan: Plan, prepared: PreparedStack, known_failures: Sequence[KnownFailure]) -> list[str]:
    known, applying = builds(plan, prepared), set[str]()
    for job, gang in itertools.product(plan.adapters, plan.gang_schedulers):
        involved = {name: known[name] for name in plan.involved(job, gang)}
        applying.update(entry.id for entry in known_failures if entry.applies_to(plan.adapters[job], gang, involved))
    return [
        f"{entry.id}: each test that is not about it has its workaround: "
        + entry.cure.in_tests.model_dump_json(include={"grant", "apply", "set"}, exclude_defaults=True)
        for entry in known_failures
        if entry.cure.in_tests and entry.id in applying
    ]


def what_may_avoid(entry: KnownFailure, passed: Result, plan: Plan) -> list[str]:
    """Why a test that is about a defect could pass on a build that has it.

    The user's own entries were written for their own samples and manifests, so those explain only a shipped one.
    """
    found = [f"the workaround of {id}" for id in passed.workarounds]
    if entry.is_shipped:
        own = {
            f"your sample of {passed.job}": not _is_shipped(passed.job, plan),
            "your --apply": plan.stack.apply,
            "your --config": plan.stack.config,
            "your --arg": plan.stack.args,
        }
        found += [name for name, is_given in own.items() if is_given]
    return found


def _is_shipped(job: str, plan: Plan) -> bool:
    return job in shipped_adapters() and load_adapter(job).sample == plan.adapters[job].sample


def variant_deviations(variants: list[Variant]) -> list[str]:
    return [
        f"variant {name}: {json.dumps({**variant.config, **variant.args})}"
        for name, variant in {variant.name: variant for variant in variants}.items()
        if variant.config or variant.args
    ]
