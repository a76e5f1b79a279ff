"""Draws a tree and a long script from a seed. That needs no cluster, so it can only guess who has quota."""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random

from conformance.explore.options import Area
from conformance.explore.queues.additions import Addition, Move
from conformance.explore.queues.configs import Configured
from conformance.explore.queues.devices import Devices
from conformance.explore.queues.jobs import Dispatching, Jobs
from conformance.explore.queues.provisioning import Provisioning
from conformance.explore.queues.racks import Racks
from conformance.explore.queues.trees import BUSY_CYCLE, CYCLE, LONE_QUEUE, SHARED_CLASS, Draw
from conformance.explore.queues.values import STATUS, OddValues, Schemas
from conformance.inputs.fieldpaths import spell
from conformance.model.rules import ELASTIC_GATE
from conformance.scenario import short_form
from conformance.scenario.adapter import Adapter
from conformance.scenario.queue_script import COMPETING, QueueScript, QueueStep, Setup, new_step
from conformance.scenario.short_form import NAMESPACE, Fields, kind_of, name_of

STEPS = 60
# How much CPU the Workloads of a tree ask for, over all that it has. With less, few decisions are contested. With more,
# each step has Kueue retry and rewrite many that wait.
_DEMANDS = (1.0, 1.0, 1.2, 1.6)
_MOST_WORKLOADS = 10
# The share of steps that the next one follows at once.
_BURSTS = 0.4
# Right after another step, these would mostly find nothing to act on.
_ANSWERS_TO_KUEUE = ("provision", "end-pod")
Steps = Iterator[QueueStep]


def draw_script(
    seed: str, area: Area, setup: Setup, schemas: Schemas, avoid: Collection[str] = (), adapter: Adapter | None = None
) -> QueueScript:
    """`avoid` has features of steps, and hazards. The `adapter` is for an area that has jobs."""
    draw = Draw.of(Random(seed), avoid)
    odd = OddValues(draw, schemas) if area == "values" else None
    writer = _Writer(draw, odd, _additions(area, draw, setup, avoid, adapter), avoid)
    writer.fill()
    tree = dict(writer.objects)
    steps: list[QueueStep] = []
    while len(steps) < STEPS:
        for step in writer.next_steps(len(steps)):
            if step.feature not in avoid:
                take(writer.objects, step)
                if steps and step.do in _ANSWERS_TO_KUEUE:
                    steps[-1].settle = True
                steps.append(step.model_copy(update={"settle": not draw.chance(_BURSTS)}))
    steps[-1].settle = True
    return QueueScript.model_construct(
        fair_sharing=setup.fair_sharing,
        config=dict(setup.config),
        job=adapter.name if adapter else None,
        tree=tree,
        steps=[*steps, new_step("remove-all")],
    )


def _additions(area: Area, draw: Draw, setup: Setup, avoid: Collection[str], adapter: Adapter | None) -> list[Addition]:
    if area == "multikueue" and adapter:
        return [Dispatching(draw, adapter)]
    if area == "jobs" and adapter:
        racks = Racks(draw, avoid, has_pods=True) if adapter.claims("topology") and draw.chance(0.25) else None
        has_elastic = ELASTIC_GATE in setup.config.get("featureGates", {})
        return [*filter(None, [racks]), Jobs(draw, adapter, has_elastic, racks)]
    makers: dict[Area, Callable[[], Addition]] = {
        "topology": lambda: Racks(draw, avoid),
        "config": lambda: Configured(draw, setup),
        "provisioning": lambda: Provisioning(draw),
        "devices": lambda: Devices(draw),
    }
    return [makers[area]()] if area in makers else []


