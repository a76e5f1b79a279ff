"""A user's own adapter class, suite, fixtures and feature gate, in one run."""

import pytest
from support import ROOT

ADAPTER = """
    from conformance import Adapter

    class Labelled(Adapter):
        def draft(self, name, namespace):
            draft = super().draft(name, namespace)
            draft.put("spec.template.metadata.labels.made-by", "python")
            return draft
"""
SUITE = """
    from pathlib import Path

    from conformance import SHOULD, Capability, requirement

    @requirement("own.again", "Objects are written.", needs=[Capability.SIMULATED_NODES])
    def test_again(scenario):
        kind = scenario.flavor().stored.kind
        stored = scenario.create(kind.new(scenario.name("spare"), spec={"nodeLabels": {"a": "b"}}))
        scenario.delete(stored)
        again = scenario.create_again(stored)
        assert (again.name, again.get("spec.nodeLabels"), again.uid != stored.uid) == (stored.name, {"a": "b"}, True)
        node = scenario.edit_status(scenario.nodes.add(name="named"), {"status.capacity.memory": "7Gi"})
        assert (node.name, node.get("status.capacity.memory")) == (f"{scenario.id}-named", "7Gi")

    @requirement("unplayed.script", "A script is played.", level=SHOULD)
    def test_unplayed(scenario):
        scenario.play(Path(__file__).with_name("refused.yaml"))

    @requirement("own.label", "Pods have the subclass's label.")
    def test_label(scenario, maker):
        assert {pod.labels["made-by"] for pod in scenario.submit().wait_running()} == {maker}

    @requirement("own.gate", "Without the gate, Pods lack the labels of their queues.")
    def test_gate(scenario):
        for pod in scenario.submit(queue=scenario.queue()).wait_running():
            assert "kueue.x-k8s.io/local-queue-name" not in pod.labels
"""
REFUSED = "{tree: {ResourceFlavor/f: {}}, steps: [{do: add, target: LocalQueue/a, set: {stopPolicy: Sometimes}}]}"


@pytest.fixture(scope="module")
def run(module_user):
    user = module_user
    user.write("own.yaml", (ROOT / "fixtures/adapters/job.yaml").read_text() + "python: own.py:Labelled\n")
    user.write("own.py", ADAPTER)
    user.write("suite/conftest.py", "import pytest\n@pytest.fixture\ndef maker(): return 'python'")
    user.write("suite/test_own.py", SUITE)
    user.write("suite/refused.yaml", REFUSED)
    gate = "--arg=kueue=--feature-gates=AssignQueueLabelsForPods=false"
    return user.run(
        "--job=own.yaml", "--gang-scheduler=none", gate, "--suite=suite", "--profile=own", "--profile=unplayed"
    )


def test_python_subclass_and_a_suites_own_fixtures(run):
    assert run.outcomes("own.label") == {"passed"}, run.output


def test_feature_gate_in_a_flag_takes_effect(run):
    assert run.outcomes("own.gate") == {"passed"}, run.output


def test_object_is_made_again_and_a_status_is_written(run):
    assert run.outcomes("own.again") == {"passed"}, run.output


def test_script_whose_steps_were_refused_is_no_pass(run):
    assert run.outcomes("unplayed.script") == {"skipped"}, run.output


def test_suite_is_a_profile_of_its_own(run):
    assert (run.status, run.report["profiles"][0]) == (0, {"name": "own", "verdict": "conformant"}), run.output
