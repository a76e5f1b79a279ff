"""Queue scripts without a cluster: what is drawn, their replay files, shrinking, the picture, and merging shards."""

import json
from collections import Counter
from dataclasses import replace
from typing import get_args

import pytest
from queue_states import cohort, queue, running, state, waiting

from conformance.cli import main
from conformance.errors import UsageError
from conformance.explore.findings import Finding
from conformance.explore.options import Area
from conformance.explore.output import Exploration, save
from conformance.explore.queues import likeness, shrinking
from conformance.explore.queues.gates import Gates
from conformance.explore.queues.picture import picture
from conformance.explore.queues.playing import QueueSighting
from conformance.explore.queues.rota import Features, Rota
from conformance.explore.queues.scripts import STEPS, draw_script
from conformance.explore.queues.values import STATUS
from conformance.explore.scripts import Replay
from conformance.judging.law import LawViolation
from conformance.model.rules import DEVICE_GATES, ELASTIC_GATE
from conformance.scenario.queue_script import ON_A_TREE, QueueScript
from conformance.scenario.short_form import KINDS, manifest_of
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile

SCHEMAS = {each: {"properties": {"newField": {"type": "string", "enum": ["New"]}}} for each in ("ClusterQueue", STATUS)}
GATES = Gates(None, {})
GATES.defaults = dict.fromkeys([*DEVICE_GATES, ELASTIC_GATE], False)
FEATURES = replace(Features.of(resolve(StackFile(jobs=["job"])), GATES), why_no_workers=None)
VIOLATION = LawViolation("always.no-idle-quota", "a Workload waits though it fits", "<b>w1</b>", "fits")


def drawn(area, count=60, **options):
    rota = Rota("1", [area], 600, FEATURES)
    adapter = next(iter(FEATURES.kinds_for(area)), None)
    setups = (rota.turn_at(0, number * rota.turn_seconds).setup for number in range(count))
    return [
        draw_script(f"1/{number}", area, setup, SCHEMAS, adapter=adapter, **options)
        for number, setup in enumerate(setups)
    ]


@pytest.mark.parametrize("area", get_args(Area))
def test_seed_decides_a_long_script_that_reads_back_from_its_replay_file(area, tmp_path):
    assert [each.key for each in drawn(area, 3)] == [each.key for each in drawn(area, 3)]
    for script in drawn(area, 6):
        (tmp_path / "replay.yaml").write_text(script.as_yaml())
        assert Replay(tmp_path / "replay.yaml").script.key == script.key
        assert len(script.steps) > STEPS


def test_every_operation_is_drawn_and_every_kind_is_edited_and_made_again():
    features = Counter(step.feature for area in get_args(Area) for each in drawn(area, 150) for step in each.steps)
    assert {feature.split()[0] for feature in features} == set(ON_A_TREE) - {"restart", "rest"} | {"close"}
    for kind in KINDS.keys() - {"Namespace"}:
        assert min(features[f"add {kind}"], features[f"remove {kind}"]), kind
        is_immutable = kind in ("Topology", "Pod", "ResourceClaimTemplate", "DeviceClass")
        assert is_immutable or any(feature.startswith(f"change {kind} ") for feature in features), kind
    assert features["change ClusterQueue newField"]


def test_steps_to_avoid_are_not_drawn():
    assert "remove Cohort" not in {
        step.feature for each in drawn("quota", avoid={"remove Cohort"}) for step in each.steps
    }


