"""The library of faults keeps up with the requirements."""

import pytest

from conformance import MUST
from conformance.registry import conformance_tests, load_registry
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile
from mutants.fault import runs
from mutants.faults import EXCEPTIONS, FAULTS, shapes

REGISTRY = load_registry()


def test_every_requirement_has_a_fault_or_a_stated_exception():
    assert set(REGISTRY.requirements) - {fault.id for fault in FAULTS} == {id for id in EXCEPTIONS if "/" not in id}
    assert all(EXCEPTIONS.values())


def test_no_must_relies_on_a_real_defect_to_be_seen_failing():
    musts = {id for id, requirement in REGISTRY.requirements.items() if requirement.level == MUST}
    assert musts - {fault.id for fault in FAULTS if not fault.defect} == {"mpijob.runs-mpi"}


def test_every_fault_and_exception_names_a_test():
    named = [*(fault.test for fault in FAULTS), *(test for test in EXCEPTIONS if "/" in test)]
    assert [test for test in named if test.partition("/")[::2] not in REGISTRY.functions] == []


def test_each_fault_has_its_test_to_itself_in_a_run_with_its_options():
    assert sorted(id(fault) for run in runs(FAULTS) for fault in run) == sorted(map(id, FAULTS))
    for run in runs(FAULTS):
        assert len({fault.name for fault in run}) == len(run)
        assert len({fault.options for fault in run}) == 1


@pytest.mark.parametrize("job", [shapes.GATED, shapes.ENDLESS])
def test_each_must_of_a_gated_kind_and_of_an_endless_one_has_a_fault(job):
    plan = resolve(StackFile(jobs=[job]))
    tests = (test for test in conformance_tests(REGISTRY.cases, plan) if not test.unsupported(plan))
    musts = {test.requirement.id for test in tests if test.case.level == MUST}
    assert musts - {fault.id for fault in FAULTS if fault.job == job and not fault.defect} == set()
