"""The build that `--against` or `--baseline-ref` names, and the code in which a checkout differs from it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from conformance.errors import UsageError
from conformance.explore.options import ExploreOptions
from conformance.judging.known_failures import KnownFailure, load_known_failures
from conformance.programs.base_commits import BaseCommits
from conformance.programs.go_changes import ChangedFunction, changed_functions
from conformance.programs.golang import Go
from conformance.programs.prepare import PreparedStack
from conformance.providers.base import provider_of
from conformance.registry import load_registry
from conformance.report import stack_info
from conformance.report.model import ComponentInfo
from conformance.stack.component import StackComponent
from conformance.stack.options import version_or_folder
from conformance.stack.plan import Plan
from conformance.stack.spec import StackFile


@dataclass(frozen=True)
class OtherBuild:
    plan: Plan
    prepared: PreparedStack
    known_failures: list[KnownFailure]
    components: list[ComponentInfo]
    """Those that were chosen for it."""
    name: str
    """What a sentence calls it."""
    changes: Mapping[str, list[ChangedFunction]]
    """By component, for each checkout."""

    @property
    def changed_functions(self) -> list[ChangedFunction]:
        return [function for each in self.changes.values() for function in each]


class OtherBuildChoice:
    """Checks all that can be checked without a network."""

    def __init__(self, options: ExploreOptions, plan: Plan, resolve: Callable[[StackFile], Plan]) -> None:
        if not plan.provider.runs_processes:
            raise UsageError(f"two builds are compared on --provider local, not {plan.stack.provider}")
        self._plan = plan
        self._resolve = resolve
        self._chosen = {name: version_or_folder("--against", value) for name, value in options.against}
        self._base = BaseCommits(plan, options.baseline_ref) if options.baseline_ref else None
        self._plan_with(self._chosen)

    def _plan_with(self, chosen: Mapping[str, str]) -> Plan:
        """A program that is given for a chosen component is the build under test, so the other goes without it."""
        stack = self._plan.stack.model_copy(deep=True)
        for part in self._parts_in(self._plan, chosen):
            for name in (part.name, *part.component.aliases, *part.component.programs):
                for choices in (stack.use, stack.binaries, stack.image):
                    choices.pop(name, None)
        stack.use.update(chosen)
        return self._resolve(stack)

    @staticmethod
    def _parts_in(plan: Plan, chosen: Mapping[str, str]) -> list[StackComponent]:
        return [part for part in plan.parts.values() if chosen.keys() & {part.name, *part.component.aliases}]

    @contextlib.contextmanager
    def ready(self) -> Iterator[OtherBuild]:
        """Builds it, if it is not cached."""
        with self._base.exported() if self._base else contextlib.nullcontext(dict[str, Path]()) as exported:
            chosen = self._chosen | {name: str(folder) for name, folder in exported.items()}
            plan = self._plan_with(chosen)
            prepared = provider_of(plan.stack).get_ready(plan)
            parts = {part.name: part for part in self._parts_in(plan, chosen)}
            components = [each for each in stack_info.components(plan, prepared) if each.name in parts]
            if self._base:  # an exported folder does not know its commit
                for each in components:
                    each.commit = self._base.commits[each.name]
            name = "the base commit" if self._base else " and ".join(map(_name_of, components))
            changes = {}
            for part in (self._plan.parts[each] for each in parts):
                if part.checkout and (base := _source_of(parts[part.name], prepared)):
                    changes[part.name] = changed_functions(part.checkout, base)
            known = load_known_failures(plan, load_registry(plan.stack.suites))
            yield OtherBuild(plan, prepared, known, components, name, changes)


def _name_of(component: ComponentInfo) -> str:
    return f"{component.name} {component.version}" if component.version else f"the other {component.name}"


def _source_of(part: StackComponent, prepared: PreparedStack) -> Path | None:
    source, version = part.component.source.go, prepared[part.name].version
    return part.checkout or (Go().download(source.module, version).directory if source and version else None)
