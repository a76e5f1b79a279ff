"""One `conformance explore` of what is done to jobs, or for races."""

import contextlib
import secrets
from dataclasses import replace
from functools import partial

from conformance.errors import UsageError
from conformance.execution.stacks import Stack, open_stack
from conformance.explore.comparing.jobs import ComparingSearch, StacksOfBothBuilds
from conformance.explore.comparing.other_build import OtherBuild
from conformance.explore.races import RaceRunner, RaceSearch
from conformance.explore.search import ScriptRunner, Search
from conformance.explore.session import Session
from conformance.programs.prepare import PreparedStack, builds, cores
from conformance.providers.base import provider_of
from conformance.report import measuring
from conformance.scenario.script import Script
from conformance.stack.plan import Plan, resolve
from conformance.stack.spec import Capability
from conformance.stack.variant import BEHIND_PROXY, DEFAULT, Setting

# More would keep the controllers so busy that a slow one passes for a stuck one.
_SCRIPTS_PER_CORE, _MAX_SCRIPTS = 3, 24
# A script with a fault spends much of its time waiting for its company, and for quiet.
_RACES_PER_CORE = 8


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
        if roles and options.has_other_build:
            raise UsageError("a replay with a fault is compared with no other build; play it on each with --use")
        for replay in self._replays:
            replay.check(plan)
        return plan

    def _work(self, prepared: PreparedStack) -> None:
        first, report = Setting(next(iter(self._plan.gang_schedulers)), self._variant), self._report
        if self._other:
            self._compare(prepared, self._other, first)
            return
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

    def _compare(self, prepared: PreparedStack, other: OtherBuild, first: Setting) -> None:
        sides = (self._plan, prepared, self._known), (other.plan, other.prepared, other.known_failures)
        one_at_a_time = bool(provider_of(self._plan.stack).why_only_one_stack(self._plan))
        openers = [partial(open_stack, *side, first) for side in sides]
        with contextlib.ExitStack() as ending:
            both = ending.enter_context(contextlib.closing(StacksOfBothBuilds(openers, one_at_a_time)))
            runners = []
            for build, (plan, programs, known) in enumerate(sides):
                stack = Stack(plan, secrets.token_hex(4), partial(both.lease, build), known, builds(plan, programs))
                ending.callback(stack.close)
                runners.append(ending.enter_context(contextlib.closing(self._new_runner(stack))))
            both.start(first)
            self._runner, self._other_runner = runners
            is_steered = self._plan.counters and other.changed_functions
            hits = partial(measuring.hits_on_changes, self._plan, other.changes) if is_steered else None
            self._search = ComparingSearch(
                (runners[0], runners[1]), self._on_change, self._comparison, one_at_a_time, hits
            )
            with self._noting_errors():
                self._play()
        self._search.record_the_rest()
        self._report.errors = list(dict.fromkeys([*self._report.errors, *both.errors]))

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
        self._write(
            self._search.findings, [*self._runner.secrets, *(self._other_runner.secrets if self._other else [])]
        )
