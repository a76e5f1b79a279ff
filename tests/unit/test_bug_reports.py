"""`conformance explain --out`, and the steps from a recording to a script."""

import re
import subprocess
from dataclasses import replace

import pytest
import yaml
from recorded import REGISTRY, SHIPPED, known_failure

from conformance import cli, labels
from conformance.bug_reports import of_defect, script
from conformance.bug_reports.issue_form import block
from conformance.bug_reports.shipped import all_notes, recorded
from conformance.bug_reports.steps import NoScript, Transcript
from conformance.history.assertions import ended_history
from conformance.history.record import Action, Change, Operation
from conformance.history.requests import Request, merge_patch
from conformance.judging.known_failures import root_causes
from conformance.judging.recording import Recording
from conformance.kube.objects import MULTIKUEUE_CLUSTER, NAMESPACE, WORKLOAD, wrap

DEFECTS = {entry.id: entry for entry in root_causes(SHIPPED) if not entry.only_for_test_pods}
SENT_AT = 1_800_000_000
OWN = NAMESPACE.new("conformance-t1234abcd", metadata={"labels": {labels.TEST: "t1234abcd", labels.RUN: "r"}})


def explain(*words):
    return cli.main(["explain", *map(str, words)])


@pytest.mark.parametrize("id", DEFECTS)
def test_every_defect_has_a_report_and_any_script_is_valid_shell(id):
    files = of_defect.files_of(DEFECTS[id], REGISTRY)
    assert "AI disclosure" in files["report.md"]
    if text := files.get("reproduce.sh"):
        assert subprocess.run(["sh", "-n"], input=text, text=True).returncode == 0
        assert set(re.findall(r"create (manifests\S+)", text)) == {name for name in files if "manifests" in name}
        assert all_notes()[id].script.shows, "the end of a test that was cut short is no state to check"


def test_every_open_defect_has_permalinks_and_a_script_or_the_reason_why_not():
    for id, entry in DEFECTS.items():
        if not entry.fixed_in:
            notes, seen = all_notes()[id], recorded(id)
            assert notes.consequence, id
            assert notes.no_script or (seen and seen.steps), id
            assert notes.code, id
            assert all(re.search(r"/blob/([0-9a-f]{40}|v[\d.]+)/.*#L\d+", link.url) for link in notes.code), id
    assert all_notes().keys() <= DEFECTS.keys()


def test_report_has_what_a_maintainer_asks_for(tmp_path):
    assert explain("D101", "--out", tmp_path) == 0
    report = (tmp_path / "report.md").read_text()
    for part in ("## What you expected to happen", "kueue v0.17.8", "/pkg/scheduler/scheduler.go#L", "1. Make a"):
        assert part in report
    assert yaml.safe_load((tmp_path / "replay.yaml").read_text())["fault"]["kind"] == "lost-reply"


@pytest.mark.parametrize(("id", "is_private"), [("D73", True), ("D85", True), ("D106", True), ("D62", False)])
def test_defect_that_exceeds_a_quota_is_to_be_reported_privately(id, is_private):
    assert ("Do not file this in public" in of_defect.files_of(DEFECTS[id], REGISTRY)["report.md"]) == is_private


def test_merged_id_resolves_to_its_root_cause(capsys):
    assert explain("d103") == 0
    assert "D103 has the same cause as D102" in capsys.readouterr().out


def test_second_report_replaces_the_first_and_no_file_of_the_users(tmp_path, capsys):
    assert (explain("D62", "--out", tmp_path), explain("D101", "--out", tmp_path)) == (0, 0)
    assert [*tmp_path.glob("manifests/*"), *tmp_path.glob("*.sh")] == []
    (tmp_path / "report.md").write_text("mine")
    assert (explain("D62", "--out", tmp_path), (tmp_path / "report.md").read_text()) == (2, "mine")
    assert "report.md would be overwritten" in capsys.readouterr().err


def test_requirement_has_no_report(tmp_path, capsys):
    assert explain("suspend.resume", "--out", tmp_path / "out") == 2
    assert ("report of a defect" in capsys.readouterr().err, list(tmp_path.iterdir())) == (True, [])


def test_users_text_stays_text():
    entry = known_failure(id="D62", title="<b>@all</b>\n# *x*", signature={"stepId": "a", "log": "b"})
    files = of_defect.files_of(entry, REGISTRY)
    assert list(files) == ["report.md"]
    assert files["report.md"].startswith("# \\<b\\>\\@all\\</b\\> # \\*x\\*\n")
    assert "AI disclosure" not in files["report.md"]
    assert block(["```", "x"]).startswith("````\n")


def request(verb, manifest, before_entry=0, **more):
    named = {"body": manifest, "uid": manifest["metadata"].get("uid", "")} | more
    item = wrap(manifest)
    return Request(verb, item.kind.api_version, item.kind.kind, item.name, before_entry, 0, SENT_AT, **named)


