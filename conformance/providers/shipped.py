"""A component's shipped manifests, and what they say about how its programs run."""

import functools
import mmap
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from conformance.inputs.documents import parse_documents
from conformance.inputs.fieldpaths import get, leaves, merge
from conformance.inputs.manifests import Manifest
from conformance.programs.preparer import PreparedComponent
from conformance.providers.webhooks import validators_of
from conformance.stack import kueue_config
from conformance.stack.component import Program
from conformance.stack.deployments import deployment_of, named
from conformance.stack.part import StackComponent
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting
from conformance.stack.versions import is_release, within


class ShippedManifests:
    """Reads a program's flags, configuration and webhooks out of its component's manifests."""

    def __init__(self, part: StackComponent, prepared_component: PreparedComponent, local: bool = False) -> None:
        self.part = part
        self.prepared_component = prepared_component
        found: list[Manifest] = orjson.loads(prepared_component.manifests) + orjson.loads(
            orjson.dumps(part.component.objects)
        )
        if part.crds_only:
            found = [manifest for manifest in found if manifest["kind"] == "CustomResourceDefinition"]
        added = [] if part.crds_only or not part.is_subject else part.component.objects
        self.deviations = [f"{part.name}: also gets the {each['kind']} {_name(each)}" for each in added]
        omitted = (each for each in part.component.omit if each.unless not in part.programs)
        for omission in (each for each in omitted if local or not each.local_only):
            kept = [m for m in found if m["kind"] != omission.kind or omission.name not in (None, _name(m))]
            if len(kept) < len(found):
                self.deviations.append(f"{part.name}: {omission.name or omission.kind} left out: {omission.why}")
            found = kept
        self.manifests = found

    def of_kind(self, *kinds: str) -> list[Manifest]:
        return [manifest for manifest in self.manifests if manifest["kind"] in kinds]

    @property
    def validators(self) -> dict[str, str]:
        """For `Cluster.validators`."""
        return dict.fromkeys(validators_of(self.manifests), self.part.name) if self.part.is_subject else {}

    def deployment(self, program: Program) -> Manifest | None:
        return deployment_of(self.part.name, self.manifests, program)

    def config(self, program: Program) -> dict[str, Any]:
        """The shipped configuration with the component's own patch."""
        if not program.config:
            return {}
        text = self.prepared_component.files.get(program.config.file or "", "")
        if program.config.config_map:
            config_map = named(self.part.name, self.manifests, "ConfigMap", program.config.config_map)
            text = next(iter(config_map["data"].values()))
        documents = parse_documents(text, f"the configuration of {self.part.name}")
        return merge(documents[0].data if documents else {}, program.config.patch)

    def for_build(self, name: str, setting: Setting) -> Setting:
        """Without the variant's feature gates that this build does not know, and would refuse to start with.

        Such a build is from before the gate, or has made its behaviour final. The test judges what it does. A script
        does not show what the program that it starts knows, so it gets them all.
        """
        patch, binary = setting.variant.config.get(self.part.name, {}), self.prepared_component.programs.get(name)
        if not binary or not patch.get("featureGates") or _is_script(binary):
            return setting
        known = {gate: value for gate, value in patch["featureGates"].items() if _has_flag(binary, gate)}
        config = {**setting.variant.config, self.part.name: {**patch, "featureGates": known}}
        return replace(setting, variant=replace(setting.variant, config=config))

    def args(self, name: str, program: Program) -> list[str]:
        if binary := self.prepared_component.programs.get(name):
            return [*program.args, *(arg for arg in program.optional_args if _has_flag(binary, arg))]
        version, releases = self.part.version, program.optional_args_in
        has_them = releases and name not in self.part.images and is_release(version) and within(version, releases)
        return [*program.args, *(program.optional_args if has_them else [])]

    def tuning(self, plan: Plan, name: str, program: Program) -> list[str]:
        """The component's own flags and configuration, for the report."""
        patch = leaves(program.config.patch) if program.config and program.config.patch else {}
        changes = [*self.args(name, program), *(f"{path}={orjson.dumps(v).decode()}" for path, v in patch.items())]
        found = [f"{name}: runs with {' '.join(changes)}"] if changes else []
        if name == "kueue":
            shipped = kueue_config.frameworks(self.config(program))
            if added := [framework for framework in plan.kueue_frameworks if framework not in shipped]:
                found.append(f"{name}: integrations that ship turned off are on: {', '.join(added)}")
        if program.split_flags(self.part.args.get(name, []))[1]:
            found.append(f"{name}: the gates of --feature-gates are in its configuration file, not in a flag")
        return found


def service_account(deployment: Manifest) -> tuple[str, str]:
    """Its namespace and name."""
    namespace = get(deployment, "metadata.namespace", "default")
    spec = get(deployment, "spec.template.spec", {})
    return namespace, spec.get("serviceAccountName") or spec.get("serviceAccount") or "default"


def _name(manifest: Manifest) -> str:
    return str(manifest["metadata"].get("name"))


def _has_flag(binary: Path, arg: str) -> bool:
    """Looks for the flag's name in the file: asking a stranger's binary for --help might start it."""
    found = binary.stat()
    return found.st_size > 0 and _contains(binary, found.st_mtime_ns, arg.lstrip("-").partition("=")[0])


@functools.cache
def _contains(binary: Path, modified: int, text: str) -> bool:
    with binary.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(text.encode()) >= 0


def _is_script(program: Path) -> bool:
    with program.open("rb") as file:
        return file.read(2) == b"#!"
