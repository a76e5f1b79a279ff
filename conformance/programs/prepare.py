"""Getting the programs and manifests of a plan: what the cache has of each component, and how to get the rest."""

import itertools
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import orjson

from conformance.errors import HarnessError, UsageError
from conformance.inputs.documents import read_text
from conformance.inputs.manifests import Manifest
from conformance.programs import cache, conda, git, golang, progress
from conformance.programs.commands import Background
from conformance.programs.golang import BUILD_FLAGS, COUNTER_WRITER, COVER_FLAGS, Go, Module, NoSuchVersion
from conformance.programs.images import ProgramInImage
from conformance.programs.render import render, render_together, with_edits_of_both
from conformance.stack.component import StackComponent
from conformance.stack.deployments import deployment_of, main_container
from conformance.stack.plan import Plan
from conformance.stack.versions import Ancestry, Build, is_release, is_version, newest

# One stack keeps this many busy. With fewer, controllers starve and tests run out of time.
CORES_PER_STACK = 2


@dataclass
class PreparedComponent:
    """A component that is ready to run, with no need for Go or the network."""

    version: str | None
    programs: dict[str, Path] = field(default_factory=dict)
    manifests: bytes = b"[]"
    """JSON: far quicker to pass between processes than Kueue's CRDs as objects."""
    files: dict[str, str] = field(default_factory=dict)
    """The text of the configuration files that its programs start from."""
    commit: str | None = None
    contains: str | None = None
    """Of a checkout: the newest release in its history."""
    ancestry: Ancestry = field(default_factory=Ancestry)
    digests: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each of the user's own executables, as they were before the run."""
    images: dict[str, str] = field(default_factory=dict)
    """For each program that was taken out of an image, its name and digest."""
    deviations: list[str] = field(default_factory=list)


PreparedStack = dict[str, PreparedComponent]


