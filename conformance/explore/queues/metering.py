"""When a play of a queue script reads Kueue's metrics and its visibility API, and what it asks."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from conformance.execution.scenario_run import ScenarioRun
from conformance.judging.judge import Judgement
from conformance.judging.law import LawViolation
from conformance.judging.laws import violations
from conformance.judging.metrics_law import LAW
from conformance.judging.queue_views import present
from conformance.judging.recording import Recording
from conformance.kube.monitoring import Monitor
from conformance.model.readings import Listing, Reading
from conformance.providers.base import Cluster
from conformance.steps import Step

# While a mismatch is waited out, Kueue is asked again only so often.
_REREAD_SECONDS = 0.5
# Beyond so many sightings of one symptom, the search has no use for more.
_ENOUGH_SIGHTINGS, _ENOUGH_OF_ODD_QUERIES = 10, 3
# None is large enough to be taken for the size of a list, and yet small enough for Kueue to try to allocate that.
_HUGE = str(2**63 - 1)
_ODD_QUERIES = (
    *({key: value} for key in ("limit", "offset") for value in ("-1", "0", _HUGE, "many")),
    {"limit": _HUGE, "offset": _HUGE},
)
_TREES_PER_ODD_QUERIES = 8
_PAGES = ({"limit": "1"}, {"offset": "1"}, {"offset": "1", "limit": "1"}, {"offset": "1000"})


@dataclass
class Mismatches:
    """What the plays on one build have seen to last. A gauge that is wrong in every tree must not cost every tree."""

    known: set[str] = field(default_factory=set)
    """The IDs of known defects."""
    others: Counter[Step] = field(default_factory=Counter)
    after_odd_queries: int = 0
    """How many plays have failed on the answer to one."""
    drawn: Iterator[int] = field(default_factory=itertools.count)
    """It numbers the drawn scripts."""


def not_read(cluster: Cluster) -> list[str]:
    """A note on each part of the law that cannot be judged on this cluster."""
    if not cluster.metrics:
        return [f"{LAW.id} is not judged: Kueue's metrics are not on loopback"]
    return [] if cluster.visibility else [f"Kueue's visibility API is not judged: {cluster.why_no_visibility}"]


class Meter:
    """Adds a reading to each look of one play at which the status law is due, and all other laws hold."""

    def __init__(
        self, run: ScenarioRun, mismatches: Mismatches, is_drawn: bool, sought: LawViolation | None = None
    ) -> None:
        """A script that `is_drawn` is a new one. One that confirms or shrinks a sighting has that as `sought`."""
        self._run = run
        self._monitor = run.scenario.metrics.monitor if not sought or sought.law == LAW.id else None
        self._sought = sought
        self._mismatches = mismatches
        self._is_drawn = is_drawn
        self._last = Reading()
        self._before_step: tuple[Reading, ...] = ()
        """The last reading that a step has followed at once. The law compares that with a reading after a restart."""
        self._last_taken = 0.0
        # The answers depend little on the tree, and take as many requests as five readings.
        self._asks_oddly = not sought or str(sought.symptom_id).startswith("visibility")
        if is_drawn:
            is_its_turn = next(mismatches.drawn) % _TREES_PER_ODD_QUERIES == 0
            self._asks_oddly = is_its_turn and mismatches.after_odd_queries < _ENOUGH_OF_ODD_QUERIES
        self._asked_oddly_at: int | None = None

    def look(self, recording: Recording) -> Recording:
        history, pause = self._run.scenario.history, self._run.scenario.workspace.timeouts.pause
        is_due = "always.status-adds-up" not in recording.waived and recording.quiet_seconds >= pause
        if not self._monitor or not is_due or violations(recording):
            return recording
        if self._last.at != recording.history.mark() or history.age() - self._last_taken > _REREAD_SECONDS:
            self._last_taken = history.age()
            if self._last.at == history.last_action:
                self._before_step = (self._last,)
            self._last = self._read(self._monitor, recording)
        read = recording.with_readings((*self._before_step, self._last))
        seen = self._seen_before(read)
        return read.with_readings(read.readings, seen) if seen else read

    def note(self, judgement: Judgement) -> None:
        """Of a pause that is over."""
        rulings = [each for each in judgement.rulings if each.broken_law.law == LAW.id]
        self._mismatches.known.update(each.known.id for each in rulings if each.known)
        if self._is_drawn:
            self._mismatches.others.update({each.broken_law.step for each in rulings if not each.known})
            if any(each.query and each.status >= HTTPStatus.INTERNAL_SERVER_ERROR for each in self._last.listings):
                self._mismatches.after_odd_queries += 1

    def _seen_before(self, recording: Recording) -> set[Step]:
        """The symptoms that need not be waited out. A known defect passes only where nothing else has its symptom."""
        seen, new = set[Step](), set[Step]()
        for ruling in self._run.judge.judge(recording).rulings:
            step = ruling.broken_law.step
            if self._sought and step != self._sought.step:
                is_old = True
            elif ruling.known:
                is_old = ruling.known.id in self._mismatches.known
            else:
                is_old = self._is_drawn and self._mismatches.others[step] >= _ENOUGH_SIGHTINGS
            (seen if is_old else new).add(step)
        return seen - new

    def _read(self, monitor: Monitor, recording: Recording) -> Reading:
        workspace = self._run.scenario.workspace
        # Another tree's scrape will do, if this tree has been quiet since it began.
        reading = monitor.read(workspace.id, min(recording.quiet_seconds, _REREAD_SECONDS))
        listings = []
        for listing in self._listings(monitor, recording) if monitor.has_visibility and not reading.error else ():
            listings.append(listing)
            if not listing.status and not listing.query:
                break  # each further request would wait as long
        return replace(reading, listings=tuple(listings), at=recording.history.mark())

    def _listings(self, monitor: Monitor, recording: Recording) -> Iterator[Listing]:
        """Of each ClusterQueue in which something waits or was listed. Its LocalQueues, and the pages, take turns."""
        state, namespace = present(recording), self._run.scenario.workspace.namespace
        waiting = [each for each in state.workloads if each.is_waiting and state.queue_of(each)]
        queues = {queue.name for queue in map(state.queue_of, waiting) if queue}
        queues |= {each.queue for each in self._last.listings if each.kind == "ClusterQueue" and each.items}
        for name in sorted(queues & state.tree.queues.keys()):
            yield monitor.pending("ClusterQueue", name, namespace, {})
        if not waiting:
            return
        turn = recording.history.mark()  # it stays the same for as long as a mismatch is waited out
        chosen = waiting[turn % len(waiting)]
        yield monitor.pending("LocalQueue", chosen.local_queue, namespace, {})
        queue = state.queue_of(chosen)
        assert queue
        both = [("ClusterQueue", queue.name), ("LocalQueue", chosen.local_queue)]
        requests = list(itertools.product(both, _PAGES))
        requests = [requests[turn % len(requests)]]
        if self._asks_oddly and self._asked_oddly_at in (None, turn):
            self._asked_oddly_at = turn
            requests += itertools.product(both, _ODD_QUERIES)
        for (kind, name), query in requests:
            yield monitor.pending(kind, name, namespace, query)
