"""The example job kind, and the tutorial that is built on it."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT, Finished

EXAMPLE = ROOT / "examples/sweepjob"
STACK = f"--stack={EXAMPLE / 'sweepjob.stack.yaml'}"
CAUGHT_BY = {
    "IsSuspended": "adapter.no-bypass",
    "Suspend": "adapter.default-suspend",
    "RunWithPodSetsInfo": "adapter.inject",
    "RestorePodSetsInfo": "adapter.restore",
    "PodSets": "adapter.podsets",
    "Finished": "adapter.finish",
    "IsActive": "adapter.active",
    "PodsReady": "readiness.pods-ready",
}


def test_tutorial(user):
    shutil.copytree(EXAMPLE, user.folder / "examples/sweepjob")
    commands = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    path = f"{Path(sys.executable).parent}:{user.env['PATH']}"
    tutorial = user.spawn("bash", "-ec", "".join(commands), PATH=path).finish()
    assert tutorial.status == 0, tutorial.output
    whole = Finished(0, tutorial.output, user.folder / "examples/sweepjob/reports/whole")
    verdicts = {profile["name"]: profile["verdict"] for profile in whole.report["profiles"]}
    assert {name for name, verdict in verdicts.items() if verdict != "conformant"} == {"queueing"}
    assert {result["component"] for result in whole.results() if result["outcome"] == "known-failure"} == {"kueue"}
    assert whole.outcomes() == {"passed", "unsupported", "known-failure"}
    assert whole.outcomes("sweep.failure-stops-trials") == {"passed"}
    assert "FAILED adapter.restore/sweepjob/none" in tutorial.output


@pytest.mark.parametrize("method", CAUGHT_BY)
def test_broken_method_fails_a_requirement_that_names_it(user, method):
    broken = f"--arg=sweepjob-controller=--break={method}"
    run = user.run(STACK, broken, "--only", CAUGHT_BY[method], "--timeout-scale", "0.25")
    rows = {row["method"]: row["outcome"] for row in run.report["methods"]}
    assert (run.status, rows[method]) == (1, "failed"), run.output


def test_python_subclass_and_a_suites_own_fixtures(user):
    user.write("own.yaml", (ROOT / "fixtures/adapters/job.yaml").read_text() + "python: own.py:Labelled\n")
    user.write(
        "own.py",
        """
        from conformance import Adapter

        class Labelled(Adapter):
            def draft(self, name, namespace):
                draft = super().draft(name, namespace)
                draft.put("spec.template.metadata.labels.made-by", "python")
                return draft
        """,
    )
    user.write("suite/conftest.py", "import pytest\n@pytest.fixture\ndef maker(): return 'python'")
    user.write(
        "suite/test_own.py",
        """
        from conformance import requirement

        @requirement("own.label", "Pods have the subclass's label.")
        def test_label(scenario, maker):
            assert {pod.labels["made-by"] for pod in scenario.submit().wait_running()} == {maker}
        """,
    )
    run = user.run("--job=own.yaml", "--gang-scheduler=none", "--suite=suite", "--only=own.*")
    assert (run.status, run.outcomes()) == (0, {"passed"}), run.output
