"""A gang scheduler: its PodGroup API, how Pods link to it, and how each operator is told to use it."""

from typing import Literal

from conformance.inputs.models import Expression, Model, Name
from conformance.stack.features import GangFeature


class PodLink(Model):
    label: str | None = None
    annotation: str | None = None


class GangScheduler(Model):
    schema_version: Literal[1] = 1
    name: Name
    components: list[Name] = []
    """The components that run with it."""
    crds_of: list[Name] = []
    """Components whose CRDs alone are installed."""
    scheduler_name: str | None = None
    """The `schedulerName` that it serves. Without one, operators do no gang scheduling."""
    pod_group_api: str
    """The apiVersion of the PodGroups that operators write for it."""
    link: PodLink = PodLink()
    """The label or annotation by which a Pod names its PodGroup."""
    args: dict[Name, list[str]] = {}
    """Flags for each operator's program."""
    refusal: Expression | None = None
    """True of the test's objects, by kind, once the scheduler has tried a whole gang and refused it."""
    features: list[GangFeature] = []

    @property
    def claims(self) -> frozenset[str]:
        return frozenset({*self.features, *(["gang-scheduler"] if self.scheduler_name else [])})
