"""When the trees of one stack may change their nodes."""

from concurrent.futures import ThreadPoolExecutor, wait

from conformance.explore.queues import wake_ups


def test_round_waits_for_a_tree_that_seems_stuck_until_that_tree_asks_for_a_round_too(monkeypatch):
    for name, seconds in (("_SECONDS_BETWEEN_ROUNDS", 0), ("_ROUND_SECONDS", 0), ("_SUSPICION_SECONDS", 60)):
        monkeypatch.setattr(wake_ups, name, seconds)
    rounds = wake_ups.WakeUps(lambda: 2)
    rounds.await_round()
    rounds.note_suspicion()
    with ThreadPoolExecutor() as pool:
        held = pool.submit(rounds.await_round)
        assert wait([held], 0.3).not_done
        rounds.await_round()
        held.result(5)
