"""What Kueue has said of some queues outside their objects: in its Prometheus metrics, and by its visibility API."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    """One series of a gauge or a counter."""

    name: str
    labels: dict[str, str]
    value: str
    """As text, since JSON has no infinity."""

    def has(self, labels: dict[str, str]) -> bool:
        return labels.items() <= self.labels.items()


@dataclass(frozen=True)
class PendingWorkload:
    """An item of the visibility API's answer."""

    name: str
    local_queue: str
    priority: int
    position_in_cluster_queue: int
    position_in_local_queue: int


@dataclass(frozen=True)
class Listing:
    """The visibility API's answer to one request for a queue's `pendingworkloads`."""

    kind: str
    queue: str
    query: dict[str, str]
    status: int
    """That of HTTP. 0 if there was no answer."""
    items: tuple[PendingWorkload, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class Reading:
    """Of one scenario's queues and Cohorts."""

    samples: tuple[Sample, ...] = ()
    served: tuple[str, ...] = ()
    """The metrics that this Kueue has ever reported, for any queue. Releases and configurations differ in those."""
    listings: tuple[Listing, ...] = ()
    error: str = ""
    """Why there are no samples, if Kueue did not answer."""
    at: int | None = None
    """The length of the history, which stood still meanwhile. None for a test's own look at a metric."""
