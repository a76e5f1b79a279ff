"""One `conformance explore`, from its options to its exit status. Each search has a subclass."""

import contextlib
import gc
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from conformance.errors import HarnessError
from conformance.execution import stacks
from conformance.explore.comparing.accepted import read_accepted
from conformance.explore.comparing.comparison import Comparison, Difference
from conformance.explore.comparing.other_build import OtherBuild, OtherBuildChoice
from conformance.explore.findings import Finding
from conformance.explore.options import ExploreOptions, OtherBuildOptions
from conformance.explore.output import (
    LAYOUT,
    PAGE,
    REPORT,
    ComparisonInfo,
    Exploration,
    conclude,
    save,
    save_differences,
)
from conformance.explore.scripts import Replay
from conformance.judging.known_failures import load_known_failures
from conformance.programs import progress
from conformance.programs.prepare import PreparedStack
from conformance.providers.base import provider_of
from conformance.registry import load_registry
from conformance.report import measuring, own_files, stack_info
from conformance.report.coverage import COVERAGE_FILES
from conformance.report.folder import ReportFolder
from conformance.report.scrub import command_line, printable, shown
from conformance.report.secrets import secrets_of
from conformance.stack.coverage import measure_coverage
from conformance.stack.options import StackOptions
from conformance.stack.plan import Plan, resolve
from conformance.stack.spec import StackFile

_STEPS_SHOWN = 12
# The histories are many small objects, and each collection stops all threads.
_OBJECTS_PER_COLLECTION = 20_000


