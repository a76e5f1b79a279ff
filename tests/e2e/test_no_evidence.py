"""A test that shows nothing never passes, and an error is never lost."""

import pytest

pytestmark = pytest.mark.shares_stack

SUITE = """
    import contextlib

    import pytest

    from conformance import POD, Violation, requirement

    @requirement("own.empty", "t")
    def test_empty(scenario):
        pass

    @requirement("own.only-acts", "t")
    def test_only_acts(scenario):
        scenario.submit()
        assert True

    @requirement("own.returns", "t")
    def test_returns(scenario):
        return not scenario.submit().wait_running()

    @requirement("own.never-runs", "t")
    async def test_never_runs(scenario):
        assert not scenario

    @requirement("own.swallows", "t")
    def test_swallows(scenario):
        job = scenario.submit()
        with contextlib.suppress(Violation):
            job.assert_no_pods("no Pod exists", until=job.wait_running)

    @requirement("own.uncalled", "t", cases={"history": 0, "job": 1, "probe": 2})
    def test_uncalled(scenario, case):
        job = scenario.submit(suspend=True)
        [
            lambda: scenario.history.never("no Pod", POD, bool, until=lambda: job.wait_running),
            lambda: job.assert_no_pods("no Pod", until=lambda: job.wait_running),
            lambda: scenario.history.eventually("it has Pods", lambda: job.pods, str),
        ][case]()

    def check_suspended(scenario, job):
        assert scenario.adapter.is_suspended(job.stored)

    @requirement("own.asserts-in-a-helper", "t")
    def test_helper(scenario):
        check_suspended(scenario, scenario.submit(suspend=True))

    @pytest.fixture
    def breaks_at_the_end():
        yield
        raise OSError("the teardown broke")

    @requirement("own.teardown", "t")
    def test_teardown(scenario, breaks_at_the_end):
        scenario.submit().wait_running()
        assert not scenario.jobs, "[own.no-job] it must have no job"

    @requirement("own.worked-around", "t")
    def test_worked_around(scenario):
        job = scenario.submit()
        assert {pod.labels["aided"] for pod in job.wait_running()} == {"yes"}
        assert scenario.workspace.created[1].get("data.namespace") == job.stored.namespace
"""
KNOWN = """
    knownFailures:
      - id: OURS
        title: t
        requirements: [own.teardown]
        signature: {stepId: own.no-job, state: "Pod[?!(metadata.labels.aided)]"}
        workaround:
          set: {spec.template.metadata.labels.aided: "yes"}
          apply: [{apiVersion: v1, kind: ConfigMap, metadata: {name: aid}, data: {namespace: "${namespace}"}}]
"""


@pytest.fixture(scope="module")
def run(module_user):
    module_user.write("suite/test_own.py", SUITE)
    known = module_user.write("known.yaml", KNOWN)
    return module_user.run(
        "--job=job", "--gang-scheduler=none", "--suite=suite", "--only=own.*", "--known-failures", known
    )


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty", "observed nothing"),
        ("only-acts", "observed nothing"),
        ("returns", "returned False"),
        ("never-runs", "did not run"),
        ("swallows", "caught a Violation"),
        ("uncalled", "without calling it"),
    ],
)
def test_test_without_evidence_is_an_error(run, name, cause):
    assert {(r["outcome"], cause in r["message"]) for r in run.results(f"own.{name}")} == {("error", True)}, run.output


def test_assertion_in_a_helper_is_evidence(run):
    assert run.outcomes("own.asserts-in-a-helper") == {"passed"}


def test_error_in_teardown_after_a_known_failure_is_kept(run):
    assert run.outcomes("own.teardown") == {"known-failure"}
    assert [error for error in run.report["errors"] if "the teardown broke" in error]


def test_users_workaround_reaches_only_tests_that_are_not_about_the_defect(run):
    assert [(r["outcome"], r["workarounds"]) for r in run.results("own.worked-around")] == [("passed", ["OURS"])]
    assert run.results("own.teardown")[0]["workarounds"] == []


def test_run_in_which_nothing_executes_is_not_green(user):
    run = user.run("--job=job", "--gang-scheduler=none", "--only=mpijob.*")
    assert (run.status, run.report["verdict"], "no test was judged" in run.output) == (3, "incomplete", True)
