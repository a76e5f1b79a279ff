"""The scripts of a search: those that a seed draws, the fixed lives of `--races`, and those of replay files.

Drawing needs no cluster, so a seed always gives the same scripts, and many can be played at once.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

from conformance.errors import suggest
from conformance.explore.options import Life
from conformance.inputs.documents import Document, Location, read_document
from conformance.inputs.models import validate
from conformance.scenario import tree_jobs
from conformance.scenario.adapter import Adapter, adapter_for
from conformance.scenario.operations import OPERATIONS, Outlook
from conformance.scenario.queue_script import QueueScript
from conformance.scenario.script import Script, ScriptStep
from conformance.scenario.settings import JobSetting, settings_of
from conformance.scenario.short_form import Fields, kind_of
from conformance.stack.plan import Plan
from conformance.stack.spec import Capability
from conformance.stack.variant import Role

MAX_STEPS = 6
MOST_SETTINGS = 4
_QUEUES: tuple[Literal["open", "none", "held"], ...] = ("open", "none", "held")


def draw_scripts(
    adapter: Adapter, gang_scheduler: str, seed: int, count: int, most_settings: int = MOST_SETTINGS
) -> list[Script]:
    """At most `count`, since a script that is drawn twice is there once."""
    chance = random.Random(seed)
    drawn = (_draw_script(adapter, gang_scheduler, chance, most_settings) for _ in range(count))
    return list({script.key: script for script in drawn}.values())


def _draw_script(adapter: Adapter, gang_scheduler: str, chance: random.Random, most_settings: int) -> Script:
    queue, start = (
        chance.choice(_QUEUES),
        _draw_settings(settings_of(adapter), chance.randint(0, most_settings), chance),
    )
    running = not start.get("suspend") if queue == "none" else queue == "open"
    job, steps = Outlook(adapter, queued=queue != "none", held=queue == "held", running=running), []
    for _ in range(chance.randint(1, MAX_STEPS)):
        weights = {name: row.weight for name, row in OPERATIONS.items() if row.weight and row.when(job)}
        (name,) = chance.choices(list(weights), list(weights.values()))
        steps.append(ScriptStep(do=name, **_draw_argument(name, job, chance)))
        job = replace(job, steps=len(steps), **OPERATIONS[name].then)
        if not job.queued and "suspend" in steps[-1].set:
            job.running = not steps[-1].set["suspend"]
    return Script(job=adapter.name, gang_scheduler=gang_scheduler, queue=queue, start=start, steps=steps)


def _draw_argument(name: str, job: Outlook, chance: random.Random) -> dict[str, Any]:
    match OPERATIONS[name].argument:
        case "set":
            return {"set": _draw_edit(job, chance)}
        case "of":
            return {"of": chance.choice(list(job.adapter.pod_sets))}
        case "role":
            roles = [role for role in get_args(Role) if role != "operator" or job.adapter.claims("controller")]
            return {"role": chance.choice(roles)}
    return {}


def _draw_edit(job: Outlook, chance: random.Random) -> dict[str, Any]:
    """Resizing, suspending and resuming are each as likely as all other edits together."""
    editable = {name: setting for name, setting in settings_of(job.adapter).items() if setting.editable}
    edits = [_draw_settings(editable, chance.randint(1, 3), chance)]
    sizes = {name: setting for name, setting in editable.items() if name in ("size", "replicas")}
    if sizes:
        edits.append(_draw_settings(sizes, 1, chance))
    if "suspend" in editable and not job.queued:
        edits.append(_draw_settings(editable, chance.randint(0, 1), chance) | {"suspend": job.running})
    return chance.choice(edits)


def _draw_settings(settings: Mapping[str, JobSetting], count: int, chance: random.Random) -> dict[str, Any]:
    """Each topic is as likely as the next, however many settings it has."""
    by_topic = defaultdict[str, list[tuple[str, Any]]](list)
    for name, setting in settings.items():
        by_topic[setting.topic] += [(name, value) for value in setting.values]
    topics = chance.choices(list(by_topic.values()), k=count)
    return dict(chance.choice(pairs) for pairs in topics)


def lives_of(adapter: Adapter, gang_scheduler: str) -> Iterator[tuple[Life, Script]]:
    def script(*steps: ScriptStep, queue: Any = "open", **start: Any) -> Script:
        return Script(job=adapter.name, gang_scheduler=gang_scheduler, queue=queue, start=start, steps=list(steps))

    settings = settings_of(adapter)
    yield "admit", script()
    yield "admit", script(ScriptStep(do="release"), queue="held")
    yield "evict", script(ScriptStep(do="drain"), ScriptStep(do="release"))
    # From a held queue, a fault can begin with the admission, when every controller has seen the job.
    yield "evict", script(ScriptStep(do="release"), ScriptStep(do="change-flavor"), queue="held")
    yield "preempt", script(ScriptStep(do="release"), ScriptStep(do="preempt"), queue="held")
    if "size" in settings and settings["size"].editable:
        grow_and_shrink = [ScriptStep(do="edit", set={"size": size}) for size in (3, 1)]
        yield "resize", script(*grow_and_shrink)
        yield "resize", script(*grow_and_shrink, queue="none")
    if adapter.claims("finishes"):
        clean_up = {"cleanPodPolicy": "Running"} if "cleanPodPolicy" in settings else {}
        yield "finish", script(ScriptStep(do="finish"), **clean_up)
    yield "delete", script(ScriptStep(do="delete"))


class Replay:
    """A script, and the file that it came from."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._document: Document = read_document(path)
        data = self._document.data
        is_of_queues = isinstance(data, dict) and {"tree", "fairSharing"} & data.keys()
        self.script: Script | QueueScript
        if is_of_queues:
            self.script = validate(QueueScript, self._document, path.parent)
        else:
            self.script = validate(Script, self._document, path.parent)

    def check(self, plan: Plan) -> None:
        """That the stack has all that the script needs."""
        script = self.script
        if script.job and script.job not in plan.adapters:
            raise self._document.error(["job"], f"the stack has no job kind {script.job}; add it with --job")
        if isinstance(script, Script):
            self._check_job(script, plan)
        elif script.job:
            self._check_jobs_of_tree(script, adapter_for(plan.adapter(script.job, plan.default_setting.gang_scheduler)))

    def _check_jobs_of_tree(self, script: QueueScript, adapter: Adapter) -> None:
        given: list[tuple[Location, str | None, Fields]] = [
            (("tree", each), each, fields) for each, fields in script.tree.items()
        ]
        given += [
            (("steps", index, "set"), step.target, step.set)
            for index, step in enumerate(script.steps)
            if step.do in ("add", "change")
        ]
        for location, target, fields in given:
            for name, value in fields.items() if kind_of(target or "") == "Job" else ():
                if why := tree_jobs.why_not_a_field(adapter, name, value):
                    raise self._document.error((*location, name), why)

    def _check_job(self, script: Script, plan: Plan) -> None:
        error = self._document.error
        if script.gang_scheduler not in plan.gang_schedulers:
            raise error(["gangScheduler"], f"the stack has no {script.gang_scheduler}; add it with --gang-scheduler")
        adapter = adapter_for(plan.adapter(script.job, script.gang_scheduler))
        job_settings = settings_of(adapter)
        settings: list[tuple[Location, dict[str, object]]] = [(("start",), script.start)]
        settings += [(("steps", index, "set"), step.set) for index, step in enumerate(script.steps)]
        for location, values in settings:
            for name, value in values.items():
                if name not in job_settings:
                    raise error((*location, name), f"unknown setting {name!r}; {suggest(name, job_settings)}")
                if type(value) not in map(type, job_settings[name].values):
                    raise error((*location, name), f"{name} takes a value like {job_settings[name].values[0]!r}")
        if script.fault and Capability.PROXY not in plan.provider.capabilities:
            raise error(["fault"], "only --provider local can inject a fault")
        if script.fault and not plan.controllers(script.job, script.gang_scheduler)[script.fault.role]:
            raise error(["fault", "role"], f"in this stack, {script.job} has no {script.fault.role}")
        for index, step in enumerate(script.steps):
            if step.of and step.of not in adapter.pod_sets:
                hint = suggest(step.of, adapter.pod_sets)
                raise error(("steps", index, "of"), f"unknown pod set {step.of!r}; {hint}")
            if step.role and Capability.RESTARTS not in plan.provider.capabilities:
                raise error(("steps", index, "do"), "only --provider local can restart a controller")
