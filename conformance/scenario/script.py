"""A job, what is done to it, and perhaps a fault: the format of replay files."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import Field, StringConstraints, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from conformance.errors import suggest
from conformance.history.record import Operation
from conformance.inputs.models import InvalidValue, Model, Name
from conformance.providers.proxy.rules import DISTURB_NOBODY, HOLDS, ON_A_WATCH, FailureStatus, FaultKind, WriteVerb
from conformance.scenario.operations import OPERATIONS, WAITS
from conformance.scenario.settings import in_words
from conformance.stack.variant import Role

_WORDING: dict[FaultKind, str] = {
    "failed-write": "{write} is answered {status}",
    "lost-reply": "{write} is made, but answered 504",
    "crash": "{write} is made, and it crashes before the reply",
    "late-write": "{write} is held back until the others have acted on {until}",
    "lag": "{watch} lags until the others have acted on {until}",
    "missed-state": "{watch} stalls until the others have acted on {until}, and then expires",
}
_IN_REPLAYS = [name for name, row in OPERATIONS.items() if row.in_replays]


class ScriptedFault(Model):
    """One fault between a controller and the API server."""

    kind: FaultKind
    role: Role
    verb: WriteVerb | None = None
    """Of the write. A fault on a watch has none."""
    resource: Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9.-]*(/[a-z]+)?$")]
    """As kubectl spells it, with any subresource: `pods`, `jobs.batch/status`."""
    nth: int = Field(default=1, ge=1)
    """Among such writes from the start of the step. One that the API server refuses does not count."""
    status: FailureStatus = 500
    """For `failed-write`."""
    during: int = Field(ge=1)
    """The step at whose start it is set. The submission is step 1."""
    until: int | None = None
    """For what holds something back: the last step of that. By default, the same."""

    @model_validator(mode="after")
    def _has_its_arguments(self) -> Self:
        on_write = self.kind not in ON_A_WATCH
        if on_write and not self.verb:
            raise InvalidValue(["kind"], f"{self.kind} needs `verb`")
        has_status = self.kind == "failed-write"
        allowed = {"verb": on_write, "nth": on_write, "status": has_status, "until": self.kind in HOLDS}
        for key, is_allowed in allowed.items():
            if not is_allowed and getattr(self, key) != ScriptedFault.model_fields[key].default:
                raise InvalidValue([key], f"{self.kind} takes no `{key}`")
        if self.until is not None and self.until < self.during:
            raise InvalidValue(["until"], f"step {self.until} comes before step {self.during}")
        return self

    @property
    def last_step(self) -> int:
        return self.until or self.during

    @property
    def sort(self) -> tuple[object, ...]:
        """What it does to which request, whenever that is."""
        return self.kind, self.status, self.role, self.verb, self.resource

    def __str__(self) -> str:
        who = "Kueue" if self.role == "kueue" else f"the {self.role.replace('-', ' ')}"
        return _WORDING[self.kind].format(
            write=f"{who}'s {self.verb} no. {self.nth} of {self.resource}",
            watch=f"{who}'s watch of {self.resource}",
            status=self.status,
            until="this step" if self.last_step == self.during else f"step {self.until}",
        )


class ScriptStep(Operation):
    """An operation as a replay file has it."""

    do: Annotated[str, WithJsonSchema({"enum": list[Any](_IN_REPLAYS)})]
    target: SkipJsonSchema[None] = None

    @model_validator(mode="after")
    def _fits_the_table(self) -> Self:
        if self.do not in _IN_REPLAYS:
            raise InvalidValue(["do"], f"{self.do!r} is not allowed; {suggest(self.do, _IN_REPLAYS)}")
        for key in ("set", "of", "role", "until"):
            is_needed = key == OPERATIONS[self.do].argument
            if bool(getattr(self, key)) != is_needed:
                raise InvalidValue(["do"], f"{self.do} {'needs' if is_needed else 'takes no'} `{key}`")
        if self.until and self.until not in WAITS:
            raise InvalidValue(["until"], f"{self.until!r} is not allowed; {suggest(self.until, WAITS)}")
        return self

    @property
    def needs_queue(self) -> bool:
        return OPERATIONS[self.do].needs_queue

    def __str__(self) -> str:
        return " ".join(filter(None, [self.do, in_words(self.set), self.of, self.role, self.until]))


class Script(Model):
    """How a job starts, and the steps that follow."""

    schema_version: Literal[1] = 1
    job: Name
    gang_scheduler: Name
    queue: Literal["none", "open", "held"] = "none"
    start: dict[str, Any] = {}
    """The settings with which the job is submitted."""
    steps: list[ScriptStep] = []
    fault: ScriptedFault | None = None

    @model_validator(mode="after")
    def _steps_can_be_taken(self) -> Self:
        for index, step in enumerate(self.steps):
            if step.needs_queue and self.queue == "none":
                raise InvalidValue(["steps", index, "do"], f"{step.do} needs a queue; add `queue: open`")
        if any(step.do == "delete" for step in self.steps[:-1]):
            raise InvalidValue(["steps"], "no step can follow `delete`")
        if self.fault and self.fault.last_step > len(self.steps) + 1:
            message = f"there is no step {self.fault.last_step}; the submission is step 1"
            raise InvalidValue(["fault", "until" if self.fault.until else "during"], message)
        return self

    @property
    def operations(self) -> list[Operation]:
        """The submission, and then the steps."""
        return [Operation(do="submit", set=self.start, until="acknowledged"), *self.steps]

    @property
    def key(self) -> str:
        return self.model_dump_json()

    @property
    def title(self) -> str:
        return self.job

    @property
    def beginning(self) -> str:
        return "submit the job"

    @property
    def restarts(self) -> bool:
        return any(step.do == "restart" for step in self.steps)

    @property
    def disturbs_others(self) -> bool:
        return self.restarts or bool(self.fault and self.fault.kind not in DISTURB_NOBODY)

    @property
    def disturbance(self) -> tuple[str, ...] | None:
        """The same for scripts that one held watch or one crash can serve. A late write takes up a worker each."""
        fault = self.fault
        if not fault or self.restarts or fault.kind not in ("crash", *ON_A_WATCH):
            return None
        return self.job, fault.kind, fault.role, "" if fault.kind == "crash" else fault.resource

    def without_fault(self) -> "Script":
        return self.model_copy(update={"fault": None})

    def up_to(self, played: int) -> "Script":
        """With so many steps after the submission, or as many as its fault lasts."""
        faulted = self.fault.last_step - 1 if self.fault else 0
        return self.model_copy(update={"steps": self.steps[: max(played, faulted)]})

    def describe_steps(self) -> list[str]:
        """The submission is the first step."""
        where = {"none": "without a queue", "open": "to an open queue", "held": "to a held queue"}[self.queue]
        settings = f", with {in_words(self.start)}" if self.start else ""
        steps = [f"submit a job of kind {self.job} {where}{settings}", *map(str, self.steps)]
        if self.fault:
            steps[self.fault.during - 1] += f"; {self.fault}"
        return steps

    def as_yaml(self) -> str:
        data = {"schemaVersion": 1} | self.model_dump(by_alias=True, exclude_defaults=True)
        is_nested = self.start or self.steps or self.fault
        return yaml.safe_dump(data, sort_keys=False, default_flow_style=None if is_nested else False, width=120)

    def parts(self) -> Iterator[tuple[int | None, str | None]]:
        """What can be left out: a step, a setting of a step or of the start, or (None, None) for the queue."""
        yield from ((None, name) for name in self.start)
        for index, step in enumerate(self.steps):
            yield index, None
            yield from ((index, name) for name in step.set if len(step.set) > 1)
        if self.queue != "none":
            yield None, None

    def without(self, parts: list[tuple[int | None, str | None]]) -> "Script":
        """A held queue becomes an open one, and an open one none."""
        queue = {"held": "open"}.get(self.queue, "none") if (None, None) in parts else self.queue
        steps = [
            step.model_copy(update={"set": {k: v for k, v in step.set.items() if (index, k) not in parts}})
            for index, step in enumerate(self.steps)
            if (index, None) not in parts and not (queue == "none" and step.needs_queue)
        ]
        start = {name: value for name, value in self.start.items() if (None, name) not in parts}
        kept = [step for step in steps if step.set or step.do != "edit"]
        return self.model_copy(update={"queue": queue, "start": start, "steps": kept})
