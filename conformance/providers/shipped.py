"""A component's shipped manifests, and what they say about how its programs run and where its webhooks are."""

import base64
import functools
import mmap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from conformance.inputs.documents import parse_documents
from conformance.inputs.fieldpaths import get, leaves, merge
from conformance.inputs.manifests import Manifest
from conformance.kube.client import ApiError, Client
from conformance.kube.objects import RESOURCE_FLAVOR
from conformance.kube.polling import poll
from conformance.programs.prepare import PreparedComponent
from conformance.stack import deployments, kueue_config
from conformance.stack.component import Program, StackComponent
from conformance.stack.deployments import Flag, deployment_of, named
from conformance.stack.plan import Plan
from conformance.stack.variant import Setting
from conformance.stack.versions import is_release, normalised, within


class ShippedManifests:
    """Reads a program's flags, configuration and webhooks out of its component's manifests."""

    def __init__(self, part: StackComponent, prepared_component: PreparedComponent, local: bool = False) -> None:
        self.part = part
        self.prepared_component = prepared_component
        self._local = local
        found: list[Manifest] = orjson.loads(prepared_component.manifests)
        found += orjson.loads(orjson.dumps(part.component.objects))
        if part.crds_only:
            found = [manifest for manifest in found if manifest["kind"] == "CustomResourceDefinition"]
        added = [] if part.crds_only or not part.is_subject else part.component.objects
        self.deviations = [f"{part.name}: also gets the {each['kind']} {_name(each)}" for each in added]
        self.deviations += prepared_component.deviations
        omitted = (each for each in part.component.omit if each.unless not in part.programs)
        for omission in (each for each in omitted if local or not each.local_only):
            kept = [m for m in found if m["kind"] != omission.kind or omission.name not in (None, _name(m))]
            if len(kept) < len(found):
                self.deviations.append(f"{part.name}: {omission.name or omission.kind} left out: {omission.why}")
            found = kept
        self.manifests = found

    @property
    def validators(self) -> dict[str, str]:
        """For `Cluster.validators`."""
        return dict.fromkeys(validators_of(self.manifests), self.part.name) if self.part.is_subject else {}

    def of_kind(self, *kinds: str) -> list[Manifest]:
        return [manifest for manifest in self.manifests if manifest["kind"] in kinds]

    def deployment(self, program: Program) -> Manifest | None:
        return deployment_of(self.part.name, self.manifests, program)

    def config(self, program: Program) -> dict[str, Any]:
        """The shipped configuration, with the feature gates of the Deployment's flag and the component's own patch."""
        if not program.config:
            return {}
        shipped = self._config_file(program)
        deployment = self.deployment(program)
        flags = deployments.flags_of(deployment) if deployment else []
        _, gates = self.split_flags(program, [word for flag in flags for word in flag.words])
        return merge(merge(shipped, gates), program.config.patch)

    def _config_file(self, program: Program) -> dict[str, Any]:
        if not program.config:
            return {}
        text = self.prepared_component.files.get(program.config.file or "", "")
        if program.config.config_map:
            config_map = named(self.part.name, self.manifests, "ConfigMap", program.config.config_map)
            text = next(iter(config_map["data"].values()))
        documents = parse_documents(text, f"the configuration of {self.part.name}")
        return dict(documents[0].data) if documents else {}

    def split_flags(self, program: Program, words: list[str]) -> tuple[list[str], dict[str, Any]]:
        """`Program.split_flags` for a Deployment's. Gates that are shipped in both places stay, for it to refuse."""
        others, gates = program.split_flags(words)
        if gates and gates.keys() & self._config_file(program).keys():
            return words, {}
        return others, gates

    def for_build(self, name: str, setting: Setting) -> Setting:
        """Without the variant's feature gates that this build does not know, and would refuse to start with.

        Such a build is from before the gate, or has made its behaviour final. The test judges what it does.
        """
        patch = setting.variant.config.get(self.part.name, {})
        if not patch.get("featureGates"):
            return setting
        known = {gate: value for gate, value in patch["featureGates"].items() if self._may_know_gate(name, gate)}
        config = {**setting.variant.config, self.part.name: {**patch, "featureGates": known}}
        return replace(setting, variant=replace(setting.variant, config=config))

    def _may_know_gate(self, name: str, gate: str) -> bool:
        if name in self.prepared_component.programs:
            return not self._lacks(name, gate)
        config = self.part.programs[name].config
        ranges = config.feature_gates_in.get(gate) if config else None
        return not ranges or any(within(self._release_of_image(name), each) for each in ranges)

    def _lacks(self, name: str, flag: str) -> bool:
        """A script does not show what the program that it starts knows."""
        binary = self.prepared_component.programs.get(name)
        if binary is None:
            return False
        with binary.open("rb") as file:
            return file.read(2) != b"#!" and not _has_flag(binary, flag)

    def _release_of_image(self, name: str) -> str | None:
        """For an image that the user names, only its tag can tell."""
        version = self.prepared_component.version or self.part.version
        if image := self.part.images.get(name):
            version = normalised(image.partition("@")[0].rpartition(":")[2])
        return version if is_release(version) else None

    def args(self, name: str, program: Program) -> list[str]:
        """What follows the `command` of a process, or the arguments of a Deployment."""
        passed = [word for flag in self._flags_of_process(name, program)[0] for word in flag.words]
        return [*self.split_flags(program, passed)[0], *self._own_args(name, program)]

    def _flags_of_process(self, name: str, program: Program) -> tuple[list[Flag], list[Flag]]:
        """The Deployment's flags that the process gets, and those that it goes without."""
        passed: list[Flag] = []
        left_out: list[Flag] = []
        if self._local and (deployment := self.deployment(program)):
            for flag in deployments.flags_of(deployment):
                if deployments.is_replaced(flag, deployment, program):
                    continue
                # A flag that the program does not have would end its Pod, so it must end the process too.
                is_unusable = deployments.needs_pod(flag, deployment, program) and not self._lacks(name, flag.name)
                (left_out if is_unusable else passed).append(flag)
        return passed, left_out

    def _own_args(self, name: str, program: Program) -> list[str]:
        if binary := self.prepared_component.programs.get(name):
            return [*program.args, *(arg for arg in program.optional_args if _has_flag(binary, arg))]
        release, releases = self._release_of_image(name), program.optional_args_in
        has_them = releases and release and within(release, releases)
        return [*program.args, *(program.optional_args if has_them else [])]

    def tuning(self, plan: Plan, name: str, program: Program) -> list[str]:
        """The component's own flags and configuration, for the report."""
        patch = leaves(program.config.patch) if program.config and program.config.patch else {}
        changes = self._own_args(name, program)
        changes += [f"{path}={orjson.dumps(value).decode()}" for path, value in patch.items()]
        found = [f"{name}: runs with {' '.join(changes)}"] if changes else []
        if left_out := self._flags_of_process(name, program)[1]:
            names = ", ".join(f"--{flag.name}" for flag in left_out)
            found.append(f"{name}: runs without the flags of its Deployment that need a Pod: {names}")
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
    return has_text(binary, arg.lstrip("-").partition("=")[0])


