"""The feature gates and APIs that a gang scheduler needs of Kubernetes, as kind takes them."""

import json
from pathlib import Path

from conformance.inputs.documents import read_document
from conformance.inputs.fieldpaths import merge
from conformance.programs import cache
from conformance.stack import feature_gates
from conformance.stack.plan import Plan

_RUNTIME_CONFIG = "--runtime-config="


def with_gang_gates(config: Path, plan: Plan) -> Path:
    """A copy of the cluster's configuration that has them, or that file itself if there are none."""
    programs = plan.parts["kubernetes"].programs
    flags = [flag for gang in plan.gang_schedulers.values() for name in programs for flag in gang.args.get(name, [])]
    others, gates = feature_gates.take_out(flags)
    apis = (flag.removeprefix(_RUNTIME_CONFIG).partition("=") for flag in others if flag.startswith(_RUNTIME_CONFIG))
    if not gates:
        return config
    added = {"featureGates": gates, "runtimeConfig": {api: value for api, _, value in apis}}
    text = json.dumps(merge(read_document(config).data, added))

    def write(folder: Path) -> None:
        (folder / "cluster.json").write_text(text)

    return cache.fill(cache.entry("kind", cache.digest(text)), write) / "cluster.json"
