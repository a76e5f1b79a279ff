"""The `@requirement` decorator, and the profiles that requirements count in."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from conformance import locations
from conformance.stack import features as known_features
from conformance.stack.spec import Capability
from conformance.stack.variant import DEFAULT, Variant

F = TypeVar("F", bound=Callable[..., None])
DECORATED = "__conformance_decorated__"
_ID = re.compile(r"[a-z][a-z0-9-]*\.[a-z0-9][a-z0-9.-]*")
_PROFILE = re.compile(r"[a-z][a-z0-9-]*")
_URL = re.compile(r"https?://[^\s<>\"]+")
_CASE = re.compile(r"[A-Za-z0-9][A-Za-z0-9.-]*")
# A profile is a group of requirements that one party answers for. Each gets a verdict of its own.
PROFILES = {
    "job-contract": "a job kind's integration with Kueue: its adapter and its webhooks",
    "operator": "what the controller of any job kind does when the job is suspended, resumed or ends",
    "mpijob": "what mpi-operator promises of an MPIJob",
    "gang": "an operator's PodGroups, and the gang scheduler that reads them",
    "queueing": "Kueue's quota, preemption and eviction",
    "topology": "Kueue's topology-aware scheduling",
    "multikueue": "running a job on a worker cluster",
    "upgrade": "jobs that run or wait while a controller is upgraded",
}
# For a requirement that names no profile. Any other area, such as a user's own, is a profile of that name.
_OF_AREA = {
    "adapter": "job-contract",
    "admitted-gang": "gang",
    "devices": "queueing",
    "metrics": "queueing",
    "provisioning": "queueing",
    "native-gang": "gang",
    "quota": "queueing",
    "readiness": "queueing",
    "suspend": "operator",
}


class Level(StrEnum):
    """How much a requirement counts: a broken MUST makes the verdict `nonconformant`, and a SHOULD does not."""

    MUST = "MUST"
    SHOULD = "SHOULD"


MUST, SHOULD = Level.MUST, Level.SHOULD


@dataclass(frozen=True)
class Case:
    """One way of testing a requirement."""

    requirement: "Requirement"
    name: str
    features: frozenset[str]
    needs: frozenset[Capability]
    variant: Variant
    exclusive: bool
    level: Level
    value: Any = None
    jobs: frozenset[str] = frozenset()
    """The job kinds that it is for, in lower case. Empty for all."""
    is_shipped: bool = False


@dataclass(frozen=True)
class Requirement:
    """Decorates a test function. For several functions, keep it in a variable and decorate each with `.case()`."""

    id: str
    text: str
    level: Level
    method: str | None
    profile: str
    sources: tuple[str, ...]
    _defaults: Mapping[str, Any] = field(compare=False, repr=False)

    def __call__(self, function: F) -> F:
        return self.case("")(function)

    def case(
        self,
        name: str,
        *,
        level: Level | None = None,
        features: Iterable[str] = (),
        jobs: Iterable[str] = (),
        needs: Iterable[Capability] = (),
        variant: Variant | None = None,
        exclusive: bool = False,
        cases: Mapping[str, Any] | None = None,
    ) -> Callable[[F], F]:
        """The arguments add to those of `requirement()`, but `jobs` replaces its list.

        `level=SHOULD` is for a case that goes beyond a MUST.
        """
        defaults = self._defaults
        variant = variant or defaults["variant"]
        base = Case(
            self,
            name,
            frozenset(known_features.check(feature) for feature in (*defaults["features"], *features)),
            frozenset({*defaults["needs"], *needs, *_needs_of(variant)}),
            variant,
            exclusive or defaults["exclusive"],
            Level(level or self.level),
            jobs=frozenset(name.lower() for name in _as_tuple(jobs) or defaults["jobs"]),
        )
        values = cases or defaults["cases"]
        made = [replace(base, name=f"{name}-{key}".lstrip("-"), value=values[key]) for key in values] or [base]
        for case in made:
            if case.name and not _CASE.fullmatch(case.name):
                raise ValueError(f"the case name {case.name!r} may hold only letters, digits, dots and hyphens")

        def attach(function: F) -> F:
            is_shipped = Path(inspect.getfile(function)).is_relative_to(locations.SUITES)
            own = [replace(case, is_shipped=is_shipped) for case in made]
            function.conformance_cases = [*cases_of(function), *own]  # type: ignore[attr-defined]
            # The registry checks against this list that it has found every function that was decorated.
            inspect.unwrap(function).__globals__.setdefault(DECORATED, []).append(function)
            return function

        return attach


def requirement(
    id: str,
    text: str,
    *,
    level: Level = MUST,
    method: str | None = None,
    profile: str | None = None,
    sources: Iterable[str] = (),
    features: Iterable[str] = (),
    jobs: Iterable[str] = (),
    needs: Iterable[Capability] = (),
    variant: Variant = DEFAULT,
    exclusive: bool = False,
    cases: Mapping[str, Any] | None = None,
) -> Requirement:
    """Makes a test function the test of a requirement, run for every job kind under every gang scheduler.

    `sources` are the URLs at which the promise is made, and `profile` is the verdict that it counts in; by default,
    that of its area. `method` is the method of Kueue's job interface that it checks. It is `unsupported` without one of
    its `features`, or for a kind that `jobs` leaves out, which takes adapter names and kinds. Where the provider lacks
    what it `needs` it is `skipped`. It runs on `variant`, alone if `exclusive`. With `cases`, it runs once for each,
    and gets the value as its `case` argument.
    """
    if not _ID.fullmatch(id):
        raise ValueError(f"{id!r} is not a requirement ID; write it like area.some-name")
    if profile and not _PROFILE.fullmatch(profile):
        raise ValueError(f"the profile {profile!r} may hold only lower-case letters, digits and hyphens")
    urls = _as_tuple(sources)
    for url in urls:
        if not _URL.fullmatch(url):
            raise ValueError(f"the source {url!r} is not an http(s) URL")
    defaults: dict[str, Any] = {"features": tuple(features), "needs": tuple(needs), "jobs": _as_tuple(jobs)}
    defaults |= {"variant": variant, "exclusive": exclusive, "cases": cases or {}}
    area = id.partition(".")[0]
    return Requirement(id, text, Level(level), method, profile or _OF_AREA.get(area, area), urls, defaults)


def _as_tuple(texts: Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _needs_of(variant: Variant) -> list[Capability]:
    changes = {
        Capability.VARIANTS: variant.config or variant.args,
        Capability.WORKER_CLUSTER: variant.workers,
        Capability.PROXY: variant.proxied,
    }
    return [capability for capability, needed in changes.items() if needed]


def cases_of(function: object) -> list[Case]:
    return list(getattr(function, "conformance_cases", []))
