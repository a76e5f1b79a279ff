"""Every wait of the harness, in seconds."""

import math
from dataclasses import dataclass, fields

# What the subjects are given. A scale below 1 shortens these, and does not hurry the infrastructure.
_OF_SUBJECTS = ("step", "pause", "lag", "rest", "stuck", "port")


@dataclass(frozen=True)
class Pace:
    """For how long nothing must change before a scenario counts as settled."""

    if_laws_hold: float
    if_broken: float
    """A law that is still broken after so much quiet stays broken."""
    under_load: bool = False
    """The controllers are kept busy. They then pass slowly through states that look like a known defect, so one counts
    only at rest. And a loop, which would slow down all else, counts once it has lasted as long."""


@dataclass(frozen=True)
class Timeouts:
    """`--timeout-scale` multiplies them all."""

    step: float = 20
    """For a subject to do what a test waits for. Running out of it is a failure."""
    pause: float = 0.3
    """Of quiet, after which a search takes its next step."""
    lag: float = 1
    """For which a search lets Kueue act on an old version of an object. What it finds so, it must find again."""
    rest: float = 2
    """Of quiet, after which the controllers are at rest. Kueue and the Job controller gather writes for a second."""
    stuck: float = 10
    """Of quiet, after which a controller that has not acted will not."""
    test: float = 300
    """For a whole test, once it has its stack. Running out of it is an error."""
    request: float = 20
    """For the API server to answer, or to come back."""
    barrier: float = 20
    """For a write to come round on a watch."""
    start: float = 60
    """For a program to become ready."""
    port: float = 30
    """For a fixed port or folder to become free, where namespaces are not allowed."""
    cleanup: float = 30
    """For deleted objects to go, before their finalizers are removed."""

    def scaled(self, scale: float) -> "Timeouts":
        seconds = {}
        for field in fields(self):
            seconds[field.name] = getattr(self, field.name) * (scale if field.name in _OF_SUBJECTS else max(scale, 1))
        return Timeouts(**seconds)

    @property
    def after_waits(self) -> Pace:
        """For a test or a stage, which has itself waited for what it expects. A broken law gets a whole step's time."""
        return Pace(0, math.inf)

    @property
    def quick(self) -> Pace:
        """For a search, which plays again whatever it sees."""
        return Pace(self.pause, self.rest)

    @property
    def patient(self) -> Pace:
        """For a search with faults. Waiting for a controller's next attempt is cheaper than playing again."""
        return Pace(self.pause, self.stuck)

    @property
    def among_many(self) -> Pace:
        """For a search of queues. It plays as many trees at once as Kueue bears."""
        return Pace(self.pause, self.stuck, under_load=True)

    @property
    def steady(self) -> Pace:
        """For plays that are compared. What a controller puts off for a second must not come after the next step."""
        return Pace(self.lag + self.pause, self.stuck, under_load=True)

    @property
    def thorough(self) -> Pace:
        """For a play whose result counts."""
        return Pace(self.rest, self.stuck)