def has_text(binary: Path, text: str) -> bool:
    found = binary.stat()
    return found.st_size > 0 and _contains(binary, found.st_mtime_ns, text)


@functools.cache
def _contains(binary: Path, modified: int, text: str) -> bool:
    with binary.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(text.encode()) >= 0


def client_configs(manifests: Sequence[Manifest], service: str | None = None) -> Iterator[dict[str, Any]]:
    """Every place that sends the API server to that Service, or to any: admission and CRD conversion."""
    for manifest in manifests:
        hooks = manifest.get("webhooks") or [get(manifest, "spec.conversion.webhook", {})]
        for hook in hooks:
            if (name := get(hook, "clientConfig.service.name")) and service in (None, name):
                yield hook["clientConfig"]


def dns_names(configs: Sequence[dict[str, Any]]) -> list[str]:
    return sorted({"{name}.{namespace}.svc".format(**config["service"]) for config in configs})


def validators_of(manifests: Iterable[Manifest]) -> list[str]:
    """The names by which the API server's messages refer to the admission webhooks and policies among them."""
    found = []
    for manifest in manifests:
        found += [hook["name"] for hook in manifest.get("webhooks") or []]
        if manifest["kind"] == "ValidatingAdmissionPolicy":
            found.append(manifest["metadata"]["name"])
    return found


def await_answers(client: Client, plan: Plan, has_crashed: Callable[[], bool]) -> bool:
    """Waits until the webhooks for every job kind answer. False if one does not in time.

    A controller that is ready may not have registered its webhooks' paths yet, and a Service leads to a ready Pod only
    a moment later.
    """

    def answered(sample: Manifest) -> bool:
        client.guard()
        try:
            client.create({**sample, "metadata": {"name": "probe", "namespace": "kube-public"}}, dry_run=True)
        except ApiError as error:
            return "failed calling webhook" not in error.message
        return True

    samples = [RESOURCE_FLAVOR.new(""), *(manifest for each in plan.adapters.values() for manifest in each.sample)]
    return poll(lambda: has_crashed() or all(map(answered, samples)), plan.timeouts.barrier, interval=0.1)


def is_for_cert_manager(manifest: Manifest) -> bool:
    return str(manifest["apiVersion"]).startswith("cert-manager.io/")


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()
