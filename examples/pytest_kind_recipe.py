"""Runs the suites on pytest-kind's cluster: `pytest examples/pytest_kind_recipe.py`. See docs/kind.md."""

import os
import shlex
import subprocess
import sys


def test_batch_conformance(kind_cluster):
    # pytest-kind's cluster has one node, so the tests that need two flavors are skipped.
    options = ["--provider", "kind", "--into", kind_cluster.name, "--allow-skips"]
    options += shlex.split(os.environ.get("CONFORMANCE_ARGS", ""))
    assert subprocess.run([sys.executable, "-m", "conformance", "run", *options]).returncode == 0
