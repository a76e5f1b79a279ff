"""One `conformance explore`, from its options to its exit status."""

import contextlib
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from conformance.errors import HarnessError, UsageError
from conformance.execution import stacks
from conformance.execution.stacks import Stack, open_stack
from conformance.explore.findings import Finding
from conformance.explore.options import Area, ExploreOptions
from conformance.explore.output import LAYOUT, PAGE, REPORT, Exploration, conclude, save
from conformance.explore.queues.gates import Gates
from conformance.explore.queues.rota import WITH_JOBS, Features, Rota
from conformance.explore.queues.runner import QueueRunner
from conformance.explore.queues.search import QueueSearch
from conformance.explore.races import RaceRunner, RaceSearch
from conformance.explore.scripts import Replay
from conformance.explore.search import ScriptRunner, Search
from conformance.judging.known_failures import load_known_failures
from conformance.judging.queue_decisions import PREEMPTING
from conformance.programs import progress
from conformance.programs.prepare import PreparedStack, cores
from conformance.providers.base import provider_of
from conformance.registry import load_registry
from conformance.report import measuring, own_files, stack_info
from conformance.report.coverage import COVERAGE_FILES
from conformance.report.folder import ReportFolder
from conformance.report.scrub import command_line, printable, shown
from conformance.report.secrets import secrets_of
from conformance.scenario.queue_script import QueueScript, Setup
from conformance.scenario.script import Script
from conformance.stack.coverage import measure_coverage
from conformance.stack.options import StackOptions
from conformance.stack.plan import Plan, resolve
from conformance.stack.spec import Capability
from conformance.stack.variant import BEHIND_PROXY, DEFAULT, Setting

# More would keep the controllers so busy that a slow one passes for a stuck one.
_SCRIPTS_PER_CORE, _MAX_SCRIPTS = 3, 24
# A script with a fault spends much of its time waiting for its company, and for quiet.
_RACES_PER_CORE = 8
# A tree waits for most of each step, because Kueue gathers its retries and its statuses for a second.
_TREES_PER_CORE, _MAX_TREES = 7, 64
_STEPS_SHOWN = 12
# Kubernetes itself runs these, so a search of queues builds no operator unless it is asked to.
_BUILT_IN_KINDS = ("job", "statefulset", "podgroup", "deployment", "pod")


class Session(ABC):
    """Starts the stack, runs a search or the replays, and prints what they found."""

    def __init__(self, options: ExploreOptions, replays: Sequence[Replay]) -> None:
        """Checks all that can be checked without a network."""
        self._options = options
        self._seed = secrets.randbelow(10**6) if options.seed is None else options.seed
        self._replays = replays
        self._ended: float | None = None
        self._plan = self._checked_plan()
        if options.coverage:
            measure_coverage(self._plan)
        self._known = load_known_failures(self._plan, load_registry(self._plan.stack.suites))

    @abstractmethod
    def _checked_plan(self) -> Plan: ...

    @abstractmethod
    def _work(self, prepared: PreparedStack) -> None:
        """Plays the replays or searches, and saves the report."""

    @abstractmethod
    def _save(self) -> None: ...

    def run(self) -> int:
        with measuring.keeping_counters(self._plan):
            return self._run()

    def _run(self) -> int:
        self._folder = folder = ReportFolder(self._options.out)
        folder.claim()
        folder.refuse_others(LAYOUT, measuring.expected_files(self._plan))
        stacks.clear_abandoned()
        measuring.announce_gaps(self._plan)
        prepared = provider_of(self._plan.stack).get_ready(self._plan)
        components = stack_info.components(self._plan, prepared)
        command = command_line(self._options.command)
        self._report = Exploration(schema_version=1, command=command, seed=self._seed, components=components)
        own_files.remove(folder.path, [REPORT, PAGE, *COVERAGE_FILES])  # earlier findings stay, to be replayed
        self._work(prepared)
        self._add_coverage()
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
        if measurement := measuring.measure(self._plan, self._report.errors):
            self._report.coverage = measurement.coverage
            self._folder.add_coverage(measurement)
        if self._options.coverage:
            self._save()

    def _write(self, findings: Sequence[Finding[Any]], stack_secrets: list[str]) -> None:
        hidden = [*stack_secrets, *secrets_of(self._plan)]
        save(self._folder.path, self._report, findings, self._options.words(StackOptions), hidden)

    def _in_hand(self) -> str:
        """For the line of progress: what has been seen, and is no finding yet."""
        return ""

    def _on_change(self, finding: Finding[Any] | None) -> None:
        self._save()
        report = self._report
        if finding is None:
            steps = f", {report.steps} steps judged" if report.steps else ""
            found = f"{len(report.findings)} findings{self._in_hand()}"
            progress.say(f"{report.seconds:4.0f} s: {report.scripts} scripts played{steps}, {found}")
            return
        seen = finding.observation
        title = f"Known failure {seen.known.id}" if seen.known else "Finding"
        if not finding.confirmed and not self._replays:
            title = f"Unconfirmed {title[0].lower()}{title[1:]}"
        steps_shown = seen.script.describe_steps()
        if len(steps_shown) > _STEPS_SHOWN:
            steps_shown = [f"{len(steps_shown)} steps, ending in: {steps_shown[-1]}"]
        lines = [f"{title}: {seen.violations[0].title} ({finding.frequency})", *steps_shown]
        print(printable("\n  ".join(lines)), flush=True)


