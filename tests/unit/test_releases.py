"""Which builds a fixed defect applies to."""

import itertools
import os
import subprocess

import pytest
from support import git

from conformance.errors import UsageError
from conformance.execution.stacks import Stack
from conformance.judging.known_failures import load_known_failures
from conformance.programs import git as product_git
from conformance.programs.git import ancestry_of, newest_release_in, note_origin
from conformance.programs.prepare import PreparedComponent, builds
from conformance.registry import load_registry
from conformance.report.stack_info import unsupported_pairs
from conformance.stack.plan import resolve
from conformance.stack.spec import StackFile
from conformance.stack.variant import Setting

DEFAULT = "v0.8.2"
NUMBERS = itertools.count()


def commit(folder, times=1, tag=None):
    for _ in range(times):
        git(folder, "commit", "--allow-empty", "-m", f"change {next(NUMBERS)}")
    if tag:
        git(folder, "tag", tag)


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    """As mpi-operator's: only its oldest release is tagged on the main branch."""
    folder = tmp_path_factory.mktemp("upstream")
    git(folder, "init", "-b", "master")
    commit(folder, tag="v0.4.0")
    for minor in (6, 7, 8):
        commit(folder, 8)
        git(folder, "switch", "-c", f"release-0.{minor}")
        commit(folder, tag=f"v0.{minor}.0")
        commit(folder, tag=f"v0.{minor}.1")
        git(folder, "switch", "master")
    commit(folder)
    return folder


@pytest.mark.parametrize(
    ("options", "ref", "contains"),
    [
        ([], "master", DEFAULT),
        ([], "v0.6.0", "v0.6.0"),
        ([], "release-0.7", "v0.7.1"),
        ([], "master~12", "v0.6.0"),
        (["--single-branch"], "master", DEFAULT),
        (["--depth=1", "--branch=v0.6.0"], "HEAD", "v0.6.0"),
        (["--depth=1"], "HEAD", None),
    ],
)
def test_release_in_a_clones_history(upstream, tmp_path, options, ref, contains):
    git(tmp_path, "clone", *options, upstream.as_uri(), ".")
    git(tmp_path, "checkout", ref)
    assert newest_release_in(tmp_path, DEFAULT) == contains


def test_tags_of_an_enclosing_repository_do_not_count(upstream):
    (upstream / "copy").mkdir()
    assert newest_release_in(upstream / "copy", DEFAULT, "v0.6.0") is None


def test_exported_baseline_keeps_its_release(upstream, tmp_path):
    product_git.export(upstream, "v0.6.0", tmp_path)
    note_origin(tmp_path, upstream, DEFAULT, "v0.6.0")
    assert newest_release_in(tmp_path, DEFAULT) == "v0.6.0"


def applying(prepared_component, component="mpi-operator", job="mpijob", **stack):
    plan = resolve(StackFile(jobs=[job], **stack))
    prepared = {name: PreparedComponent(part.version) for name, part in plan.parts.items()} | {
        component: prepared_component
    }
    entries = load_known_failures(plan, load_registry())
    stack = Stack(plan, "run", None, entries, builds(plan, prepared))
    return {entry.id for entry in stack.defects(job, Setting("coscheduling"))}


@pytest.mark.parametrize(
    ("prepared_component", "applies"),
    [
        (PreparedComponent("v0.6.0"), True),
        (PreparedComponent("v0.8.0-rc.0"), True),
        (PreparedComponent("v0.8.0"), False),
        (PreparedComponent(None, contains="v0.7.0"), True),
        (PreparedComponent(None, contains="v0.8.0"), False),
        (PreparedComponent(None), False),
        (PreparedComponent("v0.4.1-0.20260703000000-0123456789ab"), False),
    ],
)
def test_fixed_defect_applies_only_to_a_build_known_to_be_older(prepared_component, applies):
    assert ("D1" in applying(prepared_component)) == applies


def merged_upstream(folder, subject, day, files=()):
    """A commit as GitHub makes it."""
    for name, text in dict(files).items():
        (folder / name).write_text(text)
    git(folder, "add", ".")
    committer = {"GIT_COMMITTER_EMAIL": "noreply@github.com", "GIT_COMMITTER_DATE": f"{day}T12:00:00Z"}
    argv = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "--allow-empty", "-m", subject]
    subprocess.run(argv, cwd=folder, env=os.environ | committer, check=True, capture_output=True)


def applying_to_clone(tmp_path, component, commits, depth=("--depth=1",), branch="main", makefile="", job="mpijob"):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    git(tmp_path, "init", "-b", branch, origin)
    for subject, day in commits:
        merged_upstream(origin, subject, day, {"Makefile": makefile})
    git(tmp_path, "clone", "--no-tags", *depth, origin.as_uri(), clone)
    commit(clone)  # the change under test, made today
    default = resolve(StackFile()).parts[component].component.version
    found = PreparedComponent(None, contains=newest_release_in(clone, default), ancestry=ancestry_of(clone))
    return applying(found, component, job)


@pytest.fixture
def _outside_ci(monkeypatch):
    for variable in ("GITHUB_BASE_REF", "PULL_BASE_REF"):
        monkeypatch.delenv(variable, raising=False)


