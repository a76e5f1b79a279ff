"""One run, from its options to its report. It knows nothing of pytest, whose hooks in controller.py drive it."""

import contextlib
import secrets
import shutil
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from conformance.errors import HarnessError
from conformance.execution import stacks
from conformance.execution.protocol import Status
from conformance.execution.requirement_test import result_without_running
from conformance.execution.stacks import OpenStack, open_stack
from conformance.judging import exit_status
from conformance.judging.known_failures import load_known_failures
from conformance.judging.results import Outcome, key_of, result_for
from conformance.judging.verdict import Outcomes
from conformance.plugin import base_run, earlier_run, scheduling
from conformance.plugin.collector import UNFINISHED, ResultCollector
from conformance.plugin.options import RunCommandOptions, RunConfig, RunOptions, RunTarget
from conformance.programs import progress
from conformance.programs.base_commits import BaseCommits
from conformance.programs.go_changes import changed_functions
from conformance.programs.prepare import PreparedStack, cores
from conformance.providers import pidfiles
from conformance.providers.base import WORKERS, provider_of
from conformance.registry import ConformanceTest, conformance_tests, load_registry, select
from conformance.report import measuring, stack_info
from conformance.report.coverage import Measurement
from conformance.report.folder import RUN, ReportFolder, history_file
from conformance.report.model import Report
from conformance.report.scrub import command_line, publishable, without_credentials
from conformance.report.secrets import secrets_of
from conformance.scenario.adapter import adapter_for
from conformance.stack.coverage import measure_coverage


