"""The file of `--accept`: differences between two builds that are intended."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from pydantic import Field

from conformance.explore.comparing.differences import DifferingFact
from conformance.inputs.models import Model, Text, load


class AcceptedDifference(Model):
    """Its texts are compared whole, and `*` in them stands for anything."""

    topic: str = Field(min_length=1)
    """As the report shows it."""
    here: Text = "*"
    """What is so on the build under test."""
    there: Text = "*"
    """What is so on the other build."""
    script: str = "*"
    """The text of the shrunk replay, as in `*lendingLimit*`."""
    reason: str = Field(min_length=1)

    def covers(self, fact: DifferingFact, replay: str) -> bool:
        pairs = (fact.topic, self.topic), (fact.here, self.here), (fact.there, self.there), (replay, self.script)
        # Brackets are part of many topics.
        return all(fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]")) for text, pattern in pairs)


class AcceptedDifferencesFile(Model):
    """Differences that are reported as accepted, and do not fail under `--strict`."""

    schema_version: Literal[1] = 1
    differences: list[AcceptedDifference]


def read_accepted(paths: Sequence[str]) -> list[AcceptedDifference]:
    return [entry for path in paths for entry in load(AcceptedDifferencesFile, Path(path)).differences]


def reason_for(facts: Sequence[DifferingFact], replay: str, entries: Sequence[AcceptedDifference]) -> str | None:
    """None unless each of the facts is accepted."""
    reasons = [next((each.reason for each in entries if each.covers(fact, replay)), None) for fact in facts]
    return "; ".join(dict.fromkeys(filter(None, reasons))) if all(reasons) else None
