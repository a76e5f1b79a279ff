"""A component: where its programs and manifests come from, how its programs run, and what a stack chooses of it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, ValidationInfo, model_validator

from conformance.errors import UsageError, suggest
from conformance.inputs.documents import Location
from conformance.inputs.fieldpaths import leaves
from conformance.inputs.models import ExistingPath, InvalidValue, Model, Name, Text
from conformance.stack.versions import Specifiers, is_release, within

PLACEHOLDER = re.compile(r"\$\{([^}]*)\}")
_PLAIN = (
    "program",
    "kubeconfig",
    "certDir",
    "config",
    "source",
    "dir",
    "namespace",
    "clusters",
    "apiPort",
    "rayDashboard",
)
_PREFIXED = ("port", "config")
_IMAGE_NAME = re.compile(r"\w[\w.:/-]{0,500}(@sha256:[0-9a-f]{64})?", re.ASCII)
# What Go's strconv.ParseBool takes.
_BOOLEANS = dict.fromkeys(("1", "t", "true"), True) | dict.fromkeys(("0", "f", "false"), False)


class GeneratedCrds(Model):
    """How to generate the CRDs of a Go module that ships none."""

    generator: str
    """controller-gen's package, with `@version`."""
    packages: list[str]


class GoSource(Model):
    """The Go module that a component is built from."""

    module: str
    """The Go module that holds the programs and manifests."""
    replace: dict[str, str] = {}
    """Extra `replace` lines, keyed by `module@version` to apply to that dependency's version alone."""
    siblings: str | None = None
    """The version of modules that go.mod replaces with folders which the download lacks."""
    ldflags: list[str] = []
    crds: GeneratedCrds | None = None
    """For a module that has API types but no manifests."""


class Source(Model):
    """Where a component's programs come from."""

    conda: list[str] = []
    """conda-forge packages that hold the programs, tried before `go`."""
    go: GoSource | None = None
    path: ExistingPath | None = None
    """A folder that holds the manifests and any Go packages. For your own component it defaults to the file's."""


class Omission(Model):
    """A shipped object that is not installed. The report lists it as a deviation."""

    kind: str
    name: str | None = None
    why: str
    local_only: bool = False
    """It is installed where controllers are Deployments."""
    unless: Name | None = None
    """An optional program, with which it is installed."""


class UnsupportedPair(Model):
    """Versions of another component that upstream does not support beside this one."""

    versions: dict[str, Specifiers] = Field(min_length=1)
    """It applies to a stack that has all these components, at these versions."""
    why: str

    def applies_to(self, versions: Mapping[str, str | None]) -> bool:
        return all(
            is_release(versions.get(name)) and within(versions[name], wanted) for name, wanted in self.versions.items()
        )


class Config(Model):
    """Where a program's configuration file is shipped, and how it is patched."""

    config_map: str | None = None
    """The shipped ConfigMap whose one entry is the configuration."""
    file: str | None = None
    """Or a file in the source."""
    patch: dict[str, Any] = {}
    """Merged into it on every provider."""
    local_patch: dict[str, Any] = {}
    """Merged into it when the program runs as a process; takes placeholders."""
    feature_gates: str | None = None
    """The key for feature gates, if the program refuses them in both its file and a flag. The flag's are moved here."""
    feature_gates_in: dict[str, list[Specifiers]] = {}
    """The releases that know each gate that a test sets. A published image cannot be searched for it."""


class Webhook(Model):
    """Where a program serves its admission webhooks."""

    service: str | None = None
    """The Service that the webhook configurations name, if the manifests name several."""
    port: int = 9443
    """The port that it listens on if it is given no `${port.webhook}`. Stacks then take turns at that port."""
    secret: str | None = None
    """The Secret that the program keeps its certificate in, if it manages its own."""
    ca_name: str | None = None
    """The name that it then expects of the certificate authority."""