class ComponentPreparer:
    """Fetches or builds whatever the cache lacks of one component."""

    def __init__(self, part: StackComponent, go: Go, for_images: bool = False) -> None:
        """With `for_images`, its programs will run in containers, and so on Linux whatever this machine has."""
        self.part = part
        self._asked_for = part.version
        self._go = go
        self._is_cross_built = for_images and sys.platform != "linux"
        self._compiler = Go("linux") if self._is_cross_built else go
        self._source = part.component.source
        self._module: Module | None = None
        self._content: str | None = None
        self._wanted = [
            name
            for name, program in part.programs.items()
            if name not in {*part.binaries, *part.from_images} and (program.package or self._source.conda)
        ]
        self._config_files = sorted({p.config.file for p in part.programs.values() if p.config and p.config.file})
        self._shipped = [] if part.manifests else part.component.manifests
        self._crds = None if part.manifests or not self._source.go else self._source.go.crds
        self._has_files = bool(self._shipped or self._config_files or self._crds)

    @property
    def title(self) -> str:
        title = f"{self.part.name} {self.part.version or ''}".strip()
        return f"{title} with coverage" if self.part.measured else title

    def _entry(self, kind: str, *recipe: object) -> Path:
        source = self._source.model_dump(exclude={"path": True, "go": {"crds"}})
        return cache.entry(kind, self.part.name, f"{self.part.version or 'folder'}-{cache.digest(source, *recipe)}")

    def _programs_entry(self) -> Path:
        packages = {name: self.part.programs[name].package for name in self._wanted}
        folder = self._source.path
        if folder and not self._content:
            built = [package for package in packages.values() if package]
            self._content = golang.fingerprint(self._compiler, folder, self._source.go, built)
        # An entry that also has the programs which the user replaces serves as well.
        programs = self.part.programs
        released = {name: each.package for name, each in programs.items() if each.package or self._source.conda}
        flags = (*BUILD_FLAGS, "GOOS=linux") if self._is_cross_built else BUILD_FLAGS
        if self.part.measured:
            flags = (*flags, *COVER_FLAGS, cache.checksum_of(COUNTER_WRITER))
        whole = self._entry("programs", released, flags, self._content)
        return whole if whole.is_dir() else self._entry("programs", packages, flags, self._content)

    def _files_entry(self) -> Path:
        return self._entry("manifests", self._shipped, self._config_files, self._crds, self.part.component.namespace)

    def lacks_programs(self) -> bool:
        return bool(self._wanted) and not self._programs_entry().is_dir()

    def lacks_images(self) -> bool:
        """Whether a registry would be asked, as it is each time for a tag that the user names."""
        if not self.part.from_images:
            return False
        part, cached = self.part, self._files_entry() / "manifests.json"
        manifests = cached.read_bytes() if cached.is_file() and not part.manifests else b""
        if not manifests and not all(name in part.images or part.programs[name].image for name in part.from_images):
            return True
        return not all(program.is_cached for program in list(self._in_images(manifests)))

    def lacks_files(self) -> bool:
        return self._has_files and not self._source.path and not self._files_entry().is_dir()

    def damaged_files(self) -> list[Path]:
        """Those in the cache that have changed since they were made, as on a disk that was full."""
        entries = [self._programs_entry()] if self._wanted else []
        if self._has_files:
            entries.append(self._files_entry())
        return [entry / name for entry in entries if (name := cache.damaged_file(entry))]

    def locate(self) -> None:
        """Downloads the source if it will be needed, so that a wrong version is refused before any build."""
        self._resolve_version()
        for file in self.damaged_files():
            progress.say(f"  {self.title}: the cached {file.name} is damaged, so it is prepared again")
            cache.discard(file.parent)
        if self._source.conda and self.lacks_programs():
            try:
                cache.fill(self._programs_entry(), self._from_conda, self._waiting)
            except conda.NotOffered:
                if not self._source.go:
                    raise UsageError(f"conda-forge has no {self.title}") from None
        if self.lacks_programs() or self.lacks_files():
            self._get_module()

    def _resolve_version(self) -> None:
        """Images and URLs are named after releases: not after `latest`, a branch, or a minor version like v0.17."""
        part = self.part
        if not part.version:
            return
        is_minor = part.version.count(".") == 1
        if is_version(part.version) and (self._source.conda or not is_minor):
            return
        has_release_manifests = part.manifests == part.release_manifests
        part.version = self._get_module().version
        if has_release_manifests and is_release(part.version):
            part.manifests = part.release_manifests

    def download_dependencies(self) -> None:
        self._compiler.download_dependencies(self._get_module(), self._source.go, self._packages().values())

    def programs(self) -> dict[str, Path]:
        if not self._wanted:
            return dict(self.part.binaries)
        folder = cache.fill(self._programs_entry(), self._build, self._waiting)
        return {name: folder / name for name in self._wanted} | self.part.binaries

    def prepare(self, kubectl: Path) -> PreparedComponent:
        result = PreparedComponent(self.part.version, self.programs())
        for name, path in self.part.binaries.items():
            result.digests[name] = cache.checksum_of(path)
        if self._source.conda and self._wanted:
            result.version = (self._programs_entry() / "version").read_text()
        if checkout := self.part.checkout:
            result.commit = git.commit_of(checkout)
            result.contains = git.newest_release_in(checkout, self.part.component.version)
            result.ancestry = git.ancestry_of(checkout)
        elif self.part.version:
            result.ancestry = Ancestry.of_go_version(self.part.version, self._asked_for)
        if self._source.path:
            result.manifests, result.files = self._read(self._source.path, kubectl)
            if self._shipped and self.part.component.generated_from:
                self._add_edits_of_sources(result, self._source.path, kubectl)
        elif self._has_files:
            folder = cache.fill(self._files_entry(), lambda scratch: self._store(scratch, kubectl), self._waiting)
            result.manifests = (folder / "manifests.json").read_bytes()
            result.files = orjson.loads((folder / "files.json").read_bytes())
        if self.part.manifests:
            result.manifests = orjson.dumps(render(self.part.manifests, kubectl))
        for program in self._in_images(result.manifests):
            result.programs[program.name], result.images[program.name] = program.fetch()
        return result

    def _add_edits_of_sources(self, result: PreparedComponent, checkout: Path, kubectl: Path) -> None:
        component = self.part.component

        def released() -> list[Manifest]:
            source = self._source.model_copy(update={"path": None})
            release = StackComponent(component.model_copy(update={"source": source, "programs": {}}), component.version)
            manifests: list[Manifest] = orjson.loads(ComponentPreparer(release, self._go).prepare(kubectl).manifests)
            return manifests

        sources = self._render(checkout, component.generated_from, kubectl)
        objects, result.deviations = with_edits_of_both(component, orjson.loads(result.manifests), sources, released)
        result.manifests = orjson.dumps(objects)

    def _in_images(self, manifests: bytes) -> Iterator[ProgramInImage]:
        part = self.part
        for name in part.from_images:
            program = part.programs[name]
            image = part.images.get(name) or program.image_of(part.version)
            if not image:
                deployment = deployment_of(part.name, [*orjson.loads(manifests), *part.component.objects], program)
                image = main_container(deployment).get("image") if deployment else None
            if not image:
                raise UsageError(f"{name} has no image to be taken out of; pass --image {name}=REF")
            may_move = part.has_users_image(name) or not part.is_published
            yield ProgramInImage(name, str(image), program.image_file or "", may_move)

    def _waiting(self) -> None:
        progress.say(f"  {self.title}: waiting for another process that is preparing it")

    def _get_module(self) -> Module:
        if self._source.path:
            return Module(self._source.path, "")
        if not self._source.go or not self.part.version:
            raise HarnessError(f"{self.part.name} has no Go source to build from")
        try:
            self._module = self._module or self._go.download(self._source.go.module, self.part.version)
        except NoSuchVersion as error:
            raise UsageError(
                f"unknown version {self.part.version} of {self.part.name}: "
                f"the Go module proxy answers '{error}' for {self._source.go.module}"
            ) from None
        return self._module

    def _from_conda(self, scratch: Path) -> None:
        progress.say(f"  {self.title}: fetching from conda-forge")
        version = (self.part.version or "").removeprefix("v")
        wanted = f"{version}.*" if version.count(".") == 1 else f"=={version}"
        specs = [f"{package} {wanted}" for package in self._source.conda]
        versions = conda.install_programs(specs, self._wanted, scratch)
        (scratch / "version").write_text(f"v{versions[self._source.conda[0]]}")

    def _packages(self) -> dict[str, str]:
        return {name: self.part.programs[name].package or "." for name in self._wanted}

    def _build(self, scratch: Path) -> None:
        module = self._get_module()
        outputs = {scratch / name: package for name, package in self._packages().items()}
        self._compiler.build(self.title, module, self._source.go, outputs, cover=bool(self.part.measured))
        (scratch / "version").write_text(module.version)

    def _store(self, scratch: Path, kubectl: Path) -> None:
        manifests, files = self._read(self._get_module().directory, kubectl)
        (scratch / "manifests.json").write_bytes(manifests)
        (scratch / "files.json").write_bytes(orjson.dumps(files))

    def _read(self, root: Path, kubectl: Path) -> tuple[bytes, dict[str, str]]:
        self._require(root, self._config_files)
        manifests = self._render(root, self._shipped, kubectl)
        if self._crds:
            manifests += self._go.generate_crds(self._get_module(), self._crds)
        return orjson.dumps(manifests), {name: read_text(root / name) for name in self._config_files}

    def _render(self, root: Path, names: list[str], kubectl: Path) -> list[Manifest]:
        self._require(root, names)
        paths = [root / name for name in names]
        if paths and (namespace := self.part.component.namespace):
            return render_together(paths, namespace, kubectl)
        return [manifest for path in paths for manifest in render(path, kubectl)]

    def _require(self, root: Path, names: list[str]) -> None:
        for name in names:
            if not (root / name).exists():
                raise UsageError(f"{self.title} has no {name}; give its manifests with --manifests {self.part.name}=")


