"""Scenarios that exist to be timed."""

from conformance import Scenario, requirement


@requirement("load.held", "A held job runs once it is admitted.")
def test_held_then_admitted(scenario: Scenario) -> None:
    queue = scenario.queue(held=True)
    job = scenario.submit(queue=queue)
    job.assert_held()
    queue.release()
    job.wait_running()
    job.assert_on_flavor(queue.flavor)


@requirement("load.gang", "A large gang runs whole.", cases={"50": 50, "500": 500})
def test_large_gang(scenario: Scenario, case: int) -> None:
    job = scenario.submit(queue=scenario.queue(), size=case - 1)
    assert len(job.wait_running()) == case
