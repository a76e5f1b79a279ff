"""Measures the speed figures of docs/speed.md. Run it on a quiet machine."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks import large_cluster
from benchmarks.measuring import CONFORMANCE, Sample, measure, warm_stack
from conformance import locations
from conformance.judging.queue_decisions import PREEMPTING
from conformance.programs.golang import Go
from conformance.programs.images import MIRRORS_VARIABLE
from conformance.programs.prepare import cores, prepare
from conformance.stack.plan import resolve, shipped_components
from conformance.stack.spec import StackFile
from tools import loopback_registry

ROOT = Path(__file__).resolve().parent.parent
LOAD = f"--suite={ROOT / 'benchmarks/suite'}"
# The requirements that need neither a variant nor more than the basics of Kueue.
CORE = (
    *("suspend.*", "mpijob.*", "gang.*", "quota.over-quota", "quota.other-flavor"),
    *(f"adapter.{name}" for name in ("default-suspend", "one-workload", "podsets", "no-bypass")),
    *(f"adapter.{name}" for name in ("inject", "restore", "finish")),
)
SCENARIOS, AT_A_TIME, ROUNDS = 48, 4, 3


def show(title: str, value: float, unit: str = "s") -> None:
    print(f"{title:60} {value:8.2f} {unit}", flush=True)


def timed(*argv: object, status: int = 0, env: dict[str, str] | None = None) -> float:
    began, variables = timeit.default_timer(), {**os.environ, **(env or {})}
    done = subprocess.run(list(map(str, argv)), cwd=ROOT, env=variables, stdout=subprocess.PIPE, text=True)
    if done.returncode != status:
        sys.exit(f"the command exited {done.returncode}, so its time means nothing:\n{done.stdout}")
    return timeit.default_timer() - began


def whole() -> None:
    core = measure(*(f"--only={glob}" for glob in CORE))
    show("stack ready", core.report["readySeconds"])
    show(f"{core.requirements} core requirements, from a stopped stack", core.seconds)
    run = measure()
    _show_run(f"the default run of {run.tests} tests", run)


def _show_run(title: str, run: Sample) -> None:
    show(f"{title}, from a stopped stack", run.seconds)
    show("  a test", run.seconds / run.tests)
    show("  the cores were idle", 100 * run.idle, "%")
    show("  memory of all its processes", run.megabytes, "MB")
    show("  CPU time of all its processes", run.cpu.total() / 1000)
    for program, milliseconds in run.cpu.most_common():
        show(f"    {program}", 100 * milliseconds / run.cpu.total(), "%")
    show("  the largest Python process", run.worker_megabytes, "MB")


def side_by_side() -> None:
    """Medians of rounds that take turns, each on a new stack that no earlier deleted namespace keeps busy."""
    bare, ours = list[float](), list[float]()
    with tempfile.TemporaryDirectory() as out:
        run = (*CONFORMANCE, "run", f"--out={out}")
        for _ in range(ROUNDS):
            with warm_stack() as kubeconfig:
                bare.append(timed(sys.executable, "-m", "benchmarks.bare", kubeconfig, SCENARIOS, AT_A_TIME))
            with warm_stack():
                ours.append(timed(*run, LOAD, "--only=load.held", f"--repeat={SCENARIOS}", f"-n{AT_A_TIME}"))
        with warm_stack():
            one = [timed(*run, "--only=suspend.no-pods") for _ in range(ROUNDS)]
    show("one requirement on a warm stack", median(one))
    show(f"{SCENARIOS} held-then-admitted jobs, bare, each", median(bare) / SCENARIOS)
    show("  with the harness, each", median(ours) / SCENARIOS)
    show("  the ratio", median(ours) / median(bare), "")
    for number, (theirs, mine) in enumerate(zip(bare, ours, strict=True), 1):
        show(f"    in round {number}", mine / theirs, "")


def scale() -> None:
    for count in (SCENARIOS // 2, SCENARIOS * 5):
        run = measure(LOAD, "--only=load.held", f"--repeat={count}")
        show(f"{count} tests, each, once the stack is ready", (run.seconds - run.report["readySeconds"]) / count)
        show("  the largest Python process", run.worker_megabytes, "MB")
    for size in (50, 500):
        run = measure(LOAD, f"--only=load.gang/*/{size}", "--timeout-scale=5")
        show(f"a gang of {size} Pods", run.report["results"][0]["seconds"])
        show("  the largest Python process", run.worker_megabytes, "MB")


def matrix() -> None:
    """Ten shards, each with a copy of every cell of the published nightly report."""
    nightly = json.loads((ROOT / "reports/nightly/matrix.json").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        for shard in range(10):
            cells = [cell | {"name": f"{cell['name']},copy={shard}"} for cell in nightly["cells"]]
            Path(scratch, f"{shard}.json").write_text(json.dumps(nightly | {"cells": cells}))
        argv = [*CONFORMANCE, "report", "merge", *map(str, Path(scratch).glob("*.json")), "--out", scratch]
        seconds = timeit.timeit(lambda: subprocess.run(argv, stdout=subprocess.DEVNULL), number=1)
        merged = json.loads(Path(scratch, "matrix.json").read_text())
    show(f"merging and rendering {len(merged['cells'])} cells", seconds)


def check() -> None:
    """The job meets D2, so this includes its second life, with the remedy."""
    example = ROOT / "examples/check"
    files = [
        example / "llm.yaml",
        f"--apply={example / 'queues.yaml'}",
        f"--config=kueue={example / 'kueue-config.yaml'}",
    ]
    with tempfile.TemporaryDirectory() as out:
        times = [timed(*CONFORMANCE, "check", *files, f"--out={out}", status=1) for _ in range(ROUNDS)]
    show("`check` of the example", median(times))


def clusters() -> None:
    """`check` of many queues, and of a snapshot at half and at whole size."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "cluster.yaml")
        for cohorts in (1, 4):
            path.write_text(large_cluster.as_kubectl_list(large_cluster.queues(40, cohorts)))
            show(f"`check` of 40 queues in {cohorts} Cohorts", measure(f"--apply={path}", command="check").seconds)
        for size in (200, 400):
            path.write_text(large_cluster.as_kubectl_list(large_cluster.snapshot(size)))
            sample = measure(f"--apply={path}", command="check")
            restored, title = (
                sample.report["restored"],
                f"a snapshot of {size} queues ({path.stat().st_size >> 20} MiB)",
            )
            if restored["admitted"] or restored["evicted"]:
                sys.exit(f"{title} was not restored as it was, so its time means nothing")
            show(f"`check` of {title}", sample.seconds)
            show("  memory of all processes", sample.megabytes / 1000, "GB")


