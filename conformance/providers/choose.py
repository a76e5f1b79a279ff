"""The provider that a plan asks for."""

from collections.abc import Iterable
from pathlib import Path

from conformance.programs.prepare import Toolbox, prepare
from conformance.programs.supply import Supplied
from conformance.providers.base import Capability, Provider
from conformance.providers.existing.provider import ExistingProvider, inspect
from conformance.providers.existing.survey import survey
from conformance.providers.kind import provider as kind
from conformance.providers.kind.engine import find_engine
from conformance.providers.kind.images import cluster_config, gather
from conformance.providers.local.provider import LocalProvider, rehearse, why_no_second_stack
from conformance.stack.plan import Plan, resolve
from conformance.stack.spec import StackFile

_CAPABILITIES = {"kind": kind.CAPABILITIES, "existing": frozenset[Capability]()}


def plan_for(stack: StackFile) -> Plan:
    """The plan to run. For an existing cluster, that takes a look at it."""
    plan = resolve(stack)  # a mistake in the options is reported before the cluster is contacted
    return survey(stack) if stack.provider == "existing" else plan


def get_ready(plan: Plan) -> Toolbox:
    """Gets all that the stack needs, and raises for any obstacle that shows without starting it."""
    if plan.stack.provider == "existing":
        inspect(plan)
        return {name: Supplied(part.version) for name, part in plan.parts.items()}
    if plan.stack.provider == "local":
        rehearse(plan, toolbox := prepare(plan))
        return toolbox
    cluster_config(plan)
    engine = find_engine()  # ahead of builds that take minutes
    if node := gather(plan, toolbox := prepare(plan)).node:
        engine.obtain(node)
    return toolbox


def provider_for(plan: Plan, toolbox: Toolbox, directory: Path, run: str) -> Provider:
    if plan.stack.provider == "existing":
        return ExistingProvider(plan, toolbox, directory, run)
    return (kind.KindProvider if plan.stack.provider == "kind" else LocalProvider)(plan, toolbox, directory)


def why_not_here(plan: Plan, needs: Iterable[Capability], gang_scheduler: str) -> str | None:
    """Why a test that applies cannot be run on this provider."""
    if plan.stack.provider == "local":
        return why_no_second_stack(plan) if Capability.WORKER_CLUSTER in needs else None
    lacking = sorted(set(needs) - _CAPABILITIES[plan.stack.provider])
    return f"it needs {' and '.join(lacking)}, which --provider {plan.stack.provider} cannot give" if lacking else None
