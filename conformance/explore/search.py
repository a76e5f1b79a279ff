"""The search: play scripts on a stack, many at a time, and shrink, confirm and merge what they break."""

import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from conformance.errors import HarnessError
from conformance.execution.player import Play, play
from conformance.execution.stacks import Stack
from conformance.explore.findings import CONFIRMATIONS, Finding, OnChange, Sighting
from conformance.explore.scripts import MOST_SETTINGS, draw_scripts
from conformance.history.describe import timeline
from conformance.judging import history_file
from conformance.judging.judge import Judgement, Ruling
from conformance.judging.laws import violations
from conformance.judging.visible import Moment
from conformance.providers.base import MAIN
from conformance.scenario.adapter import Adapter, adapter_for
from conformance.scenario.company import Company
from conformance.scenario.operations import OPERATIONS
from conformance.scenario.script import Script
from conformance.scenario.settings import settings_of
from conformance.stack.spec import Capability
from conformance.stack.timeouts import Pace
from conformance.stack.variant import DEFAULT, Setting, Variant

ROUND = 40
_MAJORITY = CONFIRMATIONS // 2 + 1
SHRINK_SECONDS = 45
# Of the scripts that have all the features of an earlier finding, one in this many is played all the same.
_REVISIT = 5


Observation = Sighting[Script]


class ScriptRunner:
    """Plays each script as a scenario of its own, `width` at a time."""

    def __init__(self, stack: Stack, width: int, variant: Variant = DEFAULT) -> None:
        self.plan = stack.plan
        self.variant = variant
        self.width = width
        self.played = 0
        self.missed: dict[str, str] = {}
        """By its key, why a script that broke nothing was not played whole."""
        self.any_held = False
        """Whether a script was played whole and broke nothing."""
        self.observations: list[Observation] = []
        """Of every play, whatever it was for."""
        self.secrets: list[str] = []
        self.traces: dict[str, list[list[Moment]]] | None = None
        """While this is set, it gets a trace of each play, by the script's key."""
        self.is_closed = False
        self._stack = stack
        self._pool = ThreadPoolExecutor(width)

    def close(self) -> None:
        self.is_closed = True
        self._pool.shutdown(cancel_futures=True)

    def play_all(
        self, scripts: Sequence[Script], pace: Pace, deadline: float = float("inf"), alone: bool = False
    ) -> list[Observation | None]:
        """They share a gang scheduler. None begins after `deadline`.

        One that would disturb others runs alone, or in the company of those that need the same disturbance.
        """

        def in_time(index: int) -> Observation | None:
            return self._try(scripts[index], pace, None) if time.monotonic() < deadline else None

        apart: dict[object, list[int]] = defaultdict(list)
        harmless = [index for index, script in enumerate(scripts) if not alone and not script.disturbs_others]
        for index in (index for index in range(len(scripts)) if index not in harmless):
            apart[(None if alone else scripts[index].disturbance) or index].append(index)
        done = dict(zip(harmless, self._pool.map(in_time, harmless), strict=True))
        for alike in apart.values():
            for first in range(0, len(alike), self.width):
                if time.monotonic() < deadline:
                    members = alike[first : first + self.width]
                    done.update(zip(members, self._play_together([scripts[i] for i in members], pace), strict=True))
        return [done.get(index) for index in range(len(scripts))]

    def _play_together(self, scripts: Sequence[Script], pace: Pace) -> list[Observation | None]:
        company = Company(len(scripts))

        def as_member(script: Script) -> Observation | None:
            with company.membership():
                return self._try(script, pace, company)

        return list(self._pool.map(as_member, scripts))

    def _try(self, script: Script, pace: Pace, company: Company | None) -> Observation | None:
        result = self._play(script, pace, company=company)
        if result.judgement:
            return self._observe(script, result, result.judgement)
        if result.missed:
            self.missed[script.key] = result.missed
        else:
            self.any_held = True
        return None

    def _play(self, script: Script, pace: Pace, **options: Any) -> Play:
        lease = self._stack.lease(Setting(script.gang_scheduler, self.variant), True)
        self.secrets = lease.clusters[MAIN].endpoint.secrets()
        result = play(
            script,
            self._stack,
            pace,
            self.variant,
            on_wait=self._check_open,
            compared=self.traces is not None,
            **options,
        )
        if self.traces is not None:
            self.traces.setdefault(script.key, []).append(result.trace)
        self.played += 1
        if result.late_crash and not (result.judgement and result.judgement.rulings[0].failure.kind == "crash"):
            crash = result.late_crash.rulings[0].broken_law
            if not any(crash in seen.violations for seen in self.observations):
                self._observe(script, result, result.late_crash)
        return result

    def _check_open(self, step: str) -> None:
        if self.is_closed:
            raise HarnessError("the search has ended")

    def _observe(self, script: Script, result: Play, judgement: Judgement) -> Observation:
        recording = judgement.recording
        # The script's own expectation holds only if the controllers had settled before its last operation.
        breaches = {each.step for each in violations(replace(recording, expectation=None)) if each.is_final}

        def is_conclusive(ruling: Ruling) -> bool:
            return ruling.failure.kind == "crash" or ruling.broken_law.step in breaches

        # What is not known comes first, and of that what one sighting proves.
        rulings = sorted(judgement.rulings, key=lambda ruling: (bool(ruling.known), not is_conclusive(ruling)))
        first, broken = rulings[0], [ruling.broken_law for ruling in rulings]
        played = script.up_to(max(0, len(result.player.step_starts) - 1))  # the submission is no step of a script
        seen = Observation(played, broken, first.known, first.component, [], result.log_errors, is_conclusive(first))
        seen.because = first.because
        seen.details = {
            # A fault is noted a moment after it has struck.
            "timeline": lambda: timeline(sorted(recording.history.entries, key=lambda entry: entry.seconds), None),
            "history": lambda: history_file.dump(recording, f"explore/{script.job}/{script.gang_scheduler}"),
        }
        self.observations.append(seen)
        return seen


