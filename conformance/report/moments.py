"""A test's history as lanes for the report's timeline."""

import re

from conformance import labels
from conformance.history.describe import narrate
from conformance.history.record import Action, Change, Record
from conformance.judging.results import Moment

_LANES = {"Workload": "Workload", "PodGroup": "PodGroup", "Pod": "Pods"}
_ELSEWHERE = ("Event", "Node", "ClusterQueue", "LocalQueue", "Queue")
# Bookkeeping that explains nothing. The history file has it.
_NOISE = re.compile(
    r"metadata\.finalizers|deletionGrace|uncountedTerminated|lastReconcileTime"
    r"|status\.(terminating|ready): 0|ContainersReady|^Initialized"
)
_MOMENTS, _CHANGES, _WIDTH = 120, 8, 200


def moments(record: Record, violation: int | None, step: str, test_id: str) -> list[Moment]:
    """Without a violating change, as after a timeout, the last moment is the failed `step`."""
    found = []
    for entry, facts in narrate(list(record.entries)):
        changes = [_plain(fact, test_id) for fact in facts if not _NOISE.search(fact)]
        if entry.index == violation or (changes and not _is_elsewhere(entry)):
            found.append(_moment(entry, changes, entry.index == violation, test_id))
    if not any(moment.violation for moment in found):
        ending = [f"The test ends here. It expected: {_plain(step, test_id)}"]
        found.append(Moment(seconds=round(record.age(), 3), lane="End", changes=ending, violation=True))
    end = next(number for number, moment in enumerate(found) if moment.violation) + 4
    return found[max(0, end - _MOMENTS) : end]


def _is_elsewhere(entry: Change | Action) -> bool:
    return isinstance(entry, Change) and entry.object.kind.kind in _ELSEWHERE


def _moment(entry: Change | Action, changes: list[str], violation: bool, test_id: str) -> Moment:
    seconds = round(entry.seconds, 3)
    if isinstance(entry, Action):
        return Moment(seconds=seconds, lane="Test", changes=changes)
    more = [f"and {len(changes) - _CHANGES} more"] if len(changes) > _CHANGES else []
    lane, name = _LANES.get(entry.object.kind.kind, "Job"), _plain(str(entry.object), test_id)
    return Moment(
        seconds=seconds,
        lane=lane,
        object=name,
        writer=entry.writer,
        changes=changes[:_CHANGES] + more,
        violation=violation,
    )


def _plain(text: str, test_id: str) -> str:
    return text.replace(f"{test_id}-", "").replace(f"{labels.DOMAIN}/", "")[:_WIDTH]


def steps(record: Record, test_id: str) -> list[str]:
    return [_plain(entry.text, test_id) for entry in list(record.entries) if isinstance(entry, Action)]
