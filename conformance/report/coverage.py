"""coverage.json: how many statements of each package ran. Go's profile of each component goes beside it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from conformance.errors import UsageError
from conformance.inputs.documents import read_text
from conformance.judging.results import Entry

COVERAGE = "coverage.json"
COVERAGE_FILES = (COVERAGE, "coverage/*.out")
_MAX_PROFILE_BYTES = 256 << 20
_BLOCK = re.compile(r"(.+:\d+\.\d+,\d+\.\d+) (\d{1,9}) (\d{1,20})")


class PackageCoverage(Entry):
    """A Go package that is linked into a measured program, whether or not it ran."""

    name: str
    """Its import path."""
    covered: int
    statements: int

    @property
    def share(self) -> str:
        return _share(self.covered, self.statements)


class ComponentCoverage(Entry):
    """The packages of a subject's own Go module."""

    name: str
    covered: int
    statements: int
    packages: list[PackageCoverage]
    changed_not_run: list[str] = []
    """Reserved for a comparison of two builds, and empty."""
    not_started: list[str] = []
    """Its programs that nothing needed. A package that only they link in is not counted."""
    incomplete_processes: int = 0
    """How many crashed, or did not answer before they were killed. What each ran after its last write is missing."""

    @property
    def summary(self) -> str:
        if not self.statements:
            return f"{self.name} did not run"
        return f"{self.name} {_share(self.covered, self.statements)} of {self.statements:,} statements"


class Coverage(Entry):
    """The contents of coverage.json."""

    schema_version: Literal[1] = 1
    components: list[ComponentCoverage]
    not_measured: list[str] = []
    """Each program of a subject that ran without counters, and why."""

    @property
    def gaps(self) -> list[str]:
        """What the figures leave out."""
        gaps = list(self.not_measured)
        for component in self.components:
            gaps += [f"{program} was never started" for program in component.not_started]
            if count := component.incomplete_processes:
                gaps.append(f"the last moments of {count} of {component.name}'s processes")
        return gaps

    @property
    def summary(self) -> str:
        figures = ", ".join(component.summary for component in self.components)
        return f"{figures}. Not measured: {'; '.join(self.gaps)}" if self.gaps else figures


def _share(covered: int, statements: int) -> str:
    """Rounded down, so that only all is 100%."""
    return f"{1000 * covered // max(statements, 1) / 10:.1f}%"


class Profile:
    """Go's text format: a line for each block of statements, with its place, their number and whether they ran."""

    def __init__(self) -> None:
        self._statements: dict[str, int] = {}
        self._ran: set[str] = set()

    def add(self, path: Path) -> None:
        """A block has run if any profile says so."""
        for number, line in enumerate(read_text(path, _MAX_PROFILE_BYTES).splitlines(), 1):
            if block := _BLOCK.fullmatch(line):
                self._statements[block[1]] = int(block[2])
                if int(block[3]):
                    self._ran.add(block[1])
            elif not line.startswith("mode: "):
                raise UsageError(f"{path}:{number}: not a line of a Go coverage profile")

    def as_text(self) -> str:
        lines = [f"{block} {count} {int(block in self._ran)}\n" for block, count in self._statements.items()]
        return "".join(["mode: set\n", *lines])

    def of_component(self, name: str, not_started: Iterable[str], incomplete_processes: int) -> ComponentCoverage:
        statements, covered = Counter[str](), Counter[str]()
        for block, count in self._statements.items():
            package = posixpath.dirname(block)
            statements[package] += count
            covered[package] += count if block in self._ran else 0
        packages = [
            PackageCoverage(name=package, covered=covered[package], statements=count)
            for package, count in sorted(statements.items())
            if count
        ]
        return ComponentCoverage(
            name=name,
            covered=covered.total(),
            statements=statements.total(),
            packages=packages,
            not_started=sorted(not_started),
            incomplete_processes=incomplete_processes,
        )


def profile_file(component: str) -> str:
    return f"coverage/{component}.out"


@dataclass(frozen=True)
class Measurement:
    """The figures, with the profile of each component from which they were counted."""

    coverage: Coverage
    profiles: Mapping[str, Profile]

    def files(self) -> dict[str, str]:
        """The text of each, by its name in the report's folder."""
        files = {profile_file(name): profile.as_text() for name, profile in self.profiles.items()}
        return files | {COVERAGE: self.coverage.model_dump_json(indent=1) + "\n"}

    @classmethod
    def of_shards(cls, shards: Sequence[tuple[Path, Coverage | None]]) -> Self | None:
        """Each shard comes with its folder. Shards run much of the same code, so only their profiles can be joined."""
        if not any(coverage for _, coverage in shards):
            return None
        profiles: dict[str, Profile] = {}
        found: dict[str, list[ComponentCoverage]] = {}
        not_measured: list[str] = []
        for folder, coverage in shards:
            if not coverage:
                raise CannotMerge(f"the shard in {folder.resolve().name} has none")
            not_measured += [line for line in coverage.not_measured if line not in not_measured]
            for component in coverage.components:
                profiles.setdefault(component.name, Profile()).add(_profile_in(folder, component))
                found.setdefault(component.name, []).append(component)
        components = []
        for name, of_shards in found.items():
            not_started = set.intersection(*(set(each.not_started) for each in of_shards))
            incomplete = sum(each.incomplete_processes for each in of_shards)
            components.append(profiles[name].of_component(name, not_started, incomplete))
        return cls(Coverage(components=components, not_measured=not_measured), profiles)


class CannotMerge(Exception):
    """The shards' verdicts can be merged, and their coverage cannot."""

    def __str__(self) -> str:
        return f"coverage is not merged: {self.args[0]}"


def _profile_in(folder: Path, component: ComponentCoverage) -> Path:
    """A report is input, so it may name nothing outside its own folder."""
    name = profile_file(component.name)
    path = folder / name
    if not re.fullmatch(r"[\w.-]+", component.name) or not path.is_file() or path.is_symlink():
        raise CannotMerge(f"the shard in {folder.resolve().name} lacks {name}")
    own = Profile()
    own.add(path)
    counted = own.of_component(component.name, (), 0)
    if (counted.covered, counted.statements) != (component.covered, component.statements):
        raise CannotMerge(f"{name} of the shard in {folder.resolve().name} is not that of its report")
    return path
