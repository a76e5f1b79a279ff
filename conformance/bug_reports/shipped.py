"""What is stored for the report of each known defect: notes that we write, and a recording that `make` writes."""

import functools
from typing import Any

from conformance import locations
from conformance.bug_reports.script import LASTING_SECONDS
from conformance.bug_reports.steps import Steps
from conformance.inputs.models import Model, load

NOTES = locations.CLUSTERS / "bug-reports.yaml"
RECORDINGS = locations.CLUSTERS / "reproductions"


class Link(Model):
    url: str
    says: str


class ScriptNotes(Model):
    """How a defect is recorded, and how its script knows it."""

    test: str | None = None
    """The ID or `ID/CASE` of the test to record. By default, the first that is about the defect."""
    job: str | None = None
    """By default the first that the defect is about, or else a batch Job."""
    options: list[str] = []
    """Further options of the stack."""
    shows: list[list[str]] = []
    """Commands of functions.sh, which all hold if the defect shows. Every defect that has a script needs some."""
    lasting: int = LASTING_SECONDS
    """For how many seconds."""
    breaks_kueue: bool = False
    """It leaves Kueue crashed or hung."""


class Notes(Model):
    """What a maintainer wants to know beyond the entry in the known failures."""

    rank: int | None = None
    """Its place among the defects that matter most."""
    consequence: str | None = None
    exceeds_quota: bool = False
    """A tenant can use it to run more than their quota, so it is reported privately."""
    code: list[Link] = []
    """Permalinks, in the order of cause and effect."""
    related: list[Link] = []
    proposed_fix: str | None = None
    fix_was_tried: bool = False
    """That fix was made in a scratch copy, and the script or the replay then passed."""
    script: ScriptNotes = ScriptNotes()
    no_script: str | None = None
    """Why kubectl alone cannot show it."""
    replay: str | None = None
    """For a race: a file in examples/races."""
    test_steps: list[str] = []
    """For a race: those of a test in upstream's own tree."""


class NotesFile(Model):
    defects: dict[str, Notes]


class Recorded(Model):
    """One failure of a test that is about the defect."""

    test: str
    message: str
    versions: dict[str, str]
    """Of the components that the test involved."""
    also_seen_on: list[str] = []
    """Other versions of the defect's own component, from the published reports and the recorded histories."""
    options: list[str] = []
    """Those that give `conformance up` this stack, but for `config`."""
    config: dict[str, Any] = {}
    """The test's patch of Kueue's configuration."""
    steps: Steps | None = None


@functools.cache
def all_notes() -> dict[str, Notes]:
    return load(NotesFile, NOTES).defects


def recorded(id: str) -> Recorded | None:
    path = RECORDINGS / f"{id}.yaml"
    return load(Recorded, path) if path.is_file() else None
