"""What Kueue does again and again in a queue script, with nothing new to act on."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from conformance.history.record import Action, Change
from conformance.judging import queue_decisions
from conformance.judging.queue_views import moments
from conformance.judging.recording import Recording
from conformance.kube.objects import KUEUE_API, Object, timestamp
from conformance.model.state import Objection

_ROUTINE_ERROR = re.compile(
    r"the object has been modified|not found|connection refused|Precondition failed|has a cycle"
)
_FAILED_ATTEMPT = re.compile("Reconciler error|Could not admit Workload")
_PARTICULARS = re.compile(r'"(ts|reconcileID|schedulingCycle)":[^,]*')
_LOOP = 8
_SLACK_SECONDS = 0.5
_TIME = re.compile(r'"ts":"([^"]+)"')


def to_loops(recording: Recording) -> Iterator[Objection]:
    """Of a queue script, since its user's last action. Giving up quota is the job's part in a loop."""
    if recording.max_lag is None:
        return
    writes: Counter[tuple[str, str]] = Counter()
    start, is_since_any_action = 0, True
    for entry in reversed(recording.history.entries):
        if isinstance(entry, Action) and entry.operation.do != "give-up-quota":
            start = entry.index
            break
        is_since_any_action &= not isinstance(entry, Action)
        if isinstance(entry, Change) and is_since_any_action and entry.object.kind.api_version == KUEUE_API:
            writes[str(entry.object), _without_times(entry.object)] += 1
    recent = [each for each in moments(recording) if each.change.index > start and each.before]
    preemptions = [each.after for each in recent if each.before and queue_decisions.preempts(each.before, each.after)]
    for name, times in Counter(each.name for each in preemptions).most_common(1):
        if times >= _LOOP // 2:
            reasons = ", ".join(sorted({each.condition("Preempted").get("reason", "") for each in preemptions}))
            yield Objection(
                "[preempts] Workloads are preempted again and again", f"Workload {name}, {times} times; for {reasons}"
            )
            return
    for (name, _), times in writes.most_common(1):
        if times >= 2 * _LOOP:
            yield Objection("[rewrites] Kueue writes the same thing again and again", f"{name}, {times} times")
    errors: dict[str, list[str]] = defaultdict(list)
    for line in (each for each in recording.log_lines if _FAILED_ATTEMPT.search(each)):
        errors[_PARTICULARS.sub("", line)].append(line)
    for line, same in errors.items():
        if (
            len(same) > _LOOP
            and not _ROUTINE_ERROR.search(line)
            and (times := _most_in_a_row(same)) >= _LOOP + _LOOP // 2
        ):
            yield Objection(
                "[errors] Kueue fails again and again to reconcile or admit an object", f"{times} times: {line[:1000]}"
            )
            return


def _most_in_a_row(lines: Sequence[str]) -> int:
    """A back-off doubles, so each attempt waits about as long as all before it took. Passing errors lie apart."""
    times = [timestamp(found[1]) if (found := _TIME.search(line)) else 0 for line in lines]
    began, count, most = times[0], 1, 1
    for earlier, later in itertools.pairwise(times):
        is_retry = later - earlier <= 2 * (earlier - began) + _SLACK_SECONDS
        began, count = (began, count + 1) if is_retry else (later, 1)
        most = max(most, count)
    return most


def _without_times(item: Object) -> str:
    reported = item.data.get("status") or {}
    conditions = [(each["type"], each["status"], each.get("reason")) for each in reported.get("conditions", [])]
    return str([conditions, *map(reported.get, ("admission", "flavorsReservation", "pendingWorkloads", "fairSharing"))])
