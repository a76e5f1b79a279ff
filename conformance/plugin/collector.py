"""Gathers a run's results into its report."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from conformance.execution.protocol import Status
from conformance.judging import exit_status, verdict
from conformance.judging.known_failures import KnownFailure, root_causes
from conformance.judging.law import Law
from conformance.judging.laws import LAWS
from conformance.judging.results import Outcome, Result, key_of
from conformance.judging.verdict import Outcomes, compare
from conformance.plugin.earlier_run import baseline_input, not_asked_for, read_baseline
from conformance.plugin.options import RunOptions
from conformance.plugin.sharding import Shard
from conformance.programs import progress
from conformance.programs.cache import digest
from conformance.programs.prepare import PreparedStack
from conformance.providers.base import provider_of
from conformance.registry import ConformanceTest, Registry
from conformance.report import run_inputs, stack_info
from conformance.report.headline import counted
from conformance.report.model import (
    NOTHING_RAN,
    KnownFailureInfo,
    Report,
    RequirementInfo,
    ShardInfo,
    known_failures_met,
)
from conformance.report.scrub import command_line, described
from conformance.requirements import Requirement
from conformance.stack.options import StackOptions
from conformance.stack.plan import Plan
from conformance.version import name_and_version

UNFINISHED = "the run ended before this test did"
# Those in which the shards of one run may differ.
_OF_ONE_SHARD = ("--shard", "--shard-times", "--side-by-side", "--out", "--pause-on-failure", "--keep-histories")


class ResultCollector:
    """Keeps the worst result of each test, and puts them together with the facts of the stack."""

    def __init__(
        self,
        plan: Plan,
        registry: Registry,
        known_failures: Sequence[KnownFailure],
        options: RunOptions,
        shard: Shard | None = None,
    ) -> None:
        self.errors: list[str] = []
        self._host_skips: set[str] = set()
        self._host_notes: list[str] = []
        self._plan = plan
        self._registry = registry
        self._known_failures = known_failures
        self._options = options
        self._results: dict[str, Result] = {}
        self._executions: dict[str, dict[str, Outcome]] = defaultdict(dict)
        self._failures_seen = 0
        self._shard = shard
        tested = {(job, gang) for job in plan.adapters for gang in plan.gang_schedulers}
        self._baseline = read_baseline(Path(options.baseline), tested, shard) if options.baseline else None
        # Now, since the run may replace its own baseline, and the user may edit a file while it goes on.
        self._inputs = run_inputs.given(plan) | (baseline_input(Path(options.baseline)) if options.baseline else {})
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        self._began = time.monotonic()

    def note_host_limits(self, selected: Sequence[ConformanceTest]) -> None:
        """Says which tests this machine's settings rule out, why, and how to allow them. The report says it again."""
        plan, provider = self._plan, provider_of(self._plan.stack)
        by_reason = defaultdict(list)
        for test in selected:
            reason = None if test.unsupported(plan) else provider.why_cannot_give(plan, test.case.needs)
            if reason:
                by_reason[reason].append(test)
        remedy = provider.host_remedy() if by_reason else None
        if not remedy:
            return
        for reason, tests in by_reason.items():
            topics = ", ".join(sorted({f"{test.requirement.id.partition('.')[0]}.*" for test in tests}))
            note = f"this host cannot run {counted(len(tests), 'test')} of {topics}: {reason}. {remedy}"
            progress.say(f"Note: {note}.")
            self._host_notes.append(note)
            self._host_skips.update(test.name for test in tests)

    def not_passed(self) -> set[str]:
        """The tests whose outcome, or that of a law in them, may be worse than on another build."""
        ended = (result for result in self._results.values() if result.message != UNFINISHED)
        return {result.test_name for result in ended if result.outcome != Outcome.PASSED}

    def compare_with(self, baseline: Outcomes, commits: Mapping[str, str]) -> None:
        self._baseline = baseline
        self._inputs["the baseline"] = digest(sorted(commits.items()))

    def restart_clock(self) -> None:
        self._began = time.monotonic()

    def add(self, result: Result, execution: str) -> None:
        """If a test reports twice, as when it is repeated or its teardown breaks, the worse stands."""
        if execution in self._executions[result.name] and result.outcome == Outcome.ERROR:
            self.errors.append(f"{result.name}: {result.message}")  # a failure would outrank it, and so hide it
        self._executions[result.name][execution] = result.outcome
        self._failures_seen += result.outcome in (Outcome.FAILED, Outcome.ERROR)
        earlier = self._results.setdefault(result.name, result)
        if verdict.worst([earlier.outcome, result.outcome]) != earlier.outcome:
            self._results[result.name] = result

    def add_if_missing(self, result: Result) -> None:
        """The result of a selected test, unless it has reported one."""
        self._results.setdefault(result.name, result)

    def accounts_for(self, failures: int) -> bool:
        """Whether pytest's failures are all ours, and none is of some other test in the same session."""
        return failures <= self._failures_seen

    def repeat_words(self, result: Result) -> list[str]:
        return ["conformance", "run", *self._options.words(StackOptions), "--only", result.test_name]

    def report(self, prepared: PreparedStack, status: Status, tests: Sequence[ConformanceTest]) -> Report:
        """It still has secrets and the machine's paths."""
        plan, order = self._plan, {test.name: position for position, test in enumerate(tests)}
        results = sorted(self._results.values(), key=lambda result: order.get(result.test_name, len(order)))
        for result in results:
            if result.outcome in (*verdict.BROKEN, Outcome.ERROR):
                result.repeat = command_line(self.repeat_words(result))
            if len(executions := self._executions[result.name]) > 1 and result.name == result.test_name:
                result.executions = dict(Counter(executions.values()))
            avoided_by = {}
            for entry in self._known_failures:
                causes = stack_info.what_may_avoid(entry, result, plan) if entry.id in result.stale else []
                if causes:
                    avoided_by[entry.id] = causes
            result.avoided_by = avoided_by or None
        left_out = [test for test in tests if test.name not in self._results and not test.unsupported(plan)]
        deselected = [key_of(test) for test in left_out]
        ran = {result.name for result in results if result.seconds}
        variants = [test.case.variant for test in tests if test.name in ran]
        errors = self._run_errors(results, status)
        unselected = (order.keys() - self._results.keys()) | not_asked_for(self._baseline, self._options.only)
        outcomes = Outcomes({result.name: result for result in results}, bool(errors), frozenset(unselected))
        complete = verdict.is_complete(results, deselected, errors)
        promises: list[Requirement | Law] = [*self._registry.requirements.values(), *LAWS.values()]
        reported = {result.id for result in results}
        requirements = [RequirementInfo.of(promise) for promise in promises if promise.id in reported]
        profiles = {promise.id: promise.profile for promise in promises}
        return Report(
            schema_version=1,
            verdict=verdict.verdict(results, complete),
            complete=complete,
            profiles=verdict.by_profile(results, deselected, errors, profiles),
            exit_status=exit_status.of_run(
                outcomes,
                self._baseline,
                strict=self._options.strict,
                allow_skips=self._options.allow_skips,
                host_skips=self._host_skips if self._options.allow_host_skips else (),
            ),
            baseline=compare(self._baseline, outcomes) if self._baseline else None,
            strict=self._options.strict,
            harness=name_and_version(),
            command=command_line(self._options.command),
            shard=self._shard_info(self._shard, profiles) if self._shard else None,
            inputs=self._inputs | run_inputs.built(plan, prepared),
            provider=plan.stack.provider,
            started=self._started,
            seconds=round(time.monotonic() - self._began, 1),
            ready_seconds=status.ready_seconds and round(status.ready_seconds, 1),
            components=stack_info.components(plan, prepared),
            gang_schedulers=stack_info.gang_schedulers(plan),
            deviations=[
                *stack_info.user_deviations(plan),
                *status.deviations,
                *stack_info.workaround_deviations(plan, prepared, self._known_failures),
                *stack_info.variant_deviations(variants),
            ],
            unsupported_pairs=stack_info.unsupported_pairs(plan, prepared),
            notes=[*status.notes, *self._host_notes, *([] if verdict.has_evidence(results) else [NOTHING_RAN])],
            errors=errors,
            known_failures=known_failures_met(map(KnownFailureInfo.of, root_causes(self._known_failures)), results),
            requirements=requirements,
            methods=verdict.by_method(results, {info.id: info.method for info in requirements}),
            results=results,
            deselected=deselected,
            files=[result.history for result in results if result.history],
        )

    def _run_errors(self, results: Sequence[Result], status: Status) -> list[str]:
        errors = [*self.errors, *status.errors, *verdict.unstable(results)]
        if not errors and any(result.message == UNFINISHED for result in results):
            errors.append("the run ended before all its tests did")
        return list(dict.fromkeys(errors))

    def _shard_info(self, shard: Shard, profiles: dict[str, str]) -> ShardInfo:
        words = self._options.words(RunOptions, without=_OF_ONE_SHARD)
        return ShardInfo(
            index=shard.index,
            count=shard.count,
            command=described(["conformance", "run", *words]),
            allow_skips=self._options.allow_skips,
            tests=shard.tests,
            profiles=profiles,
        )
