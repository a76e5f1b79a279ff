"""The library of faults keeps up with the requirements."""

from conformance import MUST
from conformance.registry import load_registry
from mutants.faults import EXCEPTIONS, FAULTS

REGISTRY = load_registry()
MUSTS = {id for id, requirement in REGISTRY.requirements.items() if requirement.level == MUST}


def test_every_must_has_a_fault_or_a_stated_exception():
    aimed_at = {fault.id for fault in FAULTS if not any(word.startswith("--use") for word in fault.options)}
    assert MUSTS - aimed_at == set(EXCEPTIONS)
    assert all(EXCEPTIONS.values())
    assert len(EXCEPTIONS) <= len(MUSTS) / 10


def test_every_fault_names_one_test_and_has_it_to_itself():
    assert [f.test for f in FAULTS if (f.id, f.test.partition("/")[2]) not in REGISTRY.functions] == []
    assert len({(fault.name, fault.options) for fault in FAULTS}) == len(FAULTS)
