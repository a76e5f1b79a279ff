"""What `check --baseline` calls worse, better and changed."""

import json

import pytest
from support import ROOT

from conformance.check.baseline import differences, read_baseline
from conformance.check.output import as_markdown
from conformance.check.report import CheckReport
from conformance.errors import UsageError

RELEASED = ROOT / "tests/released/781a63d/check.json"


def report(*results, **fields):
    empty = {name: [] for name in ("stages", "defects", "retries", "supplied", "components", "deviations")}
    queues = [each for each in results if each["kind"].endswith("Queue")]
    jobs = [each for each in results if each not in queues]
    data = {"schemaVersion": 1, "command": "", "job": "", "exitStatus": 0, "seconds": 1, **empty}
    return CheckReport.model_validate(data | {"queues": queues, "jobs": jobs} | fields)


def queue(outcome="passed", reclaim="always", local=("team/main",), name="a", **quota):
    quotas = [{"flavor": "f", "resource": "memory", "nominal": "8Gi", "most": "16Gi", **quota}]
    found = {"name": name, "kind": "ClusterQueue", "outcome": outcome, "message": outcome, "quotas": quotas}
    return found | {"reclaim": reclaim, "localQueues": local}


def job(outcome="passed", flavor="f", **more):
    state = "running" if outcome == "passed" else "waiting"
    return {"name": "j", "kind": "Job", "outcome": outcome, "message": "", "state": state, "flavors": [flavor], **more}


@pytest.mark.parametrize(
    ("before", "now", "effects"),
    [
        ([queue(), job()], [queue(most="16384Mi"), job()], []),
        ([queue()], [queue("failed")], ["worse"]),
        ([queue("failed")], [queue("failed")], []),
        ([queue("failed")], [queue()], ["better"]),
        ([queue()], [queue(most="15Gi")], ["worse"]),
        ([queue()], [queue(most="1Ti")], ["better"]),
        ([queue()], [queue(nominal="4Gi")], ["worse"]),
        ([queue(onNodes="32Gi")], [queue(onNodes="24Gi")], []),
        ([queue(onNodes="32Gi")], [queue(onNodes="8Gi")], ["worse"]),
        ([queue()], [queue(flavor="g")], ["worse", "worse", "better", "better"]),
        ([queue()], [queue(reclaim="by-priority")], ["worse"]),
        ([queue(reclaim=None)], [queue(reclaim="never")], ["worse"]),
        ([queue(reclaim="not-lent")], [queue()], ["changed"]),
        ([queue()], [queue(local=())], ["worse"]),
        ([queue(local=())], [], ["worse"]),
        ([], [queue()], ["changed"]),
        ([], [queue("failed")], ["worse"]),
        ([job()], [job("waiting")], ["worse"]),
        ([job("waiting")], [job("failed")], ["worse"]),
        ([job("waiting")], [job()], ["better"]),
        ([job()], [job(flavor="g")], ["changed"]),
        ([], [job("waiting")], ["worse"]),
        ([], [job("waiting", isSaved=True)], []),
        ([], [job("waiting", isSaved=True, wasRunning=True)], ["worse"]),
        ([job(isSaved=True)], [], []),
    ],
)
def test_effect(before, now, effects):
    assert [each.effect for each in differences(report(*before), report(*now))] == effects


def test_report_of_the_release_is_a_baseline_by_its_stages():
    old = read_baseline(str(RELEASED), has_jobs=True)
    assert differences(old, old.model_copy(update={"queues": report(queue("failed")).queues})) == []
    new = old.model_copy(deep=True)
    new.stages[0].outcome = "failed"
    assert [(each.subject, each.effect) for each in differences(old, new)] == [(old.job, "worse")]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (RELEASED.read_text(), "is a check of MPIJob llm-pretrain, and this one has none"),
        ("{", "not valid JSON"),
        (json.dumps({"schemaVersion": 1}), "not a report of check"),
        (report(queue(most="lots")).model_dump_json(), "not a report of check"),
    ],
    ids=["of a job", "cut", "of a run", "edited"],
)
def test_wrong_baseline_is_refused(tmp_path, text, said):
    (tmp_path / "check.json").write_text(text)
    with pytest.raises(UsageError, match=said):
        read_baseline(str(tmp_path), has_jobs=False)


def test_summary_leads_with_what_is_worse_and_has_no_markup_of_the_users():
    now = report(queue("failed", name="<b>@all"))
    now.differences = differences(report(queue(name="<b>@all")), now)
    summary = as_markdown(now)
    assert summary.startswith("## 1 is worse off than in the baseline")
    assert "<b>" not in summary
    assert "@all" not in summary
