"""explore.json and explore.html, and for each finding a replay, a timeline and a bug report."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from conformance.explore.bug_report import report_and_script
from conformance.explore.comparing.comparison import Difference
from conformance.explore.comparing.differences import DifferingFact
from conformance.explore.findings import Against, Finding, is_red
from conformance.judging import exit_status
from conformance.judging.laws import law_named
from conformance.judging.queue_decisions import PREEMPTING
from conformance.judging.results import Entry
from conformance.programs.cache import digest
from conformance.providers.proxy.rules import FaultKind
from conformance.report.coverage import Coverage
from conformance.report.folder import Layout
from conformance.report.html import render
from conformance.report.model import ComponentInfo
from conformance.report.own_files import is_free, write
from conformance.report.scrub import command_line, openable, printable, publishable

REPORT, PAGE = "explore.json", "explore.html"
LAYOUT = Layout(REPORT, (PAGE,), ("findings/*", "differences/*"))
TIMELINE_LINES_ON_PAGE = 60
_TOPICS_SHOWN = 5


class FindingInfo(Entry):
    """A finding as explore.json has it."""

    invariant: str
    symptom: str
    observed: str
    also_breaks: list[str] = []
    known_failure: str | None = None
    component: str | None = None
    """The one at fault. Null if the record cannot tell."""
    because: str | None = None
    """Why that component, or why none."""
    repeat: str | None = None
    """The command that replays it, from the folder where the search began."""
    against: Against | None = None
    """With a second build: `new` if that does not show it, and `both` if it does."""
    steps: list[str]
    """The submission, or the making of the tree, is the first."""
    tree: list[str] = []
    """Of `--queues`: a picture of the tree, with its quotas and usage, as the finding left it."""
    replay: str
    """This and the next three are files, relative to the report."""
    timeline: str
    bug_report: str
    history: str | None = None
    """A file for `report judge`."""
    reproduction: list[str] = []
    """The script for kubectl and then the files that it needs, if there can be one."""
    replays: int
    """How many of its `tries` broke the same thing."""
    tries: int
    sightings: int
    """The scripts that ran into it, the first included."""
    seconds: float
    """Into the search."""

    @property
    def fails(self) -> bool:
        return is_red(self.against, bool(self.known_failure))


class DifferenceInfo(Entry):
    """Something that is otherwise in every play on one build than in every play on the other."""

    summary: str
    facts: list[DifferingFact]
    """The weightiest first."""
    steps: list[str]
    replay: str
    """A file, relative to the report."""
    accepted: str | None = None
    """The reason that a file of `--accept` gives."""
    sightings: int
    seconds: float


class ComparisonInfo(Entry):
    """The other build, and how much was compared with it."""

    name: str
    components: list[ComponentInfo]
    """Those that were chosen for it."""
    scripts: int = 0
    facts: int = 0
    """Over all the pauses of those scripts."""
    masked: dict[str, int] = {}
    """By topic, the facts that differed in some plays and not in all, and so are put down to chance."""
    not_followed_up: int = 0
    """How often two plays differed when there was no time left to play them again."""

    @property
    def summary(self) -> str:
        topics = ", ".join(sorted(self.masked, key=lambda topic: -self.masked[topic])[:_TOPICS_SHOWN])
        masked = f"{sum(self.masked.values())} varied by chance and were masked" + (f" ({topics})" if topics else "")
        left = f" {self.not_followed_up} more differed too late to be confirmed." if self.not_followed_up else ""
        return f"Compared {self.facts} facts of {self.scripts} scripts with {self.name}; {masked}.{left}"


class RaceTally(Entry):
    """The plans of `--races` that have one kind of fault."""

    fault: FaultKind
    dropped: int
    """Derived, and found unable to matter."""
    plans: int
    """The others."""
    played: int
    struck: int
    """In the rest of those played, the controller did not make that request again."""
    seconds_each: float | None
    """From the namespace to the clean-up. Plans that are played side by side overlap."""

    @property
    def summary(self) -> str:
        each = f", {self.seconds_each} s each" if self.played else ""
        return f"{self.fault}: {self.played} of {self.plans} plans played{each}; {self.struck} struck."


class Exploration(Entry):
    """The contents of explore.json."""

    schema_version: Literal[1]
    command: str
    seed: int
    components: list[ComponentInfo]
    seconds: float = 0
    scripts: int = 0
    """All that were played, for shrinking and confirming too."""
    steps: int = 0
    """Of `--queues`: how many the search took and judged, without those of shrinking and confirming."""
    reached: dict[str, int] = {}
    """Of `--queues`: those steps by operation and by area, and Kueue's decisions in them."""
    shard: str | None = None
    """As given to `--shard`."""
    errors: list[str] = []
    findings: list[FindingInfo] = []
    """Each crash and breach of safety, and whatever else came again in most replays."""
    unconfirmed: list[FindingInfo] = []
    """What did not come again in most replays, and may have been a controller that was slow."""
    comparison: ComparisonInfo | None = None
    """With `--against` or `--baseline-ref`."""
    differences: list[DifferenceInfo] = []
    races: list[RaceTally] = []
    coverage: Coverage | None = None
    """With `--coverage`: the same as coverage.json."""
    notes: list[str] = []

    @property
    def unaccepted(self) -> list[DifferenceInfo]:
        return [each for each in self.differences if not each.accepted]