def features(script: Script, adapter: Adapter) -> frozenset[str]:
    """What a script is made of. All the ways of stopping a job count as one, and so do all the ways of starting it."""
    topics = {name: setting.topic for name, setting in settings_of(adapter).items()}
    found = {script.job, script.gang_scheduler, *(["queue"] if script.queue != "none" else [])}
    found |= {topics[name] for name in script.start} - {"suspend", "size", "cpu"}
    for step in script.steps:
        found.update(OPERATIONS[step.do].features)
        for name, value in step.set.items():
            if name == "suspend":
                found.add("stop" if value else "start")
            else:
                found.add(f"edit {topics[name]}")
    return frozenset(found)


def shrink(seen: Observation, play_all: Callable[[Sequence[Script]], list[Observation | None]]) -> Observation:
    """Tries leaving out each part, all at once, and then leaving out together those that were not needed."""

    def same(observations: list[Observation | None]) -> list[Observation | None]:
        return [each if each and each.identity == seen.identity else None for each in observations]

    while parts := list(seen.script.parts()):
        results = same(play_all([seen.script.without([part]) for part in parts]))
        if not (unneeded := [part for part, result in zip(parts, results, strict=True) if result]):
            break
        counts = range(len(unneeded), 1, -1)
        together = same(play_all([seen.script.without(unneeded[:count]) for count in counts]))
        seen = min(filter(None, [*together, *results]), key=lambda each: len(list(each.script.parts())))
    return seen


