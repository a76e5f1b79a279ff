"""A program that only tests about gangs need is stopped for the others, and the report says so."""

import pytest

pytestmark = pytest.mark.shares_stack

SUITE = """
    from conformance import requirement

    @requirement("own.status", "The PodGroup of a running job says so.")
    def test_status(scenario):
        scenario.submit().pod_group.wait_until("it is Running", lambda group: group.get("status.phase") == "Running")
"""


def test_it_is_stopped_and_comes_back_for_a_users_test(user):
    without = user.run("--only=adapter.one-workload/*/coscheduling", "--keep-histories")
    assert without.outcomes() == {"passed"}, without.output
    assert [each for each in without.report["deviations"] if "coscheduling-controller: it is stopped" in each]
    histories = "".join(path.read_text() for path in without.out.glob("history/*.json"))
    assert ('"kind": "PodGroup"' in histories, '"writer": "coscheduling-controller"' in histories) == (True, False)
    user.write("suite/test_own.py", SUITE)
    own = user.run("--suite=suite", "--only=own.*", "--keep-histories")
    assert own.outcomes() == {"passed"}, own.output
    assert '"writer": "coscheduling-controller"' in (own.out / own.results()[0]["history"]).read_text()
