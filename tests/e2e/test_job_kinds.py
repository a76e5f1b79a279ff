"""Shipped job kinds of each shape against their real controllers. `make all-kinds` runs all, and everything."""

import pytest

KINDS = ["job", "mpijob", "tfjob", "pytorchjob", "jobset", "trainjob"]
# The names of tests that have only one case, or a first one without a name, end in the gang scheduler.
ONE_CASE_EACH = [
    "suspend.launcher-held",
    "suspend.no-pods",
    "adapter.podsets/*/coscheduling",
    "adapter.inject/*/node-labels",
    "adapter.restore/*/coscheduling",
    "adapter.finish/*/succeeded",
    "readiness.pods-ready/*/coscheduling",
]
EVERY_CASE = [
    *("suspend.*", "adapter.podsets", "adapter.inject", "adapter.restore", "adapter.finish"),
    *("gang.min-member", "multikueue.inert", "readiness.pods-ready"),
]


@pytest.fixture(scope="module", params=["one-case-each", pytest.param("every-case", marks=pytest.mark.nightly)])
def together(request, module_user):
    only = ONE_CASE_EACH if request.param == "one-case-each" else EVERY_CASE
    return module_user.run(*(f"--job={kind}" for kind in KINDS), *(f"--only={glob}" for glob in only))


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


@pytest.mark.shares_stack
def test_gated_kinds_are_held_stopped_and_replaced(user):
    only = ["adapter.default-suspend", "adapter.no-bypass", "adapter.replicas", "adapter.replacement", "quota.preempt"]
    jobs = ("--job=podgroup", "--job=deployment", "--gang-scheduler=none")
    run = user.run(*jobs, *(f"--only={id}" for id in only), "--only=suspend.no-pods")
    assert (run.status, run.outcomes()) == (0, {"passed", "unsupported"}), run.output
    assert (
        run.outcomes("adapter.replacement", "podgroup") == run.outcomes("adapter.replicas", "deployment") == {"passed"}
    )
    assert run.outcomes("suspend.no-pods") == {"unsupported"}


@pytest.mark.nightly
def test_ray_kinds_run_and_show_the_three_defects_of_a_ray_cluster(user):
    of_cluster = ["adapter.podsets/*/shapes", "adapter.active/*/only-last-pod-set", "readiness.recovery/*/recovered"]
    only = [*(glob.replace("*", "raycluster/*") for glob in of_cluster), "adapter.finish", "adapter.restore/*/none"]
    run = user.run("--job=raycluster", "--job=rayjob", "--gang-scheduler=none", *(f"--only={glob}" for glob in only))
    assert run.status == 0, run.output
    assert {result.get("knownFailure") for result in run.results()} == {None, "D73", "D74", "D37"}
    assert run.outcomes("adapter.finish", "rayjob") == run.outcomes("adapter.restore", "raycluster") == {"passed"}
    assert any("plays the Ray dashboard" in line for line in run.report["deviations"])


def test_job_needs_no_operator_and_old_kueue_duplicates_a_toleration(user):
    run = user.run("--job=job", "--gang-scheduler=none", "--use=kueue=0.17.0", "--only=adapter.inject")
    assert {result["case"]: result.get("knownFailure") for result in run.results()} == {
        "node-labels": None,
        "own-flavor": None,
        "own-flavor-tolerations": None,
        "tolerations": "D7",
        "at-once": None,
    }
    assert run.status == 0
    assert {component["name"] for component in run.report["components"]} == {"etcd", "kubernetes", "kwok", "kueue"}


def test_unknown_version_is_refused_before_any_cluster(user):
    run = user.run("--use", "kueue=v0.99.9")
    assert (run.status, run.output.count("\n")) == (2, 1), run.output
    assert "unknown version v0.99.9 of kueue" in run.output
    assert user.leftovers() == []