def take(objects: dict[str, Fields], step: QueueStep) -> None:
    """Does to the fields of the living objects what the step does, if it is not refused."""
    target = step.target or ""
    if step.do == "add":
        objects[target] = step.set
    elif step.do in ("remove", "complete"):
        objects.pop(target, None)
    elif step.do == "change" and kind_of(target) == "Job" and target in objects:
        objects[target] = objects[target] | step.set  # its fields are flat
    elif step.do == "change" and (target in objects or target == NAMESPACE):
        with contextlib.suppress(LookupError):
            objects[target] = short_form.changed(objects.get(target, {}), step.set)


class _Writer:
    """Each move yields steps. What it does to the tree it mostly undoes soon after, so that the tree stays at work."""

    def __init__(
        self, draw: Draw, odd: OddValues | None, additions: Sequence[Addition], avoid: Collection[str]
    ) -> None:
        self._avoid = avoid
        self._draw = draw
        self._odd = odd
        self._additions = additions
        self.objects = odd.tree(draw.tree()) if odd else draw.tree()
        for addition in additions:
            self.objects = addition.tree(self.objects)
        self._most_demand = draw.one_of(*_DEMANDS)
        self._made = 0
        self._priority = 0
        self._undoings: list[tuple[int, QueueStep]] = []
        self._position = 0
        has_checks = bool(draw.checks)
        self._moves: dict[Callable[[], Steps], float] = {
            self._turn_over: 90,
            self._change_priority: 5,
            self._change_class: 1.5 if draw.has_priority_classes else 0,
            self._promote: 16,
            self._deactivate: 6 if has_checks or draw.has_time_limits else 2,
            self._reactivate: 12 if has_checks or draw.has_time_limits else 0,
            self._reclaim: 2 if draw.has_reclaim else 0,
            self._edit_waiting: 2,
            self._answer: 60 if has_checks else 0,
            self._change_quota: 7,
            self._change_policy: 3,
            self._move_queue: 2,
            self._change_cohort: 3,
            self._close_a_cycle: 0 if CYCLE in avoid or BUSY_CYCLE in avoid else 0.4,
            self._stop_queue: 2.5,
            self._make_again: 3,
            self._change_flavor: 8 if draw.has_selectors else 0,
            self._switch_check: 2 if has_checks else 0,
            self._select_namespace: 0.7,
            self._limit: 6 if odd and odd.has_limit_ranges else 0,
            self._odd_field: 8 if odd else 0,
            self._odd_status: 4 if odd else 0,
        }
        for move, weight in (each for addition in additions for each in addition.moves.items()):
            self._moves[functools.partial(self._with_undoing, move)] = weight

    def fill(self) -> None:
        """Adds unimportant Workloads to the tree, so that its quota is contested from the first step."""
        while self._demand() < self._capacity() and self._made < _MOST_WORKLOADS - 3:
            self._made += 1
            fields = self._draw.workload(self._any_local_queue(), self._draw.one_of(0, 0, -1, -2))
            target, fields = self._as_its_area_has_it(f"w{self._made}", fields)
            self.objects[target] = fields

    def next_steps(self, position: int) -> Steps:
        self._position = position
        due = [step for at, step in self._undoings if at <= position]
        self._undoings = [(at, step) for at, step in self._undoings if at > position]
        yield from due
        yield from self._draw.random.choices(list(self._moves), list(self._moves.values()))[0]()

    def _soon(self, step: QueueStep) -> None:
        self._undoings.append((self._position + self._draw.random.randint(1, 6), step))

    def _all(self, *kinds: str) -> list[str]:
        return [target for target in self.objects if kind_of(target) in kinds]

    def _any(self, *kinds: str) -> list[str]:
        """One, or none if there is none."""
        found = self._all(*kinds)
        return self._draw.random.sample(found, min(1, len(found)))

    # Workloads

    def _turn_over(self) -> Steps:
        workloads = sorted(self._all(*COMPETING), key=lambda each: self.objects[each].get("priority", 0))
        is_full = len(workloads) >= _MOST_WORKLOADS or self._demand() > self._most_demand * self._capacity() + 1
        if workloads and self._draw.chance(0.9 if is_full else 0.12):
            # Those with the lowest priorities mostly wait. Ending those keeps the quota in use.
            target = self._draw.random.choice(
                workloads[: max(2, len(workloads) // 2)] if self._draw.chance(0.7) else workloads
            )
            may_complete = "spec.completions" not in self.objects[target]
            end = self._draw.one_of("complete" if may_complete else "remove", "remove", "remove")
            yield new_step(end, target)
            if (end, kind_of(target)) == ("complete", "Job"):  # it may not have been running
                self._soon(new_step("remove", target))
        else:
            yield from self._newcomer()

    def _newcomer(self) -> Steps:
        """After a new obstacle, it shows whether the obstacle holds, and whether its removal wakes anybody."""
        self._made += 1
        self._priority += self._draw.chance(0.9)
        fields = self._draw.workload(self._any_local_queue(), self._priority - self._draw.one_of(*[0] * 7, 1, 3))
        if SHARED_CLASS in self.objects and self._draw.chance(0.15):
            fields |= {"priorityClass": name_of(SHARED_CLASS), "priority": self.objects[SHARED_CLASS]["value"]}
        name = f"w{self._made}"
        if self._odd:
            name, fields = self._odd.workload(name, fields)
        yield new_step("add", *self._as_its_area_has_it(name, fields))

    def _as_its_area_has_it(self, name: str, fields: Fields) -> tuple[str, Fields]:
        target = f"Workload/{name}"
        for addition in self._additions:
            target, fields = addition.newcomer(name, fields)
        return target, fields

    def _demand(self) -> int:
        pod_sets = [each for target in self._all("Workload") for each in self.objects[target]["podSets"]]
        jobs = (self.objects[target] for target in self._all("Job"))
        pod_sets += [{"count": job.get("size", job.get("replicas", 2))} for job in jobs]
        return sum(_small(each.get("count", 1)) * _small(each.get("requests", {}).get("cpu", 1)) for each in pod_sets)

    def _capacity(self) -> int:
        total = 0
        for target in self._all("ClusterQueue", "Cohort"):
            for resources in self.objects[target].get("quota", {}).values():
                cpu = resources.get("cpu", 0)
                total += _small(cpu.get("nominalQuota") if isinstance(cpu, dict) else cpu)
        on_nodes = sum(self.objects[each]["allocatable"]["cpu"] for each in self._all("Node"))
        return min(total, on_nodes or total)

    def _change_priority(self) -> Steps:
        for target in self._any(*COMPETING):
            yield new_step("change", target, {"priority": self._priority + self._draw.one_of(-5, -2, 1, 1, 2)})

    def _change_class(self) -> Steps:
        """Kueue gives the new value to every Workload of the class."""
        for target in self._any("WorkloadPriorityClass"):
            value = self._priority + self._draw.one_of(-5, -2, 1)
            if value != self.objects[target]["value"]:
                yield new_step("change", target, {"value": value})

    def _promote(self) -> Steps:
        """The least important is the likeliest to wait, and then to preempt."""
        workloads = self._all(*COMPETING)
        if self._demand() > self._capacity() and workloads:
            self._priority += 1
            target = min(workloads, key=lambda each: self.objects[each].get("priority", 0))
            yield new_step("change", target, {"priority": self._priority})

    def _deactivate(self) -> Steps:
        for target in self._any(*COMPETING):
            yield new_step("change", target, {"active": False})
            self._soon(new_step("change", target, {"active": True}))

    def _reactivate(self) -> Steps:
        """Kueue may have deactivated it."""
        for target in self._any("Workload"):
            if "maximumExecutionTimeSeconds" in self.objects[target]:
                yield new_step("change", target, {"active": True})

    def _reclaim(self) -> Steps:
        several = [each for each in self._all("Workload") if _small(self.objects[each]["podSets"][0].get("count")) > 1]
        for target in several[-1:]:
            yield new_step("reclaim", target, {self.objects[target]["podSets"][0].get("name", "main"): 1})

    def _edit_waiting(self) -> Steps:
        for target in self._all("Workload")[:1]:
            if self._draw.chance(0.5):
                yield new_step("change", target, {"queueName": self._any_local_queue()})
            else:
                yield new_step("change", target, {"podSets[0].requests": {"cpu": 1}})

    def _any_local_queue(self) -> str:
        return name_of(next(iter(self._any("LocalQueue")), "LocalQueue/a"))

    def _answer(self) -> Steps:
        for target in self._draw.random.sample(self._all("Workload")[-4:], min(1, len(self._all("Workload")))):
            state = self._draw.one_of(*["Ready"] * 6, "Retry", "Retry", "Rejected")
            checks = self._draw.checks if state == "Ready" else self._draw.random.sample(self._draw.checks, 1)
            for check in checks:
                delay = {"requeueAfterSeconds": 1} if state == "Retry" and self._draw.chance(0.3) else {}
                yield new_step("answer", target, {"check": check, "state": state, **delay})
            if state == "Rejected":
                self._soon(new_step("change", target, {"active": True}))
            elif state == "Retry" and self._draw.chance(0.5):
                yield new_step(
                    "answer",
                    target,
                    {
                        "check": self._draw.random.choice(self._draw.checks),
                        "state": self._draw.one_of("Retry", "Ready"),
                    },
                )

    # Queues, Cohorts and flavors

    def _change_quota(self) -> Steps:
        for target in self._any("ClusterQueue", "ClusterQueue", "Cohort"):
            fields = self.objects[target]
            has_parent = bool(fields.get("cohortName") or fields.get("parentName"))
            if not fields.get("quota") or self._draw.chance(0.2):
                yield new_step("change", target, {"quota": self._draw.quota(has_parent)})
                continue
            flavor = self._draw.random.choice(list(fields["quota"]))
            path = spell(("quota", flavor, self._draw.random.choice(list(fields["quota"][flavor]))))
            amount = self._draw.amount(has_parent)
            yield new_step("change", target, {path: self._odd.amount(amount) if self._odd else amount})

    def _change_policy(self) -> Steps:
        key = self._draw.one_of(
            "preemption",
            "preemption",
            "queueingStrategy",
            "flavorFungibility",
            "fairSharing",
            "fairSharing" if self._draw.keeps_check_rules else "admissionChecksStrategy",
        )
        for target in self._any("ClusterQueue"):
            value = self._draw.field_of_queue(key)
            if value != self.objects[target].get(key):
                yield new_step("change", target, {key: value})

    def _move_queue(self) -> Steps:
        away = "apart" if LONE_QUEUE in self._avoid or self._draw.chance(0.5) else None
        for target in self._any("ClusterQueue"):
            old, new = self.objects[target].get("cohortName"), self._draw.one_of(self._draw.cohort_name(), away)
            if old != new:
                yield new_step("change", target, {"cohortName": new})
            if old != new and new == away:
                self._soon(new_step("change", target, {"cohortName": old}))

    def _change_cohort(self) -> Steps:
        for name in self._draw.random.sample(list(self._draw.cohorts), min(1, len(self._draw.cohorts))):
            target, parent = f"Cohort/{name}", self._draw.cohorts[name]
            if target not in self.objects:
                yield new_step("add", target, self._draw.cohort(parent))
            elif self._draw.chance(0.3):
                yield new_step("change", target, {"fairSharing": {"weight": self._draw.one_of("0", "0.5", "1", "4")}})
            else:
                yield new_step(
                    "change", target, {"parentName": self._draw.one_of("apart", None) if parent else "above"}
                )
                self._soon(new_step("change", target, {"parentName": parent}))

    def _close_a_cycle(self) -> Steps:
        for target in self._any("Cohort"):
            below = [name for name, parent in self._draw.cohorts.items() if parent == name_of(target)]
            step = new_step("change", target, {"parentName": self._draw.random.choice([*below, name_of(target)])})
            yield step.model_copy(update={"note": "close a cycle of Cohorts"})
            self._soon(new_step("change", target, {"parentName": self._draw.cohorts.get(name_of(target))}))

    def _stop_queue(self) -> Steps:
        for target in self._any("ClusterQueue", "LocalQueue"):
            yield new_step("change", target, {"stopPolicy": self._draw.one_of("Hold", "HoldAndDrain")})
            self._soon(new_step("change", target, {"stopPolicy": "None"}))

    def _make_again(self) -> Steps:
        rarer = ("ClusterQueue", "ResourceFlavor", "AdmissionCheck", "WorkloadPriorityClass")
        kinds = [kind for kind in (*["Cohort"] * 3, *["LocalQueue"] * 2, *rarer) if self._all(kind)]
        kind = self._draw.one_of(*kinds or rarer)
        for target in self._any(kind):
            fields = self.objects[target]
            yield new_step("remove", target)
            if kind == "ClusterQueue":  # its finalizer stays for as long as a Workload has its quota
                for workload in self._all(*COMPETING):
                    if self.objects[workload]["queueName"] == name_of(target):
                        yield new_step("remove", workload)
            if kind == "LocalQueue" and self._draw.chance(0.3):
                fields = {"clusterQueue": self._draw.random.choice(self._draw.queues)}
            self._soon(new_step("add", target, fields))

    def _change_flavor(self) -> Steps:
        key = self._draw.one_of("nodeLabels", "nodeTaints", "nodeTaints", "tolerations")
        for target in self._any("ResourceFlavor"):
            value = self._draw.field_of_flavor(key, name_of(target))
            if value != self.objects[target].get(key):
                before = self.objects[target].get(key)
                yield new_step("change", target, {key: value})
                if self._draw.chance(0.5):
                    yield from self._newcomer()
                    self._soon(new_step("change", target, {key: before}))

    def _switch_check(self) -> Steps:
        target = f"AdmissionCheck/{self._draw.random.choice(self._draw.checks)}"
        yield new_step("change", target, {"active": False})
        self._soon(new_step("change", target, {"active": True}))

    def _select_namespace(self) -> Steps:
        team = f"t{self._position}"
        for target in self._any("ClusterQueue"):
            yield new_step("change", target, {"namespaceSelector": {"matchLabels": {team: "yes"}}})
            yield from self._newcomer()
            self._soon(new_step("change", NAMESPACE, {team: "yes"}))

    def _with_undoing(self, move: Move) -> Steps:
        for change, undoing in move(self.objects):
            yield change
            if undoing:
                self._soon(undoing)

    # The area `values`

    def _limit(self) -> Steps:
        assert self._odd
        target, limits = "LimitRange/limits", {"limits": [self._odd.limit()]}
        before = self.objects.get(target)
        yield new_step("change" if before else "add", target, limits)
        if {"min", "max"} & limits["limits"][0].keys():
            yield from self._newcomer()
            lifted = {"limits": [{"type": "Container", "min": {"cpu": "1m"}}]}
            self._soon(new_step("change", target, lifted) if self._draw.chance(0.6) else new_step("remove", target))

    def _odd_field(self) -> Steps:
        assert self._odd
        for target in self._any(*short_form.KINDS):
            for key, value in self._odd.field_from_schema(kind_of(target)).items():
                before = self.objects[target].get(key)
                yield new_step("change", target, {key: value})
                self._soon(new_step("change", target, {key: before}))

    def _odd_status(self) -> Steps:
        assert self._odd
        for target in self._any("Workload"):
            if fields := self._odd.field_from_schema(STATUS):
                yield new_step("write-status", target, fields)


def _small(number: object) -> int:
    """For a rough sum, in which an odd value counts as 1."""
    return number if isinstance(number, int) and 0 <= number < 100 else 1
