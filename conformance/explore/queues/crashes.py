"""Finding the tree that has crashed Kueue. A crash ends every play on its stack, and only one may have caused it."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from conformance.explore.queues import shrinking
from conformance.explore.queues.playing import QueueSighting
from conformance.explore.queues.trees import HAZARDS
from conformance.scenario.queue_script import QueueScript, QueueStep
from conformance.scenario.short_form import NAMESPACE

Crashes = Callable[[Sequence[QueueScript]], QueueSighting | None]
"""Plays the scripts side by side, on a stack that nothing else uses. It returns a sighting of any crash."""


def find_culprit(
    ended: Sequence[QueueSighting], reached: Counter[str], crashes: Crashes, shrink_until: Callable[[], float]
) -> QueueSighting | None:
    """The likeliest first, and then by halves. `reached` counts the search's steps by their features."""

    def commonness(seen: QueueSighting) -> int:
        """Of the rarest of its last steps. The rarer that is, the likelier it has caused a crash."""
        return min((reached[step.feature] for step in seen.script.steps[-8:] if step.target), default=reached.total())

    scripts = [_as_suspect(each, ended) for each in sorted(ended, key=commonness)]
    culprit = crashes(scripts[:1])
    while len(scripts) > 1 and not culprit:
        half = scripts[: len(scripts) // 2]
        scripts = half if crashes(half) else scripts[len(half) :]
        culprit = crashes(scripts) if len(scripts) == 1 else None
    if not culprit:
        return None
    limit = shrink_until()
    return shrinking.shrink(
        culprit, lambda group: [crashes([each]) if time.monotonic() < limit else None for each in group]
    )


def _as_suspect(seen: QueueSighting, all_ended: Sequence[QueueSighting]) -> QueueScript:
    """Its last steps. An edit of any namespace reaches every queue, so it also gets those with which others ended."""
    script = next(reversed(shrinking.shortcuts(seen)), seen.script)
    edits: list[QueueStep] = [step for each in all_ended for step in each.script.steps[-3:] if step.target == NAMESPACE]
    return script.model_copy(update={"steps": [*script.steps, *edits[:1], QueueStep.model_construct(do="rest")]})


def cause_to_avoid(culprit: QueueSighting, reached: Counter[str], avoided: set[str]) -> list[str]:
    """Its tree's first hazard or, without any, the rarest of its steps that is still drawn."""
    hazards = [each for each in HAZARDS if each in culprit.violations[0].facts]
    features = {step.feature for step in culprit.script.steps if step.do in ("change", "remove")} - avoided
    return (hazards or sorted(features, key=lambda feature: reached[feature]))[:1]
