"""The format of a file of known failures. Only this module knows its keys for matching and for curing a defect."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from conformance.inputs.manifests import Manifest, as_written
from conformance.inputs.models import Expression, InvalidValue, Model, Name, Pattern, Text
from conformance.judging.patterns import Evidence, FailurePattern, Occasion, Scope, Stall
from conformance.judging.recording import Recording
from conformance.judging.results import DefectStatus
from conformance.stack.adapter import FieldPath
from conformance.stack.versions import Release, Specifiers


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _named_manifest(data: Manifest) -> Manifest:
    manifest = as_written(data)
    if not manifest["metadata"].get("name"):
        raise ValueError(f"the {manifest['kind']} has no metadata.name")
    return manifest


StepIds = Annotated[list[str], BeforeValidator(_as_list, json_schema_input_type=list[str] | str)]


class Signature(Evidence):
    """All the parts that are given must hold. Seeing them ends the wait, so describe a state that lasts."""

    step_id: StepIds = []
    """The stable ID of the step at which the test fails, or several. Failing at another step is not excused."""
    step: Pattern | None = None
    """Matches the wording of that step, for one that has no ID."""
    observed: Pattern = ""
    """For a broken law: matches the facts of the violation, such as what a Pod lacks. For a crash: its trace."""

    @model_validator(mode="after")
    def _needs_step_and_evidence(self) -> Self:
        if not self.step_id and self.step is None:
            message = "a signature needs `stepId` or `step`: without one it would excuse a failure at any step"
            raise InvalidValue([], message)
        if not (self.state or self.seen or self.log):
            message = "a signature needs `state`, `seen` or `log`: the step alone would excuse any failure there"
            raise InvalidValue([], message)
        return self

    def pattern(self, scope: Scope, *occasions: Occasion) -> FailurePattern:
        return FailurePattern(scope, occasions, self.step_id, self.step or "", self.observed, [self])


class Effect(Evidence):
    """Steps and laws that follow from a cause, provided that any evidence given here holds too."""

    step_id: StepIds = Field(min_length=1)
    """Of steps, or like `LAW/SYMPTOM-ID`."""
    observed: Pattern = ""
    """For a broken law: matches the facts of the violation."""


class Spillover(Evidence):
    """The evidence of a defect's cause, and what that cause explains in any test."""

    effects: list[Effect] = Field(min_length=1)

    @model_validator(mode="after")
    def _needs_evidence(self) -> Self:
        if not (self.state or self.seen or self.log):
            raise InvalidValue([], "a spillover needs `state`, `seen` or `log`, as the evidence of its cause")
        return self


class Workaround(Model):
    """What keeps the defect out of a test that is not about it. It lasts for that one test."""

    grant: list[dict[str, Any]] = []
    """RBAC rules that the entry's component gets in the test's namespace."""
    apply: list[Annotated[Manifest, AfterValidator(_named_manifest)]] = []
    """Objects to create before the test starts, in its namespace if they have one. `${namespace}` is its name."""
    set: dict[FieldPath, Any] = {}
    """Fields to set in each of its jobs."""
    needed_if: Expression | None = None
    """Like `seen`: true of a test that would have met the defect. Only such a test's result names the workaround."""

    def was_needed(self, recording: Recording) -> bool:
        return Evidence(seen=self.needed_if).holds(recording)


class Remedy(Workaround):
    """A remedy in a form that `check` can try."""

    set_from: dict[FieldPath, Expression] = {}
    """Fields to set to what JMESPath finds in the job."""


@dataclass(frozen=True)
class Cure:
    """What keeps a defect away: in words, and as changes that the harness can make."""

    advice: str | None
    in_tests: Workaround | None
    in_users_job: Remedy | None


class InAnyJob(Model):
    """What `check` says of a defect, and how it knows the defect in a job that it did not write."""

    consequence: str
    signatures: list[Signature] = []
    """Of failed steps and broken laws. At `stage.NAME`, such as `stage.quota-freed`, of a stage that has passed."""
    remedy: Remedy | None = None
    """By default, the entry's `workaround`."""


