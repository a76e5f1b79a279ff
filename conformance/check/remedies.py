"""The known defects as `check` uses them, and trying their remedies."""

from collections.abc import Iterable, Sequence
from typing import Any

import jmespath

from conformance.check.users_job import UsersJob
from conformance.execution.workarounds import apply_workaround
from conformance.judging.known_failures import KnownFailure, Remedy, Workaround
from conformance.scenario.scenario import Scenario


def for_any_job(entries: Iterable[KnownFailure]) -> list[KnownFailure]:
    """With the signatures that hold for a job of any shape added to their own."""

    def widened(entry: KnownFailure) -> KnownFailure:
        more = entry.any_job.signatures if entry.any_job else []
        return entry.model_copy(
            update={"other_signatures": [*entry.other_signatures, *more], "invariants": [*entry.invariants, *more]}
        )

    return [widened(entry) for entry in entries]


def remedy_in_words(entry: KnownFailure) -> str:
    upgrade = f"Upgrade {entry.component} to {entry.fixed_in} or later." if entry.fixed_in else None
    return " ".join(filter(None, [entry.remedy, upgrade])) or "None is known."


def _to_try(entry: KnownFailure) -> Workaround | None:
    return (entry.any_job and entry.any_job.remedy) or entry.workaround


class Remedies:
    """Those that are in place. Each stays for every later attempt."""

    def __init__(self) -> None:
        self.entries: dict[str, KnownFailure] = {}
        self._in_cluster: set[str] = set()

    def add(self, entries: Sequence[KnownFailure]) -> list[str]:
        """Returns the IDs of those that are new, and can be tried."""
        new = {entry.id: entry for entry in entries if _to_try(entry) and entry.id not in self.entries}
        self.entries |= new
        return list(new)

    def apply(self, scenario: Scenario, job: UsersJob) -> UsersJob:
        """Creates their objects, and returns the job with their settings, under a name that no earlier one had."""
        fields: dict[str, Any] = {}
        for id, entry in self.entries.items():
            if not (remedy := _to_try(entry)):
                continue
            if id not in self._in_cluster and apply_workaround(remedy, entry.component, scenario):
                self._in_cluster.add(id)
            derived = remedy.set_from if isinstance(remedy, Remedy) else {}
            fields |= remedy.set | {path: jmespath.search(each, job.manifests[0]) for path, each in derived.items()}
        return job.renamed(f"remedy{len(self.entries)}").with_fields(fields) if self.entries else job
