"""A test's view of Kueue's Prometheus metrics and its visibility API."""

from conformance.errors import NotRunnable
from conformance.kube.monitoring import Monitor
from conformance.model.readings import Listing, Reading
from conformance.scenario.queues import Queue
from conformance.scenario.workspace import Workspace


class Metrics:
    """Kueue's gauges and counters about the test's own queues and Cohorts. The test needs `Capability.METRICS`."""

    def __init__(self, workspace: Workspace, monitor: Monitor | None) -> None:
        self._workspace = workspace
        self.monitor = monitor
        self.readings: list[Reading] = []

    def _monitor(self) -> Monitor:
        if not self.monitor:
            raise NotRunnable("it reads Kueue's metrics, which are not served on loopback here")
        return self.monitor

    def value(self, metric: str, /, **labels: str) -> float | None:
        """The sum of the series that have these labels, as of now. None if there is none, or Kueue does not answer."""
        reading = self._monitor().read(self._workspace.id)
        self.readings = [reading]
        values = [float(each.value) for each in reading.samples if each.name == metric and each.has(labels)]
        return sum(values) if values else None

    def wait(self, metric: str, expected: float | None, /, **labels: str) -> None:
        """Until `value` gives that. A series that is absent counts as 0 too."""
        __tracebackhide__ = True
        found: float | None = None

        def agrees() -> bool:
            nonlocal found
            found = self.value(metric, **labels)
            return not self.readings[-1].error and (found == expected or (found is None and expected == 0))

        def observed() -> str:
            return self.readings[-1].error or f"for {labels} it is {_spelt(found)}"

        step = f"[workload.{metric.removeprefix('kueue_').replace('_', '-')}] {metric} is {_spelt(expected)}"
        self._workspace.history.eventually(step, agrees, observed, self._workspace.backlog_seconds())

    def pending(self, queue: Queue, *, local: bool = False, **query: object) -> Listing:
        """What the visibility API answers for the ClusterQueue or the LocalQueue, in a test on `WITH_METRICS`.

        `query` may have a `limit` and an `offset`.
        """
        if not self._monitor().has_visibility:
            raise NotRunnable(f"it reads Kueue's visibility API, and {self._workspace.cluster.why_no_visibility}")
        target, words = queue.local_queue if local else queue.cluster_queue, {k: str(v) for k, v in query.items()}

        def answer() -> Listing | None:
            listing = self._monitor().pending(target.kind.kind, target.name, self._workspace.namespace, words)
            self.readings = [Reading(listings=(listing,))]
            return listing if listing.status else None

        # That server starts by itself, and Kueue is ready without it.
        step = "[workload.visibility] the visibility API answers"
        return self._workspace.history.eventually(step, answer, lambda: self.readings[-1].listings[0].error)


def _spelt(value: float | None) -> str:
    return "absent" if value is None else f"{value:g}"
