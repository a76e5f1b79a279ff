"""A report's commands, as a shell reads them."""

import os
import subprocess

import pytest

from conformance.report.scrub import command_line, described, publishable

NAMES = ["x.yaml", "my files (old)/a/b.yaml", """$(touch oops) `touch oops` "it's" \\!.yaml"""]


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "alice smith/project").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "alice smith"))
    return tmp_path / "alice smith"


def published(*words):
    return publishable({"repeat": command_line(words)})["repeat"]


def as_the_shell_reads(command):
    done = subprocess.run(["sh", "-c", f"printf '%s\\n' {command}"], check=True, capture_output=True, text=True)
    return done.stdout.splitlines()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("folder", ["alice smith/project", "alice smith/other", "shared"])
@pytest.mark.parametrize("working_folder", ["alice smith/project", "."])
def test_path_leads_to_its_file_and_hides_the_home(tmp_path, home, monkeypatch, working_folder, folder, name):
    monkeypatch.chdir(tmp_path / working_folder)
    file = tmp_path / folder / name
    command = published("--apply", str(file), f"--config=kueue={file}")
    _, applied, configured = as_the_shell_reads(command)
    assert os.path.abspath(applied) == os.path.abspath(configured.removeprefix("--config=kueue=")) == str(file)
    assert ("alice" in command, str(tmp_path) in command, os.path.exists("oops")) == (False, False, False)


@pytest.mark.parametrize("flag", ["--config=", "-f "])
@pytest.mark.parametrize("folder", ["project", "other"])
def test_path_in_a_programs_flag_stays_absolute(home, monkeypatch, flag, folder):
    monkeypatch.chdir(home / "project")
    file = home / folder / "c.yaml"
    file.parent.mkdir(exist_ok=True)
    file.touch()
    command = published("--arg", f"kueue={flag}{file}")
    assert (as_the_shell_reads(command)[1], "alice" in command) == (f"kueue={flag}{file}", False)


def test_usual_paths_read_well(home, monkeypatch):
    monkeypatch.chdir(home / "project")
    words = [str(home / "project/a b.yaml"), f"kueue={home}/src/kueue", str(home.parent / "shared/x.yaml")]
    assert published(*words) == """'a b.yaml' "kueue=$HOME/src/kueue" ../../shared/x.yaml"""


def test_path_within_another_word_is_still_cut():
    assert published("-k", "not /home/alice/a.py") == "-k 'not .../a.py'"


def test_what_shards_compare_is_the_same_in_any_folder():
    assert described(["--binary=kueue=/opt/my builds/kueue"]) == "--binary=kueue=.../kueue"
