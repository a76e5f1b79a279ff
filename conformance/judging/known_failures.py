"""Known failures: defects that are recognised by what they leave in the history and the logs."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path

from conformance import locations
from conformance.errors import suggest
from conformance.inputs.documents import Document, Location, read_document
from conformance.inputs.manifests import Manifest
from conformance.inputs.models import validate
from conformance.judging.known_failures_file import Cure, Description, Entry, KnownFailuresFile
from conformance.judging.patterns import FailurePattern
from conformance.registry import Registry
from conformance.stack.adapter import AdapterFile
from conformance.stack.plan import Plan, shipped_adapters, shipped_components, shipped_gang_schedulers
from conformance.stack.versions import Build


class KnownFailure(Description):
    """One defect, with the ways in which it shows and its cure."""

    patterns: list[FailurePattern]
    cure: Cure
    consequence: str | None
    """What it does to a user's own job."""
    is_shipped: bool
    form_id: str | None = None
    """Its own ID, if it is a further form of the defect `id`."""

    @classmethod
    def of(cls, entry: Entry, samples: Sequence[Manifest] = (), is_shipped: bool = False) -> "KnownFailure":
        """`samples` are jobs of the kinds that are tested."""
        patterns = entry.patterns()
        for pattern in patterns:
            pattern.check_breadth(samples)
        fields = {name: getattr(entry, name) for name in Description.model_fields}
        consequence = entry.any_job.consequence if entry.any_job else None
        fields |= {"patterns": patterns, "cure": entry.cure(), "consequence": consequence}
        return cls.model_construct(**fields, is_shipped=is_shipped)

    @property
    def own_id(self) -> str:
        return self.form_id or self.id

    @property
    def always_shows(self) -> bool:
        """So an entry whose tests pass is stale."""
        return not self.intermittent and not self.only_for_test_pods

    @property
    def affected_versions(self) -> str:
        ranges = {**({self.component: ""} if self.component else {}), **self.versions}
        if self.component and self.fixed_in:
            ranges[self.component] = ",".join(filter(None, [ranges[self.component], f"<{self.fixed_in[1:]}"]))
        return ", ".join(f"{name} {wanted or '(any version)'}" for name, wanted in ranges.items()) or "any version"

    def applies_to_test(self, requirement: str, case: str) -> bool:
        """Whether the test is about this defect."""
        return bool({requirement, f"{requirement}/{case}"} & set(self.requirements))

    def covers(self, pod_sets: Set[str]) -> bool:
        return not self.pod_sets or pod_sets <= set(self.pod_sets)

    def applies_to(self, adapter: AdapterFile | None, gang_scheduler: str, builds: Mapping[str, Build]) -> bool:
        """`builds` are those of the components that a scenario involves."""
        job_names = {adapter.name, adapter.job_sample["kind"].lower()} if adapter else set()
        return (
            selects([name.lower() for name in self.jobs], job_names)
            and selects(self.gang_schedulers, {gang_scheduler})
            and self.applies_to_builds(builds)
        )

    def applies_to_builds(self, builds: Mapping[str, Build]) -> bool:
        return (
            all(builds[name].is_within(wanted) for name, wanted in self.versions.items() if name in builds)
            and (not self.component or self.component in builds)
            and not (self.component and self._is_fixed_in(builds[self.component]))
        )

    def _is_fixed_in(self, build: Build) -> bool:
        if self.fixed_in and build.has(self.fixed_in):
            return True
        ancestry = build.ancestry
        if self.merged_by and ancestry.main_as_of and ancestry.main_as_of > self.merged_by:
            return True
        if not (linked := re.search(r"/pull/(\d+)", self.fix or "")):
            return False
        number = int(linked[1])
        # Numbers give the order of merging only roughly. But until there is a release, a shallow clone of a quiet main
        # branch has nothing else to go by.
        has_later = ancestry.is_shallow and ancestry.main_as_of and max(ancestry.pull_requests, default=0) > number
        return number in ancestry.pull_requests or bool(has_later and not self.fixed_in)