class Session(ABC):
    """Starts the stack, runs a search or the replays, and prints what they found."""

    def __init__(self, options: ExploreOptions, replays: Sequence[Replay]) -> None:
        """Checks all that can be checked without a network."""
        self._options = options
        self._seed = secrets.randbelow(10**6) if options.seed is None else options.seed
        self._replays = replays
        self._ended: float | None = None
        self._make_plan()
        self._accepted = read_accepted(options.accept)
        self._other: OtherBuild | None = None

    def _make_plan(self) -> None:
        options = self._options
        self._plan = self._checked_plan()
        self._choice = OtherBuildChoice(options, self._plan, self._resolve) if options.has_other_build else None
        if options.coverage:
            measure_coverage(self._plan, has_base=options.has_other_build)
        self._known = load_known_failures(self._plan, load_registry(self._plan.stack.suites))

    def _aim_at(self, other: OtherBuild) -> bool:
        """Whether what has changed since that build calls for another plan."""
        return False

    @abstractmethod
    def _checked_plan(self) -> Plan: ...

    def _resolve(self, stack: StackFile) -> Plan:
        return resolve(stack, with_jobs=bool(self._plan.adapters))

    @abstractmethod
    def _work(self, prepared: PreparedStack) -> None:
        """Plays the replays or searches, and saves the report."""

    @abstractmethod
    def _save(self) -> None: ...

    def run(self) -> int:
        with contextlib.ExitStack() as ending:
            return self._run(ending)

    def _run(self, ending: contextlib.ExitStack) -> int:
        self._folder = folder = ReportFolder(self._options.out)
        folder.claim()
        folder.refuse_others(LAYOUT, measuring.expected_files(self._plan))
        stacks.clear_abandoned()
        self._other = ending.enter_context(self._choice.ready()) if self._choice else None
        if self._other and self._aim_at(self._other):
            self._make_plan()
            self._other = ending.enter_context(self._choice.ready()) if self._choice else None
        ending.enter_context(measuring.keeping_counters(self._plan))
        measuring.announce_gaps(self._plan)
        prepared = provider_of(self._plan.stack).get_ready(self._plan)
        measuring.prepare_to_read(self._plan)
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        components = stack_info.components(self._plan, prepared)
        command = command_line(self._options.command)
        self._report = Exploration(schema_version=1, command=command, seed=self._seed, components=components)
        if other := self._other:
            fail_fast = self._options.fail_fast and self._options.strict
            self._comparison = Comparison(other.name, self._accepted, self._on_difference, fail_fast)
            self._report.comparison = ComparisonInfo(name=other.name, components=other.components)
        own_files.remove(folder.path, [REPORT, PAGE, *COVERAGE_FILES])  # earlier findings stay, to be replayed
        self._work(prepared)
        self._add_coverage()
        if self._other:
            if not self._comparison.scripts and not self._report.errors:
                self._report.errors.append(
                    f"no script was played on both builds, so nothing is known of {self._other.name}"
                )
            self._save()
        folder.release()
        return conclude(self._report, folder.path, bool(self._replays), self._options.strict)

    @contextlib.contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except (HarnessError, KeyboardInterrupt) as error:
            self._report.errors.append(str(error) or "the search was interrupted")

    def _play_replays(self, replay: Callable[[Any, int], bool], missed: Mapping[str, str]) -> None:
        """`replay` says whether a script broke anything. `missed` then has why it was not played whole."""
        for each in self._replays:
            if replay(each.script, self._options.repeat or 1):
                continue
            if why := missed.get(each.script.key):
                self._report.errors.append(f"{shown(each.path)} was not played whole: {why}")
            else:
                print(f"{each.path}: every law held.")

    def _seconds_since(self, began: float) -> float:
        return round((self._ended or time.monotonic()) - began, 1)

    def _announce_search(self) -> None:
        progress.say(f"Searching for {progress.duration(self._options.budget)}, with --seed {self._seed}.")

    def _add_coverage(self) -> None:
        """Once every stack has stopped."""
        self._ended = time.monotonic()
        if measurement := measuring.measure(
            self._plan, self._report.errors, self._other.changes if self._other else {}
        ):
            self._report.coverage = measurement.coverage
            self._folder.add_coverage(measurement)
        if self._options.coverage:
            self._save()

    def _write(self, findings: Sequence[Finding[Any]], stack_secrets: list[str]) -> None:
        hidden = [*stack_secrets, *secrets_of(self._plan)]
        words = self._options.words(StackOptions)
        if compared := self._report.comparison:
            comparison = self._comparison
            compared.scripts, compared.facts = comparison.scripts, comparison.facts
            compared.masked, compared.not_followed_up = dict(comparison.masked), comparison.not_followed_up
            both = [*words, *self._options.words(OtherBuildOptions)]
            save_differences(self._folder.path, self._report, list(comparison.differences), both, hidden)
        save(self._folder.path, self._report, findings, words, hidden)

    def _on_difference(self, difference: Difference[Any]) -> None:
        if not difference.accepted:
            self._print(f"Difference: {difference.summary}", difference.script.describe_steps())

    def _in_hand(self) -> str:
        """For the line of progress: what has been seen, and is no finding yet."""
        return ""

    def _on_change(self, finding: Finding[Any] | None) -> None:
        self._save()
        report = self._report
        if finding is None:
            steps = f", {report.steps} steps judged" if report.steps else ""
            differences = f", {len(report.differences)} differences" if report.comparison else ""
            found = f"{len(report.findings)} findings{differences}{self._in_hand()}"
            progress.say(f"{report.seconds:4.0f} s: {report.scripts} scripts played{steps}, {found}")
            return
        seen = finding.observation
        title = f"Known failure {seen.known.id}" if seen.known else "Finding"
        if not finding.confirmed and not self._replays:
            title = f"Unconfirmed {title[0].lower()}{title[1:]}"
        where = {"new": ", new", "both": ", on both builds", None: ""}[finding.against]
        shown = [] if finding.against == "both" else seen.script.describe_steps()
        self._print(f"{title}{where}: {seen.violations[0].title} ({finding.frequency})", shown)

    def _print(self, title: str, steps: list[str]) -> None:
        shown = steps if len(steps) <= _STEPS_SHOWN else [f"{len(steps)} steps, ending in: {steps[-1]}"]
        print(printable("\n  ".join([title, *shown])), flush=True)
