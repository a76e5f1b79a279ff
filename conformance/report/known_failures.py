"""Known failures: defects that are recognised by what they leave in the history and the logs."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

import jmespath
from jmespath.exceptions import JMESPathTypeError
from pydantic import AfterValidator, Field, model_validator

from conformance import locations
from conformance.errors import suggest
from conformance.history.record import Record
from conformance.inputs.documents import Document, read_document
from conformance.inputs.models import Expression, Misfit, Model, Name, Text, validate
from conformance.registry import Check, Registry
from conformance.report.model import DefectStatus
from conformance.stack.plan import Plan, shipped_components
from conformance.stack.versions import Build, Release, Specifiers, within


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return text


Pattern = Annotated[str, AfterValidator(_pattern)]


class Signature(Model):
    """All the parts that are given must hold. Seeing them ends the wait, so describe a state that lasts."""

    step: Pattern
    """Matches what the test expected when it failed, so that failing at another step is not excused."""
    state: Expression | None = None
    """JMESPath over the test's objects as they are now, by kind: `Pod[?status.phase == 'Pending']`."""
    seen: Expression | None = None
    """The same, over every version that the objects have had."""
    log: Pattern | None = None
    """Matches a controller's log line about the test's objects."""

    @model_validator(mode="after")
    def _needs_evidence(self) -> Self:
        if not (self.state or self.seen or self.log):
            raise Misfit(
                [], "a signature needs `state`, `seen` or `log`: the step alone would excuse any failure there"
            )
        return self

    def holds(self, step: str, record: Record, log_lines: Callable[[], Sequence[str]]) -> bool:
        try:
            return bool(
                re.search(self.step, step)
                and (not self.state or jmespath.search(self.state, record.view()))
                and (not self.seen or jmespath.search(self.seen, record.view(every_version=True)))
                and (not self.log or any(re.search(self.log, line) for line in log_lines()))
            )
        except JMESPathTypeError:  # a function met a field that is not there
            return False


class KnownFailure(Model):
    id: Text
    title: str
    cause: str = ""
    link: str | None = None
    component: Name | None = None
    """Where the defect is."""
    status: DefectStatus = "open"
    """`disputed` and `intended` are upstream's view of it. `fixed` goes with `fixedIn`."""
    fixed_in: Release | None = None
    """The first release of the component that has the fix. The entry excuses nothing on a build that contains it."""
    fix: str | None = None
    """The URL of the merged fix, whether or not a release has it yet."""
    requirements: list[str] = Field(min_length=1)
    """Each an ID, or `ID/CASE`."""
    jobs: list[str] = []
    """Adapter names or kinds. By default, all."""
    gang_schedulers: list[str] = []
    """By default, all. `!NAME` leaves one out."""
    versions: dict[str, Specifiers] = {}
    """The versions of each component that have the defect. A build that is no release is within every range."""
    signature: Signature
    other_signatures: list[Signature] = []
    """For a defect that fails tests in more than one way."""
    invariants: list[Signature] = []
    """How it shows as a broken invariant. Each `step` matches `ID: SYMPTOM`."""

    @model_validator(mode="after")
    def _check_fix(self) -> Self:
        if self.fixed_in and not self.component:
            raise Misfit(["fixedIn"], "fixedIn is a release of the entry's `component`, which is missing")
        if self.fixed_in and "status" not in self.model_fields_set:
            self.status = "fixed"
        if (self.status == "fixed") != bool(self.fixed_in):
            raise Misfit(["status"], "the status `fixed` goes with `fixedIn`; an unreleased fix is `open`, with `fix`")
        return self

    @property
    def affected_versions(self) -> str:
        ranges = {**({self.component: ""} if self.component else {}), **self.versions}
        if self.component and self.fixed_in:
            ranges[self.component] = ",".join(filter(None, [ranges[self.component], f"<{self.fixed_in[1:]}"]))
        return ", ".join(f"{name} {wanted or '(any version)'}" for name, wanted in ranges.items()) or "any version"

    def covers(self, check: Check, plan: Plan, builds: Mapping[str, Build]) -> bool:
        id = check.requirement.id
        listed = bool({id, f"{id}/{check.case.name}"} & set(self.requirements))
        return listed and self.afflicts(plan, check.job, check.gang_scheduler, builds)

    def shows(self, step: str, record: Record, log_lines: Callable[[], Sequence[str]]) -> bool:
        return any(signature.holds(step, record, log_lines) for signature in (self.signature, *self.other_signatures))

    def explains(self, breach: str, record: Record, log_lines: Callable[[], Sequence[str]]) -> bool:
        return any(signature.holds(breach, record, log_lines) for signature in self.invariants)

    def afflicts(self, plan: Plan, job: str, gang_scheduler: str, builds: Mapping[str, Build]) -> bool:
        involved = plan.involved(job, gang_scheduler)
        job_names = {job, plan.adapters[job].job_sample["kind"].lower()}
        named = [name for name in self.gang_schedulers if not name.startswith("!")]
        return (
            (not self.jobs or bool(job_names & {name.lower() for name in self.jobs}))
            and f"!{gang_scheduler}" not in self.gang_schedulers
            and (not named or gang_scheduler in named)
            and all(within(builds[name].release, wanted) for name, wanted in self.versions.items() if name in involved)
            and (not self.component or self.component in involved)
            and not (self.component and self.fixed_in and builds[self.component].has(self.fixed_in))
        )


class KnownFailuresFile(Model):
    schema_version: Literal[1] = 1
    known_failures: list[KnownFailure] = []


def load_known_failures(plan: Plan, registry: Registry) -> list[KnownFailure]:
    names = {*registry.requirements, *(f"{case.requirement.id}/{case.name}" for case in registry.cases if case.name)}
    components = {*shipped_components(), *plan.parts}
    shipped = locations.CLUSTERS / "known-failures.yaml"
    # The user's entry replaces a shipped one of its ID: a later release may ship an ID that their file already has.
    return list((_read([shipped], names, components) | _read(plan.stack.known_failures, names, components)).values())


def _read(paths: Sequence[Path], names: set[str], components: set[str]) -> dict[str, KnownFailure]:
    found: dict[str, KnownFailure] = {}
    for path in dict.fromkeys(paths):
        document = read_document(path)
        for index, entry in enumerate(validate(KnownFailuresFile, document, Path()).known_failures):
            _check_names(document, index, entry, names, components)
            if found.setdefault(entry.id, entry) is not entry:
                raise document.error(("knownFailures", index, "id"), f"the ID {entry.id!r} is taken; choose another")
    return found


def _check_names(document: Document, index: int, entry: KnownFailure, names: set[str], components: set[str]) -> None:
    for position, name in enumerate(entry.requirements):
        if name not in names:
            hint = suggest(name, names)
            hint = hint if hint.endswith("?") else "see `conformance list`"
            location = ("knownFailures", index, "requirements", position)
            raise document.error(location, f"unknown requirement {name!r}; {hint}")
    for key, component in [(["component"], entry.component), *((["versions", name], name) for name in entry.versions)]:
        if component and component not in components:
            message = f"unknown component {component!r}; {suggest(component, components)}"
            raise document.error(("knownFailures", index, *key), message)
