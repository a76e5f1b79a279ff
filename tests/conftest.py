import contextlib
import signal
import tempfile
from pathlib import Path

import building_ahead
import pytest
from support import User

from conformance.cli import main
from conformance.execution import stacks


@contextlib.contextmanager
def new_user(folder):
    # Not under tmp_path, which is too long for the sockets in it.
    with tempfile.TemporaryDirectory(prefix="bc-", dir="/tmp") as state:
        user = User(folder, Path(state))
        try:
            yield user
        finally:
            user.end_all()


@pytest.fixture
def user(tmp_path):
    with new_user(tmp_path) as user:
        yield user


@pytest.fixture
def conformance(user, monkeypatch, capsys):
    """Calls the command in this process, for what needs no cluster."""

    def call(*words):
        status = main([str(word) for word in words])
        return status, "".join(capsys.readouterr())

    monkeypatch.chdir(user.folder)
    monkeypatch.setenv("CONFORMANCE_STATE_DIR", str(user.state))
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(stacks, "start", lambda *_: pytest.fail("a cluster was started"))
    return call


@pytest.fixture(scope="module")
def module_user(tmp_path_factory):
    with new_user(tmp_path_factory.mktemp("user")) as user:
        yield user


@pytest.fixture(scope="session", autouse=True)
def _build_ahead(pytestconfig):
    is_narrowed = pytestconfig.option.file_or_dir or pytestconfig.option.keyword or pytestconfig.option.markexpr
    with contextlib.nullcontext() if is_narrowed else building_ahead.building():
        yield


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "e2e":
            item.add_marker(pytest.mark.e2e)
    items.sort(key=lambda item: building_ahead.turn_of(item.path))
