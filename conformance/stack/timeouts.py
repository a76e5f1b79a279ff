"""Every wait of the harness, in seconds."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Timeouts:
    """`--timeout-scale` multiplies them all."""

    step: float = 20
    """For a subject to do what a test waits for. Running out of it is a failure."""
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
        """A scale below 1 makes subjects fail sooner. It does not hurry the infrastructure."""
        return Timeouts(
            **{
                f.name: getattr(self, f.name) * (scale if f.name in ("step", "port") else max(scale, 1))
                for f in fields(self)
            }
        )
