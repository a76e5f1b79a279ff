"""One warm stack for the tests that are marked `shares_stack`, which run one after another.

A test may share it if it neither changes how the controllers run nor breaks them.
"""

import contextlib
import tempfile
from pathlib import Path

from support import new_user

OPTIONS = ("--job=mpijob", "--job=job", "--gang-scheduler=coscheduling", "--gang-scheduler=none")


def shares_stack(node):
    return node.get_closest_marker("shares_stack") is not None


class SharedStack:
    def __init__(self):
        self._held = contextlib.ExitStack()
        self._owner = None

    @contextlib.contextmanager
    def lent_to(self, user):
        self._owner = self._owner or self._start()
        (user.state / "warm").symlink_to((self._owner.state / "warm").resolve())
        yield
        for output in user.folder.glob("*.output"):
            assert "starts one of its own" not in output.read_text(), "the shared stack does not serve this test"

    def _start(self):
        folder = Path(self._held.enter_context(tempfile.TemporaryDirectory()))
        owner = self._held.enter_context(new_user(folder))
        up = owner.command("up", *OPTIONS)
        assert up.status == 0, up.output
        return owner

    def stop(self):
        self._owner = None
        self._held.close()
