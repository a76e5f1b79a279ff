"""The provider that a plan asks for."""

from collections.abc import Iterable
from pathlib import Path

from conformance.programs.prepare import Toolbox
from conformance.providers.base import Capability, Provider
from conformance.providers.local.provider import LocalProvider, rehearse
from conformance.stack.plan import Plan


def provider_for(plan: Plan, toolbox: Toolbox, directory: Path) -> Provider:
    return LocalProvider(plan, toolbox, directory)


def preflight(plan: Plan, toolbox: Toolbox) -> None:
    """Raises for a mistake in the stack that shows without starting it."""
    rehearse(plan, toolbox)


def why_not_here(plan: Plan, needs: Iterable[Capability], gang_scheduler: str) -> str | None:
    """Why a test that applies cannot be run on this provider."""
    return None
