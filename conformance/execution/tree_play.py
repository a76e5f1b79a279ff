"""A queue script as the body of a test, and what any play of one goes on past."""

from conformance.errors import HarnessError, NotRunnable, Violation
from conformance.execution.player import Player
from conformance.execution.scenario_run import ScenarioRun
from conformance.judging import metrics_law
from conformance.judging.judge import Ruling
from conformance.scenario.queue_script import QueueScript
from conformance.scenario.targets import Targets
from conformance.stack.timeouts import Pace

STATUS_LAW = "always.status-adds-up"


def is_of_a_status(ruling: Ruling) -> bool:
    return ruling.broken_law.law in (STATUS_LAW, metrics_law.LAW.id)


def leaves_tree_at_work(ruling: Ruling) -> bool:
    """A known defect in a status changes no decision, so it need not cost the rest of the script."""
    return bool(ruling.known) and is_of_a_status(ruling)


def play_in_test(run: ScenarioRun, script: QueueScript) -> list[str]:
    """The end of the test reports the law at which it has stopped, as it reports any other."""
    __tracebackhide__ = True
    scenario, timeouts = run.scenario, run.scenario.workspace.timeouts
    if why := _why_not_playable(run, script):
        raise HarnessError(f"the script cannot be played in this test: {why}")
    targets = Targets(scenario)
    player = Player(run, targets)
    # Nothing is played again to confirm it, and other tests keep Kueue busy. So Kueue may lag for far longer.
    run.intent["max_lag"] = timeouts.stuck
    run.on_wait.append(targets.tree.during_wait)
    pace = Pace(timeouts.pause, timeouts.step)
    judgement = player.play(script.operations, pace, lambda: targets.tree.open(script), leaves_tree_at_work)
    if not judgement:
        _refuse_empty_play(player, script)
        return []
    run.intent["expectation"] = judgement.recording.expectation
    if unknown := [each for each in judgement.rulings if not each.known or not each.violation]:
        raise Violation("[workload.laws-hold] every law holds at each pause of the script", unknown[0].failure.message)
    return [each.violation.law for each in judgement.rulings if each.violation]


def _refuse_empty_play(player: Player, script: QueueScript) -> None:
    """A drawn script only guesses who has quota, so some of its steps find nothing to act on. Most must."""
    if player.broke_off:
        raise NotRunnable(f"the script broke off at its operation {len(player.step_starts)}: {player.broke_off}")
    if player.missed and 2 * player.untaken > len(script.steps):
        raise NotRunnable(f"{player.untaken} steps of the script could not be taken. The first: {player.missed[1]}")


def _why_not_playable(run: ScenarioRun, script: QueueScript) -> str | None:
    scenario, setup = run.scenario, script.setup
    if setup.workers or setup.has_faults or setup.config or any(step.do == "restart" for step in script.steps):
        return "only `explore --replay` gives it its configuration, workers, faults and restarts"
    if script.fair_sharing and run.recording().queue_rules.fair_strategies is None:
        return "it needs a variant with fair sharing"
    return f"it is for the job kind {script.job}" if script.job not in (None, scenario.adapter.name) else None