def conclusion(report: Exploration, findings: Sequence[FindingInfo]) -> str:
    failing = sum(each.fails for each in findings)
    if not report.comparison:
        return f"Findings: {len(findings)}, of which not known: {failing}"
    accepted = len(report.differences) - len(report.unaccepted)
    differences = f"Differences: {len(report.unaccepted)}" + (f", and {accepted} accepted" if accepted else "")
    return f"Findings: {len(findings)}, of which new: {failing}. {differences}"


def as_page(report: Exploration, timelines: Mapping[str, Sequence[str]]) -> str:
    """`timelines` has the lines to show for each finding, by the name of its timeline's file."""
    title = conclusion(report, report.findings) + (
        f". Unconfirmed: {len(report.unconfirmed)}" if report.unconfirmed else ""
    )
    return render(
        "explore.html", report=report, conclusion=title, timelines=timelines, promise_of=lambda law: law_named(law).text
    )


def save(
    folder: Path, report: Exploration, findings: Sequence[Finding[Any]], words: list[str], secrets: list[str]
) -> None:
    """`words` are the options that give the stack again, for the command that replays a finding."""
    report.findings, report.unconfirmed, timelines = [], [], {}
    for finding in (each for each in findings if not each.observation.details):  # the others await their verdict
        finding.saved_as = finding.saved_as or _save_finding(folder, report, finding, words, secrets)
        info = finding.saved_as.model_copy(update={"sightings": finding.times_observed, "against": finding.against})
        (report.findings if finding.confirmed else report.unconfirmed).append(info)
        timelines[info.timeline] = publishable(finding.observation.timeline[-TIMELINE_LINES_ON_PAGE:], secrets)
    data = publishable(report.model_dump(mode="json"), secrets)
    write(folder, REPORT, json.dumps(data, indent=1) + "\n")
    write(folder, PAGE, as_page(Exploration.model_validate(data), timelines))


def save_differences(
    folder: Path, report: Exploration, differences: Sequence[Difference[Any]], words: list[str], secrets: list[str]
) -> None:
    """Writes their replays, and lists them in the report. `words` give the stack and the other build again."""
    report.differences = []
    for each in differences:
        if not each.replay:
            stem = f"differences/{digest(each.script.key, each.facts[0].topic)[:6]}"
            while not is_free(folder, f"{stem}.yaml"):
                stem += "-again"  # the user has edited an earlier search's file
            each.replay = write(
                folder, f"{stem}.yaml", _heading(each.summary, _command(stem, words), secrets) + each.script.as_yaml()
            )
        info = DifferenceInfo(
            summary=each.summary,
            facts=each.facts,
            steps=each.script.describe_steps(),
            replay=each.replay,
            accepted=each.accepted,
            sightings=each.times_observed,
            seconds=round(each.seconds, 1),
        )
        report.differences.append(info)


