"""What an area adds to the trees, Workloads and steps that all areas share."""

from collections.abc import Callable, Iterator, Mapping

from conformance.explore.queues.trees import Draw
from conformance.scenario.queue_script import QueueStep
from conformance.scenario.short_form import Fields, kind_of

Change = tuple[QueueStep, QueueStep | None]
"""A step, and the step that undoes it soon after."""
Objects = Mapping[str, Fields]
"""The fields of each living object, if no step so far has been refused."""
Move = Callable[[Objects], Iterator[Change]]


class Addition:
    """It is made before the tree is drawn, and may narrow the `draw`."""

    def __init__(self, draw: Draw) -> None:
        self._draw = draw
        self.moves: dict[Move, float] = {}
        """Each with its weight. The coming and going of Workloads has 90."""

    def tree(self, tree: dict[str, Fields]) -> dict[str, Fields]:
        return tree

    def newcomer(self, name: str, fields: Fields) -> tuple[str, Fields]:
        """The target and the fields that take the place of a bare Workload's."""
        return f"Workload/{name}", fields

    def _any(self, objects: Objects, kind: str, newest: int = 100) -> list[str]:
        """One, or none if there is none."""
        found = [target for target in objects if kind_of(target) == kind][-newest:]
        return self._draw.random.sample(found, min(1, len(found)))
