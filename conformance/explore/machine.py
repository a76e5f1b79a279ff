"""The state machine from which Hypothesis draws scripts.

It runs on a model, not on a cluster. So a seed always gives the same scripts, and many can be played at once.
"""

from collections.abc import Mapping
from typing import Any, get_args

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from conformance.explore.script import ON_A_POD, READMISSIONS, Script, Step
from conformance.explore.settings import JobSetting, settings_of
from conformance.scenario.adapter import Adapter
from conformance.stack.variant import Role

MAX_STEPS = 6
# Hypothesis follows an example with close variations of it, and playing all of those would waste the budget.
_DRAWN_PER_KEPT = 4


def _settings(job_settings: Mapping[str, JobSetting], least: int, most: int) -> st.SearchStrategy[dict[str, Any]]:
    """Each topic is as likely as the next, however many settings it has."""
    topics = dict.fromkeys(job_setting.topic for job_setting in job_settings.values())
    pairs = [
        [
            (name, v)
            for name, job_setting in job_settings.items()
            if job_setting.topic == topic
            for v in job_setting.values
        ]
        for topic in topics
    ]
    return st.lists(st.sampled_from(pairs).flatmap(st.sampled_from), min_size=least, max_size=most).map(dict)


def draw_scripts(adapter: Adapter, gang_scheduler: str, seed: int, count: int) -> list[Script]:
    job_settings, drawn = settings_of(adapter), list[Script]()
    editable = {name: job_setting for name, job_setting in job_settings.items() if job_setting.editable}
    sizes = [{name: value} for name in ("size", "replicas") if name in editable for value in editable[name].values]
    endings = [*ON_A_POD, "finish"] if adapter.claims("finishes") else ["evict-pod", "delete-pod"]
    roles = [role for role in get_args(Role) if role != "operator" or adapter.claims("controller")]

    class JobLifecycle(RuleBasedStateMachine):
        """Tracks enough of a job's state to offer only steps that make sense. It touches no cluster."""

        def __init__(self) -> None:
            super().__init__()
            self.script = Script(job=adapter.name, gang_scheduler=gang_scheduler)
            self.queued = self.held = self.running = False

        def add(self, do: Any, **argument: Any) -> None:
            self.script.steps.append(Step(do=do, **argument))

        @initialize(queue=st.sampled_from(["open", "none", "held"]), start=_settings(job_settings, 0, 4))
        def submit(self, queue: Any, start: dict[str, Any]) -> None:
            self.script.queue, self.script.start = queue, start
            self.queued, self.held = queue != "none", queue == "held"
            self.running = not self.held if self.queued else not start.get("suspend")

        @rule(settings=_settings(editable, 1, 3))
        def edit(self, settings: dict[str, Any]) -> None:
            self.add("edit", set=settings)
            self.running = self.running if self.queued else not settings.get("suspend", not self.running)

        @precondition(lambda self: bool(sizes))
        @rule(size=st.sampled_from(sizes or [{}]))
        def resize(self, size: dict[str, int]) -> None:
            self.add("edit", set=size)

        @precondition(lambda self: not self.queued and "suspend" in job_settings)
        @rule(also=_settings(editable, 0, 1))
        def suspend_or_resume(self, also: dict[str, Any]) -> None:
            self.edit(also | {"suspend": self.running})

        @precondition(lambda self: self.queued and not self.held)
        @rule(how=st.sampled_from(["drain", "hold"]))
        def close_queue(self, how: str) -> None:
            self.add(how)
            self.held, self.running = True, self.running and how == "hold"

        @precondition(lambda self: self.held)
        @rule()
        def release(self) -> None:
            self.add("release")
            self.held, self.running = False, True

        @precondition(lambda self: self.queued and not self.held)
        @rule(how=st.sampled_from(READMISSIONS))
        def readmit(self, how: str) -> None:
            self.add(how)

        @precondition(lambda self: self.running)
        @rule(how=st.sampled_from(endings), pod_set=st.sampled_from(list(adapter.pod_sets)))
        def end_pods(self, how: str, pod_set: str) -> None:
            self.add(how, of=None if how == "finish" else pod_set)

        @precondition(lambda self: self.running)
        @rule(how=st.sampled_from(["add-job", "lose-node"]))
        def change_surroundings(self, how: str) -> None:
            self.add(how)

        @precondition(lambda self: len(self.script.steps) == 1)
        @rule(role=st.sampled_from(roles))
        def restart(self, role: Role) -> None:
            self.add("restart", role=role)

        def teardown(self) -> None:
            drawn.append(self.script)

    limits = hypothesis.settings(
        max_examples=count * _DRAWN_PER_KEPT,
        stateful_step_count=MAX_STEPS,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(hypothesis.seed(seed)(JobLifecycle), settings=limits)
    return list({script.key: script for script in drawn}.values())[::_DRAWN_PER_KEPT][:count]
