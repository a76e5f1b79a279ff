"""The shards of one run, put together into the report that the whole run would have had."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from conformance.errors import UsageError
from conformance.inputs.documents import read_text
from conformance.judging import exit_status, verdict
from conformance.judging.results import Result
from conformance.judging.verdict import Change, Comparison, Outcomes, compare
from conformance.report import own_files
from conformance.report.coverage import COVERAGE_FILES, CannotMerge, Measurement
from conformance.report.folder import RUN, ReportFolder
from conformance.report.model import NOTHING_RAN, Report, ShardInfo, known_failures_met
from conformance.report.reading import MAX_REPORT_BYTES
from conformance.report.run_inputs import first_difference

_COPIED = [pattern for pattern in RUN.globs if pattern not in COVERAGE_FILES]


class RunShards:
    """Reports that are known to be different shards of the same run."""

    def __init__(self, given: Sequence[tuple[Path, Report]]) -> None:
        """Each comes with the file that it was read from."""
        self._reports: dict[int, Report] = {}
        self._folders: dict[int, Path] = {}
        first_path, self._first = given[0]
        self._whole = _shard_of(first_path, self._first)
        for path, report in given:
            shard = _shard_of(path, report)
            theirs, ours = _in_common(report, shard), _in_common(self._first, self._whole)
            if differing := [what for what in ours if ours[what] != theirs[what]]:
                raise UsageError(f"{first_path} and {path} are not shards of one run: they differ in {differing[0]}")
            if name := first_difference(self._first.inputs, report.inputs):
                raise UsageError(f"{first_path} and {path} are not shards of one run: they differ in {name}")
            if shard.index in self._reports:
                raise UsageError(f"{path}: shard {shard.index} of {shard.count} is given twice")
            self._reports[shard.index], self._folders[shard.index] = report, path.parent
        self._reports = dict(sorted(self._reports.items()))
        self._measurement: Measurement | None = None
        self._own_notes: list[str] = []
        try:
            self._measurement = Measurement.of_shards([(path.parent, report.coverage) for path, report in given])
        except CannotMerge as why:
            self._own_notes.append(str(why))

    @property
    def tested(self) -> set[tuple[str, str]]:
        """The pairs of a job kind and a gang scheduler."""
        return {(result.job, result.gang_scheduler) for report in self._reports.values() for result in report.results}

    def merged(self, baseline: Outcomes | None) -> Report:
        """Without a `baseline`, one that the shards ran with still decides the exit status."""
        reports, whole = list(self._reports.values()), self._whole
        results, errors = self._results(), self._errors()
        reported = {result.name for result in results}
        deselected = {key.name: key for report in reports for key in report.deselected if key.name not in reported}
        left_out = list(deselected.values())
        complete = verdict.is_complete(results, left_out, errors)
        named = {info.id: info for report in reports for info in report.requirements}
        entries = {info.id: info for report in reports for info in report.known_failures}
        entries_by_id = sorted(entries.values(), key=lambda entry: (len(entry.id), entry.id))
        notes = _joined([note for note in report.notes if note != NOTHING_RAN] for report in reports)
        notes += self._own_notes
        outcomes = Outcomes({result.name: result for result in results}, bool(errors), frozenset(deselected))
        status, comparison = self._against(baseline, outcomes)
        return self._first.model_copy(
            update={
                "verdict": verdict.verdict(results, complete),
                "complete": complete,
                "profiles": verdict.by_profile(results, left_out, errors, whole.profiles),
                "exit_status": status,
                "baseline": comparison,
                "command": whole.command,
                "shard": None,
                "started": min(report.started for report in reports),
                "seconds": max(report.seconds for report in reports),
                "deviations": _joined(report.deviations for report in reports),
                "notes": notes if verdict.has_evidence(results) else [*notes, NOTHING_RAN],
                "errors": errors,
                "known_failures": known_failures_met(entries_by_id, results),
                "requirements": [named[id] for id in whole.profiles if id in named],
                "methods": verdict.by_method(results, {id: info.method for id, info in named.items()}),
                "results": results,
                "deselected": left_out,
                "coverage": self._measurement and self._measurement.coverage,
                "files": [],
            }
        )

    def _results(self) -> list[Result]:
        order = {name: place for place, name in enumerate(self._whole.tests)}
        found: dict[str, Result] = {}
        for result in (result for report in self._reports.values() for result in report.results):
            earlier = found.setdefault(result.name, result)  # a crash outside any test can be in every shard
            if verdict.worst([earlier.outcome, result.outcome]) != earlier.outcome:
                found[result.name] = result
        return sorted(found.values(), key=lambda result: order.get(result.test_name, len(order)))

    def _errors(self) -> list[str]:
        count = self._whole.count
        errors = [f"shard {i} of {count} is missing" for i in sorted({*self._whole.tests.values()} - {*self._reports})]
        for index, report in self._reports.items():
            errors += [f"shard {index} of {count}: {error}" for error in report.errors]
            # pytest's own options, such as -k, can keep a shard from tests that no other shard runs.
            own = [test for test, shard in self._whole.tests.items() if shard == index]
            reported = {result.name for result in report.results}
            if not_run := [test for test in own if test not in reported]:
                errors.append(
                    f"shard {index} of {count} did not run {len(not_run)} of its {len(own)} tests, such as {not_run[0]}"
                )
        return errors

    def _against(self, baseline: Outcomes | None, outcomes: Outcomes) -> tuple[int, Comparison | None]:
        if baseline is None and self._first.baseline:
            statuses = [report.exit_status for report in self._reports.values()]
            own = [report.baseline for report in self._reports.values() if report.baseline]
            return exit_status.of_shards(statuses, outcomes.broke_off), Comparison(
                regressions=_each_test_once(each.regressions for each in own),
                fixes=_each_test_once(each.fixes for each in own),
                lost_coverage=_each_test_once(each.lost_coverage for each in own),
            )
        status = exit_status.of_run(outcomes, baseline, strict=self._first.strict, allow_skips=self._whole.allow_skips)
        return status, compare(baseline, outcomes) if baseline else None

    def write(self, merged: Report, out: ReportFolder) -> None:
        """With the shards' histories and logs, as far as those came with their reports."""
        if out.path.resolve() in (folder.resolve() for folder in self._folders.values()):
            raise UsageError(f"--out: {out.path} holds one of the shards; choose another folder")
        files = self._files()
        out.refuse_others(RUN, [*files, *(self._measurement.files() if self._measurement else [])])
        out.remove_previous()
        for name, path in files.items():
            merged.files.append(own_files.write(out.path, name, read_text(path, MAX_REPORT_BYTES)))
        merged.files += out.add_coverage(self._measurement)
        for result in merged.results:
            result.history = result.history if result.history in files else None
        out.add_report(merged)

    def _files(self) -> dict[str, Path]:
        """By their names in the merged folder. A report is input, so it may name nothing outside its own."""
        found = {}
        for index, report in self._reports.items():
            folder = self._folders[index].resolve()
            for name in report.files:
                path, is_plain = folder / name, len(PurePosixPath(name).parts) == 2 and "\0" not in name
                is_expected = is_plain and any(fnmatchcase(name, pattern) for pattern in _COPIED)
                if is_expected and path.is_file() and path.resolve().is_relative_to(folder):
                    found[name.replace("logs/", f"logs/shard-{index}-", 1)] = path
        return found


def _shard_of(path: Path, report: Report) -> ShardInfo:
    if not report.shard:
        raise UsageError(f"{path} is the report of a whole run, not of one made with --shard")
    if lacking := {key.id for key in (*report.results, *report.deselected)} - report.shard.profiles.keys():
        raise UsageError(f"{path}: not a shard's report: shard.profiles lacks {min(lacking)}")
    return report.shard


def _in_common(report: Report, shard: ShardInfo) -> Mapping[str, object]:
    return {
        "the release of the harness": report.harness,
        "the number of shards": shard.count,
        "their options": (shard.command, shard.allow_skips, report.strict),
        "the builds that they tested": report.components,
        "their requirements": shard.profiles,
        "how they divided the tests; give each the same --shard-times": shard.tests,
    }


def _joined(lists: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys(line for lines in lists for line in lines))


def _each_test_once(lists: Iterable[list[Change]]) -> list[Change]:
    return list({change.test: change for changes in lists for change in changes}.values())
