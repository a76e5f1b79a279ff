"""The Go toolchain, and getting a module's programs and CRDs without changing its source."""

import functools
import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from conformance.errors import HarnessError
from conformance.inputs.documents import parse_documents
from conformance.inputs.manifests import Manifest, manifests_of
from conformance.programs import cache, commands, conda, progress
from conformance.programs.architecture import ARCHITECTURE
from conformance.programs.commands import CommandFailed
from conformance.stack.component import GeneratedCrds, GoSource

MINIMUM = (1, 26)
# Unoptimised code builds in 60% of the time. These are optimised all the same: they are a small part of each program,
# and encoding, transport and the garbage collector are where it spends its time.
_HOT = (
    "std",
    "github.com/itchyny/gojq",
    "github.com/json-iterator/go",
    "github.com/modern-go/...",
    "go.etcd.io/bbolt/...",
    "go.etcd.io/etcd/api/...",
    "go.etcd.io/etcd/server/...",
    "go.etcd.io/raft/...",
    "go.uber.org/zap/...",
    "go.yaml.in/yaml/...",
    "golang.org/x/net/...",
    "google.golang.org/grpc/...",
    "k8s.io/apimachinery/...",
    "sigs.k8s.io/json/...",
)
BUILD_FLAGS = (
    "-trimpath",
    "-buildvcs=false",
    "-gcflags=all=-N -l -dwarf=false",
    *(f"-gcflags={pattern}=-dwarf=false" for pattern in _HOT),
)
# Only in this mode can a program write its counters while it runs. By default Go measures the main module alone.
COVER_FLAGS = ("-cover", "-covermode=atomic")
COUNTER_WRITER = Path(__file__).with_name("write_counters.go")
_REFUSED = re.compile(r"\b(403 Forbidden|404 Not Found|410 Gone|unknown revision|invalid version|no matching versions)")
# The proxy answers 404 also while it is still fetching a large module, and when it cannot reach the module's host.
_TRANSIENT = re.compile(
    r"timed out|(i/o|handshake) timeout|deadline exceeded|temporarily unavailable|unable to access|connection reset"
    r"|: (unexpected EOF|429 Too Many Requests|50[0234] [A-Z][\w ]+)"
)
_ATTEMPTS = 3
_OWN_TOOLCHAIN = {"GOTOOLCHAIN": "local"}
# Templates for `go list`: which packages come from the folder rather than the module cache, and their files.
_OWN = "and .Module (or .Module.Main (and .Module.Replace (not .Module.Replace.Version)))"
_OWN_OR_VENDORED = "not .Standard"
_FILES = (
    '{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}{{"\\n"}}{{end}}{{range .SFiles}}{{$dir}}/{{.}}{{"\\n"}}{{end}}'
    '{{range .EmbedFiles}}{{$dir}}/{{.}}{{"\\n"}}{{end}}'
)


class NoSuchVersion(Exception):
    """The module proxy answered, and has no such version."""


@dataclass(frozen=True)
class Module:
    """A Go module's source on disk: downloaded, or the user's checkout."""

    directory: Path
    version: str
    """Empty for a folder of the user's."""

    @property
    def vendored(self) -> bool:
        """Whether `go build` would take its dependencies from vendor/.

        A module from the proxy has lost its vendored packages, and those of a Go workspace serve only that workspace.
        """
        listing = self.directory / "vendor" / "modules.txt"
        return not self.version and listing.is_file() and not listing.read_bytes().startswith(b"## workspace")


def on_path() -> Path | None:
    """The user's own `go`, if it is new enough."""
    found = shutil.which("go")
    try:
        reported = commands.run([found, "env", "GOVERSION"], _OWN_TOOLCHAIN) if found else ""
    except HarnessError:
        return None
    match = re.match(r"go(\d+)\.(\d+)", reported)
    return Path(found) if found and match and (int(match[1]), int(match[2])) >= MINIMUM else None


def cached_toolchain() -> Path:
    return cache.entry("toolchains", "go{}.{}".format(*MINIMUM))