def key_of_older(name: str) -> str:
    """Where a `PreparedStack` has the release of --upgrade-from."""
    return f"{name} before the upgrade"


def preparers(plan: Plan) -> list[ComponentPreparer]:
    go, found = Go(), []
    for part in plan.parts.values() if plan.provider.owns_cluster else []:
        programs = {}
        for name, program in part.programs.items():
            if plan.runs_from_file(part, name):
                programs[name] = program
            elif program.config:  # it runs from somebody else's image, so only its configuration file is fetched
                programs[name] = program.model_copy(update={"package": None})
        needed = replace(part, component=part.component.model_copy(update={"programs": programs}))
        found.append(ComponentPreparer(needed, go, for_images=plan.provider.runs_images and part.is_subject))
    return found


def builds(plan: Plan, prepared: PreparedStack) -> dict[str, Build]:
    """What is known of each component's version."""
    found = {}
    for name, part in plan.parts.items():
        built, default = prepared[name], part.component.version
        if part.has_users_programs or (name == "kubernetes" and plan.stack.has_own_nodes):
            found[name] = Build(default=newest([default, built.version, built.contains]))
        elif is_release(built.version):
            found[name] = Build(release=built.version, default=default)
        elif built.version:  # a branch, whose Go pseudo-version starts from the newest tag that it reaches
            contains = newest([default, built.version.partition("-")[0]])
            found[name] = Build(contains=contains, ancestry=built.ancestry)
        else:
            found[name] = Build(contains=built.contains, default=default, ancestry=built.ancestry)
    return found


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def estimate(unbuilt: list[ComponentPreparer]) -> str:
    # Linking and the longest chain of packages do not spread over cores, so the gain is less than linear.
    seconds = sum(preparer.part.component.build_seconds for preparer in unbuilt) * (2 / cores()) ** 0.7
    return f"about {progress.duration(seconds)} on {cores()} cores, less if Go's own cache is warm"


def prepare(plan: Plan) -> PreparedStack:
    named = {preparer.part.name: preparer for preparer in preparers(plan)}
    named |= {key_of_older(name): ComponentPreparer(part, Go()) for name, part in plan.older.items()}
    with Background() as background:
        # The user's own choices first: they are the ones that may be wrong.
        usual = [each for each in named.values() if each.part.version == each.part.component.version]
        for preparer in named.values():
            if preparer not in usual:
                preparer.locate()
        for located in [background.start(preparer.locate) for preparer in usual]:
            located.result()
        unbuilt = [preparer for preparer in named.values() if preparer.lacks_programs()]
        if unbuilt:
            progress.say(f"Building {', '.join(preparer.title for preparer in unbuilt)}, once: {estimate(unbuilt)}.")
        # One at a time, while the next one's dependencies are downloaded.
        for preparer, following in itertools.zip_longest(unbuilt, unbuilt[1:]):
            downloading = following and background.start(following.download_dependencies)
            preparer.programs()
            if downloading:
                downloading.result()
        kubectl = named["kubernetes"].programs()["kubectl"]
        prepared = {name: background.start(partial(each.prepare, kubectl)) for name, each in named.items()}
        return {name: outcome.result() for name, outcome in prepared.items()}
