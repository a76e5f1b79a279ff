"""What `--baseline`, `--failed` and `--shard-times` take from an earlier run's report."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from conformance.errors import UsageError
from conformance.judging.compare import Outcomes
from conformance.judging.results import Outcome, Result
from conformance.plugin.sharding import Shard, divide, shipped_times, times_in
from conformance.registry import ConformanceTest
from conformance.report.model import Report
from conformance.report.reading import mismatch, outcomes_of, read_report
from conformance.stack.options import shard_option
from conformance.stack.plan import Plan, shipped_adapters, shipped_gang_schedulers


def read_baseline(path: Path, tested: set[tuple[str, str]], shard: Shard | None = None) -> Outcomes:
    """`tested` has this run's pairs of a job kind and a gang scheduler."""
    report = read_run("--baseline", path)
    if why := mismatch(report, tested):
        raise UsageError(f"--baseline: {path} has no test in common with this run: {why}")
    if shard:
        report.results = [result for result in report.results if not shard.leaves_out(result.test_name)]
    return outcomes_of(report)


def read_shard(options: Mapping[str, Any], selected: Sequence[ConformanceTest], plan: Plan) -> Shard | None:
    if not options["shard"]:
        if options["shard_times"]:
            raise UsageError("--shard-times needs --shard")
        return None
    index, count = shard_option(options["shard"])
    own = times_in(read_run("--shard-times", Path(options["shard_times"]))) if options["shard_times"] else {}
    return Shard(index, count, divide(selected, plan, count, shipped_times() | own))


def read_failed(path: Path, strict: bool) -> list[Result]:
    """A known failure counts if that run or this one is strict."""
    report = read_run("--failed", path)
    wanted = [Outcome.FAILED, Outcome.ERROR, *([Outcome.KNOWN_FAILURE] if strict or report.strict else [])]
    if found := [result for result in report.results if result.outcome in wanted]:
        return found
    has_known = any(result.outcome == Outcome.KNOWN_FAILURE for result in report.results)
    raise UsageError(f"--failed: no test failed or broke in {path}" + has_known * "; --strict adds its known failures")


def with_kinds_of(failed: Sequence[Result], options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with the failures' own job kinds and gang schedulers, where those are shipped and none is named."""
    implied = {
        "job": sorted({result.job for result in failed}.intersection(shipped_adapters())),
        "gang_scheduler": sorted({result.gang_scheduler for result in failed}.intersection(shipped_gang_schedulers())),
    }
    return {**options, **{key: names for key, names in implied.items() if not options[key] and not options["stack"]}}


def only_failed(
    selected: Sequence[ConformanceTest], failed: Sequence[Result], is_narrowed: bool
) -> list[ConformanceTest]:
    """Unless the user has narrowed the run, a failure that it would leave out is an error."""
    names = {result.test_name for result in failed}
    found = [test for test in selected if test.name in names]
    if (absent := sorted(names - {test.name for test in found})) and not (is_narrowed and found):
        raise UsageError(f"--failed: this run would not have {absent[0]}; give the options of the run that failed")
    return found


def read_run(flag: str, path: Path) -> Report:
    if not isinstance(report := read_report(path), Report):
        raise UsageError(f"{flag}: {path} is a matrix's report; give that of one run")
    return report