def _command(stem: str, words: list[str]) -> str:
    return command_line(["conformance", "explore", *words, "--replay", f"{Path(stem).name}.yaml"])


def _heading(title: str, command: str, secrets: list[str]) -> str:
    return "".join(f"# {' '.join(publishable(line, secrets).split())}\n" for line in (title, command))


def conclude(report: Exploration, folder: Path, are_replays: bool, strict: bool) -> int:
    """Prints the end of a search. A replay that breaks a law only sometimes has still broken it."""
    found = report.findings + (report.unconfirmed if are_replays else [])
    known = [bool(finding.known_failure) for finding in found]
    for tally in report.races:
        print(tally.summary)
    if report.reached:
        reservations, preempting = report.reached.get("reservation", 0), report.reached.get(PREEMPTING, 0)
        print(f"Judged {report.steps} steps, of which {preempting} preempted, and {reservations} reservations.")
    if report.coverage:
        print(printable("\n  ".join([f"Coverage: {report.coverage.summary}", *report.coverage.changed_code])))
    if report.comparison:
        print(printable(report.comparison.summary))
    for note in report.notes:
        print(printable(f"Note: {note}"))
    for error in report.errors:
        print(printable(f"Error: {error}"))
    if report.unconfirmed and not are_replays:
        print(f"Unconfirmed: {len(report.unconfirmed)}. They do not count, and each has a replay under findings/.")
    effort = f"{report.scripts} scripts in {report.seconds} s"
    print(f"{conclusion(report, found)}. {effort}.")
    print(f"Report: {openable(folder / PAGE)}")
    if report.comparison:
        is_new = any(each.fails for each in found)
        return exit_status.of_comparison(is_new, bool(report.unaccepted), bool(report.errors), strict)
    return exit_status.of_search(known, bool(report.errors), strict)


def _save_finding(
    folder: Path, report: Exploration, finding: Finding[Any], words: list[str], secrets: list[str]
) -> FindingInfo:
    seen, first = finding.observation, finding.observation.violations[0]
    stem = f"findings/{first.law.partition('.')[2]}-{digest(seen.script.key)[:6]}"
    while not all(is_free(folder, f"{stem}.{end}") for end in ("yaml", "md", "timeline.txt", "history.json")):
        stem += "-again"  # the user has edited an earlier search's files
    command = publishable(_command(stem, words), secrets)
    heading = _heading(first.title, command, secrets)
    bug_report, script_files = report_and_script(finding, report.components, command, Path(stem).name, secrets)
    texts = {"timeline.txt": "\n".join(seen.timeline) + "\n", "md": bug_report}
    reproduction = [write(folder, f"{stem}/{name}", text) for name, text in script_files.items()]
    if seen.history:
        texts["history.json"] = json.dumps(seen.history)
    files = {end: write(folder, f"{stem}.{end}", publishable(text, secrets)) for end, text in texts.items()}
    return FindingInfo(
        invariant=first.law,
        symptom=first.symptom,
        observed=first.facts,
        also_breaks=sorted({violation.law for violation in seen.violations} - {first.law}),
        known_failure=seen.known.id if seen.known else None,
        component=seen.component,
        because=seen.because,
        repeat=command_line(["conformance", "explore", *words, "--replay", str(folder.absolute() / f"{stem}.yaml")]),
        steps=seen.script.describe_steps(),
        replay=write(folder, f"{stem}.yaml", heading + seen.script.as_yaml()),
        tree=seen.tree,
        timeline=files["timeline.txt"],
        bug_report=files["md"],
        history=files.get("history.json"),
        reproduction=reproduction,
        replays=finding.replays,
        tries=finding.tries,
        sightings=finding.times_observed,
        seconds=round(finding.seconds, 1),
    )
