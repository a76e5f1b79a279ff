"""What a pod set asks of a topology, and how the API writes down what it was given."""

from collections import Counter
from dataclasses import dataclass

from conformance.model.tree import Manifest


@dataclass(frozen=True)
class TopologyRequest:
    """Each level is a node label. With none the pod set is unconstrained."""

    required: str | None = None
    preferred: str | None = None
    slice_level: str | None = None
    slice_size: int = 1
    group: str | None = None
    is_explicit: bool = False
    """It can run only on a flavor that has a topology."""

    @classmethod
    def of(cls, given: Manifest) -> "TopologyRequest":
        """From a pod set's `topologyRequest`."""
        required, preferred, slice_level = map(given.get, ("required", "preferred", "podSetSliceRequiredTopology"))
        group, size = given.get("podSetGroupName"), max(1, given.get("podSetSliceSize", 1)) if slice_level else 1
        is_explicit = bool(required or preferred or slice_level or group or "unconstrained" in given)
        return cls(required, preferred, slice_level, size, group, is_explicit)

    @property
    def level(self) -> str | None:
        return self.required or self.preferred

    def __str__(self) -> str:
        parts = [
            self.required and f"requires {self.required}",
            self.preferred and f"prefers {self.preferred}",
            self.slice_level and f"slices of {self.slice_size} in {self.slice_level}",
            self.group and "in a group",
        ]
        return ", ".join(filter(None, parts)) or "unconstrained"


def placement_in(assignment: Manifest) -> Counter[tuple[str, ...]]:
    """The Pods that a pod set's assignment puts in each domain, by the domain's values for the assignment's levels."""
    placement: Counter[tuple[str, ...]] = Counter()
    for part in (assignment.get("topologyAssignment") or {}).get("slices", []):
        size, counts = part["domainCount"], part["podCounts"]
        domains = zip(*(_values(level, size) for level in part["valuesPerLevel"]), strict=True)
        for domain, count in zip(domains, counts.get("individual") or [counts["universal"]] * size, strict=True):
            placement[domain] += count
    return placement


def _values(level: Manifest, size: int) -> list[str]:
    """The API gives a value once if all domains share it, and otherwise without their common prefix and suffix."""
    if each := level.get("individual"):
        return [f"{each.get('prefix', '')}{root}{each.get('suffix', '')}" for root in each["roots"]]
    return [level["universal"]] * size
