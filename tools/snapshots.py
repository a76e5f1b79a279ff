"""Whether `conformance check` restores a snapshot so that Kueue decides as it does on the stack that it is of.

It plays the start of drawn scripts on one stack, and saves that with kubectl. Restored, the snapshot must have Kueue
admit and evict nothing. Then, twice, each tree loses a Workload that has quota or gains an urgent one: on the stack,
and in a snapshot of it. The same Workloads must then have the same flavors in both. A tree that is saved while a
victim is still stopping may differ: Kueue keeps the preemptor at the head of its queue, and notes that in no object.
"""

import argparse
import contextlib
import copy
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import yaml

from conformance.check.snapshot import KINDS_TO_SAVE
from conformance.errors import HarnessError
from conformance.execution.player import Player
from conformance.execution.stacks import Stack, open_stack
from conformance.execution.tree_play import leaves_tree_at_work
from conformance.explore.options import Area
from conformance.explore.queues.runner import variant_for
from conformance.explore.queues.scripts import draw_script
from conformance.explore.queues.trees import HAZARDS, LONE_QUEUE
from conformance.inputs.manifests import Manifest
from conformance.judging.known_failures import load_known_failures
from conformance.kube.client import Client
from conformance.kube.objects import WORKLOAD, Object
from conformance.kube.polling import poll
from conformance.model.workload import Workload
from conformance.providers.base import MAIN, provider_of
from conformance.registry import load_registry
from conformance.scenario import cleanup, workloads
from conformance.scenario.queue_script import QueueScript, Setup
from conformance.scenario.targets import Targets
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile
from conformance.stack.variant import Setting

BATCHES: dict[str, tuple[Area, bool]] = {
    "classic": ("quota", False),
    "fair": ("quota", True),
    "topology": ("topology", False),
}
# These crash Kueue v0.17.8. A queue outside any Cohort does so only under fair sharing.
_ALWAYS_AVOIDED = tuple(each for each in HAZARDS if each != LONE_QUEUE)
STEPS, AT_A_TIME, URGENT = 12, 9, 1000
Holders = dict[str, dict[str, list[str]]]
"""By namespace and name, the flavors of each Workload that has quota."""


def play(stack: Stack, setting: Setting, script: QueueScript) -> bool:
    """Leaves the tree on the stack, unless it has broken a law."""
    script = script.model_copy(update={"steps": [s.model_copy(update={"settle": True}) for s in script.steps[:STEPS]]})
    with stack.scenario(None, setting) as run:
        targets, timeouts = Targets(run.scenario), stack.plan.timeouts
        run.intent["max_lag"] = timeouts.stuck
        run.on_wait.append(targets.tree.during_wait)
        with contextlib.suppress(HarnessError):
            opening = partial(targets.tree.open, script)
            if not Player(run, targets).play(script.operations, timeouts.among_many, opening, leaves_tree_at_work):
                return True
        targets.tree.discard()
        cleanup.remove(run.scenario, keep_namespace=True)
        return False


def holders_on(client: Client) -> Holders:
    found: Holders = defaultdict(dict)
    for each in client.find(WORKLOAD):
        if (workload := Workload(each.data)).holds_quota:
            found[str(each.namespace)][each.name] = sorted({slot.flavor for slot, n in workload.usage.items() if n})
    return found


