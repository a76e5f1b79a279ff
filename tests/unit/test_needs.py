"""The shipped tests declare what they need of a provider."""

from conformance import Capability
from conformance.registry import load_registry


def test_pods_are_evicted_only_where_no_kubelet_undoes_it():
    registry = load_registry()
    evicting = [
        case
        for case in registry.cases
        if "evict_pod" in registry.functions[case.requirement.id, case.name].__code__.co_names
    ]
    assert evicting
    assert [case.requirement.id for case in evicting if Capability.SIMULATED_NODES not in case.needs] == []
