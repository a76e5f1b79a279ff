"""Which tests go without the programs that only tests about gangs need."""

import pytest

from conformance.registry import conformance_tests, load_registry
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

CONTROLLER = "coscheduling-controller"
OWN = """
    from conformance import requirement

    @requirement("quota.own", "It may read the status of a PodGroup.")
    def test_own(scenario):
        scenario.submit().wait_running()
"""


def going_without(suites=(), **fields):
    tests = conformance_tests(load_registry(suites).cases, resolve(StackFile(**fields)))
    return [test for test in tests if test.setting.without]


def test_only_shipped_tests_that_are_not_about_gangs_go_without(user):
    tests = going_without([user.write("suite/test_own.py", OWN).parent])
    ids = {test.requirement.id for test in tests}
    assert {test.setting.without for test in tests} == {frozenset([CONTROLLER])}
    assert {"suspend.no-pods", "quota.preempt"} <= ids
    assert not ids & {"quota.own", "recovery.gang-scheduler", "recovery.lost-reply"}
    assert "gang" not in {test.requirement.profile for test in tests}


@pytest.mark.parametrize(
    "fields",
    [
        {"provider": "kind"},
        {"gang_schedulers": ["none"]},
        {"use": {"coscheduling": "v0.33.5"}},
        {"binaries": {CONTROLLER: "/bin/true"}},
        {"args": {CONTROLLER: ["--workers=2"]}},
        {"jobs": ["tfjob"]},
        {"proxy": [CONTROLLER]},
    ],
)
def test_what_the_user_has_chosen_or_an_operator_needs_always_runs(fields):
    assert going_without(**fields) == []
