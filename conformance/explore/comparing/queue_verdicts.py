"""Whether the other build has a finding of `--queues` too: by what it has shown so far, or else by replays."""

import itertools
from collections.abc import Callable, Collection, Sequence
from functools import partial

from conformance.explore.comparing import verdicts
from conformance.explore.findings import CONFIRMATIONS, Finding, Sighting
from conformance.explore.queues import shrinking
from conformance.explore.queues.playing import Outcome, QueueSighting
from conformance.explore.queues.rota import Turn
from conformance.explore.queues.runner import QueueRunner
from conformance.explore.queues.runner_pool import RunnerPool
from conformance.scenario.queue_script import QueueScript

Replay = Callable[[QueueRunner, QueueSighting, Sequence[QueueScript]], list[Outcome]]
"""Plays each script in search of that sighting."""


class QueueVerdicts:
    """Any thread may call it."""

    def __init__(
        self,
        here: RunnerPool,
        there: RunnerPool,
        known_there: Collection[str],
        replay: Replay,
        can_play: Callable[[QueueRunner], bool],
    ) -> None:
        """`known_there` has the IDs of the known failures that apply to the other build."""
        self._here, self._there = here, there
        self._known_there = known_there
        self._replay = replay
        self._can_play = can_play
        self._seen_there: set[str] = set()
        """The IDs of known failures, and the symptoms of crashes."""
        self._in_compared_scripts: dict[str, QueueSighting] = {}
        """By the ID of a known failure, a sighting of it in a script that the other build has played as far."""

    def note(self, ours: Outcome, theirs: Outcome) -> None:
        """Of one script on both builds."""
        if theirs.sighting and theirs.sighting.crash:
            self._seen_there.add(theirs.sighting.symptom)
        self._seen_there.update(_by_known_failure(theirs))
        if len(theirs.trace) >= len(ours.trace):
            self._in_compared_scripts |= _by_known_failure(ours)
        if ours.sighting and theirs.sighting and not ours.sighting.crash:
            ours.sighting.is_on_both = ours.sighting.symptom == theirs.sighting.symptom

    def was_seen_there(self, seen: Sighting[QueueScript]) -> bool:
        is_crash_of_both = isinstance(seen, QueueSighting) and seen.symptom in self._seen_there
        return seen.is_on_both or is_crash_of_both or bool(seen.known and seen.known.id in self._seen_there)

    def is_known_of_both(self, seen: Sighting[QueueScript]) -> bool:
        return bool(seen.known and seen.known.id in self._known_there)

    def settle_known(self, finding: Finding[QueueScript]) -> None:
        """Its entry is believed unless a script has spoken against it, since replays may need stacks of their own."""
        seen = self._in_compared_scripts.get(finding.observation.identity)
        if seen and not self.was_seen_there(seen):
            finding.observation = seen
        else:
            finding.against = "both"

    def settle_by_replays(self, finding: Finding[QueueScript]) -> None:
        seen = finding.observation
        assert isinstance(seen, QueueSighting)
        turn, whole = self._here.turn_for(seen.script), [seen.script] * CONFIRMATIONS
        scripts = whole if finding.repeats else shrinking.shortcuts(seen)[:3] or [seen.script]
        with self._there.using(turn) as runner:
            there = partial(self._shows, runner, seen)
            if not self._can_play(runner):
                finding.against = "both" if seen.violations[0].symptom_id == "first" else "new"
            elif self.is_known_of_both(seen):
                is_new = not any(there(scripts)) and self._is_steady_here_alone(seen, scripts, turn, runner)
                finding.against = "new" if is_new else "both"
            elif verdicts.is_rare(finding):
                with self._here.using(turn) as here:
                    verdicts.settle(finding, lambda: sum(self._shows(here, seen, whole)), lambda: sum(there(whole)))
            else:  # one that was not replayed here may have a long script
                again = whole if finding.repeats else whole[:2]
                finding.against = "both" if any(there(scripts)) or any(there(again)) else "new"

    def _is_steady_here_alone(
        self, seen: QueueSighting, scripts: Sequence[QueueScript], turn: Turn, there: QueueRunner
    ) -> bool:
        """Whether one of the scripts shows it every time here, and never there."""
        with self._here.using(turn) as here:
            script = next(itertools.compress(scripts, self._shows(here, seen, scripts)), None)
            again = [script] * CONFIRMATIONS if script else []
            is_steady = bool(again) and all(self._shows(here, seen, again))
        return is_steady and not any(self._shows(there, seen, again * 2))

    def _shows(self, runner: QueueRunner, seen: QueueSighting, scripts: Sequence[QueueScript]) -> list[bool]:
        """By its symptom, since a defect may be a known failure of only one of the builds.

        A play that is lost on the other build must not make a finding new. The search exits 3 for it.
        """
        is_other = runner in self._there.started
        shown = []
        for outcome in self._replay(runner, seen, scripts):
            others = [each for each in (*outcome.passed, outcome.sighting) if each]
            titles = {each.symptom if each.crash else law.title for each in others for law in each.violations}
            shown.append(seen.symptom in titles or (is_other and outcome.is_lost))
        return shown


def _by_known_failure(outcome: Outcome) -> dict[str, QueueSighting]:
    return {seen.known.id: seen for seen in (*outcome.passed, outcome.sighting) if seen and seen.known}
