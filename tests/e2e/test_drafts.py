"""`adapter init` on the sample manifests in upstream's own modules."""

import pytest

from conformance.programs.golang import Go
from conformance.stack.plan import shipped_components

SAMPLES = {
    "job": ("kueue", "cmd/kueueviz/examples/04-llm-job.yaml"),
    "mpijob": ("mpi-operator", "examples/v2beta1/pi/pi.yaml"),
    "tfjob": ("training-operator", "examples/tensorflow/simple.yaml"),
    "pytorchjob": ("training-operator", "examples/pytorch/simple.yaml"),
    "jobset": None,  # its module has no sample
    "trainjob": ("trainer", "examples/flux/lammps-train-job.yaml"),
}
JOBSET = """
    apiVersion: jobset.x-k8s.io/v1alpha2
    kind: JobSet
    metadata: {generateName: render-}
    spec:
      replicatedJobs:
        - name: frames
          template: {spec: {parallelism: 4, completions: 8, template: {spec: {containers: [{name: a, image: a}]}}}}
        - name: encoder
          template: {spec: {template: {spec: {containers: [{name: b, image: b}]}}}}
"""


def draft(user, kind):
    sample = user.write("jobset.yaml", JOBSET)
    if SAMPLES[kind]:
        component = shipped_components()[SAMPLES[kind][0]]
        sample = Go().download(component.source.go.module, component.version).directory / SAMPLES[kind][1]
    drafted = user.command("adapter", "init", sample)
    assert drafted.status == 0, drafted.output
    return f"{kind}.adapter.yaml"


@pytest.mark.parametrize("kind", SAMPLES)
def test_draft_passes_check(user, kind):
    checked = user.command("adapter", "check", draft(user, kind), "--stack", f"{kind}.stack.yaml")
    assert checked.status == 0, checked.output


def test_drafts_run_unedited(user):
    jobs = [f"--job={draft(user, kind)}" for kind in ("mpijob", "tfjob", "jobset")]
    only = ["suspend.no-pods", "adapter.podsets", "adapter.inject", "adapter.restore", "adapter.finish"]
    run = user.run(*jobs, *(f"--only={id}" for id in only))
    assert (run.status, run.outcomes()) == (0, {"passed"}), run.output