def images() -> None:
    """The images hold the programs that we build. Only Kubernetes is cached."""
    plan = resolve(StackFile())
    with tempfile.TemporaryDirectory() as scratch, loopback_registry.running(Path(scratch)) as registry:
        registry.push_stack(plan, prepare(plan), level=6)
        kubernetes = Path(scratch, "CONFORMANCE_CACHE_DIR/programs/kubernetes")
        kubernetes.parent.mkdir(parents=True)
        kubernetes.symlink_to(locations.cache_dir() / "programs/kubernetes")
        env = _empty_caches(scratch) | {MIRRORS_VARIABLE: f"*={registry.host}", "DOCKER_CONFIG": scratch}
        run = measure("--programs=images", "--only=suspend.no-pods", env=env)
    show("a first run of one requirement from images on loopback", run.seconds)


def queues() -> None:
    _search_queues(240, "--area=quota", "--area=values")


def all_areas() -> None:
    _search_queues(300)


def _search_queues(budget: int, *areas: str) -> None:
    search = measure("--queues", "--seed=1", f"--budget={budget}", *areas, command="explore")
    steps = search.report["steps"]
    show(f"`explore {' '.join(['--queues', *areas])}`: judged steps", steps / budget, "a second")
    show("  steps that made Kueue preempt", 100 * search.report["reached"][PREEMPTING] / steps, "%")
    show("  the cores were idle", 100 * search.idle, "%")
    show("  memory of all its processes", search.megabytes, "MB")
    show("  the largest Python process", search.worker_megabytes, "MB")
    for program, milliseconds in search.cpu.most_common():
        show(f"    CPU of {program}", 100 * milliseconds / search.cpu.total(), "%")