class Go:
    """Runs the `go` command with the harness's environment and flags."""

    def __init__(self, system: str | None = None) -> None:
        """It builds for that operating system, or else for this machine's, whatever the user's GOOS says."""
        self._system = system or sys.platform

    @functools.cached_property
    def _command(self) -> tuple[Path, dict[str, str]]:
        env = {"GOWORK": "off", "CGO_ENABLED": "0", "GOGC": "400", "GOOS": self._system, "GOARCH": ARCHITECTURE}
        executable = on_path()
        if executable is None:
            root = cache.fill(cached_toolchain(), self._install) / "go"
            executable, env["GOROOT"] = root / "bin" / "go", str(root)
        # Without `direct`, the proxy's "no such version" is not buried under a failed git clone.
        proxies = re.split(r"[,|]", commands.run([executable, "env", "GOPROXY"], env | _OWN_TOOLCHAIN).strip())
        env["GOPROXY"] = ",".join(proxy for proxy in proxies if proxy != "direct") or "direct"
        return executable, env

    @staticmethod
    def _install(prefix: Path) -> None:
        progress.say("  Go: fetching a toolchain from conda-forge")
        try:
            conda.install(["go-nocgo >={}.{}".format(*MINIMUM)], prefix)
        except conda.NotOffered as error:
            raise HarnessError("conda-forge has no Go here; put Go {}.{} or newer on PATH".format(*MINIMUM)) from error

    @functools.cached_property
    def _version(self) -> tuple[int, ...]:
        executable, env = self._command
        return _numbers(commands.run([executable, "env", "GOVERSION"], env | _OWN_TOOLCHAIN))

    def _environment_in(self, folder: Path | None) -> dict[str, str]:
        """go.mod's `toolchain` line is only a preference, for which `go` would download another Go all the same."""
        _, env = self._command
        modfile = (folder or Path()) / "go.mod"
        needed = modfile.is_file() and re.search(r"(?m)^go\s+(\S+)", modfile.read_text(errors="replace"))
        return env | _OWN_TOOLCHAIN if needed and _numbers(needed[1]) <= self._version else env

    def run(self, *args: str | Path, cwd: Path | None = None) -> str:
        """Runs it again if a download fails for a reason that passes."""
        executable, _ = self._command
        attempt = 1
        while True:
            try:
                return commands.run([executable, *args], self._environment_in(cwd), cwd, seconds=commands.BUILD_SECONDS)
            except CommandFailed as error:
                if attempt == _ATTEMPTS or not (cause := _TRANSIENT.search(error.stdout + error.stderr)):
                    raise
                progress.say(f"  Go: a download failed ({cause[0].lstrip(': ')}); trying again")
                attempt += 1

    def download(self, module: str, version: str) -> Module:
        with tempfile.TemporaryDirectory() as outside_any_module:
            try:
                output = self.run("mod", "download", "-json", f"{module}@{version}", cwd=Path(outside_any_module))
            except CommandFailed as error:
                cause = json.loads(error.stdout or "{}").get("Error") or error.stderr
                # What fails while it is verified has been found.
                is_answer = not _TRANSIENT.search(cause) and "verifying" not in cause
                if is_answer and (refusal := _REFUSED.search(cause)):
                    raise NoSuchVersion(refusal[0]) from error
                raise HarnessError(f"cannot download {module}@{version}: {cause.strip()}") from error
        found = json.loads(output)
        return Module(Path(found["Dir"]), found["Version"])

    def download_dependencies(self, module: Module, source: GoSource | None, packages: Iterable[str]) -> None:
        """Only the modules that these packages import, which are far fewer than go.mod names."""
        with self.dependency_flags(module, source) as flags:
            self.run("list", *flags, "-deps", *packages, cwd=module.directory)

    def build(
        self, title: str, module: Module, source: GoSource | None, outputs: Mapping[Path, str], cover: bool = False
    ) -> None:
        """Builds each package of `outputs` into its file."""
        ldflags = " ".join(["-s", "-w", *(_fill(flag, module.version) for flag in (source.ldflags if source else []))])
        with self.dependency_flags(module, source) as dependencies, self._builder(module, cover) as (build, env):
            flags = [*dependencies, *BUILD_FLAGS]
            progress.say(f"  {title}: {'building from vendor/' if module.vendored else 'downloading its dependencies'}")
            packages = self.run("list", *flags, "-deps", *outputs.values(), cwd=module.directory).split()
            began, total = time.monotonic(), len(packages)
            with closing(progress.Progress(total, lambda done: f"{title}: {done} of at most {total} packages")) as bar:
                for output, package in outputs.items():
                    argv = [*build, "-v", *flags, f"-ldflags={ldflags}", "-o", str(output), package]
                    commands.run(argv, env, module.directory, lambda _: bar.advance(), commands.BUILD_SECONDS)
            progress.say(f"  {title}: done in {progress.duration(time.monotonic() - began)}")

    @contextmanager
    def _builder(self, module: Module, cover: bool) -> Iterator[tuple[list[str], dict[str, str]]]:
        """The start of the `go build` command, and its environment."""
        env = self._environment_in(module.directory)
        if not cover:
            yield [str(self._command[0]), "build"], env
            return
        with tempfile.TemporaryDirectory() as scratch:
            # Go refuses an overlay within its module cache, and keeps there any toolchain that a go.mod asks for.
            root, overlay = Path(scratch, "go"), Path(scratch, "overlay.json")
            root.symlink_to(self.run("env", "GOROOT", cwd=module.directory).strip())
            added = root / "src" / "runtime" / "coverage" / COUNTER_WRITER.name
            overlay.write_text(json.dumps({"Replace": {str(added): str(COUNTER_WRITER)}}))
            build = [str(root / "bin" / "go"), "build", *COVER_FLAGS, f"-overlay={overlay}"]
            yield build, env | _OWN_TOOLCHAIN | {"GOROOT": str(root)}

    def generate_crds(self, module: Module, crds: GeneratedCrds) -> list[Manifest]:
        """For a module that has the API types but ships no manifests."""
        generator_package, _, version = crds.generator.partition("@")
        source, _, name = generator_package.partition("/cmd/")

        def build(scratch: Path) -> None:
            self.build(f"{name} {version}", self.download(source, version), None, {scratch / name: f"./cmd/{name}"})

        generator = cache.fill(cache.entry("tools", f"{name}-{version}"), build) / name
        path = os.pathsep.join([str(self._command[0].parent), os.environ.get("PATH", "")])  # the generator runs `go`
        with self.modfile(module, None) as modfile:
            env = self._environment_in(module.directory) | {"PATH": path, "GOFLAGS": f"-mod=mod -modfile={modfile}"}
            options = ["crd:allowDangerousTypes=true", *(f"paths={package}" for package in crds.packages)]
            text = commands.run([generator, *options, "output:stdout"], env, module.directory)
        return manifests_of(parse_documents(text, crds.generator))

    @contextmanager
    def dependency_flags(self, module: Module, source: GoSource | None) -> Iterator[list[str]]:
        """The flags that tell `go` where the module's dependencies come from."""
        if module.vendored:
            yield ["-mod=vendor"]
            return
        with self.modfile(module, source) as modfile:
            yield ["-mod=mod", f"-modfile={modfile}"]

    @contextmanager
    def modfile(self, module: Module, source: GoSource | None) -> Iterator[Path]:
        """A go.mod to build with. Unlike `go install`, this honours the module's `replace` lines."""
        if not (module.directory / "go.mod").is_file():
            raise HarnessError(f"{module.directory} has no go.mod")
        with tempfile.TemporaryDirectory() as scratch:
            modfile = Path(scratch, "go.mod")
            for name in ("go.mod", "go.sum"):
                if (module.directory / name).exists():
                    shutil.copyfile(module.directory / name, modfile.with_name(name))
            if source and (edits := list(self._edits(module, source, modfile))):
                self.run("mod", "edit", *edits, modfile, cwd=modfile.parent)
            yield modfile

    def _edits(self, module: Module, source: GoSource, modfile: Path) -> Iterator[str]:
        for replace in json.loads(self.run("mod", "edit", "-json", modfile, cwd=modfile.parent))["Replace"] or []:
            old, new = replace["Old"]["Path"], replace["New"]
            if substitute := source.replace.get(f"{new['Path']}@{new.get('Version')}"):
                yield f"-replace={old}={new['Path']}@{substitute}"
            elif "Version" not in new and not (module.directory / new["Path"] / "go.mod").exists():
                sibling = source.siblings and _fill(source.siblings, module.version)
                yield f"-replace={old}={old}@{sibling}" if sibling else f"-dropreplace={old}"


