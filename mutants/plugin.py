"""Injects each test's fault. MUTANTS holds their places in the library."""

import os
from collections.abc import Generator

import pytest

from conformance import Scenario
from conformance.plugin.worker import conformance_test_of
from mutants.faults import FAULTS


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, object, object]:
    test, scenario = conformance_test_of(pyfuncitem), pyfuncitem.funcargs["scenario"]
    assert test
    assert isinstance(scenario, Scenario)
    (fault,) = (fault for place in os.environ["MUTANTS"].split() if (fault := FAULTS[int(place)]).name == test.name)
    with fault.injection(scenario):
        return (yield)
