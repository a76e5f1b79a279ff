"""Where a change to Kueue steers a search of queues."""

from collections import Counter
from typing import get_args

import pytest

from conformance.explore.options import Area
from conformance.explore.queues import configs
from conformance.explore.queues.drawer import Drawer
from conformance.explore.queues.gates import Gates
from conformance.explore.queues.hints import Hints
from conformance.explore.queues.rota import Features, Rota
from conformance.programs.go_changes import ChangedFunction
from conformance.scenario.adapter import adapter_for
from conformance.stack.plan import load_adapter, resolve
from conformance.stack.spec import StackFile

FEATURES = Features.of(
    resolve(StackFile(jobs=["job", "statefulset", "pod"], gang_schedulers=["none"])), Gates(None, {})
)


def hints_of(file, name="Reconcile", edit="return nil"):
    return Hints([ChangedFunction(file, "", name, range(1), frozenset(), edit)])


def turns(rota):
    return [rota.turn_at(place, second) for place in range(rota.places) for second in range(0, 3000, 100)]


@pytest.mark.parametrize(
    ("hints", "area"),
    [
        (hints_of("pkg/cache/scheduler/tas_cache.go"), "topology"),
        (hints_of("pkg/controller/core/workload_controller.go", edit="if r.waitForPodsReady == nil {"), "config"),
        (hints_of("pkg/controller/admissionchecks/multikueue/workload.go", edit="cohort"), "multikueue"),
        (hints_of("pkg/workloadslicing/workloadslicing.go"), "jobs"),
    ],
)
def test_change_points_to_the_area_that_it_names(hints, area):
    assert max(get_args(Area), key=lambda each: hints.weight_of([each])) == area


def test_change_that_names_nothing_points_nowhere():
    hints = hints_of("pkg/util/heap/heap.go")
    assert (hints.weight_of(get_args(Area)), hints.sections, hints.names_metrics) == (0, set(), False)


def test_section_of_the_configuration_that_a_change_names_is_in_each_turn_with_and_without_its_timers():
    hints = hints_of("pkg/cache/queue/afs/entry_penalties.go")
    played = turns(Rota("1", ["config"], 3000, FEATURES, is_compared=True, hints=hints))
    assert all("admissionFairSharing" in turn.setup.config for turn in played)
    assert {configs.depends_on_time(turn.setup) for turn in played} == {False, True}


@pytest.mark.parametrize(
    ("file", "kind"), [("pkg/controller/jobs/statefulset/webhook.go", "statefulset"), ("pkg/util/heap/heap.go", "job")]
)
def test_kind_whose_integration_has_changed_has_most_scripts_and_the_others_some(file, kind):
    rota = Rota("1", ["jobs"], 600, FEATURES, is_compared=True, hints=hints_of(file))
    drawer = Drawer(1, rota, 0, 1, {False: set(), True: set()})
    kinds = Counter(drawer.next_script(rota.turn_at(0, 0), {})[1].job for _ in range(18))
    assert (len(kinds), kinds[kind] >= 12) == (3, True)


@pytest.mark.parametrize(("changed", "searched"), [(1, ["jobset"]), (3, ["jobset", "rayjob", "mpijob"]), (4, [])])
def test_changed_kinds_join_the_search_unless_they_are_many(changed, searched):
    kinds = ["jobset", "rayjob", "mpijob", "trainjob"]
    files = [f"pkg/controller/jobs/{kind}/controller.go" for kind in kinds[:changed]]
    hints = Hints([ChangedFunction(file, "", "Stop", range(1), frozenset(), "") for file in files])
    assert hints.few_changed([adapter_for(load_adapter(kind)) for kind in kinds]) == searched


@pytest.mark.parametrize(
    ("users_own", "turned_on"),
    [({}, {"Slices": True, "SlicesInRacks": True}), ({"SlicesInRacks": False, "Slices": False}, None)],
)
def test_gate_that_a_change_tests_is_on_in_half_the_turns_with_the_one_it_extends(monkeypatch, users_own, turned_on):
    defaults = {"Slices": False, "SlicesInRacks": False, "Racks": True, "Other": False}
    monkeypatch.setattr(Gates, "_loaded", lambda self, gates: defaults | gates)
    edit = "if features.Enabled(features.SlicesInRacks) && features.Enabled(features.Racks) {"
    rota = Rota("1", ["quota"], 600, Features(Gates(None, users_own)), True, hints=hints_of("pkg/a.go", edit=edit))
    assert [rota.turn_at(place, 0).setup.config.get("featureGates") for place in (0, 1)] == [turned_on, None]