@dataclass
class Batch:
    """Trees on one stack."""

    client: Client
    kubectl: Sequence[object]
    config: Path
    rest: float

    def come_to_rest(self, left_alone: set[str]) -> None:
        """Plays the controller of each evicted Workload, as `check` does, unless it was evicted in the snapshot."""
        seen: list[int] = []

        def is_at_rest() -> bool:
            found, before = self.client.find(WORKLOAD), list(seen)
            seen[:] = [each.version for each in found]
            for each in found:
                if each.has("Evicted") and each.has("QuotaReserved") and each.uid not in left_alone:
                    self.client.update(each, workloads.without_quota, "status")
                    return False
            return seen == before

        poll(is_at_rest, 60, interval=1.5 * self.rest)

    def save(self) -> Manifest:
        argv = [*self.kubectl, "get", ",".join(KINDS_TO_SAVE), "--all-namespaces", "--output=yaml"]
        return dict(yaml.safe_load(subprocess.run(list(map(str, argv)), check=True, capture_output=True).stdout))

    def check(self, snapshot: Manifest, name: str) -> Manifest:
        path, out = self.config.with_name(f"{name}.yaml"), self.config.with_name(name)
        path.write_text(yaml.safe_dump(snapshot))
        argv = [sys.executable, "-m", "conformance", "check", f"--apply={path}", f"--config=kueue={self.config}"]
        if subprocess.run([*argv, f"--out={out}"], stdout=subprocess.DEVNULL, check=False).returncode > 1:
            sys.exit(f"the check of {path} broke off")
        report = dict(json.loads((out / "check.json").read_text()))
        if not report["restored"]:
            sys.exit(f"Kueue has failed in the check of {path}")
        return report

    def disturb(self, snapshot: Manifest, round: int) -> None:
        """Does the same to the stack and to the snapshot."""
        by_tree = defaultdict(list)
        for item in snapshot["items"]:
            if item["kind"] == "Workload" and Workload(item).surely_holds and not Workload(item).is_evicted:
                by_tree[item["metadata"]["namespace"]].append(item)
        for number, (namespace, (first, *_)) in enumerate(sorted(by_tree.items())):
            if (number + round) % 2:
                snapshot["items"].remove(first)
                self.client.update(Object(first), workloads.as_finished, "status")
            else:
                spec = copy.deepcopy(first["spec"]) | {"priority": URGENT}
                spec.pop("priorityClassRef", None)
                urgent = WORKLOAD.new(f"urgent-{round}", metadata={"namespace": namespace}, spec=spec)
                snapshot["items"].append(self.client.create(urgent).data)

    def differences(self) -> Iterator[str]:
        self.come_to_rest({each.uid for each in self.client.find(WORKLOAD)})
        restored = self.check(self.save(), "as-saved")["restored"]
        yield from (f"as saved: Kueue {verb} {name}" for verb in ("admitted", "evicted") for name in restored[verb])
        for round in range(2):
            snapshot, before = self.save(), holders_on(self.client)
            leaving = [each for each in self.client.find(WORKLOAD) if each.has("Evicted") and each.has("QuotaReserved")]
            self.disturb(snapshot, round)
            self.come_to_rest({each.uid for each in leaving})
            on_stack, in_check = holders_on(self.client), defaultdict[str, dict[str, list[str]]](dict)
            for job in self.check(snapshot, f"round-{round}")["jobs"]:
                if job["state"] == "running":
                    in_check[job["namespace"]][job["name"]] = job["flavors"]
            decided = sum(len(on_stack[tree].keys() ^ before[tree].keys()) for tree in list(before))
            print(f"  round {round}: {decided} Workloads have gained or lost quota on the stack", flush=True)
            for tree in sorted(on_stack.keys() | in_check.keys()):
                if on_stack[tree] == in_check[tree]:
                    continue
                if any(each.namespace == tree for each in leaving):
                    print(f"  round {round}: {tree} differs, and was saved in the middle of a preemption")
                else:
                    yield f"round {round}: {tree} has {on_stack[tree]} on the stack, and {in_check[tree]} in check"


def try_batch(area: Area, is_fair: bool, trees: int, seed: int, out: Path) -> int:
    plan, setup = resolve(StackFile(), with_jobs=False), Setup(is_fair)
    prepared = provider_of(plan.stack).get_ready(plan)
    known = load_known_failures(plan, load_registry(plan.stack.suites))
    setting = replace(plan.default_setting, variant=variant_for(setup))
    out.mkdir(parents=True, exist_ok=True)
    (out / "config.yaml").write_text(
        yaml.safe_dump({"fairSharing": setting.variant.config["kueue"].get("fairSharing")})
    )
    with open_stack(plan, prepared, known, setting, pristine=True) as stack, ThreadPoolExecutor(AT_A_TIME) as pool:
        cluster, played, drawn = stack.lease(setting, True).clusters[MAIN], 0, 0
        while played < trees:
            numbers, avoid = range(drawn, drawn + trees - played), HAZARDS if is_fair else _ALWAYS_AVOIDED
            scripts = [draw_script(f"{seed}/{is_fair}/{number}", area, setup, {}, avoid) for number in numbers]
            played += sum(pool.map(lambda script: play(stack, setting, script), scripts))
            drawn += len(scripts)
        print(f"{out.name}: {played} trees; {drawn - played} more broke a law, and are left out", flush=True)
        kubectl = [
            prepared["kubernetes"].programs["kubectl"],
            f"--kubeconfig={stack.supervisor.directory}/main/kubeconfig",
        ]
        kubectl.append(f"--cache-dir={stack.supervisor.directory}/kubectl")
        batch = Batch(stack.client_for(cluster), kubectl, out / "config.yaml", plan.timeouts.rest)
        found = list(batch.differences())
    print(*(f"  {line}" for line in found or ["no difference"]), sep="\n", flush=True)
    return len(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trees", type=int, default=17, help=f"in each of {len(BATCHES)} batches")
    parser.add_argument("--only", action="append", choices=list(BATCHES))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("reports/snapshots"))
    options = parser.parse_args()
    found = 0
    for name in options.only or BATCHES:
        found += try_batch(*BATCHES[name], options.trees, options.seed, options.out / name)
    sys.exit(int(found > 0))


if __name__ == "__main__":
    main()
