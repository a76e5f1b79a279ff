"""Gathers a run's results into its report."""

import importlib.metadata
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from conformance.errors import UsageError
from conformance.programs.prepare import Toolbox
from conformance.registry import Check, Registry
from conformance.report import stack_info, verdict
from conformance.report.compare import compare
from conformance.report.known_failures import KnownFailure
from conformance.report.model import Key, KnownFailureInfo, Outcome, Report, RequirementInfo, Result
from conformance.report.reading import outcomes_of, read_report
from conformance.report.scrub import command_line, publishable
from conformance.stack.options import STACK_OPTIONS, words_of
from conformance.stack.plan import Plan
from conformance.supervisor.protocol import Status


class Tally:
    def __init__(
        self,
        plan: Plan,
        registry: Registry,
        known_failures: Sequence[KnownFailure],
        options: Mapping[str, Any],
        command: Sequence[str],
    ) -> None:
        self.errors: list[str] = []
        self._plan = plan
        self._registry = registry
        self._known_failures = known_failures
        self._options = options
        self._command = command
        self._results: dict[str, Result] = {}
        self._executions: dict[str, dict[str, Outcome]] = defaultdict(dict)
        self._failures_seen = 0
        self._baseline = _read_baseline(Path(options["baseline"])) if options["baseline"] else None
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        self._began = time.monotonic()

    def restart_clock(self) -> None:
        self._began = time.monotonic()

    def add(self, result: Result, execution: str) -> None:
        """If a test reports twice, as when it is repeated or its teardown breaks, the worse stands."""
        self._executions[result.name][execution] = result.outcome
        self._failures_seen += result.outcome in (Outcome.FAILED, Outcome.ERROR)
        earlier = self._results.setdefault(result.name, result)
        if verdict.worst([earlier.outcome, result.outcome]) != earlier.outcome:
            self._results[result.name] = result

    def owe(self, result: Result) -> None:
        """The result of a selected test, unless it has reported one."""
        self._results.setdefault(result.name, result)

    def explains(self, failures: int) -> bool:
        """Whether pytest's failures are all ours, and none is of some other test in the same session."""
        return failures <= self._failures_seen

    def _repeat(self, result: Result) -> str:
        return command_line(["conformance", "run", *words_of(self._options, STACK_OPTIONS), "--only", result.name])

    def report(self, toolbox: Toolbox, status: Status, checks: Sequence[Check]) -> Report:
        plan, order = self._plan, {check.name: position for position, check in enumerate(checks)}
        results = sorted(self._results.values(), key=lambda result: order.get(result.name, len(order)))
        for result in results:
            if result.outcome in (*verdict.BROKEN, Outcome.ERROR):
                result.repeat = self._repeat(result)
            if len(executions := self._executions[result.name]) > 1:
                result.executions = dict(Counter(executions.values()))
        left_out = [check for check in checks if check.name not in self._results and not check.unsupported(plan)]
        deselected = [_key(check) for check in left_out]
        ran = {result.name for result in results if result.seconds}
        variants = [check.case.variant for check in checks if check.name in ran]
        errors = list(dict.fromkeys([*self.errors, *status.errors, *verdict.unstable(results)]))
        complete = verdict.is_complete(results, deselected, errors)
        requirements = self._requirements(results)
        profiles = {id: requirement.profile for id, requirement in self._registry.requirements.items()}
        report = Report(
            schema_version=1,
            verdict=verdict.verdict(results, complete),
            complete=complete,
            profiles=verdict.by_profile(results, deselected, errors, profiles),
            exit_status=verdict.exit_status(results, errors, self._options["strict"], self._options["allow_skips"]),
            strict=self._options["strict"],
            harness=f"batch-conformance {importlib.metadata.version('batch-conformance')}",
            command=command_line(self._command),
            provider=plan.stack.provider,
            started=self._started,
            seconds=round(time.monotonic() - self._began, 1),
            ready_seconds=status.ready_seconds and round(status.ready_seconds, 1),
            components=stack_info.components(plan, toolbox),
            gang_schedulers=stack_info.gang_schedulers(plan),
            deviations=[
                *stack_info.user_deviations(plan),
                *status.deviations,
                *stack_info.variant_deviations(variants),
            ],
            unsupported_pairs=stack_info.unsupported_pairs(plan, toolbox),
            notes=status.notes,
            errors=errors,
            known_failures=self._known_failures_met(results),
            requirements=requirements,
            methods=verdict.by_method(results, requirements),
            results=results,
            deselected=deselected,
            files=[result.history for result in results if result.history],
        )
        if self._baseline is not None:
            report.baseline = compare(self._baseline, outcomes_of(report))
            report.exit_status = verdict.exit_status_against(report.baseline, results, errors)
        return Report.model_validate(publishable(report.model_dump(mode="json"), status.secrets))

    def _requirements(self, results: Sequence[Result]) -> list[RequirementInfo]:
        ids = {result.id for result in results}
        found = (requirement for requirement in self._registry.requirements.values() if requirement.id in ids)
        return [
            RequirementInfo(id=r.id, text=r.text, level=r.level, method=r.method, profile=r.profile, sources=r.sources)
            for r in found
        ]

    def _known_failures_met(self, results: Sequence[Result]) -> list[KnownFailureInfo]:
        met = {(result.known_failure, result.job) for result in results}
        stale = {id for result in results for id in result.stale if (id, result.job) not in met}
        return [
            KnownFailureInfo(**entry.model_dump(include=set(KnownFailureInfo.model_fields)), stale=entry.id in stale)
            for entry in self._known_failures
            if entry.id in stale or any(entry.id == id for id, _ in met)
        ]


def _read_baseline(path: Path) -> dict[str, Outcome]:
    if not isinstance(report := read_report(path), Report):
        raise UsageError(f"--baseline: {path} is a matrix's report; give that of one run")
    return outcomes_of(report)


def _key(check: Check) -> Key:
    requirement = check.requirement
    return Key(
        id=requirement.id,
        job=check.job,
        gang_scheduler=check.gang_scheduler,
        case=check.case.name,
        level=check.case.level,
    )
