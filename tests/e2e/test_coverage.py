"""`--coverage` with the real Kueue."""

import json

import jsonschema
import pytest
from support import ROOT

pytestmark = pytest.mark.nightly

# The Kueue that preempts is killed, and its successor preempts nothing.
PREEMPTS_AND_IS_KILLED = """
    tree:
      ResourceFlavor/f: {}
      ClusterQueue/a: {quota: {f: {cpu: 2}}, preemption: {withinClusterQueue: LowerPriority}}
      LocalQueue/a: {clusterQueue: a}
      Workload/low: {queueName: a, podSets: [{requests: {cpu: 2}}]}
    steps:
      - {do: add, target: Workload/high, set: {queueName: a, priority: 1, podSets: [{requests: {cpu: 2}}]}}
      - {do: rest}
      - {do: remove, target: Workload/low}
      - {do: restart, role: kueue}
"""


def packages_of_kueue(user, run):
    assert (run.status, user.leftovers()) == (0, []), run.output
    coverage = json.loads((run.out / "coverage.json").read_text())
    jsonschema.validate(coverage, json.loads((ROOT / "schemas/coverage.schema.json").read_text()))
    (kueue,) = coverage["components"]
    assert (kueue["name"], kueue["incompleteProcesses"], "Coverage: kueue " in run.output) == ("kueue", 0, True)
    assert all(each["name"].startswith("sigs.k8s.io/kueue/") for each in kueue["packages"])
    return {each["name"].removeprefix("sigs.k8s.io/kueue/"): each["covered"] for each in kueue["packages"]}


@pytest.fixture(scope="module")
def replay(module_user):
    script = module_user.write("script.yaml", PREEMPTS_AND_IS_KILLED)
    return module_user.command("explore", "--coverage", f"--replay={script}", "--out", module_user.next_out())


@pytest.fixture(scope="module")
def run(module_user):
    return module_user.run("--coverage", "--job=job", "--gang-scheduler=none", "--only=suspend.resume")


def test_coverage_has_what_each_command_made_kueue_run_also_before_a_kill(module_user, replay, run):
    of_replay, of_run = packages_of_kueue(module_user, replay), packages_of_kueue(module_user, run)
    assert of_replay["pkg/scheduler/preemption"] > of_run["pkg/scheduler/preemption"] + 20
    assert of_run["pkg/controller/jobs/job"] > of_replay["pkg/controller/jobs/job"]
    assert 0 in of_replay.values()


def test_pages_have_a_table_of_the_packages(show, replay, run):
    for page in (replay.out / "explore.html", run.out / "report.html"):
        tab = show(page)
        tab.locator("summary", has_text="statements").click()
        assert tab.get_by_text("sigs.k8s.io/kueue/pkg/scheduler/preemption", exact=True).is_visible()
