"""What the names in a change to Kueue say of the scripts that would run it."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from conformance.explore.options import Area
from conformance.programs.go_changes import ChangedFunction
from conformance.scenario.adapter import Adapter

_ELASTIC = r"[wW]orkload[sS]lic|[eE]lastic"
_WORDS_OF_SECTION = {
    "admissionFairSharing": r"(?i:admissionfairsharing)|\bafs\b|A[fF][sS]|[pP]enalt",
    "waitForPodsReady": r"[pP]odsReady|[rR]equeueState",
    "resources": r"[tT]ransformation|[eE]xclude\w*Resource",
    "objectRetentionPolicies": r"[rR]etention",
}
_WORDS_OF_AREA: dict[Area, str] = {
    "quota": r"[pP]reempt|\b[fF]air|[cC]ohort|flavorassigner|/scheduler\.go",
    "values": r"/webhooks/|/resources/|(?i:limitrange)",
    "topology": r"\btas\b|tas_|TAS|[tT]opology",
    "jobs": rf"/jobs/|/jobframework/|{_ELASTIC}",
    "config": "|".join(_WORDS_OF_SECTION.values()),
    "multikueue": r"(?i:multikueue)",
    "provisioning": r"[pP]rovisioning",
    "devices": r"\bdra\b|DRA|ResourceClaim",
}
# Each takes minutes to build, and a change to more than these is rarely about any one of them.
_MOST_CHANGED_KINDS = 3
_MOST_GATES = 4


class Hints:
    """They decide only what a search draws more of."""

    def __init__(self, functions: Sequence[ChangedFunction] = ()) -> None:
        self._places = [f"/{each.file} {each.name}" for each in functions]
        self._edits = [each.edit for each in functions]
        self._folders = {PurePosixPath(each.file).parent.name for each in functions if "/jobs/" in each.file}

    def _weight(self, words: str) -> int:
        """A word counts for more in the name of a file or a function than in the code."""
        in_places, in_edits = (sum(bool(re.search(words, text)) for text in of) for of in (self._places, self._edits))
        return 3 * in_places + in_edits

    def weight_of(self, areas: Sequence[Area]) -> int:
        return self._weight("|".join(_WORDS_OF_AREA[area] for area in areas))

    @property
    def sections(self) -> set[str]:
        """Of Kueue's configuration."""
        return {section for section, words in _WORDS_OF_SECTION.items() if self._weight(words)}

    @property
    def gates(self) -> list[str]:
        """The feature gates that the changed code asks after, unless there are many."""
        named = sorted({name for edit in self._edits for name in re.findall(r"Enabled\(features\.(\w+)\)", edit)})
        return named if len(named) <= _MOST_GATES else []

    @property
    def names_metrics(self) -> bool:
        return bool(self._weight("[mM]etric"))

    def names_integration(self, adapter: Adapter) -> bool:
        """Kueue keeps each integration in a folder that is named after the kind."""
        return adapter.kind.kind.lower() in self._folders

    def few_changed(self, adapters: Sequence[Adapter]) -> list[str]:
        """The kinds whose integration has changed, unless there are many."""
        changed = [each.name for each in adapters if self.names_integration(each)]
        return changed if len(changed) <= _MOST_CHANGED_KINDS else []

    def points_to(self, adapter: Adapter) -> bool:
        return self.names_integration(adapter) or (adapter.can_be_elastic and bool(self._weight(_ELASTIC)))
