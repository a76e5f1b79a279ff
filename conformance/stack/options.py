"""The options that describe a stack, and the stack file that they amount to."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from conformance.errors import UsageError
from conformance.inputs.fieldpaths import combine
from conformance.inputs.options import Options, Pair, one_of, option, pairs, repeated, switch
from conformance.stack.spec import (
    PROVIDERS_OF,
    ImageSource,
    ProgramSource,
    ProviderName,
    StackFile,
    is_folder,
    is_path,
    read_patch,
    toleration,
)


def _scale(text: str) -> float:
    try:
        scale = float(text)
    except ValueError:
        scale = 0
    if not 0 < scale <= 1000:
        raise ValueError("a number above 0 and up to 1000")
    return scale


def _taint(text: str) -> str:
    try:
        toleration(text)
    except ValueError as error:
        raise UsageError(f"--toleration: {error}") from None
    return text


@dataclass(frozen=True)
class ClusterOptions(Options):
    kubeconfig: str | None = option("FILE", "existing: the cluster to use")
    context: str | None = option("NAME", "existing: a context other than the kubeconfig's current one")


@dataclass(frozen=True)
class StackOptions(ClusterOptions):
    """Paths stay as the user wrote them, since reports repeat them in commands."""

    provider: ProviderName | None = option(
        "NAME",
        f"where the cluster comes from: {', '.join(get_args(ProviderName))} (default: local)",
        one_of("provider", ProviderName),
    )
    stack: str | None = option("FILE", "a stack file; the other options add to it")
    use: list[Pair] = pairs("COMPONENT=VERSION|CHECKOUT", "test this version, branch or folder of a component")
    upgrade_from: list[Pair] = pairs("COMPONENT=VERSION", "test an upgrade in place from this release")
    binary: list[Pair] = pairs("PROGRAM=PATH", "run this executable in place of the released one")
    manifests: list[Pair] = pairs("COMPONENT=PATH|URL", "install these in place of the shipped manifests")
    apply: list[str] = repeated("FILE", "apply these manifests after the components'")
    config: list[Pair] = pairs("COMPONENT=PATCH.yaml", "merge a patch into a component's configuration")
    arg: list[Pair] = pairs("PROGRAM=FLAG", "pass a further flag to a program")
    proxy: list[str] = repeated("PROGRAM", "local: put it behind the proxy of the races, in every test")
    gang_scheduler: list[str] = repeated("NAME|FILE", "run under this gang scheduler (default: coscheduling)")
    job: list[str] = repeated("NAME|ADAPTER.yaml", "test this job kind (default: mpijob)")
    suite: list[str] = repeated("DIR", "add the requirements in this folder")
    known_failures: list[str] = repeated("FILE", "add these known failures to the shipped ones")
    timeout_scale: float | None = option("X", "multiply the time that a subject has to act", _scale)
    programs: ProgramSource | None = option(
        "built|images",
        "local: build the programs (default), or take them out of upstream's images",
        one_of("source of programs", ProgramSource),
    )
    images: ImageSource | None = option(
        "upstream|local",
        "kind: pull upstream's images (default), or assemble them from the programs",
        one_of("source of images", ImageSource),
    )
    image: list[Pair] = pairs("NAME=REF", "the image of a component or program, or of node, workload or mpi")
    cluster_config: str | None = option("FILE", "kind: a kind configuration in place of the shipped one")
    into: str | None = option("NAME", "kind: install into this empty kind cluster, and do not delete it")
    flavor: list[Pair] = pairs("KEY=VALUE", "existing: a node label to use as a flavor; give two")
    toleration: list[str] = repeated("KEY[=VALUE][:EFFECT]", "existing: a taint that every Pod tolerates", _taint)
    pull_secret: list[str] = repeated("NAMESPACE/NAME", "existing: a Secret to pull the Pods' images with")
    namespace_label: list[Pair] = pairs("KEY=VALUE", "existing: a label for each test's namespace")
    may_block_admission: bool = switch("existing: under blockAdmission, let tests hold up other people's jobs")

    def stack_file(self) -> StackFile:
        """The file of --stack, if there is one, with the other options added."""
        stack = StackFile.read(Path(self.stack)) if self.stack else StackFile()
        for name, version in self.use:
            stack.use[name] = version_or_folder("--use", version)
        stack.upgrade_from.update(self.upgrade_from)
        for name, path in self.binary:
            stack.binaries[name] = _existing("--binary", path)
        for name, source in self.manifests:
            stack.manifests[name] = source if "://" in source else str(_existing("--manifests", source))
        for name, path in self.config:
            stack.config[name] = combine(stack.config.get(name, {}), read_patch(_existing("--config", path)))
        for name, flag in self.arg:
            stack.args.setdefault(name, []).append(flag)
        stack.proxy += self.proxy
        stack.apply += [_existing("--apply", path) for path in self.apply]
        stack.suites += [_existing("--suite", path) for path in self.suite]
        stack.known_failures += [_existing("--known-failures", path) for path in self.known_failures]
        stack.jobs += map(_name_or_path, self.job)
        stack.gang_schedulers += map(_name_or_path, self.gang_scheduler)
        stack.timeout_scale = self.timeout_scale or stack.timeout_scale

        stack.provider = self.provider or stack.provider
        stack.programs = self.programs or stack.programs
        stack.images = self.images or stack.images
        stack.image.update(self.image)
        if self.cluster_config:
            stack.cluster_config = _existing("--cluster-config", self.cluster_config)
        if self.kubeconfig:
            stack.kubeconfig = _existing("--kubeconfig", self.kubeconfig)
        stack.into = self.into or stack.into
        stack.context = self.context or stack.context
        stack.flavors += map(str, self.flavor)
        stack.tolerations += self.toleration
        stack.pull_secrets += self.pull_secret
        stack.namespace_labels.update(self.namespace_label)
        stack.may_block_admission |= self.may_block_admission
        _check_provider(stack)
        return stack


def _check_provider(stack: StackFile) -> None:
    """An option that was silently ignored would have the user believe that something else had been tested."""
    arguments = StackOptions.arguments()
    arguments["binaries"] = arguments["binary"]
    for key, providers in PROVIDERS_OF.items():
        if getattr(stack, key) and stack.provider not in providers:
            argument = arguments.get(key) or arguments[key.removesuffix("s")]
            raise UsageError(f"{argument.flag} is for --provider {' or '.join(providers)}, not {stack.provider}")
    if stack.image and stack.traits.runs_processes and stack.programs != "images":
        raise UsageError("--image is for --provider kind or existing, not local, unless you pass --programs images")
    if stack.into and (stack.cluster_config or "node" in stack.image or "kubernetes" in stack.use):
        raise UsageError("the cluster of --into has its own configuration, node image and Kubernetes version")


def version_or_folder(flag: str, text: str) -> str:
    is_checkout = is_folder(text) or Path(text, "go.mod").is_file()
    return str(_existing(flag, text)) if is_checkout else text


def _existing(flag: str, text: str) -> Path:
    path = Path(os.path.abspath(os.path.expanduser(text)))
    if not os.path.exists(path):
        raise UsageError(f"{flag}: {text} does not exist")
    return path


def _name_or_path(text: str) -> str:
    return os.path.abspath(os.path.expanduser(text)) if is_path(text) else text
