"""A project's CI gate, on a scratch copy of mpi-operator."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import ROOT, git

from conformance.programs import cache, conda
from conformance.programs.golang import Go
from conformance.programs.prepare import prepare
from conformance.stack.plan import resolve, shipped_components
from conformance.stack.spec import StackFile

MANIFEST = "deploy/v2beta1/mpi-operator.yaml"
D1_RETURNS = (
    f"--apply={ROOT / 'tests/e2e/d1-returns.yaml'}",
    "--arg=kube-apiserver=--feature-gates=MutatingAdmissionPolicy=true",
    "--arg=kube-apiserver=--runtime-config=admissionregistration.k8s.io/v1beta1=true",
)


def grant_jobs_status(checkout):
    documents = list(yaml.load_all((checkout / MANIFEST).read_text(), yaml.CSafeLoader))
    (role,) = (d for d in documents if (d["kind"], d["metadata"]["name"]) == ("ClusterRole", "mpi-operator"))
    role["rules"].append({"apiGroups": ["batch"], "resources": ["jobs/status"], "verbs": ["update"]})
    (checkout / MANIFEST).write_text(yaml.dump_all(documents, Dumper=yaml.CSafeDumper))


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """Shallow and tagless, as CI systems make them."""
    component, upstream = shipped_components()["mpi-operator"], tmp_path_factory.mktemp("upstream")
    source = Go().download(component.source.go.module, component.version).directory
    shutil.copytree(source, upstream, dirs_exist_ok=True, copy_function=shutil.copyfile)
    subprocess.run(["chmod", "-R", "u+w", upstream], check=True)
    for words in (["init", "-b", "main"], ["add", "-f", "."], ["commit", "-m", "release"]):
        git(upstream, *words)
    folder = tmp_path_factory.mktemp("clone")
    git(folder, "clone", "--depth=1", "--no-tags", upstream.as_uri(), ".")
    return folder


@pytest.fixture(scope="module")
def first_pr(module_user, clone):
    """Through the action's script."""
    user, out = module_user, module_user.next_out()
    inputs = {"COMPONENT": "mpi-operator", "CHECKOUT": str(clone), "BASELINE_REF": "main", "OUT": str(out)}
    github = {"GITHUB_STEP_SUMMARY": str(user.folder / "summary"), "GITHUB_OUTPUT": str(user.folder / "output")}
    path = f"{Path(sys.executable).parent}:{user.env['PATH']}"
    return user.spawn(ROOT / "tools/gate.sh", ARGS="--only suspend.resume\n", PATH=path, **inputs, **github).finish()


@pytest.fixture(scope="module")
def fixed(module_user, clone, first_pr):
    grant_jobs_status(clone)
    run = module_user.run(f"--use=mpi-operator={clone}", "--only=suspend.resume")
    git(clone, "checkout", ".")
    return run


def commit_in(run):
    return next(component["commit"] for component in run.report["components"] if component["name"] == "mpi-operator")


def test_first_pr_is_green(first_pr, clone, module_user):
    assert (first_pr.status, first_pr.outcomes()) == (0, {"known-failure"}), first_pr.output
    assert commit_in(first_pr) == git(clone, "rev-parse", "HEAD")
    builds = re.findall("Building mpi-operator[^,]*", first_pr.output)
    assert len(builds) == len(set(builds)), "it is built at most once with coverage, and once without"
    assert [path.parent for path in first_pr.out.rglob("junit*.xml")] == [first_pr.out]
    assert "Regressions against the baseline" in (module_user.folder / "summary").read_text()
    assert (module_user.folder / "output").read_text() == "verdict=nonconformant\n"


def test_uncommitted_fix_shows_in_the_diff(fixed, first_pr, module_user):
    assert commit_in(fixed).endswith("-dirty")
    assert "Building" not in fixed.output
    assert "Stale known failure D2" in fixed.output
    diff = module_user.command("report", "diff", first_pr.out, fixed.out)
    assert diff.status == 0
    assert "Fixes: 1\n  suspend.resume/mpijob/coscheduling: known-failure -> passed" in diff.output


