"""The matrix file, and the cells that it expands to."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from conformance.errors import UsageError, suggest, unknown
from conformance.inputs.documents import Document, Location, read_document
from conformance.inputs.fieldpaths import merge
from conformance.inputs.models import InvalidValue, Model, Text, validate
from conformance.programs.cache import digest
from conformance.stack.component import UnsupportedPair
from conformance.stack.plan import resolve, shipped_components
from conformance.stack.spec import ProviderName, StackFile
from conformance.stack.versions import normalised

MAX_CELLS = 10_000
_OTHER_AXES = ("gangScheduler", "job", "provider", "config")
Axes = dict[str, str]


class Unsupported(UnsupportedPair):
    """Combinations that upstream does not support."""

    run: bool = False
    """Run such a cell all the same."""


class MatrixFile(Model):
    """A matrix as it is written."""

    schema_version: Literal[1] = 1
    base: dict[str, Any] = {}
    """The keys of a stack file, for every cell."""
    axes: dict[str, list[Text]] = Field(min_length=1)
    """Versions for each component, and choices of `gangScheduler`, `job`, `provider` and `config`."""
    configs: dict[str, dict[str, Any]] = {}
    """For each name on the `config` axis other than `default`, the keys of a stack file."""
    exclude: list[dict[str, Text]] = []
    """Drops the cells that have all these values."""
    include: list[dict[str, Text]] = []
    """Further cells. An axis that one leaves out has the stack's default."""
    unsupported: list[Unsupported] = []
    only: list[str] = []
    """As the option --only."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not isinstance(components := self.base.get("components") or [], list):
            raise InvalidValue(["base", "components"], "base.components: expected a list")
        own = [str(component.get("name")) for component in components if isinstance(component, dict)]
        known = {*shipped_components(), *_OTHER_AXES, *own}
        for axis, values in self.axes.items():
            if not values:
                raise InvalidValue(["axes", axis], f"the axis {axis} has no values")
            self.axes[axis] = [self._value(("axes", axis, i), axis, value, known) for i, value in enumerate(values)]
        for key, entries in (("include", self.include), ("exclude", self.exclude)):
            for index, entry in enumerate(entries):
                entry |= {axis: self._value((key, index, axis), axis, value, known) for axis, value in entry.items()}
        for index, entry in enumerate(self.exclude):
            for axis, value in entry.items():
                values = self.axes.get(axis, [])
                if value not in values:
                    message = f"no cell has {axis} {value}; {suggest(value, values)}"
                    raise InvalidValue(["exclude", index, axis], message)
        for index, rule in enumerate(self.unsupported):
            for name in set(rule.versions) - known:
                raise InvalidValue(["unsupported", index, "versions", name], str(unknown("component", name, known)))
        if math.prod(map(len, self.axes.values())) > MAX_CELLS:
            raise InvalidValue(["axes"], f"the axes give more than the limit of {MAX_CELLS:,} cells")
        return self

    def _value(self, location: Location, axis: str, value: str, known: set[str]) -> str:
        if axis not in known:
            place = location[:2] if location[0] == "axes" else location
            raise InvalidValue(place, str(unknown("axis", axis, known)))
        choices = {"config": ["default", *self.configs], "provider": get_args(ProviderName)}.get(axis)
        if choices and value not in choices:
            raise InvalidValue(location, str(unknown(axis, value, choices)))
        return value if axis in _OTHER_AXES else normalised(value)


@dataclass
class CellPlan:
    """The stack of one combination."""

    axes: Axes
    stack: StackFile
    unsupported: Unsupported | None
    defaults: Axes
    """What its stack has for the axes that it leaves out."""

    @property
    def name(self) -> str:
        """Of the values as written, so it stays the same when `latest` moves or the axes are reordered."""
        return ",".join(f"{axis}={value}" for axis, value in sorted(self.axes.items()))

    @property
    def folder(self) -> str:
        return f"{re.sub(r'[^A-Za-z0-9.]+', '-', '_'.join(self.axes.values()))[:80]}-{digest(self.name)[:6]}"


@dataclass
class Matrix:
    """A matrix file with its axes multiplied out."""

    name: str
    definition: str
    only: list[str]
    profiles: list[str]
    cells: list[CellPlan]


def load_matrix(path: Path, only: list[str], profiles: Sequence[str] = ()) -> Matrix:
    """`only`, if given, replaces the file's."""
    document, folder = read_document(path), path.absolute().parent
    file = validate(MatrixFile, document, folder)
    for location, keys in [(("base",), file.base), *((("configs", name), keys) for name, keys in file.configs.items())]:
        validate(StackFile, document.part(location, keys), folder)
    product = (dict(zip(file.axes, values, strict=True)) for values in itertools.product(*file.axes.values()))
    kept = [axes for axes in product if not any(rule.items() <= axes.items() for rule in file.exclude)]
    cells = {cell.name: cell for cell in (_cell(file, axes, document, folder) for axes in [*kept, *file.include])}
    if not cells:
        raise document.error(["exclude"], "every cell is excluded")
    used = {axis for cell in cells.values() for axis in cell.axes}
    given: list[Location] = [("axes", axis) for axis in file.axes]
    given += [("include", index, axis) for index, entry in enumerate(file.include) for axis in entry]
    for place in given:
        if place[-1] not in used:
            remedy = "add a job or gangScheduler that needs it"
            raise document.error(place, f"no cell has {place[-1]}, so its versions would not be tested; {remedy}")
    only = only or file.only
    return Matrix(path.name, digest(file.model_dump(), only, *profiles), only, list(profiles), list(cells.values()))


def _cell(file: MatrixFile, axes: Axes, document: Document, folder: Path) -> CellPlan:
    keys = merge(file.base, file.configs.get(axes.get("config", ""), {}))
    for axis, key in (("gangScheduler", "gangSchedulers"), ("job", "jobs")):
        if axis in axes:
            keys[key] = [axes[axis]]
    if "provider" in axes:
        keys["provider"] = axes["provider"]
    stack = validate(StackFile, document.part(["base"], keys), folder)
    try:
        if len(stack.jobs) > 1 or len(stack.gang_schedulers) > 1:
            raise UsageError("a cell has one job kind and one gang scheduler; make them axes")
        # A version matters only to a cell that has the component: mpi-operator's, say, not to one of JobSet.
        present = resolve(stack.model_copy(update={"upgrade_from": {}})).parts
        stack.upgrade_from = {name: release for name, release in stack.upgrade_from.items() if name in present}
        for axis, value in axes.items():
            if axis in present:
                stack.use[axis] = str(folder / value) if value.startswith(".") else value
        plan = resolve(stack)
        versions = {name: part.version for name, part in plan.parts.items() if not part.crds_only}
    except UsageError as error:
        raise document.error(["axes"], f"in the cell {axes}: {error}") from None
    axes = {axis: value for axis, value in axes.items() if axis in present or axis in _OTHER_AXES}
    rules = [rule for rule in file.unsupported if rule.applies_to(versions)]
    chosen = {"job": next(iter(plan.adapters)), "gangScheduler": next(iter(plan.gang_schedulers))}
    chosen |= {"provider": stack.provider, "config": "default"}
    chosen |= {name: version for name, version in versions.items() if version and name in file.axes}
    defaults = {axis: value for axis, value in chosen.items() if axis not in axes}
    return CellPlan(axes, stack, min(rules, key=lambda rule: rule.run, default=None), defaults)
