"""What happened in a stage. It shows names, phases and conditions, and never a value from a spec."""

from collections.abc import Sequence

from conformance.history.describe import summary
from conformance.history.record import Action, Change
from conformance.kube.client import FIELD_MANAGER

_FIRST_LINES, _LAST_LINES = 120, 60


def timeline(entries: Sequence[Change | Action], since: int) -> list[str]:
    lines, shown = [], dict[str, str]()
    for entry in list(entries):
        if isinstance(entry, Action):
            text = f"check {entry.text}"
        else:
            state = f"{entry.object} is gone" if entry.type == "DELETED" else summary(entry.object)
            if shown.get(entry.object.uid) == state:
                continue
            shown[entry.object.uid] = state
            text = state + (f", by {entry.writer}" if entry.writer not in (None, FIELD_MANAGER) else "")
        if entry.index >= since:
            lines.append(f"{entry.seconds:7.3f} s  {text}")
    if (hidden := len(lines) - _FIRST_LINES - _LAST_LINES) > 0:
        lines[_FIRST_LINES:-_LAST_LINES] = [f"... and {hidden} more changes"]
    return lines
