"""The files of a reproduction: reproduce.sh, and the manifests that it applies."""

import shlex
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from conformance import labels
from conformance.bug_reports.steps import MAIN, Command, Steps
from conformance.kube.objects import Object

SCRIPT, CONFIG = "reproduce.sh", "kueue-config.yaml"
LASTING_SECONDS = 8
_FUNCTIONS = Path(__file__).with_name("functions.sh")
_USAGE = (
    "It needs kubectl, and a throwaway cluster that has the controllers and no other Workloads. No container runs: the "
    "script makes its own Nodes, and plays their kubelets. It exits 1 if the defect shows, 0 if it does not, and 2 if "
    "it cannot tell. It removes what it made."
)
_NEEDS_METRICS = (
    '[ -n "${KUEUE_METRICS:-}" ] || give_up "set KUEUE_METRICS to the flags with which kubectl reaches the metrics,'
    ' such as --server=https://127.0.0.1:8443 --token=TOKEN --insecure-skip-tls-verify"'
)


def files_of(
    title: str, steps: Steps, shows: Sequence[Command], config: Mapping[str, Any], lasting: int = LASTING_SECONDS
) -> dict[str, str]:
    """The defect shows if all of `shows` hold for `lasting` seconds. `config` is a patch of Kueue's configuration."""
    files = {name: yaml.safe_dump_all(objects, sort_keys=False) for name, objects in steps.manifests.items()}
    paragraphs = [title, _USAGE]
    if config:
        files[CONFIG] = yaml.safe_dump(dict(config), sort_keys=False)
        paragraphs.append(f"Kueue must run with the settings in {CONFIG}.")
    if steps.workers:
        paragraphs.append(needs_workers(steps.workers))
    heading = "\n#\n".join(textwrap.indent(textwrap.fill(each, 116), "# ") for each in paragraphs)
    settings = {"namespace": steps.namespace, "own": steps.selector, "watched": steps.watched}
    settings["clusters"] = " ".join([MAIN, *steps.workers])
    commands, used = list(steps.commands), {word for check in shows for word in check[:2]}
    if _submits_a_job(steps):
        commands.insert(0, "expect_a_workload")
    if "metric" in used:
        commands.insert(0, _NEEDS_METRICS)
    if "lost_its_gate" in used:
        commands.insert(0, "note_gates")
    if "was_replaced" in used:
        commands.insert(-1, "note_pods")
    parts = [
        f"#!/bin/sh\n{heading}",
        _function("steps", commands),
        _function("defect_shows", [" &&\n    ".join(shlex.join(check) for check in shows)]),
        "\n".join(f"{name}={shlex.quote(value)}" for name, value in settings.items())
        + f'\npatience={steps.patience}\nlasting={lasting}\nhere=$(dirname "$0")',
        "# The rest is the same in every reproduction.",
        _FUNCTIONS.read_text(encoding="utf-8"),
        "begin\nsteps\nconclude\n",
    ]
    return {SCRIPT: "\n\n".join(parts), **files}


def kubeconfig_variable(worker: str) -> str:
    return f"{worker.upper()}_KUBECONFIG"


def needs_workers(workers: Sequence[str]) -> str:
    variables = " and ".join(map(kubeconfig_variable, workers))
    return (
        "That cluster is the MultiKueue manager. Each worker is another such cluster, whose address both kubectl and "
        f"the manager's Kueue can reach. Set {variables} to the path of its kubeconfig."
    )


def _submits_a_job(steps: Steps) -> bool:
    """One that the cluster must accept."""
    created = [
        each for name, objects in steps.manifests.items() if f"create {name}" in steps.commands for each in objects
    ]
    return any(labels.QUEUE_NAME in Object(each).labels for each in created)


def _function(name: str, lines: Sequence[str]) -> str:
    return "\n".join([f"{name}() {{", *(f"  {line}" for line in lines), "}"])