class JobSession(Session):
    """The search of what is done to jobs, or that for races."""

    def _checked_plan(self) -> Plan:
        options = self._options
        scripts = [replay.script for replay in self._replays if isinstance(replay.script, Script)]
        roles = tuple(dict.fromkeys(options.role or BEHIND_PROXY.proxied))
        if not options.races:
            roles = tuple(sorted({script.fault.role for script in scripts if script.fault}))
        self._variant = replace(BEHIND_PROXY, proxied=roles) if roles else DEFAULT
        if not options.stack:
            jobs = options.job or sorted({script.job for script in scripts})
            gang_schedulers = options.gang_scheduler or sorted({script.gang_scheduler for script in scripts})
            options = replace(options, job=jobs, gang_scheduler=gang_schedulers)
        plan = resolve(options.stack_file())
        if not plan.provider.owns_cluster:
            raise UsageError("explore needs a cluster of its own; use --provider local or kind")
        if options.races and Capability.PROXY not in plan.provider.capabilities:
            raise UsageError("--races is for --provider local")
        for replay in self._replays:
            replay.check(plan)
        return plan

    def _work(self, prepared: PreparedStack) -> None:
        first, report = Setting(next(iter(self._plan.gang_schedulers)), self._variant), self._report
        with (
            open_stack(self._plan, prepared, self._known, first) as stack,
            contextlib.closing(self._new_runner(stack)) as self._runner,
        ):
            stack.lease(first, True)
            if self._options.races and isinstance(self._runner, RaceRunner):
                self._search: Search = RaceSearch(self._runner, self._on_change, self._options)
            else:
                self._search = Search(self._runner, self._on_change)
            with self._noting_errors():
                self._play()
            self._runner.close()
            self._search.record_the_rest()
            # A controller may end over the clean-up of the last script.
            report.errors = list(dict.fromkeys([*report.errors, *stack.finish().errors]))
            self._save()

    def _new_runner(self, stack: Stack) -> ScriptRunner:
        runner, per_core = (RaceRunner, _RACES_PER_CORE) if self._variant.proxied else (ScriptRunner, _SCRIPTS_PER_CORE)
        return runner(stack, min(cores() * per_core, _MAX_SCRIPTS), self._variant)

    def _play(self) -> None:
        runner = self._runner
        if self._replays:
            self._play_replays(self._search.replay, runner.missed)
            return
        self._announce_search()
        self._search.explore(self._seed, self._options.budget, self._options.fail_fast)
        if not runner.any_held and not self._search.findings:
            why = next(iter(runner.missed.values()), "the budget ran out")
            self._report.errors.append(f"no script was played whole: {why}")

    def _save(self) -> None:
        report = self._report
        report.seconds, report.scripts = self._seconds_since(self._search.began), self._runner.played
        if isinstance(self._search, RaceSearch):
            report.races = self._search.tallies()
        self._write(self._search.findings, self._runner.secrets)


