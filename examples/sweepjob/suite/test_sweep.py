"""A promise of SweepJob's own."""

from conformance import Scenario, requirement


@requirement("sweep.failure-stops-trials", "When one trial fails, the other trials are stopped.", features=["x-sweep"])
def test_failed_trial_stops_the_others(scenario: Scenario) -> None:
    job = scenario.submit(queue=scenario.queue(), size=3)
    job.wait_running()
    job.set_pods("failed", job.pods("trials")[:1])
    job.wait_reports("failed")
    job.wait_no_pods("the other trials are stopped")
