"""The stack file, which can say all that the stack options can, and what each provider that it may name can do."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, ValidationInfo, WithJsonSchema

from conformance.errors import UsageError
from conformance.inputs.documents import Document, Location, read_document
from conformance.inputs.fieldpaths import get, spell
from conformance.inputs.models import ExistingPath, Model, Text, load, relative_to_file, validate
from conformance.stack.component import Component

ProviderName = Literal["local", "kind", "existing"]
ImageSource = Literal["upstream", "local"]
ProgramSource = Literal["built", "images"]
# The keys that only some providers have a use for.
_OF_OUR_CLUSTERS = ("use", "binaries", "manifests", "apply", "config", "args")
_OF_EXISTING = (
    "kubeconfig",
    "context",
    "flavors",
    "tolerations",
    "pull_secrets",
    "namespace_labels",
    "may_block_admission",
)
PROVIDERS_OF: dict[str, tuple[ProviderName, ...]] = {
    **dict.fromkeys(_OF_OUR_CLUSTERS, ("local", "kind")),
    **dict.fromkeys(("images", "cluster_config", "into"), ("kind",)),
    **dict.fromkeys(("upgrade_from", "proxy", "programs"), ("local",)),
    **dict.fromkeys(_OF_EXISTING, ("existing",)),
}
_TOLERATION = re.compile(r"([\w./-]+)(?:=([\w.-]*))?(?::(NoSchedule|PreferNoSchedule|NoExecute))?")


class Capability(StrEnum):
    """What a test may need of a provider. The value completes "it needs ..."."""

    VARIANTS = "to restart controllers with another configuration"
    PINNED_PODS = "an admission policy that holds back a Pod's deletion"
    SIMULATED_NODES = "nodes of its own"
    BARE_NODES = "nodes that no kubelet runs"
    WORKER_CLUSTER = "a second cluster"
    RESTARTS = "to kill a controller"
    METRICS = "Kueue's metrics on loopback"
    PROXY = "a proxy between a controller and the API server"


@dataclass(frozen=True)
class ProviderTraits:
    """What sets one provider apart. Code asks for one of these traits, and never for the provider's name."""

    capabilities: frozenset[Capability]
    """What it can give a test."""
    runs_processes: bool = False
    """It runs every program, the control plane included, as a process of this machine."""
    runs_images: bool = False
    """It installs the subjects as Deployments, and so needs an image for each."""
    real_nodes: bool = False
    """Its Pods run real containers."""

    @property
    def owns_cluster(self) -> bool:
        """It installs the stack. Otherwise the cluster is the user's, and all that is there is left alone."""
        return self.runs_processes or self.runs_images


TRAITS: dict[ProviderName, ProviderTraits] = {
    "local": ProviderTraits(frozenset(Capability), runs_processes=True),
    "kind": ProviderTraits(
        frozenset({Capability.VARIANTS, Capability.PINNED_PODS, Capability.SIMULATED_NODES}),
        runs_images=True,
        real_nodes=True,
    ),
    "existing": ProviderTraits(frozenset(), real_nodes=True),
}


def is_path(value: str) -> bool:
    """Tells a file from a name, where an option takes either."""
    return "/" in value or value.endswith((".yaml", ".yml", ".json"))


def is_folder(version: str) -> bool:
    """Tells a checkout from a version or a branch."""
    return "/" in version or version in (".", "..")


def _version_or_folder(value: str, info: ValidationInfo) -> str:
    return str(relative_to_file(Path(value), info)) if is_folder(value) else value


def _name_or_path(value: str, info: ValidationInfo) -> str:
    return str(relative_to_file(Path(value), info)) if is_path(value) else value


def _path_or_url(value: str, info: ValidationInfo) -> str:
    return value if re.match(r"https?://", value) else str(relative_to_file(Path(value), info))


def toleration(text: str) -> dict[str, str]:
    """From a taint as kubectl writes it. A value or an effect that is left out matches any."""
    if not (match := _TOLERATION.fullmatch(text)):
        raise ValueError(f"{text!r} is not a taint; write it like KEY, KEY=VALUE or KEY=VALUE:NoSchedule")
    key, value, effect = match.groups()
    how = {"operator": "Exists"} if value is None else {"operator": "Equal", "value": value}
    return {"key": key, **how, **({"effect": effect} if effect else {})}


def _taint(text: str) -> str:
    toleration(text)
    return text


