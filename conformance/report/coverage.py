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
from conformance.programs.go_changes import ChangedFunction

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
    """Of a checkout with a base: the changed functions that nothing ran, as `FILE:LINE NAME`."""
    changed_partly_run: list[str] = []
    """The changed functions that ran, but not in all their changed lines."""
    changed: int | None = None
    """How many functions have changed. Null without a base."""
    not_started: list[str] = []
    """Its programs that nothing needed. A package that only they link in is not counted."""
    incomplete_processes: int = 0
    """How many crashed, or did not answer before they were killed. What each ran after its last write is missing."""

    @property
    def summary(self) -> str:
        if not self.statements:
            return f"{self.name} did not run"
        return f"{self.name} {_share(self.covered, self.statements)} of {self.statements:,} statements"

    def with_changes(self, changed: int, not_run: Iterable[str], partly_run: Iterable[str]) -> Self:
        lists = {"changed_not_run": sorted(not_run), "changed_partly_run": sorted(partly_run)}
        return self.model_copy(update={"changed": changed, **lists})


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
    def changed_code(self) -> list[str]:
        """For each checkout with a base: a count, and a line for each changed function that did not run whole."""
        lines = []
        for each in (component for component in self.components if component.changed is not None):
            whole = (each.changed or 0) - len(each.changed_not_run) - len(each.changed_partly_run)
            lines.append(f"changed functions of {each.name}: {each.changed}, of which all changed lines ran in {whole}")
            lines += [f"not run: {name}" for name in each.changed_not_run]
            lines += [f"run, but not in all its changed lines: {name}" for name in each.changed_partly_run]
        return lines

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
        self.hits = Counter[str]()
        """How often each block has run, as far as the profiles count."""

    def add(self, path: Path) -> None:
        """A block has run if any profile says so."""
        for number, line in enumerate(read_text(path, _MAX_PROFILE_BYTES).splitlines(), 1):
            if block := _BLOCK.fullmatch(line):
                self._statements[block[1]] = int(block[2])
                self.hits[block[1]] += int(block[3])
            elif not line.startswith("mode: "):
                raise UsageError(f"{path}:{number}: not a line of a Go coverage profile")

    def as_text(self) -> str:
        lines = [f"{block} {count} {int(bool(self.hits[block]))}\n" for block, count in self._statements.items()]
        return "".join(["mode: set\n", *lines])

    def blocks_of(self, function: ChangedFunction, only_changed: bool) -> list[str]:
        """Where no block has a changed line, as after an edit of the signature, all of them count as changed."""
        file = f"{function.package}/{posixpath.basename(function.file)}:"
        spans = {block: _lines_of(block) for block in self._statements if block.startswith(file)}
        own = {block: lines for block, lines in spans.items() if lines.start in function.lines}
        changed = [block for block, lines in own.items() if function.changed.intersection(lines)]
        return changed if only_changed and changed else list(own)

    def with_changes(self, component: ComponentCoverage, changes: Sequence[ChangedFunction]) -> ComponentCoverage:
        not_run = [each for each in changes if not any(self.hits[block] for block in self.blocks_of(each, False))]
        partly = [each for each in changes if not all(self.hits[block] for block in self.blocks_of(each, True))]
        return component.with_changes(len(changes), map(str, not_run), (str(f) for f in partly if f not in not_run))

    def of_component(self, name: str, not_started: Iterable[str], incomplete_processes: int) -> ComponentCoverage:
        statements, covered = Counter[str](), Counter[str]()
        for block, count in self._statements.items():
            package = posixpath.dirname(block)
            statements[package] += count
            covered[package] += count if self.hits[block] else 0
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


def _lines_of(block: str) -> range:
    first, last = (int(place.partition(".")[0]) for place in block.rpartition(":")[2].split(","))
    return range(first, last + 1)


def _joined_changes(merged: ComponentCoverage, shards: Sequence[ComponentCoverage]) -> ComponentCoverage:
    if shards[0].changed is None:
        return merged
    not_run = set.intersection(*(set(each.changed_not_run) for each in shards))
    not_whole = set.intersection(*({*each.changed_not_run, *each.changed_partly_run} for each in shards))
    return merged.with_changes(shards[0].changed, not_run, not_whole - not_run)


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
            components.append(_joined_changes(profiles[name].of_component(name, not_started, incomplete), of_shards))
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
