"""The search: draw scripts, play them, and shrink, confirm and merge what they find."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from conformance.explore.machine import draw_scripts
from conformance.explore.script import ON_A_POD, READMISSIONS, Script
from conformance.explore.script_runner import QUICK, THOROUGH, Observation, QuietPeriods, ScriptRunner
from conformance.explore.settings import settings_of
from conformance.scenario.adapter import Adapter, adapter_for
from conformance.stack.providers import Capability

ROUND = 40
CONFIRMATIONS = 5
SHRINK_SECONDS = 45
# Of the scripts that have all the ingredients of an earlier finding, one in this many is played all the same.
_REVISIT = 5


@dataclass
class Finding:
    """A broken law, the shortest script known to break it, and how often that repeats."""

    observation: Observation
    ingredients: frozenset[str]
    replays: int
    """How many of its `tries` broke the same thing."""
    tries: int
    seconds: float
    times_observed: int = 1

    @property
    def confirmed(self) -> bool:
        return 0 < self.replays == self.tries


def ingredients(script: Script, adapter: Adapter) -> frozenset[str]:
    """What a script is made of. All the ways of stopping a job count as one, and so do those of starting it."""
    job_settings = settings_of(adapter)
    found = {script.job, script.gang_scheduler, *(["queue"] if script.queue != "none" else [])}
    found |= {
        job_settings[name].topic
        for name in script.start
        if name not in ("suspend", "size") and job_settings[name].topic != "cpu"
    }
    for step in script.steps:
        found |= {f"edit {job_settings[name].topic}" for name in step.set if name != "suspend"}
        found |= {step.do} & {*ON_A_POD, "finish", "restart", "add-job", "lose-node", "taint-flavor"}
        again = step.do in READMISSIONS
        if again or step.do == "drain" or step.set.get("suspend"):
            found.add("stop")
        if again or step.do == "release" or step.set.get("suspend") is False:
            found.add("start")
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

    def __init__(self, runner: ScriptRunner, on_change: Callable[[Finding | None], None]) -> None:
        """`on_change` is called with each new finding, and with None after each round."""
        self.findings: list[Finding] = []
        self._runner = runner
        self._on_change = on_change
        pairs = itertools.product(runner.plan.gang_schedulers, runner.plan.adapters)
        self._adapters = {(gang, job): adapter_for(runner.plan.adapter(job, gang)) for gang, job in pairs}
        self.began = time.monotonic()

    @property
    def has_new_finding(self) -> bool:
        return any(each.confirmed and not each.observation.known for each in self.findings)

    def explore(self, seed: int, budget: float, fail_fast: bool = False) -> None:
        """Nothing is begun after `budget` seconds but the confirmation of what was being shrunk."""
        deadline = self.began + budget
        for scripts in self._rounds(seed):
            seen = filter(None, self._runner.play_all(scripts, QUICK, deadline))
            for observation in sorted(seen, key=lambda each: len(list(each.script.parts()))):
                if not self._merge(observation):
                    self._shrink_and_confirm(observation, deadline)
                if fail_fast and self.has_new_finding:
                    return
            self._on_change(None)
            if time.monotonic() > deadline:
                return

    def replay(self, script: Script, times: int) -> bool:
        results = [each for each in self._runner.play_all([script] * times, THOROUGH) if each]
        if results:
            self._record(results[0], sum(each.identity == results[0].identity for each in results), times)
        return bool(results)

    def _rounds(self, seed: int) -> Iterator[list[Script]]:
        plan = self._runner.plan
        for number, ((gang_scheduler, _), adapter) in enumerate(itertools.cycle(self._adapters.items())):
            drawn = draw_scripts(adapter, gang_scheduler, seed * 1_000_003 + number, ROUND * 2)
            fresh = [
                script for i, script in enumerate(drawn) if not i % _REVISIT or not self._resembles_finding(script)
            ]
            # Nothing else can run while a controller is down, so a round has room for only one such script.
            scripts = [script for script in fresh if not script.restarts][:ROUND]
            if Capability.RESTARTS in plan.provider.capabilities:
                scripts += [script for script in fresh if script.restarts][:1]
            yield scripts

    def _ingredients(self, script: Script) -> frozenset[str]:
        return ingredients(script, self._adapters[script.gang_scheduler, script.job])

    def _resembles_finding(self, script: Script) -> bool:
        has = self._ingredients(script)
        return any(finding.confirmed and finding.ingredients <= has for finding in self.findings)

    def _merge(self, seen: Observation) -> bool:
        """One cause is assumed for one known failure, or for one symptom from the same ingredients."""
        has = self._ingredients(seen.script) | {"queue", "stop", "start"}
        for finding in self.findings:
            if finding.observation.identity == seen.identity and (seen.known or finding.ingredients <= has):
                finding.times_observed += 1
                return finding.confirmed or finding.times_observed % _REVISIT != 0
        return False

    def _shrink_and_confirm(self, seen: Observation, deadline: float) -> None:
        runner, alone = self._runner, seen.crash
        if time.monotonic() > deadline:
            self._record(seen, 0, 0)
            return
        # Most sightings that do not come again are a controller that was slow, and are not worth shrinking.
        if (times := len(self._play_again(seen, 2, QUICK))) < 2:
            self._record(seen, times, 2)
            return
        limit = min(deadline, time.monotonic() + SHRINK_SECONDS)
        small = shrink(seen, lambda scripts: runner.play_all(scripts, QUICK, limit, alone))
        again = self._play_again(small, CONFIRMATIONS, THOROUGH)
        self._record(again[0] if again else small, len(again), CONFIRMATIONS)

    def _play_again(self, seen: Observation, times: int, quiet_periods: QuietPeriods) -> list[Observation]:
        results = self._runner.play_all([seen.script] * times, quiet_periods, alone=seen.crash)
        return [each for each in results if each and each.identity == seen.identity]

    def _record(self, seen: Observation, replays: int, tries: int) -> None:
        finding = Finding(seen, self._ingredients(seen.script), replays, tries, time.monotonic() - self.began)
        kept = [each for each in self.findings if each.confirmed or each.observation.identity != seen.identity]
        self.findings = [*kept, finding]
        self._on_change(finding)