class QueueSession(Session):
    """The search of trees of queues."""

    def _checked_plan(self) -> Plan:
        options = self._options
        self._areas = list(dict.fromkeys(options.area or get_args(Area)))
        kinds = sorted({replay.script.job for replay in self._replays if replay.script.job})
        has_jobs = bool(kinds if self._replays else set(self._areas) & set(WITH_JOBS))
        for flag, given in (("--job", options.job), ("--gang-scheduler", options.gang_scheduler)):
            if given and not has_jobs:
                raise UsageError(f"these trees have bare Workloads and no jobs, so they take no {flag}")
        stack = options.stack_file()
        if has_jobs:
            stack.jobs, stack.gang_schedulers = (
                stack.jobs or kinds or [*_BUILT_IN_KINDS],
                stack.gang_schedulers or ["none"],
            )
        plan = resolve(stack, with_jobs=has_jobs)
        for replay in self._replays:
            replay.check(plan)
        if Capability.RESTARTS not in plan.provider.capabilities:
            raise UsageError("a tree of queues is played on --provider local, where Kueue can be restarted")
        return plan

    def _work(self, prepared: PreparedStack) -> None:
        def new_runner(setup: Setup, restarts: bool) -> QueueRunner:
            plan = self._plan if setup.has_jobs else self._plan.without_jobs()
            return QueueRunner(plan, partial(open_stack, plan, prepared, self._known, pristine=True), setup, restarts)

        self._notes: list[str] = []

        self._search = search = QueueSearch(new_runner, self._plan.timeouts, self._on_change)
        with contextlib.closing(search), self._noting_errors():
            if self._replays:
                self._play_replays(search.replay, search.missed)
            else:
                self._explore(prepared)
        self._report.errors = list(dict.fromkeys([*self._report.errors, *search.errors]))
        self._save()

    def _in_hand(self) -> str:
        symptoms = dict.fromkeys(self._search.in_hand)
        return f"; replaying and shrinking: {'; '.join(symptoms)}" if symptoms else ""

    def _explore(self, prepared: PreparedStack) -> None:
        options, search = self._options, self._search
        self._report.shard = str(options.shard) if options.shard else None
        kueue = self._plan.parts["kueue"]
        users_own = self._plan.config(kueue, "kueue", {}, self._plan.default_setting).get("featureGates") or {}
        features = Features.of(self._plan, Gates(prepared["kueue"].programs.get("kueue"), users_own))
        rota = Rota(f"{self._seed}/{options.shard or ''}", self._areas, options.budget, features)
        left_out = [f"the area {area} is left out: {why}" for area, why in rota.left_out.items()]
        # An area that the user has named must not pass for searched.
        (self._report.errors if options.area else self._notes).extend(left_out)
        if not rota.areas:
            return
        self._announce_search()
        width = min(cores() * _TREES_PER_CORE, _MAX_TREES)
        search.explore(self._seed, rota, options.budget, width, options.shard, options.fail_fast)
        if unreached := [area for area in rota.areas if not search.reached[f"area {area}"]]:
            self._notes.append(f"the search ended before it had judged a step of {', '.join(unreached)}")
        has_failed = any(each.confirmed and not each.observation.known for each in search.findings)
        if not search.reached[PREEMPTING] and not has_failed:
            self._report.errors.append(
                f"Kueue preempted nothing in {search.steps} steps, so they show too little; raise --budget"
            )

    def _save(self) -> None:
        report, search = self._report, self._search
        report.seconds, report.scripts = self._seconds_since(search.began), search.scripts
        report.steps, report.reached = search.steps, dict(sorted(search.reached.items()))
        report.notes = [*self._notes, *search.notes]
        self._write(search.findings, search.secrets)


def session_for(options: ExploreOptions) -> Session:
    replays = [Replay(Path(path)) for path in options.replay]
    of_queues = [replay for replay in replays if isinstance(replay.script, QueueScript)]
    if (options.queues or of_queues) and len(of_queues) < len(replays):
        other = next(replay for replay in replays if replay not in of_queues)
        raise UsageError(f"{other.path} is about a job, and not about a tree of queues; replay it by itself")
    return (QueueSession if options.queues or of_queues else JobSession)(options, replays)
