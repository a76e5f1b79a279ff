"""`conformance report merge` for the shards of `explore --queues`."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from conformance.errors import UsageError
from conformance.explore.output import (
    LAYOUT,
    PAGE,
    REPORT,
    TIMELINE_LINES_ON_PAGE,
    ComparisonInfo,
    Exploration,
    FindingInfo,
    as_page,
    conclude,
)
from conformance.inputs.documents import read_text
from conformance.inputs.options import Share
from conformance.report.coverage import COVERAGE_FILES, CannotMerge, Measurement
from conformance.report.folder import ReportFolder
from conformance.report.own_files import remove, write
from conformance.report.reading import MAX_REPORT_BYTES, read_json

Shard = tuple[Path, Exploration]


def merge_searches(paths: Sequence[Path], out: Path) -> int:
    """A known defect that several shards have met is listed once."""
    shards = [_read(path) for path in paths]
    reports = [report for _, report in shards]
    merged = reports[0].model_copy(update={"shard": None, "findings": [], "unconfirmed": [], "differences": []})
    merged.errors = [f"shard {report.shard}: {error}" for report in reports for error in report.errors] + _missing(
        shards
    )
    merged.seconds = max(report.seconds for report in reports)
    merged.scripts, merged.steps = sum(each.scripts for each in reports), sum(each.steps for each in reports)
    merged.reached = dict(sorted(sum((Counter(each.reached) for each in reports), Counter()).items()))
    merged.notes = list(dict.fromkeys(note for report in reports for note in report.notes))
    files = _merge_coverage(shards, merged)
    merged.comparison = _merged_comparison([report.comparison for report in reports if report.comparison])
    for path, report in shards:
        for difference in (each for each in report.differences if each.replay not in files):
            merged.differences.append(difference)
            files |= _read_files([difference.replay], path, "differences")
        for found, into in ((report.findings, merged.findings), (report.unconfirmed, merged.unconfirmed)):
            for finding in found:
                if same := next((each for each in into if _is_same(each, finding)), None):
                    same.sightings += finding.sightings
                    same.against = "both" if finding.against == "both" else same.against
                else:
                    into.append(finding)
                    names = [
                        finding.replay,
                        finding.timeline,
                        finding.bug_report,
                        finding.history,
                        *finding.reproduction,
                    ]
                    files |= _read_files(filter(None, names), path, "findings")
    timelines = {
        each.timeline: files[each.timeline].splitlines()[-TIMELINE_LINES_ON_PAGE:]
        for each in (*merged.findings, *merged.unconfirmed)
    }
    files |= {REPORT: json.dumps(merged.model_dump(mode="json"), indent=1) + "\n", PAGE: as_page(merged, timelines)}
    with ReportFolder(str(out)).claimed() as folder:
        folder.refuse_others(LAYOUT, list(files))
        remove(folder.path, COVERAGE_FILES)
        for name, text in files.items():
            write(folder.path, name, text)
    return conclude(merged, folder.path, are_replays=False, strict=False)


def _merge_coverage(shards: Sequence[Shard], merged: Exploration) -> dict[str, str]:
    """Returns the text of each file about it."""
    merged.coverage = None
    try:
        measurement = Measurement.of_shards([(path.parent, report.coverage) for path, report in shards])
    except CannotMerge as why:
        merged.notes = [*merged.notes, str(why)]
        return {}
    merged.coverage = measurement.coverage if measurement else None
    return measurement.files() if measurement else {}


def _read(given: Path) -> Shard:
    path = given / REPORT if given.is_dir() else given
    if not path.is_file():
        raise UsageError(f"{given}: there is no report of a search there")
    with read_json(path, "report of a search") as data:
        return path, Exploration.model_validate(data)


def _missing(shards: Sequence[Shard]) -> list[str]:
    """Raises unless they are different shares of one search."""
    first_path, first = shards[0]
    shares: list[Share] = []
    for path, report in shards:
        try:
            share = Share.parse(report.shard or "")
        except ValueError:
            raise UsageError(f"{path} is not the report of a shard; give `explore --queues` a --shard") from None
        if share in shares:
            raise UsageError(f"{path}: the shard {share} is given twice")
        shares.append(share)
        others = [each.comparison and each.comparison.components for each in (report, first)]
        if (report.seed, report.components, others[0], share.total) != (
            first.seed,
            first.components,
            others[1],
            shares[0].total,
        ):
            raise UsageError(f"{path} and {first_path} differ in their seed, their versions or their number of shards")
    absent = sorted(set(range(1, shares[0].total + 1)) - {share.number for share in shares})
    return [f"of {shares[0].total} shards, these are missing: {', '.join(map(str, absent[:20]))}"] if absent else []


def _is_same(one: FindingInfo, other: FindingInfo) -> bool:
    return one.replay == other.replay or bool(one.known_failure and one.known_failure == other.known_failure)


def _merged_comparison(shards: Sequence[ComparisonInfo]) -> ComparisonInfo | None:
    totals = {name: sum(getattr(each, name) for each in shards) for name in ("scripts", "facts", "not_followed_up")}
    masked = dict(sum((Counter(each.masked) for each in shards), Counter()))
    return shards[0].model_copy(update=totals | {"masked": masked}) if shards else None


def _read_files(names: Iterable[str], report: Path, folder: str) -> dict[str, str]:
    files = {}
    for name in names:
        is_below = Path(folder) in Path(name).parents and ".." not in Path(name).parts
        if not is_below or (report.parent / folder).resolve() not in (report.parent / name).resolve().parents:
            raise UsageError(f"{report}: {name} is not a file of its {folder}/")
        files[name] = read_text(report.parent / name, MAX_REPORT_BYTES)
    return files