def commands_for(patch, *actions):
    admitted = {"conditions": [{"type": "Admitted", "status": "True"}]}
    workload = WORKLOAD.new("job-t1234abcd-job1-0a1b2", metadata={"uid": "u"}, status=admitted)
    history = ended_history([WORKLOAD], [Change(0, 0, "ADDED", wrap(workload)), *actions])
    requests = [request("create", OWN), request("patch", workload, 1, body=patch, follows_a_wait=True)]
    return Transcript(Recording(history, requests=requests), "d1").steps()


def test_script_awaits_what_the_test_saw_and_finds_names_that_a_controller_made_up():
    steps = commands_for({"spec": {"active": False}})
    assert steps.commands[2:] == [
        "await exists workload.kueue.x-k8s.io 'job-d1-job1-[^-]*' Admitted=True",
        "settle",
        "workload1=$(pick workload.kueue.x-k8s.io 'job-d1-job1-[^-]*' deletedAt=) || exit 2",
        """change workload.kueue.x-k8s.io "$workload1" -p '{"spec": {"active": false}}'""",
    ]
    assert steps.manifests["manifests/001.yaml"][0]["metadata"]["labels"] == {labels.TEST: "d1"}


def test_requests_to_a_worker_take_their_turns_among_those_to_the_manager():
    def at(seconds, *words, **more):
        return replace(request(*words, **more), seconds=seconds, sent_at=SENT_AT + seconds)

    cluster = MULTIKUEUE_CLUSTER.new("t1234abcd-a")
    copy = WORKLOAD.new("w", metadata={"uid": "u"}, status={"conditions": [{"type": "Admitted", "status": "True"}]})
    worker = Recording(ended_history([WORKLOAD], [Change(0, 3, "ADDED", wrap(copy))]), requests=[at(1, "create", OWN)])
    requests = [at(0, "create", OWN), at(2, "create", cluster), at(4, "cut-off", cluster)]
    manager = Recording(ended_history([], []), requests=requests, has_worker_cluster=True, on_workers=[worker])
    steps = Transcript(manager, "d1").steps()
    assert [line for line in steps.commands if line != "renew_leases"] == [
        *("create manifests/001.yaml", "use worker1", "create manifests-worker1/001.yaml"),
        *("use main", "connect d1-a worker1", "create manifests/002.yaml"),
        *("use worker1", "await exists workload.kueue.x-k8s.io w Admitted=True", "settle"),
        *("use main", "cut_off d1-a"),
    ]


@pytest.mark.parametrize(("worker", "reason"), [("", "set WORKER1_KUBECONFIG"), ("kubectl", "of one cluster")])
def test_script_gives_no_verdict_without_a_worker_cluster_of_its_own(tmp_path, worker, reason):
    assert explain("D63", "--out", tmp_path) == 0
    (tmp_path / "kubectl").write_text('#!/bin/sh\ncase "$*" in config*) echo https://example.com;; esac\n')
    (tmp_path / "kubectl").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin", "WORKER1_KUBECONFIG": worker}
    run = subprocess.run(["sh", "reproduce.sh"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (run.returncode, reason in run.stderr) == (2, True)


def test_patch_reaches_kubectl_as_text_and_its_times_are_relative():
    patch = {"note": "it's $(touch x) `id`", "since": "2027-01-15T07:59:00Z"}
    line = commands_for(patch).commands[-1]
    shell = f'change() {{ printf %s "$4"; }}; ago() {{ printf "%s ago" "$1"; }}; {line}'
    assert yaml.safe_load(subprocess.check_output(["sh", "-c", shell])) == patch | {"since": "60 ago"}


@pytest.mark.parametrize("operation", ["fault", "restart"])
def test_what_kubectl_cannot_do_gets_no_script(operation):
    with pytest.raises(NoScript):
        commands_for({}, Action(1, 0, "acts", Operation(do=operation)))


@pytest.mark.parametrize("check", [["not", "exists", "pods", ".*"], ["exists", "pods", ".*"]])
def test_cluster_that_stops_answering_gives_no_verdict(tmp_path, check):
    """A kubectl that fails prints no Pod, which must count neither as the defect nor as its absence."""
    steps = commands_for({}).model_copy(update={"commands": [":"], "patience": 0})
    (tmp_path / "reproduce.sh").write_text(script.files_of("t", steps, [check], {}, lasting=0)["reproduce.sh"])
    (tmp_path / "kubectl").write_text('#!/bin/sh\ncase "$*" in *jsonpath*) exit 1;; esac\n')
    (tmp_path / "kubectl").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    run = subprocess.run(["sh", tmp_path / "reproduce.sh"], env=environment, capture_output=True, text=True)
    assert (run.returncode, "did not answer a read" in run.stderr) == (2, True)


def test_merge_patch_has_only_what_changed():
    before, after = {"a": {"b": 1, "c": 2}, "d": [1], "e": 1}, {"a": {"b": 1}, "d": [1, 2], "e": 1, "f": {}}
    assert merge_patch(before, after) == {"a": {"c": None}, "d": [1, 2], "f": {}}
