"""What passes between the supervisor and its clients, pickled, over a socket in the stack's private folder."""

from dataclasses import dataclass
from pathlib import Path

from conformance.programs.prepare import PreparedStack
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting


def socket_of(directory: Path) -> str:
    return str(directory / "socket")


@dataclass
class StackRequest:
    """What a client asks the supervisor to start."""

    plan: Plan
    prepared: PreparedStack
    first: Setting | None
    """The setting to start in, ahead of the first lease."""
    run: str = ""
    """The ID of the run that the stack is for. A warm one is for any."""
    runs_first_jobs: bool = True
    stacks: int = 1
    """How many may run side by side."""


@dataclass
class Status:
    """What the supervisor knows of a running stack, for the report."""

    deviations: list[str]
    notes: list[str]
    errors: list[str]
    """A breakdown, and crashes that no test answered for."""
    secrets: list[str]
    ready_seconds: float | None
