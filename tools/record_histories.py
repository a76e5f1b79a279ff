"""Records the histories that the unit tests replay through `judging`, from the real controllers."""

import argparse
import json
import lzma
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from conformance import locations
from conformance.judging.known_failures import load_known_failures
from conformance.judging.results import Key
from conformance.registry import load_registry
from conformance.report.model import Report
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile
from mutants import fault
from mutants.faults import FAULTS
from tools import kinds
from tools.recall import KINDS, tests_of_fixes

ROOT = Path(__file__).resolve().parent.parent
ARCHIVES = ROOT / "tests/histories"
# D5 and D27 show in every test whose job finishes, so a healthy stack needs their remedy.
CLEAN_UP = "set: {spec.runPolicy.cleanPodPolicy: Running}\n"
# For a defect that shows only now and then. Such a run does not exit 0, since its outcomes change.
BY_CHANCE = "--repeat=12"

# Of these kinds, only a few healthy histories are kept, and those of their own defects.
OTHER_KINDS = (
    *("pod", "podgroup", "deployment", "statefulset", "lws", "raycluster", "rayjob"),
    *("appwrapper", "xgboostjob", "jaxjob", "paddlejob"),
)
SAMPLED = ("adapter.podsets", "adapter.inject", "adapter.restore", "adapter.default-suspend", "quota.preempt")


def tests_about(kind: str) -> list[str]:
    entries = load_known_failures(resolve(StackFile()), load_registry())
    return sorted({name.partition("/")[0] for entry in entries if kind in entry.jobs for name in entry.requirements})


def only(*globs: str) -> list[str]:
    return [f"--only={glob}" for glob in globs]


def runs(folder: Path) -> dict[str, list[str]]:
    """The options of each run. In those named healthy, no defect shows but in the tests that are about it."""
    for name in ("mpijob", "tfjob"):
        (folder / f"{name}.yaml").write_text((locations.ADAPTERS / f"{name}.yaml").read_text() + CLEAN_UP)
    jobs = [f"--job={job}" for job in (folder / "mpijob.yaml", folder / "tfjob.yaml", "job", "jobset")]
    old = only(
        *("adapter.inject", "topology.rank", "recovery.failed-write"),
        *("mpijob.workers", "mpijob.outcome", "mpijob.names", "mpijob.no-workers"),
    )
    return {
        "healthy": ["--keep-histories", *jobs, f"--apply={ROOT / 'examples/grant-jobs-status.yaml'}"],
        "healthy-trainjob": ["--keep-histories", "--job=trainjob", "--gang-scheduler=none"],
        "healthy-pytorchjob": ["--keep-histories", "--job=pytorchjob", *only("suspend.status", "adapter.podsets")],
        "unremedied": [
            *(f"--job={job}" for job in ("mpijob", "tfjob", "trainjob")),
            *only("suspend.resume*", "adapter.no-idle-pods", "gang.podgroup-finish", "gang.min-resources"),
        ],
        "old-kueue": ["--use=kueue=v0.17.0", *KINDS, *only(*tests_of_fixes(), "adapter.elastic")],
        "old-kueue-in-racks": ["--use=kueue=v0.17.0", *only("topology.required/*/does-not-fit")],
        "new-kueue": [
            "--use=kueue=v0.19.2",
            "--job=job",
            *only("quota.check-without-*", "quota.preempt-for-pods", "quota.huge-amounts/*/request-leaves"),
        ],
        "main-kueue": ["--use=kueue=main", *only("quota.waits-quietly/*/above-limit-range")],
        "old-metrics": ["--use=kueue=v0.17.0", "--job=job", *only("metrics.limits", "metrics.cohort-sums")],
        "main-metrics": ["--use=kueue=main", "--job=job", *only("metrics.after-restart", "metrics.local-queue-*")],
        "old-operator": ["--use=mpi-operator=v0.6.0", *old],
        "old-operator-in-racks": [
            *("--use=mpi-operator=v0.6.0", BY_CHANCE),
            *only("topology.not-ready-node", "topology.replace-node/*/spare", "topology.group-placement/*/fits"),
        ],
        "defects-decisions": [
            *("--job=job", "--job=mpijob"),
            *only("quota.pending-count", "quota.preempt-and-borrow", "quota.waits-quietly", "quota.fair-reclaim"),
            *only(
                "quota.huge-amounts",
                "quota.cohort-cycle",
                "quota.fair-lone-queue",
                "quota.borrow-before-*",
                "quota.borrow-without-victims",
                "quota.negative-request",
                "quota.share-rises",
                "adapter.restore-keeps-early-edits",
                "adapter.move-after-eviction",
                "adapter.priority-with-quota",
                "adapter.elastic/*/shrunk-after-a-return",
                "multikueue.lost/job/*/returns-to-a-waiting-job",
                "quota.fair-reclaim-removed-flavor",
                "quota.preemption-ends",
                "quota.drain-without-local-queue",
                "quota.borrower-leaves",
                "quota.priority-lowered",
                "quota.cycle-and-namespace",
                "quota.fair-one-victim",
                "quota.late-retry",
                "quota.share-follows-lenders",
                "quota.preempt-to-borrow",
                "quota.restart-in-a-tree",
                "quota.freed-without-local-queue",
            ),
            *only("topology.room-*", "topology.full-node", "topology.leader-*", "topology.replace-leader"),
            *only("topology.replace-beside-a-waiter", "topology.other-pod-leaves", "quota.elastic"),
            *only("quota.transformations-add-up", "quota.usage-sharing-preempts", "quota.without-fungibility"),
            *only("provisioning.clean-up", "provisioning.merge", "quota.unmanaged-namespace"),
            *only("topology.rack-named-after-host", "provisioning.config-edit", "quota.check-outlasts-flavor"),
        ],
        "defects-deadline": ["--job=tfjob", *only("training.deadline")],
        "defects-metrics": ["--job=job", *only("metrics.*")],
        "healthy-native": ["--keep-histories", "--gang-scheduler=native", "--job=job", *only("topology.empty-pod-set")],
        "defects-native": ["--gang-scheduler=native", "--job=job", *only("quota.reclaimed/*/partial")],
        **{f"healthy-{kind}": ["--keep-histories", f"--job={kind}", *only(*SAMPLED)] for kind in OTHER_KINDS},
        **{f"defects-{kind}": [f"--job={kind}", *only(*about)] for kind in OTHER_KINDS if (about := tests_about(kind))},
        # Volcano's scheduler is not built here, and these defects show without it.
        "defects-volcano": [
            *("--gang-scheduler=volcano", "--allow-skips", "--job=lws", "--job=raycluster", "--job=rayjob"),
            *only("gang.min-resources*"),
        ],
        **{name: options for name, options in kinds.runs().items() if name.startswith("native")},
    }