class Program(Model):
    """How one executable of a component is built, started and known to be ready."""

    package: str | None = None
    """The Go package to build, relative to the source."""
    command: list[Text] = []
    """How to run it as a process, ahead of its Deployment's other flags. Without one, it is not started."""
    env: dict[str, Text] = {}
    args: list[Text] = []
    """Flags added on every provider, and listed in the report."""
    optional_args: list[Text] = []
    """Like `args`, but left out for a version that lacks the flag."""
    optional_args_in: Specifiers | None = None
    """The releases that have those flags. A published image cannot be searched for them."""
    pod_only_flags: list[Text] = []
    """The names of flags in its Deployment that a process must not get, such as a switch for a fixed port."""
    deployment: str | None = None
    """The shipped Deployment that it stands for, if there are several. It runs as that one's ServiceAccount."""
    user: str | None = None
    """Or the user that it runs as."""
    image: str | None = None
    """Upstream's image, with `${version}`, or `${number}` for that without its `v`. By default, its Deployment's."""
    image_file: str | None = None
    """The executable's path in that image, for `--programs images`."""
    config: Config | None = None
    webhook: Webhook = Field(default_factory=Webhook)
    ready: str | None = None
    """A URL that answers 200 once it is ready."""
    phase: Literal["store", "api", "controller"] = "controller"
    optional: bool = False
    """It runs from a file only if the user gives one with `--binary`."""
    only_for_gang_tests: bool = False
    """On `local`, most shipped tests that are not about gangs go without it, unless the user has changed it."""
    wakes_on_pod_groups: bool = False
    """It may need a write of a PodGroup's status to act again. Beside it, no test goes without a program."""
    starts_first: bool = False
    """It is ready before other controllers start, as a webhook must be that one of them calls at once."""
    fixed_port: int | None = None
    """A port that it always listens on. It gets a network namespace of its own, also if that is its webhooks' port."""
    fixed_cert_dir: str | None = None
    """A folder under /tmp that it always reads its certificate from. It gets a /tmp of its own."""

    def image_of(self, version: str | None) -> str | None:
        release = version or ""
        return self.image and self.image.replace("${version}", release).replace("${number}", release.removeprefix("v"))

    def split_flags(self, args: Iterable[str]) -> tuple[list[str], dict[str, Any]]:
        """The flags to pass, and a patch of its configuration for those that must go there instead."""
        if not self.config or not self.config.feature_gates:
            return list(args), {}
        others, gates = split_feature_gates(args)
        return others, {self.config.feature_gates: gates} if gates else {}

    @model_validator(mode="after")
    def _check_placeholders(self) -> Self:
        templates: list[tuple[Location, str]] = [(("command", index), word) for index, word in enumerate(self.command)]
        templates += [(("env", key), value) for key, value in self.env.items()]
        templates.append((("ready",), self.ready or ""))
        if self.config:
            templates += [(("config", "localPatch"), str(value)) for value in leaves(self.config.local_patch).values()]
        for location, text in templates:
            for name in PLACEHOLDER.findall(text):
                prefix, _, rest = name.partition(".")
                if name not in _PLAIN and not (prefix in _PREFIXED and rest):
                    choices = [*_PLAIN, *(f"{known}.{rest or 'NAME'}" for known in _PREFIXED)]
                    raise InvalidValue(location, f"unknown placeholder ${{{name}}}; {suggest(name, choices)}")
        return self


class Component(Model):
    """The component file."""

    schema_version: Literal[1] = 1
    name: Name
    aliases: list[Name] = []
    version: Text | None = None
    """The default version."""
    role: Literal["subject", "infrastructure"] = "subject"
    """A subject that crashes fails the test; infrastructure that does is an error."""
    requires: list[Name] = []
    source: Source = Field(default_factory=Source)
    build_seconds: int = 150
    """A cold build's time on 2 cores, for the estimate."""
    manifests: list[str] = []
    """Files, folders or kustomizations, relative to the source."""
    generated_from: list[str] = []
    """What upstream generates `manifests` from. In a checkout, an edit of either counts."""
    namespace: str | None = None
    """Combines the manifests as kustomize does, and puts them in this namespace."""
    release_manifests: str | None = None
    """The URL of upstream's manifests, for a component whose programs are not built here but have images."""
    objects: list[dict[str, Any]] = []
    """Manifests written in place."""
    omit: list[Omission] = []
    max_workers: dict[Specifiers, PositiveInt] = {}
    """For ranges of its releases: how many tests at a time `run` allows by default."""
    kueue_frameworks: list[str] = []
    """Kueue's built-in integrations for its kinds. They are turned on, and for MultiKueue all others are turned off."""
    unsupported: list[UnsupportedPair] = []
    """Versions that upstream does not support together. A run on them goes ahead, and says so."""
    programs: dict[Name, Program] = {}

    @property
    def brought_by_user(self) -> list[str]:
        """The programs that it cannot fetch or build."""
        return [
            name
            for name, program in self.programs.items()
            if program.command[:1] == ["${program}"] and not (program.package or program.optional or self.source.conda)
        ]

    @model_validator(mode="after")
    def _check_source(self, info: ValidationInfo) -> Self:
        source = self.source
        if source.conda or source.go:
            if not self.version:
                raise InvalidValue([], "the key 'version' is missing: a component that is downloaded needs one")
            return self
        source.path = source.path or (info.context or {}).get("base", Path.cwd())
        for index, entry in enumerate(self.manifests):
            if not (source.path / entry).exists():
                raise InvalidValue(["manifests", index], f"{entry} does not exist in {source.path}")
        return self