@pytest.mark.usefixtures("_outside_ci")
@pytest.mark.parametrize(
    ("release", "branch", "excused"),
    [
        ("v0.19.2", "main", {"D30", "D65"}),
        ("v0.20.0", "main", {"D65"}),
        ("v0.19.2", "release-0.19", {"D30"}),
        ("v0.18.3", "release-0.18", {"D30", "D31", "D92"}),
    ],
)
def test_shallow_clone_has_the_fixes_of_the_release_that_its_makefile_names(tmp_path, release, branch, excused):
    makefile = f"RELEASE_VERSION={release}\nRELEASE_BRANCH={branch}\n"
    found = applying_to_clone(tmp_path, "kueue", [("Tidy (#14474)", "2026-08-22")], makefile=makefile, job="rayjob")
    assert found & {"D7", "D30", "D31", "D65", "D92"} == excused


@pytest.mark.usefixtures("_outside_ci")
@pytest.mark.parametrize(
    ("commits", "clone", "is_excused"),
    [
        ([("Prepare v0.8.2 (#825)", "2026-07-02")], {}, True),
        ([("Let it update jobs/status (#830)", "2026-07-20")], {}, False),
        ([("Let it update jobs/status (#830)", "2026-07-20"), ("Tidy (#827)", "2026-07-21")], {"depth": ()}, False),
        ([("Tidy (#832)", "2026-07-19")], {"depth": ()}, True),
        ([("Tidy (#851)", "2026-09-01")], {}, False),
        ([("Merge 1a2b3c4 into 5d6e7f8", "2026-12-31")], {}, False),
        ([("Tidy (#851)", "2026-12-31")], {"branch": "release-0.8"}, True),
    ],
)
def test_checkout_has_a_fix_that_is_merged_and_not_released(tmp_path, commits, clone, is_excused):
    assert ("D2" in applying_to_clone(tmp_path, "mpi-operator", commits, **clone)) == is_excused


def test_pull_request_to_a_release_branch_lacks_the_main_branchs_fixes(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_BASE_REF", "release-0.8")
    assert "D2" in applying_to_clone(tmp_path, "mpi-operator", [("Merge 1a2b3c4 into 5d6e7f8", "2026-12-31")])


def test_users_own_program_is_no_older_than_the_default():
    assert "D1" not in applying(PreparedComponent("v0.6.0"), binaries={"mpi-operator": "/bin/sh"})


def test_defect_fixed_after_the_default_still_applies_to_an_unknown_build():
    assert "D15" in applying(PreparedComponent(None), "trainer", "trainjob")
    assert "D15" not in applying(PreparedComponent(None, contains="v2.3.0"), "trainer", "trainjob")


@pytest.mark.parametrize("component", ["kueue", "mpi-operator"])
@pytest.mark.parametrize("version", ["v0.20.0-devel", "v9.0.0"])
def test_unfixed_defects_apply_to_later_releases(component, version):
    fixed_since, newer = set(), set()
    if component == "kueue":
        fixed_since, newer = (
            {"D31", "D127", "D145", "D147", "D131", "D170", "D176", "D178", "D190", "D193", "D196", "D200"},
            {"D65", "D141", "D142", "D143", "D146", "D179", "D180"},
        )
    if (component, version) == ("kueue", "v9.0.0"):
        fixed_since |= {"D29", "D30", "D34", "D36", "D126", "D155", "D156", "D162"}
    later = applying(PreparedComponent(version), component)
    assert later - newer == applying(PreparedComponent(DEFAULT)) - fixed_since


def test_every_shipped_entry_has_a_component_and_ends_only_at_its_fix():
    for entry in load_known_failures(resolve(StackFile()), load_registry()):
        assert entry.component, entry.id
        assert "status" in entry.model_fields_set, entry.id
        assert not set("<~") & set(entry.versions.get(entry.component, "")), entry.id
        assert "==" not in entry.versions.get(entry.component, ""), entry.id


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("fixedIn: v1.0.0", "`component`, which is missing"),
        ("component: kueue, fixedIn: soon", "is not a release"),
        ("component: kueue, status: fixed", "goes with `fixedIn`"),
        ("component: kueue, status: open, fixedIn: 1.0.0", "goes with `fixedIn`"),
        ("component: kueu", "did you mean 'kueue'"),
        ("status: wontfix", "is not allowed"),
    ],
)
def test_mistake_in_an_entry(tmp_path, keys, message):
    entry = f"{{id: X, title: t, requirements: [suspend.resume], signature: {{step: a, log: b}}, {keys}}}"
    (tmp_path / "k.yaml").write_text(f"knownFailures: [{entry}]")
    with pytest.raises(UsageError, match=f"k.yaml:1: .*{message}"):
        load_known_failures(resolve(StackFile(known_failures=[tmp_path / "k.yaml"])), load_registry())


@pytest.mark.parametrize(
    ("kueue", "trainer", "unsupported"),
    [
        (PreparedComponent("v0.20.0"), "v2.2.0", True),
        (PreparedComponent(None, contains="v0.20.0-devel"), "v2.2.1", True),
        (PreparedComponent("v0.20.0"), "v2.3.0", False),
        (PreparedComponent("v0.19.2"), "v2.2.0", False),
    ],
)
def test_unsupported_pair_is_named(kueue, trainer, unsupported):
    plan = resolve(StackFile(jobs=["trainjob"]))
    prepared = {name: PreparedComponent(part.version) for name, part in plan.parts.items()}
    found = unsupported_pairs(plan, prepared | {"kueue": kueue, "trainer": PreparedComponent(trainer)})
    assert ["needs Trainer v2.3" in why for why in found] == [True] * unsupported
