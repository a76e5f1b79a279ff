"""`--pause-on-failure`: leaving a failed test's objects to be looked at."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from conformance.judging.results import Result
from conformance.plugin.run_config import RunConfig
from conformance.programs.progress import say
from conformance.report.scrub import printable, without_credentials
from conformance.report.secrets import secrets_of
from conformance.scenario.workspace import Workspace


def pause(config: pytest.Config, run: RunConfig, kubectl: Path, workspace: Workspace, result: Result) -> None:
    """Until Enter, or the end of standard input."""
    context = f" --context {shlex.quote(run.plan.stack.context)}" if run.plan.stack.context else ""
    lines = [
        f"\nPaused: {result.name} ({result.outcome})",
        without_credentials(result.message, secrets_of(run.plan)),
        "Its objects are still there:",
        f"export KUBECONFIG={shlex.quote(str(run.plan.stack.kubeconfig or _write_kubeconfig(run, workspace)))}",
        f"{shlex.quote(str(kubectl))}{context} --namespace {workspace.namespace} get workloads,pods",
        "Press Enter to go on.",
    ]
    capture = config.pluginmanager.get_plugin("capturemanager")
    if capture:
        capture.suspend_global_capture(in_=True)
    try:
        say(printable("\n".join(lines)))
        if sys.stdin:
            sys.stdin.readline()
    finally:
        if capture:
            capture.resume_global_capture()


def _write_kubeconfig(run: RunConfig, workspace: Workspace) -> Path:
    """Into the run's private folder."""
    path = run.directory / "paused.kubeconfig"
    path.touch(0o600)
    path.write_text(json.dumps(workspace.cluster.endpoint.kubeconfig()))
    return path
