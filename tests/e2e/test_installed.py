"""The package works away from the checkout."""

import shutil
import subprocess
import sys

import pytest
from support import ROOT


def call(*argv, cwd=None):
    subprocess.run([str(word) for word in argv], cwd=cwd, check=True, capture_output=True)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    copy = tmp_path_factory.mktemp("source")
    for name in ("conformance", "suites", "clusters", "fixtures", "examples/races"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    for command in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m."]):
        call("git", *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder


@pytest.mark.parametrize("route", ["wheel", pytest.param("git", marks=pytest.mark.nightly)])
def test_installed_package_runs(user, source, venv, route):
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
    wanted = f"git+file://{source}"
    if route == "wheel":
        call(sys.executable, "-m", "build", "--outdir", user.folder, source)
        (wanted,) = user.folder.glob("*.whl")
    call(*pip, "uninstall", "--yes", "batch-conformance")
    call(*pip, "install", "--no-compile", wanted)
    options = ("--only=suspend.no-pods", "--only=gang.min-member/*/2-workers", "-n", "2", "--out", user.next_out())
    run = user.spawn(venv / "bin/conformance", "run", *options).finish()
    assert (run.status, run.outcomes()) == (0, {"passed"}), run.output
    (metadata,) = venv.glob("lib/*/site-packages/batch_conformance-*/entry_points.txt")
    assert "pytest11" not in metadata.read_text()
    assert not list(venv.glob("lib/*/site-packages/suites"))
