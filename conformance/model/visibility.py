"""Whether the visibility API of a settled Kueue lists the Workloads that wait, in their order."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from conformance.model.gauges import waiting_among
from conformance.model.readings import Listing, PendingWorkload
from conformance.model.state import Objection, State
from conformance.model.tree import Node, is_deleting, is_stopped

_DEFAULT_LIMIT = 1000


def to_listings(state: State, listings: Sequence[Listing]) -> Iterator[Objection]:
    """sources.VISIBILITY and PAGING."""
    whole = {(each.kind, each.queue): each for each in listings if not each.query and each.status == 200}
    for listing in listings:
        title = f"{listing.kind} {listing.queue}" + "".join(f", {key}={value}" for key, value in listing.query.items())
        answer = f"{title}: {listing.status or 'no answer'}: {listing.error}"
        is_local = listing.kind == "LocalQueue"
        queue = state.tree.queue_behind(listing.queue) if is_local else state.tree.queues.get(listing.queue)
        if not listing.status or listing.status >= 500:
            yield Objection("[visibility-error] the visibility API fails to answer", answer)
        elif not queue or is_deleting(queue.manifest) or queue.is_in_cycle:
            continue
        elif listing.query:
            yield from _to_page(title, listing, whole.get((listing.kind, listing.queue)))
        elif listing.status == 200:
            yield from _to_items(state, title, listing, queue)
            yield from _to_positions(title, listing, whole.get(("ClusterQueue", queue.name)))
        elif not (is_local and is_stopped(state.tree.local_queues[listing.queue])):
            yield Objection("[visibility-refused] the visibility API refuses to list a queue", answer)


def _to_items(state: State, title: str, listing: Listing, queue: Node) -> Iterator[Objection]:
    members = [each for each in state.workloads if state.queue_of(each) is queue]
    members = [each for each in members if listing.kind == "ClusterQueue" or each.local_queue == listing.queue]
    surely, perhaps = waiting_among(state, members)
    waiting, listed = {each.name: each for each in perhaps}, Counter(each.name for each in listing.items)
    for workload in surely:
        if workload.name not in listed and len(listing.items) < _DEFAULT_LIMIT:
            yield Objection("[visibility-missing] a Workload that waits is not listed", f"{title}: {workload}")
    for name, times in listed.items():
        if name not in waiting or times > 1:
            facts = f"{title}: Workload {name}" + (f", {times} times" if times > 1 else "")
            yield Objection("[visibility-extra] a Workload is listed that does not wait there, or twice", facts)
    items = [each for each in listing.items if each.name in waiting]
    for item in items:
        workload = waiting[item.name]
        if (item.priority, item.local_queue) != (workload.priority, workload.local_queue):
            facts = f"{title}: {workload} has the priority {item.priority} and the LocalQueue {item.local_queue}"
            yield Objection("[visibility-stale] a Workload is listed with a priority or a queue that it lacks", facts)
    # In a BestEffortFIFO queue, a Workload that has begun to preempt may stay at the head.
    ordered = [waiting[each.name] for each in items if queue.is_strict or each.position_in_cluster_queue]
    for earlier, later in combinations(ordered, 2) if state.rules.is_plain else ():
        if state.understands(later) and state.understands(earlier) and state.is_ahead(later, earlier):
            facts = f"{title}: {earlier}, of priority {earlier.priority}, before {later}, of priority {later.priority}"
            yield Objection("[visibility-order] Workloads are not listed by priority and age", facts)
            return


def _to_positions(title: str, listing: Listing, of_cluster_queue: Listing | None) -> Iterator[Objection]:
    in_cluster_queue = [each.name for each in of_cluster_queue.items] if of_cluster_queue else []
    before = Counter[str]()
    for index, item in enumerate(listing.items):
        position = item.position_in_cluster_queue
        if listing.kind == "ClusterQueue":
            position = index
        elif item.name in in_cluster_queue:
            position = in_cluster_queue.index(item.name)
        if _positions(item) != (position, before[item.local_queue]):
            facts = f"{title}: Workload {item.name} has {_positions(item)}, not {position, before[item.local_queue]}"
            yield Objection("[visibility-position] a Workload's positions are not its places in the lists", facts)
            return
        before[item.local_queue] += 1


def _positions(item: PendingWorkload) -> tuple[int, int]:
    return item.position_in_cluster_queue, item.position_in_local_queue


def _to_page(title: str, page: Listing, whole: Listing | None) -> Iterator[Objection]:
    """Any answer but a server's error will do for a number that is not positive, or does not fit 32 bits."""
    offset, limit = page.query.get("offset", "0"), page.query.get("limit", str(_DEFAULT_LIMIT))
    if not whole or not all(each.isdecimal() and int(each) < 2**31 for each in (offset, limit)) or not int(limit):
        return
    expected = whole.items[int(offset) : int(offset) + int(limit)]
    if page.status != 200 or page.items != expected:
        found, wanted = ([each.name for each in items] for items in (page.items, expected))
        facts = f"{title}: {page.error or found}, and not {wanted}"
        yield Objection("[visibility-page] a page is not that part of the whole list", facts)
