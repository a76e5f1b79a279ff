"""The one summary of a gate: what broke, what changed, and what was not run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from conformance.explore import output
from conformance.explore.output import DifferenceInfo, Exploration, FindingInfo
from conformance.judging import exit_status
from conformance.judging.results import Outcome
from conformance.report import headline
from conformance.report.coverage import CannotMerge, Measurement
from conformance.report.headline import Headline, counted
from conformance.report.markdown import annotation, annotations, bullets, fenced, markdown, table, text
from conformance.report.model import Report
from conformance.report.reading import read_json, read_report

SUMMARY, ANNOTATIONS = "summary.md", "annotations.txt"
_IN_FULL = 10
_FACTS_SHOWN = 12


def read_run(folder: Path) -> Report:
    report = read_report(folder / "report.json")
    assert isinstance(report, Report)
    return report


def read_search(folder: Path) -> Exploration:
    with read_json(folder / output.REPORT, "report of a search") as data:
        return Exploration.model_validate(data)


@dataclass(frozen=True)
class GateSummary:
    status: int
    run: Report
    folder: Path
    search: Exploration | None
    search_folder: str
    """Within `folder`."""
    why_no_search: str | None

    @property
    def _new_findings(self) -> list[FindingInfo]:
        return [each for each in self.search.findings if each.fails] if self.search else []

    @property
    def _differences(self) -> list[DifferenceInfo]:
        return self.search.unaccepted if self.search else []

    @property
    def headline(self) -> Headline:
        reasons = [f"in the suites, {headline.headline(self.run).reason}"]
        if self.search:
            found = counted(len(self._new_findings), "new finding"), counted(len(self._differences), "difference")
            reasons += [f"the search has {' and '.join(found)}", *self.search.errors[:1]]
        if self.status == exit_status.OK:
            return Headline("passed", "; ".join(reasons))
        return Headline("failed" if self.status == exit_status.BROKEN_PROMISE else "unproven", "; ".join(reasons))

    def markdown(self) -> str:
        found = self.headline
        blocks = [f"## Batch conformance: {found.state}", f"**{text(found.reason[:1].upper() + found.reason[1:])}.**"]
        for title, section in (("broke", self._broke), ("changed", self._changed), ("was not run", self._not_run)):
            blocks += [f"### What {title}", *(list(section()) or ["Nothing."])]
        blocks += ["<details><summary>The run of the suites</summary>", markdown(self.run), "</details>"]
        return "\n\n".join(blocks) + "\n"

    def _broke(self) -> Iterator[str]:
        failures = headline.new_failures(self.run)
        lines = [f"{each.name}: {each.message.partition(chr(10))[0]} {each.attribution}" for each in failures]
        if lines:
            yield bullets(lines)
        for each in self._new_findings[:_IN_FULL]:
            yield f"**{text(each.invariant)}: {text(each.symptom)}**" + (
                f" ({text(each.component)})" if each.component else ""
            )
            yield self._script(each.observed, each.steps, each.replay)
        if rest := self._new_findings[_IN_FULL:]:
            yield bullets([f"{each.invariant}: {each.symptom}" for each in rest])

    def _changed(self) -> Iterator[str]:
        if not self.search or not self.search.comparison:
            yield text(f"That is not known, since there was no search: {self.why_no_search}.")
            return
        for each in self._differences[:_IN_FULL]:
            yield f"**{text(each.summary.replace('`', chr(34)))}**"
            rows: list[list[object]] = [[f.subject, f.topic, f.here, f.there] for f in each.facts[:_FACTS_SHOWN]]
            yield table(["Subject", "Topic", "Here", f"On {self.search.comparison.name}"], rows)
            yield self._script("", each.steps, each.replay)
        rest = [each.summary for each in self._differences[_IN_FULL:]]
        rest += [f"Accepted ({each.accepted}): {each.summary}" for each in self.search.differences if each.accepted]
        if rest:
            yield bullets(rest)
        yield text(("" if self.search.differences else "No difference was found. ") + self.search.comparison.summary)

    def _script(self, observed: str, steps: list[str], replay: str) -> str:
        numbered = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
        return fenced([*filter(None, [observed]), *numbered, f"replay: {self.search_folder}/{replay}"])

    def _not_run(self) -> Iterator[str]:
        lines = self._changed_code() or ["Which of the changed functions ran was not measured."]
        lines += [f"lost: {each}" for each in self.run.baseline.lost_coverage] if self.run.baseline else []
        if skipped := headline.results_with(self.run, Outcome.SKIPPED):
            lines.append(f"{counted(len(skipped), 'test')} skipped, such as {skipped[0].name}: {skipped[0].message}")
        if self.run.deselected:
            lines.append(f"{counted(len(self.run.deselected), 'test')} not selected")
        unconfirmed = self.search.unconfirmed if self.search else []
        lines += [
            f"not confirmed, and so not counted: {each.invariant}: {each.symptom} ({self.search_folder}/{each.replay})"
            for each in unconfirmed
            if each.against != "both"
        ]
        lines += [*self.run.errors, *((*self.search.errors, *self.search.notes) if self.search else ())]
        yield bullets(lines)

    def _changed_code(self) -> list[str]:
        """A function has run if the suites or the search have run it."""
        parts = [(self.folder, self.run.coverage)]
        parts += [(self.folder / self.search_folder, self.search.coverage)] if self.search else []
        try:
            joined = Measurement.of_shards(parts)
        except CannotMerge:
            return self.run.coverage.changed_code if self.run.coverage else []
        return joined.coverage.changed_code if joined else []

    def annotations(self) -> str:
        """For GitHub Actions."""
        found = [annotation("error", each.invariant, f"{each.symptom}: {each.observed}") for each in self._new_findings]
        found += [annotation("warning", "difference", each.summary) for each in self._differences]
        return annotations(self.run) + "".join(found)
