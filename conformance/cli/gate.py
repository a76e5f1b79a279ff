"""`conformance gate`: the suites and a search, both against a checkout's base commit, with one summary."""

from dataclasses import dataclass, fields
from typing import Any, TypeVar

from conformance.cli import run
from conformance.errors import HarnessError, UsageError
from conformance.explore.options import ExploreOptions
from conformance.inputs.options import Options, at_least, option, repeated
from conformance.judging import exit_status
from conformance.plugin.options import RunCommandOptions
from conformance.providers.base import provider_of
from conformance.report import own_files
from conformance.report.folder import REPORT, Layout, ReportFolder
from conformance.report.scrub import openable
from conformance.stack.coverage import can_measure_checkouts
from conformance.stack.options import StackOptions

SEARCH = "search"
OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class GateOptions(RunCommandOptions):
    budget: int = option("SECONDS", "how long to search; 0 for no search (default: 300)", at_least(0), default=300)
    accept: list[str] = repeated("FILE", "differences from the base commit that are intended")


def gate(options: GateOptions) -> int:
    """Say what a checkout breaks and changes since its base commit, and which of its changes nothing ran."""
    # Only this command pays for loading these.
    from conformance.cli import gate_summary
    from conformance.explore.comparing.accepted import read_accepted

    if options.dry_run:
        raise UsageError("--dry-run is for `conformance run`")
    read_accepted(options.accept)  # a bad file is refused before the run, and not after it
    stack = options.stack_file()
    plan, folder = provider_of(stack).plan_for(stack), ReportFolder(options.out)
    folder.remove_previous(Layout(gate_summary.SUMMARY, (gate_summary.ANNOTATIONS,)))
    coverage = options.coverage or bool(options.baseline_ref and can_measure_checkouts(plan))
    pytest_words = ["--", *options.pytest_args] if options.pytest_args else []
    of_run = _narrowed(
        options, RunCommandOptions, RunCommandOptions, "run", pytest_words, coverage=coverage, out=str(folder.path)
    )
    statuses = [run.run(of_run)]
    if not (folder.path / REPORT).exists() or statuses == [exit_status.BAD_INPUT]:
        return statuses[0]
    report = gate_summary.read_run(folder.path)

    search, why_not = None, _why_no_search(options, plan.provider.runs_processes, bool(report.errors))
    if not why_not:
        of_search = _narrowed(
            options,
            StackOptions,
            ExploreOptions,
            "explore",
            [],
            queues=[name for name, part in plan.parts.items() if part.checkout] == ["kueue"],
            **{name: getattr(options, name) for name in ("baseline_ref", "budget", "accept", "strict")},
            seed=options.seed or None,
            coverage=coverage,
            out=str(folder.path / SEARCH),
        )
        try:
            statuses.append(run.explore(of_search))
            search = gate_summary.read_search(folder.path / SEARCH)
        except (HarnessError, UsageError) as error:  # the run's verdict stands
            statuses.append(exit_status.UNPROVEN)
            why_not = str(error)
    status = exit_status.of_matrix(statuses)
    summary = gate_summary.GateSummary(status, report, folder.path, search, SEARCH, why_not)
    own_files.write(folder.path, gate_summary.ANNOTATIONS, summary.annotations())
    own_files.write(folder.path, gate_summary.SUMMARY, summary.markdown())
    print(f"Summary: {openable(folder.path / gate_summary.SUMMARY)}\n{summary.headline}")
    return status


def _why_no_search(options: GateOptions, is_local: bool, run_broke_off: bool) -> str | None:
    reasons = {
        "there is no base commit to compare with": not options.baseline_ref,
        "its budget is 0": not options.budget,
        "two builds are compared only on the provider local": not is_local,
        "the run of the suites broke off": run_broke_off,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _narrowed(
    options: GateOptions, shared: type[Options], into: type[OptionsT], command: str, rest: list[str], **more: Any
) -> OptionsT:
    """With the command line that gives this part of the gate by itself, which its report repeats."""
    values = {each.name: getattr(options, each.name) for each in fields(shared)} | more
    return into(**values | {"command": ["conformance", command, *into(**values).words(into), *rest]})
