"""What a report says that a passed `assert` has checked."""

import subprocess
import sys

import pytest
from support import ROOT

CONFTEST = """
import pytest
from conformance.history.assertions import HISTORY_UNDER_TEST, History
from conformance.plugin.worker import WorkerPlugin

class Hook:
    pytest_assertion_pass = WorkerPlugin.pytest_assertion_pass

def pytest_configure(config):
    config.pluginmanager.register(Hook())

@pytest.fixture(autouse=True)
def checks():
    history = History(None, 0)
    HISTORY_UNDER_TEST.set(history)
    yield
    open("checks", "w").write("\\n".join(check.step for check in history.checks))
"""
SUITE = r"""
def helper(name):
    assert name, f"the pod set {name} must exist"

def test_it():
    pod, missing, found, racks = "Pod a", [], 3, {"b", "a"}
    assert not missing, f"[pod.x] {pod} must have every domain\nit lacks {missing}"
    assert found == 3, f"{pod} must have {len(racks) + 1} CPUs, not {found}"
    assert (
        racks
    ), f"it must be in {racks}"
    helper("worker")
    assert not missing, f"nothing must be missing before {missing[0]}"
    assert racks, f"only a failure must call {racks.clear()}"
    assert racks
    assert racks, missing
    names = iter("ab")
    assert racks, f"it must have {', '.join(missing) or 'every field'} of {', '.join(names)}"
    assert list(names) == ["a", "b"]
"""


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    (folder / "conftest.py").write_text(CONFTEST)
    (folder / "test_own.py").write_text(SUITE)
    argv = [sys.executable, "-m", "pytest", "-c", ROOT / "conformance/plugin/pytest.ini", "--rootdir=."]
    argv += ["--confcutdir=.", "--disable-plugin-autoload", "-p", "no:cacheprovider", "test_own.py"]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return (folder / "checks").read_text().splitlines()


def test_check_is_worded_by_the_message_without_what_only_a_failure_adds(checks):
    assert checks[:4] == [
        "[pod.x] Pod a must have every domain",
        "Pod a must have 3 CPUs",
        "it must be in a, b",
        "the pod set worker must exist",
    ]


def test_field_that_would_raise_or_act_is_left_open(checks):
    assert checks[4:6] == ["nothing must be missing before …", "only a failure must call …"]
    assert checks[8] == "it must have every field of …"


def test_assertion_without_words_is_named_by_its_place(checks):
    assert checks[6:8] == ["the assertion at test_own.py:15", "the assertion at test_own.py:16"]