def test_abbreviations_expand_and_cluster_wide_names_get_the_prefix():
    fields = {
        "cohortName": "all",
        "quota": {"f": {"cpu": 1}, "g": {"cpu": {"nominalQuota": 2, "lendingLimit": 0}}, "h": {"pods": 3}},
    }
    made = manifest_of("ClusterQueue/a", fields, "t-")
    groups = made["spec"]["resourceGroups"]
    assert (made["metadata"]["name"], made["spec"]["cohortName"]) == ("t-a", "t-all")
    assert [[flavor["name"] for flavor in group["flavors"]] for group in groups] == [["t-f", "t-g"], ["t-h"]]
    assert groups[0]["flavors"][1]["resources"] == [{"name": "cpu", "nominalQuota": "2", "lendingLimit": "0"}]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("tree:\n  ClusterQeue/a: {}", 2, "did you mean 'ClusterQueue'"),
        ("tree:\n  ClusterQueue/A: {}", 2, "a name that Kubernetes allows"),
        ("tree:\n  ClusterQueue/a: {quota: 4}", 2, "`quota` is like"),
        ("tree:\n  Workload/w: {stopsAfter: soon}", 2, "a number of steps"),
        ("tree: {}", 1, "shows nothing"),
        ("fairSharing: true", 1, "'tree' is missing"),
        ("tree: {}\nsteps:\n  - {do: complet, target: Workload/w}", 3, "did you mean 'complete'"),
        (
            "tree: {Workload/w1: }\nsteps:\n  - {do: remove, target: Workload/w2}",
            3,
            "nothing before it makes Workload/w2",
        ),
        ("tree: {Cohort/c: }\nsteps:\n  - {do: complete, target: Cohort/c}", 3, "choose from Job, Pod, Workload"),
        ("tree: {Cohort/c: }\nsteps:\n  - {do: change, target: Cohort/c}", 3, "change needs `set`"),
        ("tree: {Cohort/c: }\nsteps:\n  - {do: change, target: Cohort/c, set: {a..b: 1}}", 3, "not a field path"),
        (
            "tree: {Workload/w: }\nsteps:\n  - {do: answer, target: Workload/w, set: {state: Ready}}",
            3,
            "needs a `check`",
        ),
        ("tree: {}\nsteps:\n  - {do: restart}", 3, "role: kueue"),
        ("tree: {}\nsteps:\n  - {do: restart, role: kueue, set: {signal: SIGHUP}}", 3, "signal: SIGTERM"),
        ("tree: {Workload/w: }\nsteps:\n  - {do: write-status, target: Workload/w}", 3, "write-status needs `set`"),
        ("tree:\n  Job/j: {queueName: a}", 1, "needs the key `job`"),
        ("job: job\ntree: {Worker/a: , Worker/b: , Worker/c: }", 2, "may have 2 Workers"),
        ("job: job\ntree: {}\nsteps:\n  - {do: add, target: Worker/a}", 4, "in the tree from the start"),
        ("job: job\ntree: {Job/j: }\nsteps:\n  - {do: end-pod, target: Job/j, set: {how: x}}", 4, "one of succeeded"),
        ("tree: {}\nsteps:\n  - {do: fail-write, set: {verb: patch}}", 3, "needs `resource`"),
        ("tree:\n  Workload/w: {owner: Job}", 2, "`owner` like"),
        ("tree: {}\nsteps: [" + "{do: rest}," * 1001 + "]", 1, "1000 steps"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_bad_replay_is_refused_with_its_line_and_its_cause(text, line, cause, tmp_path):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(UsageError, match=f"bad.yaml:{line}: ") as refusal:
        Replay(tmp_path / "bad.yaml")
    assert cause in str(refusal.value)


def sighting(script):
    return QueueSighting(script, [VIOLATION], holders=[frozenset()] * len(script.steps), tree=["ClusterQueue <a>"])


@pytest.mark.parametrize("number", range(4))
def test_shrinking_keeps_only_what_is_needed(number):
    script, needed = next(
        (script, step)
        for script in drawn("quota")[number * 10 :]
        for step in script.steps
        if step.do == "complete" and step.target not in script.tree
    )

    def play_all(scripts):
        for each in (script for script in scripts if script.tree or script.steps):
            QueueScript.model_validate(each.model_dump())
        return [
            sighting(each)
            if any(step.target == needed.target and step.do == "complete" for step in each.steps)
            else None
            for each in scripts
        ]

    small = shrinking.shrink(sighting(script), play_all).script
    assert {target.partition("/")[0] for target in small.tree} <= {"ClusterQueue", "LocalQueue"}
    assert len(small.tree) <= 2
    assert [(step.do, step.target) for step in small.steps] == [("add", needed.target), ("complete", needed.target)]
    assert small.steps[0].set.keys() == {"queueName", "podSets"}


def test_shortcut_starts_from_the_later_tree_with_the_holders_in_place():
    steps = [
        {"do": "add", "target": "Workload/waits", "set": {"priority": 1}},
        {"do": "add", "target": "Workload/runs"},
        {"do": "add", "target": "Workload/gone"},
        {"do": "remove", "target": "Workload/gone"},
        {"do": "change", "target": "ClusterQueue/a", "set": {"quota.f.cpu": 2}},
        {"do": "complete", "target": "Workload/runs"},
    ]
    seen = sighting(QueueScript(tree={"ClusterQueue/a": {"quota": {"f": {"cpu": 1}}}}, steps=steps))
    seen.holders[-1] = frozenset({"Workload/runs"})
    shortest = shrinking.shortcuts(seen)[0]
    assert shortest.tree == {"ClusterQueue/a": {"quota": {"f": {"cpu": 2}}}, "Workload/runs": {}}
    assert list(map(str, shortest.steps)) == ["add Workload/waits {priority: 1}", "complete Workload/runs"]


def test_picture_has_quotas_usage_and_workloads_and_survives_a_cycle():
    objects = {"Cohort/all": cohort(1), "a": queue(2, borrow=1), "Cohort/loop": {"parentName": "loop"}}
    assert picture(state(objects, running("x", "a", 3), waiting("w", "a", "500m", 1))) == [
        "Cohort all: cpu of f used 3, nominal 1",
        "└─ ClusterQueue a: cpu of f used 3, nominal 2, may borrow 1",
        "   ├─ Workload x, priority 0: holds 3 cpu of f",
        "   └─ Workload w, priority 1: waits for 500m cpu",
        "Cohort loop: in a cycle",
    ]


def shard(folder, share, found=0, seed=1):
    report = Exploration(
        schema_version=1, command="", seed=seed, components=[], shard=share, steps=5, reached={"reservation": 2}
    )
    findings = [Finding(sighting(script), frozenset(), 5, 5, 1) for script in drawn("quota", found)]
    folder.mkdir()
    save(folder, report, findings, [], [])
    return str(folder)


def test_merged_shards_have_the_sums_and_each_finding_once_with_its_files(tmp_path):
    shards = shard(tmp_path / "a", "1/2", found=1), shard(tmp_path / "b", "2/2", found=2)
    assert main(["report", "merge", *shards, f"--out={tmp_path / 'all'}"]) == 1
    merged = json.loads((tmp_path / "all/explore.json").read_text())
    assert (merged["steps"], merged["reached"], [each["sightings"] for each in merged["findings"]]) == (
        10,
        {"reservation": 4},
        [2, 1],
    )
    assert all(Replay(tmp_path / "all" / each["replay"]).script.tree for each in merged["findings"])
    page = (tmp_path / "all/explore.html").read_text()
    assert ("ClusterQueue &lt;a&gt;" in page, "<b>w1" in page) == (True, False)


@pytest.mark.parametrize(
    ("second", "status", "cause"),
    [
        (None, 3, "missing: 2"),
        ({"share": "1/2"}, 2, "given twice"),
        ({"share": "2/2", "seed": 2}, 2, "differ in their seed"),
        ({"share": None}, 2, "not the report of a shard"),
    ],
)
def test_shards_that_are_not_one_whole_search_do_not_pass(second, status, cause, tmp_path, capsys):
    shards = [shard(tmp_path / "a", "1/2"), *([shard(tmp_path / "b", **second)] if second else [])]
    assert main(["report", "merge", *shards, f"--out={tmp_path / 'all'}"]) == status
    assert cause in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--area quota", "is for a search with --queues"),
        ("--queues --area qouta", "did you mean 'quota'"),
        ("--queues --shard 1/2", "needs --seed"),
        ("--queues --races", "choose one"),
        ("--queues --provider kind", "--provider local"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, cause, capsys):
    assert main(["explore", *options.split()]) == 2
    assert cause in capsys.readouterr().err


def sighting_about_w(fields, *steps):
    other = {"podSets": [{"nodeSelector": {"zone": "a"}}]}
    tree = {"ClusterQueue/a": {}, "Workload/other": other, "Workload/w": {"podSets": [{"requests": {}} | fields]}}
    violation = LawViolation("always.within-quota", "a wrong charge", "the pod set main of Workload w asks", "charge")
    return QueueSighting(QueueScript(tree=tree, steps=list(steps)), [violation])


def test_one_defect_does_not_hide_another_of_the_same_symptom():
    edit = {"do": "change", "target": "ClusterQueue/a", "set": {"quota.f.cpu": 2}}
    finding = sighting_about_w({"limits": {}})
    assert likeness.features(finding) <= likeness.recent_features(sighting_about_w({"limits": {}, "count": 2}, edit))
    other_field = sighting_about_w({"overhead": {}})
    assert not likeness.features(finding) <= likeness.recent_features(other_field)
    assert likeness.trigger(finding) != likeness.trigger(other_field)
    assert not likeness.features(sighting_about_w({"nodeSelector": {}})) <= likeness.recent_features(finding)
    long_after_edit = sighting_about_w({}, edit, *[{"do": "rest"}] * 8)
    assert not likeness.features(sighting_about_w({}, edit)) <= likeness.recent_features(long_after_edit)


def test_script_with_slow_jobs_pauses_after_each_step_and_outlasts_its_evictions():
    script = drawn("quota", 1)[0]
    slow = shrinking.with_slow_jobs(script)
    workloads = [fields for target, fields in shrinking.objects_made(slow) if target.startswith("Workload/")]
    assert all(fields["stopsAfter"] for fields in workloads)
    assert all(step.settle for step in slow.steps)
    assert [step.do for step in slow.steps[len(script.steps) :]] == ["rest", "rest"]
    assert script.key == drawn("quota", 1)[0].key
