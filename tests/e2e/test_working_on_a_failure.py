"""`--failed`, `--pause-on-failure`, time limits, Allure, and the secrets that none of them may publish."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml
from support import CONFORMANCE, LIMIT, ROOT

ALLURE = ("npx", "--yes", "allure-commandline@2.46.2")
SECRETS = ("hf_s3cretToken", "pa55word", "AKIAaccess")
SUITE = """
    from conformance import POD, requirement

    @requirement("own.holds", "A job runs.", sources=["https://example.com/promise"])
    def test_holds(scenario):
        assert scenario.submit().wait_running()

    @requirement("own.broken", "A job has no Pod.")
    def test_broken(scenario):
        pods = scenario.submit().wait_running()
        print(pods[0].data)
        assert not pods, pods[0].get("spec.containers")

    @requirement("own.endless", "It ends.")
    def test_endless(scenario):
        while True:
            scenario.history.mark()
"""


@pytest.fixture(scope="module")
def stack(module_user):
    """The options of a warm one, whose sample and flags have secrets."""
    adapter = yaml.safe_load((ROOT / "fixtures/adapters/job.yaml").read_text())
    adapter["sample"]["spec"]["template"]["spec"]["containers"][0] |= {
        "env": [{"name": "HF_TOKEN", "value": SECRETS[0]}],
        "args": ["--password", SECRETS[1]],
    }
    module_user.write("own.yaml", yaml.dump(adapter))
    module_user.write("suite/test_own.py", SUITE)
    flag = f"--arg=kube-controller-manager=--cluster-name=access-key={SECRETS[2]}"  # it takes any text
    options = ("--job=own.yaml", "--gang-scheduler=none", "--suite=suite", flag)
    up = module_user.command("up", *options)
    assert up.status == 0, up.output
    yield options
    module_user.command("down")


@pytest.fixture(scope="module")
def run(module_user, stack):
    return module_user.run(*stack, "--only=own.holds", "--only=own.broken", "-n2", "--", "--alluredir=from-run")


@pytest.fixture(scope="module")
def from_run(module_user, run):
    return module_user.folder / "from-run"


@pytest.fixture(scope="module")
def from_pytest(module_user, stack):
    pytest_words = ("-p", "conformance.plugin", "suite", "-k", "not endless", "-n2", "--alluredir=from-pytest")
    done = module_user.spawn(sys.executable, "-m", "pytest", *pytest_words, *stack).finish()
    assert done.status == 1, done.output
    return module_user.folder / "from-pytest"


@pytest.fixture(scope="module")
def from_render(module_user, run):
    assert module_user.command("report", "render", run.out, "--format=allure", "--out=from-render").status == 0
    return module_user.folder / "from-render"


def test_terminal_has_progress_and_a_path_that_opens(run, module_user):
    assert (run.status, "2 of 2 tests, 1 failed or broke" in run.output) == (1, True), run.output
    assert (module_user.folder / re.search("Report: +(.*)", run.output)[1]).samefile(run.out / "report.html")


def test_no_secret_reaches_a_file_or_the_terminal(run, from_run, from_pytest, from_render):
    files = [path for folder in (run.out, from_run, from_pytest, from_render) for path in folder.rglob("*.*")]
    texts = {"terminal": run.output} | {path: path.read_text() for path in files}
    assert "HF_TOKEN" in (run.out / run.results("own.broken")[0]["history"]).read_text()
    assert [(name, secret) for name, text in texts.items() for secret in SECRETS if secret in text] == []


def test_failed_runs_only_what_failed(module_user, stack, run):
    again = module_user.run(*stack, f"--failed={run.out}")
    assert [(result["id"], result["outcome"]) for result in again.results()] == [("own.broken", "failed")]


def test_pause_leaves_the_objects_until_enter(module_user, stack):
    argv = [*CONFORMANCE, "run", *stack, "--only=own.broken", "--pause-on-failure", "--out=paused"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(argv, cwd=module_user.folder, env=module_user.env, text=True, **pipes) as process:
        export = next(line for line in process.stdout if line.startswith("export KUBECONFIG="))
        kubectl = [*shlex.split(next(process.stdout)), "--kubeconfig", shlex.split(export)[1].partition("=")[2]]
        listed = subprocess.run(kubectl, capture_output=True, text=True, timeout=LIMIT)
        process.communicate("\n", timeout=LIMIT)
    assert ("Running" in listed.stdout, process.returncode) == (True, 1), listed.stderr


def test_endless_test_is_an_error(module_user, stack):
    run = module_user.run(*stack, "--only=own.endless", "--test-timeout=1")
    (result,) = run.results()
    assert (run.status, result["outcome"], "did not end in 1 s" in result["message"]) == (3, "error", True), run.output


@pytest.mark.parametrize("source", ["from_run", "from_pytest", "from_render"])
def test_allure_has_steps_links_and_timelines(request, source):
    results = [json.loads(path.read_text()) for path in request.getfixturevalue(source).glob("*-result.json")]
    broken, holds = sorted(results, key=lambda result: result["name"])
    assert [(each["name"], each["status"]) for each in (broken, holds)] == [
        ("own.broken/job/none", "failed"),
        ("own.holds/job/none", "passed"),
    ]
    assert [step["status"] for step in broken["steps"]][-2:] == ["passed", "failed"]
    assert any(holds["start"] <= step["start"] < step["stop"] <= holds["stop"] for step in holds["steps"])
    assert [link["url"] for link in holds["links"]] == ["https://example.com/promise"]
    assert "Timeline" in [attachment["name"] for attachment in broken["attachments"]]


def test_real_allure_generates_a_report(from_run, tmp_path):
    if not (shutil.which("npx") and shutil.which("java")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Allure needs npx and java on PATH")
    argv = [*ALLURE, "generate", from_run, "--output", tmp_path / "report"]
    done = subprocess.run(
        argv, env=os.environ | {"ALLURE_NO_ANALYTICS": "1"}, capture_output=True, text=True, timeout=LIMIT
    )
    assert done.returncode == 0, done.stdout + done.stderr
    totals = json.loads((tmp_path / "report/widgets/summary.json").read_text())["statistic"]
    assert (totals["passed"], totals["failed"], totals["total"]) == (1, 1, 2)
    cases = [json.loads(path.read_text()) for path in (tmp_path / "report/data/test-cases").glob("*.json")]
    assert all(case["testStage"]["steps"] for case in cases)