def check_image_name(program: str, image: str) -> None:
    if not _IMAGE_NAME.fullmatch(image):
        raise UsageError(f"the image of {program} must be like REGISTRY/NAME:TAG or REGISTRY/NAME@sha256:DIGEST")


@dataclass
class StackComponent:
    """One component of the stack, with the user's choices for it."""

    component: Component
    version: str | None
    binaries: dict[str, Path] = field(default_factory=dict)
    manifests: str | None = None
    config: dict[str, Any] = field(default_factory=dict)
    args: dict[str, list[str]] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    crds_only: bool = False
    checkout: Path | None = None
    prefers_images: bool = False
    """Under `--programs images`."""
    measured: list[str] = field(default_factory=list)
    """Under `--coverage`: the programs that are built with Go's coverage counters."""

    @property
    def is_subject(self) -> bool:
        return self.component.role == "subject"

    @property
    def name(self) -> str:
        return self.component.name

    @property
    def is_published(self) -> bool:
        """Whether upstream has images of it, as it has not of a branch or a folder."""
        return not self.component.source.path and (self.version == "latest" or is_release(self.version))

    @property
    def programs(self) -> dict[str, Program]:
        programs = {} if self.crds_only else self.component.programs
        given = {*self.binaries, *self.images, *self.from_images}
        return {name: program for name, program in programs.items() if not program.optional or name in given}

    @property
    def from_images(self) -> list[str]:
        """The programs whose executables are taken out of an image."""
        programs = self.component.programs if self.prefers_images and not self.crds_only else {}
        return [
            name
            for name, program in programs.items()
            if program.image_file
            and name not in self.binaries
            and (name in self.images or self.is_published or not program.package)
        ]

    def choose_image(self, program: str, image: str) -> None:
        self.images[program] = image
        if not self.prefers_images:
            return
        check_image_name(program, image)
        if program in self.binaries:
            raise UsageError(f"{program} has both an --image and a --binary; give one")
        if not self.component.programs[program].image_file:
            raise UsageError(f"--image: {program} has no imageFile that says where it is in an image")

    @property
    def release_manifests(self) -> str | None:
        url = self.component.release_manifests
        return url and url.replace("${version}", self.version or "")

    def has_users_image(self, program: str) -> bool:
        """Whether the user names the image that it is taken out of: with an option, or in their manifests."""
        has_own_manifests = self.manifests not in (None, self.release_manifests)
        return program in self.images or (has_own_manifests and not self.component.programs[program].image)

    @property
    def has_users_programs(self) -> bool:
        """Its version then does not say what runs."""
        return bool(self.binaries or self.images) or any(map(self.has_users_image, self.from_images))


def split_feature_gates(args: Iterable[str]) -> tuple[list[str], dict[str, bool]]:
    """The other flags, and the gates of `--feature-gates`, which some programs must get in their configuration."""
    words, others, gates = iter(args), [], dict[str, bool]()
    for word in words:
        flag, equals, value = word.partition("=")
        if flag not in ("--feature-gates", "-feature-gates"):
            others.append(word)
            continue
        pairs = value if equals else next(words, "")
        for pair in filter(None, pairs.split(",")):
            name, _, setting = (part.strip() for part in pair.partition("="))
            if not name or setting.lower() not in _BOOLEANS:
                raise UsageError(f"--feature-gates takes NAME=true or NAME=false, not {pair!r}")
            gates[name] = _BOOLEANS[setting.lower()]
    return others, gates