def races(budget: int = 360) -> None:
    search = measure("--races", "--seed=1", f"--budget={budget}", command="explore")
    tallies = search.report["races"]
    played = sum(each["played"] for each in tallies)
    show(f"`explore --races` for {budget} s: plans played", 60 * played / search.report["seconds"], "a minute")
    for each in tallies:
        show(f"  of {each['plans']} with {each['fault']}", each["played"], "")
    show("  their fault struck", 100 * sum(each["struck"] for each in tallies) / played, "%")
    show("  the cores were idle", 100 * search.idle, "%")


def queues_for_long() -> None:
    """Ten times the usual budget, to compare its memory with that of `queues`."""
    _search_queues(6000)


def gate() -> None:
    """For a checkout of mpi-operator with a harmless edit. Each build is cached by a first, short gate."""
    component = shipped_components()["mpi-operator"]
    assert component.source.go
    assert component.version
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Path(scratch, "checkout")
        source = Go().download(component.source.go.module, component.version).directory
        shutil.copytree(source, checkout, copy_function=shutil.copyfile)
        author = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
        timed("chmod", "-R", "u+w", checkout)
        for words in (["init", "-b", "main"], ["add", "-f", "."], [*author, "commit", "-m", "release"]):
            timed("git", "-C", checkout, *words)
        with (checkout / "pkg/controller/mpi_job_controller.go").open("a") as code:
            code.write("\nfunc added() {}\n")
        use, base = [f"--use=mpi-operator={checkout}", f"--out={scratch}/out"], "--baseline-ref=main"
        timed(*CONFORMANCE, "prepare", use[0])
        timed(*CONFORMANCE, "gate", *use, base, "--only=suspend.resume", "--budget=0")
        plain, compared = timed(*CONFORMANCE, "run", *use), timed(*CONFORMANCE, "run", *use, base)
        show("the default run of a checkout", plain)
        show("  with --baseline-ref, against that", compared / plain, "")
        show("  its whole gate, with a minute of search", timed(*CONFORMANCE, "gate", *use, base, "--budget=60"))


def cold() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        seconds = timed(*CONFORMANCE, "prepare", env=_empty_caches(scratch))
    show("building the default stack, with empty caches", seconds)


def _empty_caches(scratch: str) -> dict[str, str]:
    folders = {name: f"{scratch}/{name}" for name in ("CONFORMANCE_CACHE_DIR", "GOCACHE", "GOMODCACHE")}
    return folders | {"GOFLAGS": "-modcacherw"}


PARTS: dict[str, Callable[[], None]] = {
    part.__name__: part
    for part in (
        whole,
        side_by_side,
        scale,
        matrix,
        check,
        clusters,
        images,
        queues,
        all_areas,
        races,
        gate,
        queues_for_long,
        cold,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", action="append", choices=list(PARTS), help="default: all but the two longest")
    parts = parser.parse_args().only or [name for name in PARTS if name not in ("cold", "queues_for_long")]
    subprocess.run([*CONFORMANCE, "prepare"], check=True, stdout=subprocess.DEVNULL)
    print(f"On {cores()} cores, with a load of {os.getloadavg()[0]:.1f} at the start:")
    with tempfile.TemporaryDirectory(dir="/tmp") as state:
        os.environ["CONFORMANCE_STATE_DIR"] = state  # so that no warm stack of the user's is used or stopped
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        for name in parts:
            PARTS[name]()


if __name__ == "__main__":
    main()