def read_patch(path: Path) -> dict[str, Any]:
    document = read_document(path)
    if not isinstance(document.data, dict):
        raise document.error((), "a configuration patch must be keys and values")
    return document.data


def _patch(value: Any, info: ValidationInfo) -> Any:
    return read_patch(relative_to_file(Path(value), info)) if isinstance(value, str) else value


def _component(value: Any, info: ValidationInfo) -> Any:
    return load(Component, relative_to_file(Path(value), info)) if isinstance(value, str) else value


NameOrPath = Annotated[str, AfterValidator(_name_or_path)]
Patch = Annotated[dict[str, Any], BeforeValidator(_patch), WithJsonSchema({"type": ["string", "object"]})]
OwnComponent = Annotated[Component, BeforeValidator(_component, json_schema_input_type=Component | str)]


class StackFile(Model):
    """Paths are relative to the file."""

    schema_version: Literal[1] = 1
    provider: ProviderName = "local"
    use: dict[str, Annotated[Text, AfterValidator(_version_or_folder)]] = {}
    """For each component: a version, `latest`, a branch, or the folder of a checkout."""
    upgrade_from: dict[str, Text] = {}
    """local: for each component, the release from which the `upgrade.` requirements and `check` upgrade it."""
    binaries: dict[str, ExistingPath] = {}
    """An executable to run in place of each program."""
    manifests: dict[str, Annotated[str, AfterValidator(_path_or_url)]] = {}
    """A file, folder, kustomization or URL to install in place of each component's manifests."""
    apply: list[ExistingPath] = []
    """Further manifests, applied after the components'."""
    config: dict[str, Patch] = {}
    """A merge patch, or a file with one, for each component's configuration."""
    args: dict[str, list[Text]] = {}
    """Further flags for each program."""
    proxy: list[Text] = []
    """local: the programs that reach the API server through the proxy in every test."""
    gang_schedulers: list[NameOrPath] = []
    """Names or description files. By default, coscheduling."""
    jobs: list[NameOrPath] = []
    """Names or adapter files. By default, mpijob."""
    components: list[OwnComponent] = []
    """Your own controllers, in place or as files."""
    suites: list[ExistingPath] = []
    known_failures: list[ExistingPath] = []
    timeout_scale: float = Field(default=1, gt=0, le=1000)
    programs: ProgramSource | None = None
    """local: whether to build the programs, which is the default, or to take them out of upstream's images."""
    images: ImageSource | None = None
    """kind: whether to pull upstream's images, which is the default, or to assemble them from the programs."""
    image: dict[str, str] = {}
    """An image for a component or a program, or for `node`, `workload` or `mpi`."""
    cluster_config: ExistingPath | None = None
    """kind: a kind configuration in place of the shipped one."""
    into: str | None = None
    """kind: the name of an empty kind cluster to install into, in place of a new one. It is not deleted."""
    kubeconfig: ExistingPath | None = None
    """existing: the file that names the cluster."""
    context: str | None = None
    """existing: a context other than that file's current one."""
    flavors: list[str] = []
    """existing: node labels as KEY=VALUE, all with one key. By default, two nodes' host names."""
    tolerations: list[Annotated[str, AfterValidator(_taint)]] = []
    """existing: taints to tolerate, as KEY[=VALUE][:EFFECT]."""
    pull_secrets: list[str] = []
    """existing: Secrets, as NAMESPACE/NAME, to copy into each test's namespace and pull images with."""
    namespace_labels: dict[str, Text] = {}
    """existing: labels for each test's namespace."""
    may_block_admission: bool = False
    """existing: use queues although, under Kueue's blockAdmission, that holds up other people's jobs."""

    _document: Document | None = PrivateAttr(default=None)

    @property
    def traits(self) -> ProviderTraits:
        return TRAITS[self.provider]

    @property
    def has_own_nodes(self) -> bool:
        """Whether the user, not the Kubernetes version, decides what kind's nodes run."""
        return bool(self.into) or "node" in self.image

    @classmethod
    def read(cls, path: Path) -> "StackFile":
        document = read_document(path)
        stack = validate(cls, document, path.absolute().parent)
        stack._document = document
        return stack

    def with_location(self, location: Location, error: UsageError) -> UsageError:
        """Adds the file and line to an error about `use.kueue`, say, unless that entry came from an option."""
        if self._document and get(self._document.data, spell(location)) is not None:
            return self._document.error(location, str(error))
        return error
