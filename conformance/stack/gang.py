"""A gang scheduler: its PodGroup API, how Pods link to it, and how each operator is told to use it."""

from typing import Any, Literal

from pydantic import model_validator

from conformance import locations
from conformance.errors import unknown
from conformance.inputs.models import Expression, InvalidValue, Model, Name, Text, load
from conformance.stack.features import GangFeature


class PodLink(Model):
    """The label or annotation by which a Pod names its PodGroup."""

    label: str | None = None
    annotation: str | None = None


class GangScheduler(Model):
    """The file that `--gang-scheduler` takes."""

    schema_version: Literal[1] = 1
    name: Name
    extends: Name | None = None
    """A shipped description, from which this one takes each key that it does not give."""
    components: list[Name] = []
    """The components that run with it."""
    crds_of: list[Name] = []
    """Components whose CRDs alone are installed."""
    scheduler_name: str | None = None
    """The `schedulerName` that it serves. Without one, operators do no gang scheduling."""
    pod_group_api: str = "scheduling.x-k8s.io/v1alpha1"
    """The apiVersion of the PodGroups that operators write for it."""
    link: PodLink = PodLink()
    """The label or annotation by which a Pod names its PodGroup."""
    args: dict[Name, list[str]] = {}
    """Flags for each operator's program."""
    config: dict[Name, dict[str, Any]] = {}
    """A merge patch for each component's configuration."""
    pod_annotations: dict[str, Text] = {}
    """Put on every Pod template. `${name}` is the job's, and `${minMember}` the size of its gang."""
    refusal: Expression | None = None
    """True of the test's objects, by kind, once the scheduler has tried a whole gang and refused it."""
    features: list[GangFeature] = []

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(parent := data.get("extends"), str):
            return data
        shipped = {path.stem: path for path in (locations.CLUSTERS / "gang-schedulers").glob("*.yaml")}
        if parent not in shipped:
            raise InvalidValue(["extends"], str(unknown("gang scheduler", parent, shipped)))
        return load(cls, shipped[parent]).model_dump(by_alias=True) | data

    @property
    def claims(self) -> frozenset[str]:
        return frozenset({*self.features, *(["gang-scheduler"] if self.scheduler_name else [])})
