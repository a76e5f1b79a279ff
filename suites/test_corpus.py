"""Scripts that `explore --queues` has drawn, kept for how much of Kueue they run. `make corpus` chooses them anew."""

from pathlib import Path

from conformance import SHOULD, Capability, Scenario, requirement

CORPUS = sorted((Path(__file__).parent / "corpus").glob("*.yaml"))
CONCEPTS = "https://github.com/kubernetes-sigs/kueue/blob/v0.17.8/site/content/en/docs/concepts"
JOBS = ["mpijob", "job"]
"""The scripts have bare Workloads, so one job kind is as good as all."""


@requirement(
    "quota.corpus",
    "The laws of quota hold at every step of some long scripts on trees of queues.",
    level=SHOULD,
    sources=[f"{CONCEPTS}/cluster_queue.md", f"{CONCEPTS}/preemption.md"],
    jobs=JOBS,
    needs=[Capability.BARE_NODES],
    cases={path.stem: path for path in CORPUS if not path.stem.startswith("topology")},
)
def test_laws_hold_on_a_tree(scenario: Scenario, case: Path) -> None:
    scenario.play(case)


@requirement(
    "topology.corpus",
    "The laws of topology hold at every step of some long scripts on trees with nodes.",
    level=SHOULD,
    sources=[f"{CONCEPTS}/topology_aware_scheduling.md"],
    jobs=JOBS,
    needs=[Capability.BARE_NODES],
    cases={path.stem: path for path in CORPUS if path.stem.startswith("topology")},
)
def test_laws_hold_on_nodes(scenario: Scenario, case: Path) -> None:
    scenario.require_feature_gate("TopologyAwareScheduling")
    scenario.play(case)
