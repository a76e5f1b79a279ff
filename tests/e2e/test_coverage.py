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


def test_replay_counts_what_a_killed_kueue_ran_and_a_run_shows_its_own_coverage(user, show):
    script = user.write("script.yaml", PREEMPTS_AND_IS_KILLED)
    replay = user.command("explore", "--coverage", f"--replay={script}", "--out", user.next_out())
    run = user.run("--coverage", "--job=job", "--gang-scheduler=none", "--only=suspend.resume")
    of_replay, of_run = packages_of_kueue(user, replay), packages_of_kueue(user, run)
    assert of_replay["pkg/scheduler/preemption"] > of_run["pkg/scheduler/preemption"] + 20
    assert of_run["pkg/controller/jobs/job"] > of_replay["pkg/controller/jobs/job"]
    assert 0 in of_replay.values()
    for page in (replay.out / "explore.html", run.out / "report.html"):
        tab = show(page)
        tab.locator("summary", has_text="statements").click()
        assert tab.get_by_text("sigs.k8s.io/kueue/pkg/scheduler/preemption", exact=True).is_visible()