def test_losing_the_fix_fails_the_gate(fixed, clone, module_user):
    run = module_user.run(f"--use=mpi-operator={clone}", "--only=suspend.resume", f"--baseline={fixed.out}")
    assert run.status == 1, run.output
    assert module_user.command("report", "diff", fixed.out, run.out).status == 1
    rendered = module_user.command("report", "render", run.out, "--format=annotations")
    assert rendered.output == "::error title=suspend.resume/mpijob/coscheduling::was passed, now known-failure\n"


def test_flag_that_the_deployment_passes_and_the_program_lacks_fails_the_gate(module_user, clone):
    deployment = clone / "manifests/base/deployment.yaml"
    deployment.write_text(deployment.read_text().replace("-alsologtostderr", "--no-such-flag"))
    run = module_user.run(f"--use=mpi-operator={clone}", "--only=suspend.no-pods")
    git(clone, "checkout", ".")
    assert (run.status, run.outcomes()) == (1, {"failed"}), run.output
    assert "flag provided but not defined: -no-such-flag" in run.results()[0]["message"]
    assert run.results()[0]["component"] == "mpi-operator"


@pytest.fixture(scope="module")
def changed(module_user, clone, first_pr):
    """A gate on an edit that no requirement looks at, with a function that nothing calls."""
    controller = clone / "pkg/controller/mpi_job_controller.go"
    code = controller.read_text().replace('"K_MPI_JOB_ROLE"', '"K_MPI_ROLE"')
    controller.write_text(f"{code}\nfunc neverCalled() string {{\n\treturn workerSuffix\n}}\n")
    options = (f"--use=mpi-operator={clone}", "--baseline-ref=main", "--only=suspend.no-pods", "--budget=5")
    run = module_user.command("gate", "--out", module_user.next_out(), "--gang-scheduler=none", "--seed=1", *options)
    git(clone, "checkout", ".")
    assert module_user.leftovers() == []
    return run


def test_gate_shows_a_change_that_breaks_no_law_and_stays_green(changed):
    search = json.loads((changed.out / "search/explore.json").read_text())
    jsonschema.validate(search, json.loads((ROOT / "schemas/explore-report.schema.json").read_text()))
    assert (changed.status, {each["against"] for each in search["findings"]} - {"both"}) == (0, set()), changed.output
    topics = [fact["topic"] for each in search["differences"] for fact in each["facts"]]
    assert topics
    assert [topic for topic in topics if "K_MPI_" not in topic] == []
    assert (changed.out / "search" / search["differences"][0]["replay"]).is_file()
    assert "ROLE&#93;.value" in (changed.out / "summary.md").read_text().partition("### What changed")[2]


def test_gate_names_the_changed_function_that_nothing_ran_and_runs_no_passed_test_on_the_base(changed):
    (component,) = json.loads((changed.out / "coverage.json").read_text())["components"]
    assert [name.split()[1] for name in component["changedNotRun"]] == ["neverCalled"]
    assert "neverCalled" in (changed.out / "summary.md").read_text().partition("### What was not run")[2]
    assert not (changed.out / "baseline/report.json").exists()


@pytest.mark.parametrize("given_as", ["checkout", pytest.param("binary", marks=pytest.mark.nightly)])
def test_fixed_defect_that_comes_back_is_a_failure(module_user, clone, given_as):
    """The policy takes the selector out of the launcher Job, which leaves just what D1 did."""
    released = prepare(resolve(StackFile()))["mpi-operator"].programs["mpi-operator"]
    subject = f"--use=mpi-operator={clone}" if given_as == "checkout" else f"--binary=mpi-operator={released}"
    run = module_user.run(subject, *D1_RETURNS, "--only=adapter.inject/*/node-labels")
    assert (run.status, run.outcomes()) == (1, {"failed"}), run.output
    assert "flavor's node labels" in run.results()[0]["message"]


def test_workflows_and_the_action_pass_actionlint():
    tools = cache.fill(cache.entry("tools", "actionlint"), lambda prefix: conda.install(["actionlint"], prefix))
    workflows = [*ROOT.glob(".github/workflows/*.yml"), ROOT / "examples/sharded-workflow.yml"]
    linted = subprocess.run([tools / "bin/actionlint", *workflows], cwd=ROOT, capture_output=True, text=True)
    assert (len(workflows), linted.returncode) == (3, 0), linted.stdout + linted.stderr