class Run:
    """Selects the tests, gets the programs and the stack, and writes the report."""

    def __init__(self, options: RunOptions) -> None:
        """Checks all that can be checked without a network."""
        failed = earlier_run.read_failed(Path(options.failed), options.strict) if options.failed else []
        if failed:
            options = earlier_run.with_kinds_of(failed, options)
        stack = options.stack_file()
        self.plan = plan = provider_of(stack).plan_for(stack)
        ref = options.baseline_ref if isinstance(options, RunCommandOptions) else None
        if options.coverage:
            measure_coverage(plan, has_base=bool(ref))
        for adapter in plan.adapters.values():
            adapter_for(adapter)
        if options.failed:
            earlier_run.check_same_inputs(Path(options.failed), failed, plan, options)
        scheduling.check_side_by_side(options.side_by_side or 1, plan)

        self.registry = load_registry(plan.stack.suites)
        self.tests = {test.name: test for test in conformance_tests(self.registry.cases, plan)}
        self.selected = select(list(self.tests.values()), options.only, options.profile)
        if failed:
            self.selected = earlier_run.only_failed(self.selected, failed, bool(options.only or options.profile))
        shard = earlier_run.read_shard(options, self.selected, plan)
        if shard:
            self.selected = [test for test in self.selected if not shard.leaves_out(test.name)]

        known_failures = load_known_failures(plan, self.registry)
        self._base = BaseCommits(plan, ref) if ref else None
        self.folder = ReportFolder(options.out)
        self.collector = ResultCollector(plan, self.registry, known_failures, options, shard)
        self.stack: OpenStack | None = None
        self.stack_count = 1
        self._ending = contextlib.ExitStack()
        self.report: Report | None = None
        """With this machine's paths, for the terminal."""
        self._prepared: PreparedStack = {}
        self._secrets = secrets_of(plan)
        self._ending.enter_context(measuring.keeping_counters(plan))  # before workers get their copy of the plan
        names = frozenset(test.name for test in self.selected)
        self.config = RunConfig(options, plan, names, known_failures, secrets.token_hex(4), pidfiles.new_directory())

    def runnable(self, tests: Sequence[ConformanceTest]) -> list[ConformanceTest]:
        return [test for test in tests if not result_without_running(test, self.plan)]

    def most_workers(self) -> int:
        """How many tests at a time the run's stacks can bear."""
        count = self.config.options.side_by_side or scheduling.stacks_for(self.plan, self.runnable(self.selected))
        return max(self.plan.workers(cores()), (1 if stacks.warm() else count) * scheduling.workers_each(self.plan))

    def stacks_for(self, tests: Sequence[ConformanceTest], workers: int) -> int:
        if self.config.options.side_by_side:
            return min(self.config.options.side_by_side, workers)
        with_enough_workers = max(1, workers // scheduling.workers_each(self.plan))
        return min(scheduling.stacks_for(self.plan, self.runnable(tests)), with_enough_workers)

    def prepare(self) -> None:
        """Claims the report's folder, and fetches or builds the programs."""
        self.folder.claim()
        self.folder.refuse_others(RUN, self._expected_files())
        stacks.clear_abandoned()
        self.collector.note_host_limits(self.selected)
        measuring.announce_gaps(self.plan)
        self._prepared = provider_of(self.plan.stack).get_ready(self.plan)
        for pair in stack_info.unsupported_pairs(self.plan, self._prepared):
            progress.say(f"Unsupported pair: {pair}.")
        if self._base:
            ReportFolder(str(self.folder.path / base_run.FOLDER)).remove_previous()
        self.folder.remove_previous()
        self.collector.restart_clock()

    def _expected_files(self) -> list[str]:
        files = ["logs/supervisor.log", "logs/kind.log", history_file("always.*"), *measuring.expected_files(self.plan)]
        for part in self.plan.parts.values():
            for program in part.programs:
                for name in (program, *(f"{cluster}-{program}" for cluster in WORKERS)):
                    files += [f"logs/{name}.log", f"logs/stack-[0-9]-{name}.log"]
        for test in self.runnable(self.selected):
            files += [history_file(test.name, turn) for turn in range(1, self.config.options.repeat + 1)]
        return files

    def start_stack(self, tests: Sequence[ConformanceTest], workers: int) -> None:
        """Does not wait until the stack is ready: each test's lease does."""
        settings = [test.setting for test in self.runnable(tests)]
        if not settings:
            return
        count = self.stacks_for(tests, workers)
        first = min(settings, key=lambda setting: scheduling.turn_of(setting, 0, count))
        run, directory = self.config.run, self.config.directory
        opening = open_stack(self.plan, self._prepared, first=first, count=count, run=run, directory=directory)
        self.stack = stack = self._ending.enter_context(opening)
        is_own = stack.process is not None
        self.stack_count = count if is_own else 1
        target = RunTarget(stack.supervisor.directory, is_own, dict(stack.builds), self.folder.path, self.stack_count)
        if "kubernetes" in self._prepared:
            target.kubectl = self._prepared["kubernetes"].programs.get("kubectl", target.kubectl)
        target.save(self.config.directory)

    def finish(
        self, expected: Sequence[ConformanceTest], has_failures: bool, allure_folder: str | None, is_interrupted: bool
    ) -> Report:
        """Stops the stack and writes the report, in which every expected test has a result."""
        status = self.stack.finish(has_failures) if self.stack else Status([], [], [], [], None)
        for test in expected:
            unfinished = result_for(key_of(test), Outcome.SKIPPED, UNFINISHED)
            self.collector.add_if_missing(result_without_running(test, self.plan) or unfinished)
        changes = self._ask_the_base(self._base, is_interrupted) if self._base else {}
        measurement = measuring.measure(self.plan, self.collector.errors, changes)
        collected = self.collector.report(self._prepared, status, list(self.tests.values()))
        collected.coverage = measurement.coverage if measurement else None
        data = collected.model_dump(mode="json")
        hidden = [*status.secrets, *self._secrets]
        self.report = report = Report.model_validate(publishable(data, hidden, keep_paths=True))
        try:
            self._write(Report.model_validate(publishable(data, hidden)), measurement, hidden, allure_folder)
        except OSError as error:
            report.errors.append(f"cannot write the report: {error}")
            report.exit_status = report.exit_status or exit_status.UNPROVEN
        for result in report.results:
            if result.repeat:
                result.repeat = without_credentials(command_line(self.collector.repeat_words(result), keep_paths=True))
        return report

    def _ask_the_base(self, base: BaseCommits, is_interrupted: bool) -> measuring.Changes:
        """A test that has passed cannot have got worse, and one that this stack cannot run did not run there either."""
        options, not_passed, changes = self.config.options, self.collector.not_passed(), {}
        assert isinstance(options, RunCommandOptions)
        tests = [test.name for test in self.runnable(self.selected) if test.name in not_passed]
        self.collector.compare_with(Outcomes({}, broke_off=bool(tests)), base.commits)
        if is_interrupted or not (tests or self.plan.counters):
            return {}
        try:
            with handling_interrupts(signal.default_int_handler), base.exported() as folders:
                for part in (self.plan.parts[name] for name in folders):
                    if part.checkout and part.measured:
                        changes[part.name] = changed_functions(part.checkout, folders[part.name])
                outcomes = base_run.run_on_base(options, folders, tests, self.folder.path / base_run.FOLDER)
            self.collector.compare_with(outcomes, base.commits)
        except (HarnessError, KeyboardInterrupt) as error:
            self.collector.errors.append(str(error) or "the run of the baseline was interrupted")
        return changes

    def _write(
        self, report: Report, measurement: Measurement | None, hidden: list[str], allure_folder: str | None
    ) -> None:
        report.files += self.folder.add_coverage(measurement)
        if self.stack:
            report.files += self.folder.add_logs(self.stack.logs, self.stack.log_offsets, hidden)
        self.folder.add_report(report)
        if allure_folder:
            from conformance.report.allure import write_environment

            with contextlib.suppress(FileExistsError):  # the user's own file stays
                write_environment(Path(allure_folder), report.components)

    def close(self) -> None:
        with ignoring_interrupts():
            self._ending.close()
            shutil.rmtree(self.config.directory, ignore_errors=True)
            self.folder.release()


@contextlib.contextmanager
def handling_interrupts(handler: Callable[..., None]) -> Iterator[None]:
    """Ctrl-C and SIGTERM. Python lets only the main thread set handlers."""
    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield


def ignoring_interrupts() -> contextlib.AbstractContextManager[None]:
    """A second Ctrl-C must not cut the clean-up short."""
    return handling_interrupts(lambda *_: None)