class Description(Model):
    """Where a defect is, how it stands upstream, and which tests are about it."""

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
    """The URL of the merged fix, whether or not a release has it yet. A checkout that has merged it has the fix."""
    merged_by: date | None = None
    """A day by which that was merged. A later main branch has the fix, however little history its clone has."""
    requirements: list[str] = Field(min_length=1)
    """The tests that are about it. Each is an ID, or `ID/CASE`."""
    jobs: list[str] = []
    """Adapter names or kinds. By default, all. `!NAME` leaves one out."""
    gang_schedulers: list[str] = []
    """By default, all. `!NAME` leaves one out."""
    pod_sets: list[str] = []
    """The only pod sets that the defect harms. By default, any. The same harm to another is not excused."""
    intermittent: bool = False
    """It is a race that its tests may well miss, so their passing does not make the entry stale."""
    only_for_test_pods: bool = False
    """It takes Pods as small as the tests'. It is not listed among upstream's defects, and is never stale."""
    versions: dict[str, Specifiers] = {}
    """The versions of each component that have the defect. A main branch is within every range."""


class Entry(Description):
    """One defect: where it is, which tests are about it, and how to recognise it."""

    signature: Signature | None = None
    """How it fails the tests that are about it. Only an entry with a `spillover` may lack one."""
    other_signatures: list[Signature] = []
    """For a defect that fails tests in more than one way."""
    invariants: list[Signature] = []
    """How it shows as a broken law. Each `stepId` is like `LAW/SYMPTOM-ID`, and each `step` matches `LAW: SYMPTOM`."""
    spillover: Spillover | None = None
    stall: Stall | None = None
    remedy: str | None = None
    """What a user can do about it."""
    workaround: Workaround | None = None
    any_job: InAnyJob | None = None
    forms: list["Entry"] = []
    """The same root cause in other job kinds or versions. Each is matched by itself, and reported under this ID."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.signature and not self.spillover:
            raise InvalidValue(["signature"], "the key 'signature' is missing")
        for location, is_given, what in (
            (["fixedIn"], self.fixed_in, "fixedIn is a release of"),
            (["workaround", "grant"], self.workaround and self.workaround.grant, "these rules are for"),
            (["stall"], self.stall, "what stalls is"),
            (["spillover"], self.spillover, "it excuses only faults of"),
        ):
            if is_given and not self.component:
                raise InvalidValue(location, f"{what} the entry's `component`, which is missing")
        if any(form.forms for form in self.forms):
            raise InvalidValue(["forms"], "a form cannot have forms of its own; list them all in the entry")
        if self.fixed_in and "status" not in self.model_fields_set:
            self.status = "fixed"
        if (self.status == "fixed") != bool(self.fixed_in):
            message = "the status `fixed` goes with `fixedIn`; an unreleased fix is `open`, with `fix`"
            raise InvalidValue(["status"], message)
        return self

    def patterns(self) -> list[FailurePattern]:
        found = [own.pattern(Scope.OWN_TESTS, "step") for own in (self.signature, *self.other_signatures) if own]
        found += [invariant.pattern(Scope.ANYWHERE, "law") for invariant in self.invariants]
        if self.any_job:
            found += [signature.pattern(Scope.USERS_JOB, "step", "law") for signature in self.any_job.signatures]
        if self.spillover:
            for effect in self.spillover.effects:
                both = [self.spillover, effect]
                found.append(FailurePattern(Scope.ANYWHERE, ["step", "law"], effect.step_id, "", effect.observed, both))
        if self.stall:
            found.append(FailurePattern(Scope.ANYWHERE, ["timeout"], stall=self.stall))
            for law in self.stall.laws:
                found.append(FailurePattern(Scope.ANYWHERE, ["law"], wording=f"^{re.escape(law)}", stall=self.stall))
        return found

    def cure(self) -> Cure:
        remedy = self.any_job.remedy if self.any_job else None
        if self.workaround and not remedy:
            remedy = Remedy.model_construct(**dict(self.workaround))
        return Cure(self.remedy, self.workaround, remedy)


class KnownFailuresFile(Model):
    """The shipped list, or one given with `--known-failures`."""

    schema_version: Literal[1] = 1
    known_failures: list[Entry] = []