def _fill(template: str, version: str) -> str:
    _, minor, patch = [*version.split(".", 2), "", ""][:3]
    return template.replace("${version}", version).replace("${minor}", minor).replace("${patch}", patch)


def _numbers(version: str) -> tuple[int, ...]:
    """(1, 26, 8) of `go1.26.8`, and (1, 27) of `1.27rc1`."""
    match = re.search(r"\d+(\.\d+)*", version)
    return tuple(int(number) for number in match[0].split(".")) if match else ()


def fingerprint(go: Go, folder: Path, source: GoSource | None, packages: list[str]) -> str:
    """Identifies a folder of Go source by its content, so that it is rebuilt only when it changes."""
    module = Module(folder, "")
    template = "{{if " + (_OWN_OR_VENDORED if module.vendored else _OWN) + "}}" + _FILES + "{{end}}"
    with go.dependency_flags(module, source) as dependencies:
        flags = [*dependencies, "-buildvcs=false", "-e"]  # errors are for the build to report
        listed = go.run("list", *flags, "-deps", "-f", template, *packages, cwd=folder)
    summary = hashlib.sha256()
    for path in sorted({folder / "go.mod", *(Path(line) for line in listed.splitlines() if line)}):
        summary.update(os.path.relpath(path, folder).encode() + hashlib.sha256(path.read_bytes()).digest())
    return summary.hexdigest()[:16]
