"""The writes that a scenario sent to the API server, whole enough to be sent again."""

from dataclasses import dataclass, field
from typing import Any, Literal

Verb = Literal["create", "patch", "delete", "cut-off", "reconnect"]
"""The last two are what a test does to the network between the manager and a MultiKueueCluster."""


@dataclass(frozen=True)
class Request:
    """An update counts as the merge patch that has the same effect."""

    verb: Verb
    api_version: str
    kind: str
    name: str
    before_entry: int
    """How many entries the history had when it was sent."""
    seconds: float
    sent_at: float
    """In seconds since the epoch, by which the times in its body can be made relative."""
    uid: str = ""
    """Of the object that a patch or a deletion was meant for."""
    body: dict[str, Any] = field(default_factory=dict)
    """The manifest, the patch, or the options of the deletion."""
    subresource: str = ""
    follows_a_wait: bool = False
    """The scenario has waited for something since its last request."""
    is_control: bool = False
    """It served only to find out when Kueue had made its retries."""
    was_refused: bool = False


def merge_patch(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """The JSON merge patch that turns one version into the other."""
    patch: dict[str, Any] = {key: None for key in before if key not in after}
    for key, new in after.items():
        old = before.get(key)
        if new != old:
            patch[key] = merge_patch(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return patch