def applicable(
    entries: Sequence[KnownFailure],
    adapter: AdapterFile | None,
    gang_scheduler: str,
    builds: Mapping[str, Build],
    older_builds: Mapping[str, Build],
) -> list[KnownFailure]:
    """A job that starts before an upgrade can meet the defects of the older releases too."""
    found = []
    for entry in entries:
        if any(entry.applies_to(adapter, gang_scheduler, each) for each in (builds, {**builds, **older_builds})):
            found.append(entry)
    return found


def selects(listed: Sequence[str], names: set[str]) -> bool:
    """Whether a list of names, and of `!NAME`s to leave out, takes in something that goes by these names."""
    named = {name for name in listed if not name.startswith("!")}
    return not any(f"!{name}" in listed for name in names) and (not named or bool(named & names))


def root_causes(entries: Iterable[KnownFailure]) -> list[KnownFailure]:
    """One for each ID under which failures are reported."""
    return [entry for entry in entries if not entry.form_id]


def load_known_failures(plan: Plan, registry: Registry) -> list[KnownFailure]:
    """Each entry is followed by its forms."""
    names = {*registry.requirements, *(f"{case.requirement.id}/{case.name}" for case in registry.cases if case.name)}
    components = {*shipped_components(), *plan.parts}
    kinds = (adapter.job_sample["kind"].lower() for adapter in plan.adapters.values())
    samples = [adapter.job_sample for adapter in plan.adapters.values()]
    stack_names = {
        "jobs": {*shipped_adapters(), *plan.adapters, *kinds},
        "gangSchedulers": {*shipped_gang_schedulers(), *plan.gang_schedulers},
    }

    def read(paths: Sequence[Path], is_shipped: bool) -> dict[str, KnownFailure]:
        found: dict[str, KnownFailure] = {}
        for path in dict.fromkeys(paths):
            document = read_document(path)
            for index, entry in enumerate(validate(KnownFailuresFile, document, Path()).known_failures):
                at: Location = ("knownFailures", index)
                forms = [((*at, "forms", position), form) for position, form in enumerate(entry.forms)]
                for location, each in [(at, entry), *forms]:
                    _check_names(document, location, each, names, components)
                    _check_spelling(document, location, each, stack_names)
                    if each.id in found:
                        raise document.error((*location, "id"), f"the ID {each.id!r} is taken; choose another")
                    found[each.id] = known = KnownFailure.of(each, samples, is_shipped)
                    if each is not entry:
                        known.id, known.form_id = entry.id, each.id
        return found

    shipped = read([locations.CLUSTERS / "known-failures.yaml"], is_shipped=True)
    # The user's entry replaces a shipped one of its ID: a later release may ship an ID that their file already has.
    return list((shipped | read(plan.stack.known_failures, is_shipped=False)).values())


def _check_spelling(document: Document, at: Location, entry: Entry, known: Mapping[str, set[str]]) -> None:
    """A file may name an adapter that this run lacks, such as `mpijob-v1`, so only a near miss is refused."""
    for key, listed in (("jobs", entry.jobs), ("gangSchedulers", entry.gang_schedulers)):
        for position, name in enumerate(each.removeprefix("!").lower() for each in listed):
            if known[key].isdisjoint([name, *re.findall("[a-z]+", name)]) and (
                close := difflib.get_close_matches(name, sorted(known[key]), 1, cutoff=0.8)
            ):
                message = f"{key}: unknown name {name!r}; did you mean {close[0]!r}?"
                raise document.error((*at, key, position), message)


def _check_names(document: Document, at: Location, entry: Entry, names: set[str], components: set[str]) -> None:
    for position, name in enumerate(entry.requirements):
        if name not in names:
            hint = suggest(name, names, "see `conformance list`")
            raise document.error((*at, "requirements", position), f"unknown requirement {name!r}; {hint}")
    for key, component in [(["component"], entry.component), *((["versions", name], name) for name in entry.versions)]:
        if component and component not in components:
            message = f"unknown component {component!r}; {suggest(component, components)}"
            raise document.error((*at, *key), message)
