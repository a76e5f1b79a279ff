"""Every shipped job kind against its real controller."""

import pytest

KINDS = ["job", "mpijob", "tfjob", "pytorchjob", "jobset", "trainjob"]


@pytest.fixture(scope="module")
def together(module_user):
    """A cross-section. `make all-kinds` runs everything."""
    only = ["suspend.*", "adapter.inject", "adapter.restore", "adapter.podsets", "adapter.finish", "gang.min-member"]
    options = [*(f"--job={kind}" for kind in KINDS), *(f"--only={glob}" for glob in only)]
    return module_user.run(*options, "--only=multikueue.inert", "--only=readiness.pods-ready")


def test_all_six_run_together(together):
    assert together.status == 0, together.output
    assert [entry["id"] for entry in together.report["knownFailures"] if entry["stale"]] == []


@pytest.mark.parametrize("kind", KINDS)
def test_report_has_a_row_for_each_method(together, kind):
    rows = {row["method"]: row["outcome"] for row in together.report["methods"] if row["job"] == kind}
    assert rows.keys() >= {"PodSets", "RunWithPodSetsInfo", "RestorePodSetsInfo", "Finished", "PodsReady"}
    assert rows["PodSets"] == rows["Finished"] == "passed"


def test_launcher_rows_are_unsupported_elsewhere(together):
    outcomes = {result["job"]: result["outcome"] for result in together.results("suspend.launcher-held")}
    assert outcomes == dict.fromkeys(KINDS, "unsupported") | {"mpijob": "passed"}


def test_job_needs_no_operator_and_old_kueue_duplicates_a_toleration(user):
    run = user.run("--job=job", "--gang-scheduler=none", "--use=kueue=0.17.0", "--only=adapter.inject")
    assert {result["case"]: result.get("knownFailure") for result in run.results()} == {
        "node-labels": None,
        "own-flavor": None,
        "tolerations": "D7",
    }
    assert run.status == 0
    assert {component["name"] for component in run.report["components"]} == {"etcd", "kubernetes", "kwok", "kueue"}


def test_unknown_version_is_refused_before_any_cluster(user):
    run = user.run("--use", "kueue=v0.99.9")
    assert (run.status, run.output.count("\n")) == (2, 1), run.output
    assert "unknown version v0.99.9 of kueue" in run.output
    assert user.leftovers() == []