def histories(out: Path) -> Iterator[dict[str, Any]]:
    """Each with its result, and without the parts that are only for reading."""
    report = Report.model_validate_json((out / "report.json").read_text())
    versions = {component.name: component.version for component in report.components}
    for result in (result for result in report.results if result.history):
        history = json.loads((out / str(result.history)).read_text())
        history.pop("timeline")
        for entry in history["entries"]:
            entry.pop("changes", None)
        kept = {"id", "job", "gang_scheduler", "case", "level", "outcome", "known_failure", "component", "failure"}
        yield history | {"result": result.model_dump(mode="json", include=kept), "versions": versions}


def save(name: str, found: list[dict[str, Any]]) -> None:
    lines = "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in found)
    (ARCHIVES / f"{name}.jsonl.xz").write_bytes(lzma.compress(lines.encode(), preset=9))
    print(f"{name}: {len(found)} histories")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "reports/latest/histories", help="runs found here are kept")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    found = {}
    for name, options in runs(out).items():
        if not (out / name / "report.json").exists():
            argv = [sys.executable, "-m", "conformance", "run", f"--out={out / name}", *options]
            subprocess.run(argv, check=BY_CHANCE not in options)
        found[name] = list(histories(out / name))
    if not (out / "mutants").exists():
        subprocess.run([sys.executable, "-m", "mutants", f"--out={out / 'mutants'}"], check=True, cwd=ROOT)
    healthy = [each for name in found if name.startswith("healthy") for each in found[name]]
    # A broken law is a result of its own, beside that of the test which met it.
    unhealthy = {Key(**each["result"]).test_name for each in healthy if each["result"]["outcome"] != "passed"}
    save(
        "healthy", [each for each in healthy if each["test"] not in unhealthy and each["result"]["outcome"] == "passed"]
    )
    save("defective-metrics", [each for each in found.pop("defects-metrics") if each["result"]["knownFailure"]])
    save("defective", [each for run in found.values() for each in run if each["result"]["knownFailure"]])
    faulty = []
    for number, faults in enumerate(fault.runs(FAULTS)):
        imitated = {each.name: each.imitates for each in faults}
        faulty += [each | {"imitates": imitated[each["test"]]} for each in histories(out / "mutants" / str(number))]
    save("faults", faulty)


if __name__ == "__main__":
    main()
