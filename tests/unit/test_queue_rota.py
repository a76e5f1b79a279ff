"""Which areas a search of queues has at which time, and on what stack."""

from typing import get_args

import pytest

from conformance.explore.options import Area
from conformance.explore.queues.gates import Gates
from conformance.explore.queues.rota import Features, Rota
from conformance.model.rules import Rules
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

AREAS = get_args(Area)


def features(job="job", users_own=None, defaults=("DynamicResourceAllocation",), **fields):
    gates = Gates(None, users_own or {})
    gates.defaults = dict.fromkeys(defaults, False)
    return Features(gates, Features.of(resolve(StackFile(jobs=[job])), gates).adapters, **fields)


def turns(rota, seconds):
    return [rota.turn_at(place, second) for place in range(rota.places) for second in range(seconds)]


@pytest.mark.parametrize("budget", [120, 600, 3600])
def test_every_area_has_a_turn_within_the_budget(budget):
    played = turns(Rota("1", AREAS, budget, features()), budget)
    assert {area for turn in played for area in turn.areas} == set(AREAS)
    assert {turn.setup.fair_sharing for turn in played if "quota" in turn.areas} == {False, True}


@pytest.mark.parametrize("area", AREAS)
def test_area_by_itself_meets_both_kinds_of_preemption(area):
    assert {turn.setup.fair_sharing for turn in turns(Rota("1", [area], 600, features()), 600)} == {False, True}


@pytest.mark.parametrize(
    ("stack", "left_out"),
    [
        ({}, set()),
        ({"job": "statefulset"}, {"multikueue"}),
        ({"why_no_workers": "no namespaces"}, {"multikueue"}),
        ({"has_dra": False}, {"devices"}),
        ({"defaults": ()}, {"devices"}),
        (
            {"users_own": {"DynamicResourceAllocation": False, "TopologyAwareScheduling": False}},
            {"devices", "topology"},
        ),
    ],
)
def test_what_the_stack_lacks_is_left_out_with_a_reason(stack, left_out):
    rota = Rota("1", AREAS, 600, features(**stack))
    assert (rota.left_out.keys(), all(rota.left_out.values())) == (left_out, True)
    assert {area for turn in turns(rota, 600) for area in turn.areas} == set(AREAS) - left_out


def test_seed_decides_configurations_that_the_model_has_rules_for():
    first, again = (turns(Rota("1", ["config"], 3000, features()), 3000) for _ in range(2))
    configs = [turn.setup.config for turn in first]
    assert configs == [turn.setup.config for turn in again]
    assert {key for config in configs for key in config} >= {"admissionFairSharing", "waitForPodsReady", "resources"}
    assert all(Rules.of(config).is_plain for config in configs if config)
