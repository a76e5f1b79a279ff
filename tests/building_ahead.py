"""A whole run of the tests builds what its later tests need while its earlier ones leave the cores idle."""

import contextlib
import os
import shlex
import signal
import subprocess

from shared_stack import shares_stack
from support import CONFORMANCE, ROOT

OLD_KUEUE = ("--use=kueue=v0.17.0",)
OLD_OPERATOR = ("--use=mpi-operator=v0.6.0",)
EXAMPLE = (f"--stack={ROOT / 'examples/sweepjob/sweepjob.stack.yaml'}",)
MORE_KINDS = ("--job=tfjob", "--job=jobset", "--job=trainjob")
# These leave the cores no time for a build, so they wait until most builds are done.
BUSY = ("test_breakage.py", "test_default_stack.py", "test_kind.py", "test_kind_elsewhere.py")
# The files that go last, in this order, each with the options that make it need more than the default stack.
NEEDS = {
    "test_check.py": OLD_KUEUE,
    "test_matrix.py": OLD_KUEUE,
    "test_page_of_runs.py": OLD_KUEUE,
    "test_defects.py": OLD_OPERATOR,
    "test_races.py": OLD_OPERATOR,
    "test_example.py": EXAMPLE,
    "test_drafts.py": MORE_KINDS,
    "test_gang_schedulers.py": (*MORE_KINDS, "--gang-scheduler=volcano", "--gang-scheduler=koordinator"),
    "test_job_kinds.py": ("--job=raycluster",),
}


def turn_of(item):
    """Unit tests go first, and then those that need only the default stack: on one of their own, then the shared."""
    late = [*BUSY, *NEEDS]
    if item.path.parent.name != "e2e":
        return 0
    if shares_stack(item):
        return 2
    return 3 + late.index(item.path.name) if item.path.name in late else 1


@contextlib.contextmanager
def building():
    """A build that fails is left to the test that needs it, which tries it and shows why."""
    script = "; ".join(
        shlex.join([*CONFORMANCE, "prepare", *options]) for options in [(), *dict.fromkeys(NEEDS.values())]
    )
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen(["nice", "sh", "-c", script], start_new_session=True, **quiet) as builder:
        try:
            yield
        finally:
            if builder.poll() is None:
                os.killpg(builder.pid, signal.SIGTERM)