class Search:
    """Plays scripts until the budget is spent, and keeps one finding for each symptom."""

    most_settings = MOST_SETTINGS

    def __init__(self, runner: ScriptRunner, on_change: OnChange) -> None:
        self.findings: list[Finding[Script]] = []
        self._runner = runner
        self._timeouts = runner.plan.timeouts
        self._on_change = on_change
        pairs = itertools.product(runner.plan.gang_schedulers, runner.plan.adapters)
        self._adapters = {(gang, job): adapter_for(runner.plan.adapter(job, gang)) for gang, job in pairs}
        self.began = time.monotonic()

    def explore(self, seed: int, budget: float, fail_fast: bool = False) -> None:
        """Nothing is begun after `budget` seconds but the confirmation of what has been seen."""
        deadline = self.began + budget
        for scripts in self._rounds(seed):
            for seen in self._play_round(scripts, deadline):
                if not self._merge(seen):
                    self._follow_up(seen, deadline)
                if fail_fast and any(each.fails for each in self.findings):
                    return
            self.record_the_rest()
            self._on_change(None)
            if self._is_over(deadline):
                return

    def _is_over(self, deadline: float) -> bool:
        return time.monotonic() > deadline

    def replay(self, script: Script, times: int) -> bool:
        results = [each for each in self._runner.play_all([script] * times, self._timeouts.thorough) if each]
        self._record_each(results, times)
        return bool(results)

    def _rounds(self, seed: int) -> Iterator[list[Script]]:
        for number, ((gang_scheduler, _), adapter) in enumerate(itertools.cycle(self._adapters.items())):
            drawn = draw_scripts(adapter, gang_scheduler, seed * 1_000_003 + number, ROUND * 2, self.most_settings)
            fresh = [each for i, each in enumerate(drawn) if not i % _REVISIT or not self._resembles_finding(each)]
            # Nothing else can run while a controller is down, so a round has room for only one such script.
            scripts = [script for script in fresh if not script.restarts][:ROUND]
            if Capability.RESTARTS in self._runner.plan.provider.capabilities:
                scripts += [script for script in fresh if script.restarts][:1]
            yield scripts

    def _play_round(self, scripts: Sequence[Script], deadline: float) -> list[Observation]:
        seen = filter(None, self._runner.play_all(scripts, self._timeouts.quick, deadline))
        return sorted(seen, key=lambda each: len(list(each.script.parts())))

    def _features(self, script: Script) -> frozenset[str]:
        return features(script, self._adapters[script.gang_scheduler, script.job])

    def _resembles_finding(self, script: Script) -> bool:
        has = self._features(script)
        return any(finding.repeats and finding.features <= has for finding in self.findings)

    def _merge(self, seen: Observation) -> bool:
        """One cause is assumed for one known failure or crash, or for one symptom from the same features."""
        has = self._features(seen.script) | {"queue", "stop", "start"}
        for finding in sorted(self.findings, key=lambda each: not each.repeats):
            if finding.observation.identity != seen.identity:
                continue
            if not (seen.known or seen.crash or finding.features <= has):
                continue
            # A crash ends every script that is being played, so each is tried until one brings it back.
            deserves_a_try = seen.conclusive and not finding.replays
            deserves_a_try |= not finding.tries or (finding.times_observed + 1) % _REVISIT == 0
            if deserves_a_try and not finding.repeats:
                return False
            finding.times_observed += 1
            return True
        return False

    def _follow_up(self, seen: Observation, deadline: float) -> None:
        # Most sightings that do not come again are a controller that was slow, and are not worth shrinking.
        quickly = self._play_again(seen, self._timeouts.quick)
        if quickly.replays < 2:
            self._record(quickly)
            return
        limit = min(deadline, time.monotonic() + SHRINK_SECONDS)
        small = shrink(seen, lambda scripts: self._runner.play_all(scripts, self._timeouts.quick, limit, seen.crash))
        finding = self._play_again(small, self._timeouts.thorough)
        if not finding.repeats and small is not seen:  # what was left out may have made a race likelier
            finding = max(self._play_again(seen, self._timeouts.thorough), finding, key=_weight)
        self._record(finding)

    def _play_again(self, seen: Observation, pace: Pace) -> Finding[Script]:
        """CONFIRMATIONS times, unless the first plays rule out that it comes again in most."""
        again: list[Observation] = []
        tries = 0
        for times in (_MAJORITY, CONFIRMATIONS - _MAJORITY):
            results = self._runner.play_all([seen.script] * times, pace, alone=seen.crash)
            again += [each for each in results if each and each.identity == seen.identity]
            tries += times
            if not again:
                break
        best = max([*again, seen], key=lambda each: each.conclusive)
        return self._finding(best, len(again), tries)

    def _finding(self, seen: Observation, replays: int, tries: int) -> Finding[Script]:
        return Finding(seen, self._features(seen.script), replays, tries, time.monotonic() - self.began)

    def _record(self, finding: Finding[Script]) -> None:
        """Of the findings with one symptom that do not repeat, only the weightiest is kept."""
        identity = finding.observation.identity
        rivals = [each for each in self.findings if not each.repeats and each.observation.identity == identity]
        best = max([*rivals, finding], key=_weight)
        best.times_observed = sum(each.times_observed for each in (*rivals, finding))
        self.findings = [*(each for each in self.findings if each not in rivals), best]
        if best is finding:
            self._on_finding(finding)

    def _on_finding(self, finding: Finding[Script]) -> None:
        finding.fill_in()
        self._on_change(finding)

    def _record_each(self, observations: Sequence[Observation], tries: int) -> None:
        """A finding for each thing that one script broke, in its `tries` plays."""
        groups: dict[str, list[Observation]] = {}
        for seen in observations:
            groups.setdefault(seen.identity, []).append(seen)
        for same in groups.values():
            best = max(same, key=lambda each: each.conclusive)
            self.findings.append(self._finding(best, len(same), max(len(same), tries)))
            self._on_finding(self.findings[-1])

    def record_the_rest(self) -> None:
        """What was seen and not followed up: while something else was shrunk or replayed, or as the search ended."""
        while self._runner.observations:
            seen = self._runner.observations.pop()
            same = [each for each in self.findings if each.observation.identity == seen.identity]
            if not same or (seen.conclusive and not any(each.confirmed for each in same)):
                self._record(self._finding(seen, 0, 0))


def _weight(finding: Finding[Script]) -> tuple[bool, bool, int, int]:
    return finding.repeats, finding.confirmed, finding.replays, finding.tries
