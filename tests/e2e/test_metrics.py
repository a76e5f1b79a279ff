"""A user's own suite reads Kueue's metrics and its visibility API."""

import pytest

from conformance.providers.local import isolation

SUITE = """
    from conformance import WITH_METRICS, Capability, requirement

    OPTIONS = {"variant": WITH_METRICS, "needs": [Capability.METRICS]}

    @requirement("own.right", "Waiting Workloads are counted and listed.", **OPTIONS)
    def test_right(scenario):
        queue = scenario.queue(pods=0)
        low, high = scenario.workload(queue, priority=0), scenario.workload(queue, priority=1)
        for each in (low, high):
            each.wait_unadmitted("quota")
        scenario.metrics.wait("kueue_pending_workloads", 2, cluster_queue=queue.cluster_queue.name)
        listing = scenario.metrics.pending(queue)
        assert [each.name for each in listing.items] == [high.stored.name, low.stored.name], listing
        assert [each.name for each in scenario.metrics.pending(queue, local=True, offset=1).items] == [low.stored.name]

    @requirement("own.wrong", "An empty queue counts a Workload.", **OPTIONS)
    def test_wrong(scenario):
        scenario.metrics.wait("kueue_pending_workloads", 1, cluster_queue=scenario.queue().cluster_queue.name)
"""


@pytest.mark.nightly
def test_suite_reads_a_gauge_and_the_pending_workloads(user):
    if why := isolation.why_no_own_root():
        pytest.skip(why)
    suite = user.write("suite/test_own.py", SUITE).parent
    run = user.run(f"--suite={suite}", "--job=job", "--gang-scheduler=none", "--only=own.*")
    assert (run.outcomes("own.right"), run.outcomes("own.wrong")) == ({"passed"}, {"failed"}), run.output
    (wrong,) = run.results("own.wrong")
    assert (wrong["component"], wrong["message"].endswith("it is 0")) == ("kueue", True), wrong["message"]
