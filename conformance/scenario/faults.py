"""Faults between a controller and the API server, which make a race repeatable."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar, get_args

from conformance import labels
from conformance.errors import HarnessError, NotRunnable
from conformance.kube.client import ApiError
from conformance.kube.objects import Kind
from conformance.kube.polling import poll
from conformance.providers.proxy.rules import (
    DISTURB_NOBODY,
    HOLDS,
    ON_A_WATCH,
    FailureStatus,
    FaultKind,
    ProxyControl,
    Rule,
    Sent,
    Traffic,
    WriteVerb,
    parse_request,
)
from conformance.scenario.company import Company
from conformance.scenario.workspace import Workspace
from conformance.stack.variant import Role

T = TypeVar("T")
LOST_REPLY = "and withholds the reply"
_STRIKES: dict[FaultKind, str] = {
    "failed-write": "answers {status} to {program}'s {request}, and does not forward it",
    "lost-reply": "forwards {program}'s {request}, " + LOST_REPLY,
    "crash": "forwards {program}'s {request}, withholds the reply, and kills and restarts {program}",
    "late-write": "holds back {program}'s {request}",
    "lag": "holds back {program}'s watch of {request.resource}",
    "missed-state": "holds back {program}'s watch of {request.resource}",
}
_RELEASES: dict[FaultKind, str] = {
    "late-write": "forwards {program}'s {request}",
    "lag": "lets {program}'s watch of {request.resource} catch up",
    "missed-state": "ends {program}'s watch of {request.resource} with 410, so that it lists again",
}


@dataclass(frozen=True)
class ProxyAccess:
    """What a scenario needs of its stack in order to inject faults."""

    control: Callable[[], ProxyControl]
    programs: Callable[[str], list[str]]
    """Those in a role that are behind the proxy. It raises if there are none."""
    restart: Callable[[list[str]], None]
    company: Company | None
    """The scenarios that share its fault. None if others run meanwhile, which a fault must not disturb."""


@dataclass(frozen=True)
class Write:
    """A write that a controller has yet to make to one of the test's objects."""

    role: Role
    verb: WriteVerb
    kind: Kind
    subresource: str = ""
    nth: int = 1
    """Among such writes from when the fault is set. One that the API server refuses does not count."""


class Fault:
    """One that has been set."""

    def __init__(self, workspace: Workspace, proxy: ProxyAccess, rule: Rule) -> None:
        self.rule = rule
        self.struck: list[Sent] = []
        """The requests that it has struck so far."""
        self.is_lifted = False
        self._is_recovering = False
        self._workspace = workspace
        self._proxy = proxy
        self._number = self._in_step(lambda: proxy.control().add(rule))

    def __str__(self) -> str:
        rule = self.rule
        return f"{rule.kind} for {' or '.join(sorted(rule.programs))}'s {rule.verb or 'watch'} of {rule.resource}"

    @property
    def is_holding(self) -> bool:
        """It has struck, and still holds something back."""
        return self.rule.kind in HOLDS and bool(self.struck) and not self.is_lifted

    def wait_struck(self) -> None:
        """Until the controller has made the request, or the watch has had something to deliver."""
        __tracebackhide__ = True

        def has_struck() -> bool:
            self.follow_up()
            return bool(self.struck)

        step = f"[fault.struck] there is a request for the {self}"
        self._workspace.history.eventually(step, has_struck, lambda: "none")

    def lift(self) -> None:
        """Lets go of what it holds. After a missed state, returns once the controller has listed again."""
        if self.is_lifted:
            return
        self.follow_up()
        self._in_step(lambda: self._proxy.control().lift(self._number))
        self.is_lifted, released = True, time.monotonic()
        self.follow_up()
        if self.struck and self.rule.kind in HOLDS:
            self._note(_RELEASES[self.rule.kind], replace(self.struck[0], at=released))
            self._await_recovery()

    def follow_up(self) -> None:
        """Puts new strikes in the history, and does what they imply."""
        state = self._proxy.control().state(self._number)
        new, self.struck, self._is_recovering = state.struck[len(self.struck) :], state.struck, state.recovering
        for sent in new:
            self._note(_STRIKES[self.rule.kind], sent)
            if self.rule.kind == "crash":
                self._meet(lambda programs: self._proxy.restart(sorted(set(programs))), sent.program)
                self._await_recovery()
            elif self.rule.kind == "lost-reply":
                self._await_recovery("answers 504 to {program}'s {request}")
            elif self.rule.kind == "failed-write" and self.rule.status == 409 and sent.request.name:
                self._be_the_rival_writer(sent)

    def _in_step(self, act: Callable[[], T]) -> T:
        """A watch serves every namespace, so a company holds it once and lets go of it once."""
        return self._meet(lambda _: act()) if self.rule.kind in ON_A_WATCH else act()

    def _meet(self, act: Callable[[list[Any]], T], bringing: object = None) -> T:
        assert self._proxy.company
        outcome = self._proxy.company.meet(act, bringing)
        self._workspace.history.renew_wait()
        self._workspace.history.end_quiet()
        return outcome

    def _note(self, template: str, sent: Sent) -> None:
        text = template.format(program=sent.program, request=sent.request, status=self.rule.status)
        self._workspace.history.note_fault(text, sent.at)

    def _await_recovery(self, outcome: str = "sees {program} watch again") -> None:
        def has_recovered() -> bool:
            self._workspace.client.guard()
            self.follow_up()
            return not self._is_recovering

        if self._is_recovering:
            if not poll(has_recovered, self._workspace.timeouts.start):
                raise HarnessError(f"the controller has not recovered from the {self}")
            self._note(outcome, replace(self.struck[0], at=time.monotonic()))

    def _be_the_rival_writer(self, sent: Sent) -> None:
        """A real conflict comes from another write, and a controller may rely on that one's event to try again."""
        patch = {"metadata": {"annotations": {f"{labels.DOMAIN}/rival-write": str(len(self.struck))}}}
        try:
            self._workspace.client.request("PATCH", sent.request.path, patch, "application/merge-patch+json")
        except ApiError as error:
            if error.status != 404:
                raise


class Faults:
    """Sets faults, in a test on BEHIND_PROXY. All but `fail` and `lose_reply` need an exclusive test.

    Those that are still set when the test's body ends are lifted. A test whose fault has struck nothing is `skipped`.
    """

    def __init__(self, workspace: Workspace, proxy: ProxyAccess | None) -> None:
        self._workspace = workspace
        self._access = proxy
        self._set: list[Fault] = []

    def fail(self, write: Write, status: FailureStatus = 500, times: int = 1) -> Fault:
        """Answers in the API server's place, that many `times`. With 409 the object also gets an annotation."""
        if status not in get_args(FailureStatus):
            raise HarnessError(f"a write fails with 409, 429 or 500, not with {status}")
        return self.set(replace(self._on_write("failed-write", write), status=status, times=times))

    def lose_reply(self, write: Write, times: int = 1) -> Fault:
        """The write is made, and half a second later the controller is told 504."""
        return self.set(replace(self._on_write("lost-reply", write), times=times))

    def crash_after(self, write: Write) -> Fault:
        """The write is made, and no other to the test's objects. The next wait kills and restarts its writer."""
        return self.set(self._on_write("crash", write))

    def delay(self, write: Write, times: int = 1) -> Fault:
        """The write is made when the fault is lifted."""
        return self.set(replace(self._on_write("late-write", write), times=times))

    def lag(self, role: Role, kind: Kind) -> Fault:
        """The controller learns nothing of that kind until the fault is lifted, and then of every change, in order."""
        return self.set(self.rule("lag", role, self.resource_of(kind)))

    def miss(self, role: Role, kind: Kind) -> Fault:
        """The controller learns nothing of that kind until the fault is lifted, and then only how things stand."""
        return self.set(self.rule("missed-state", role, self.resource_of(kind)))

    def _on_write(self, kind: FaultKind, write: Write) -> Rule:
        if write.verb not in get_args(WriteVerb):
            raise HarnessError(f"a write's verb is create, update, patch or delete, not {write.verb!r}")
        resource = "/".join(filter(None, [self.resource_of(write.kind), write.subresource]))
        return replace(self.rule(kind, write.role, resource), verb=write.verb, nth=write.nth)

    @property
    def _proxy(self) -> ProxyAccess:
        if not self._access:
            raise HarnessError("faults can be set only on the main cluster")
        return self._access

    def resource_of(self, kind: Kind) -> str:
        request = parse_request("GET", self._workspace.client.path(kind))
        return request.resource if request else kind.kind

    def rule(self, kind: FaultKind, role: Role, resource: str) -> Rule:
        return Rule(kind, frozenset(self._proxy.programs(role)), resource, self._workspace.id)

    def set(self, rule: Rule) -> Fault:
        if rule.kind not in DISTURB_NOBODY and not self._proxy.company:
            raise HarnessError(f"a test with a {rule.kind} would disturb others, and must be exclusive")
        self._set.append(Fault(self._workspace, self._proxy, rule))
        return self._set[-1]

    @property
    def are_shared(self) -> bool:
        return bool(self._proxy.company and self._proxy.company.is_shared)

    def traffic(self) -> Traffic:
        """The writes to the test's objects that the proxy has forwarded, and the watches that it serves."""
        return self._proxy.control().traffic(self._workspace.id)

    @property
    def any_set(self) -> bool:
        """Whether a fault has yet to be lifted."""
        return any(not fault.is_lifted for fault in self._set)

    def follow_up(self) -> None:
        for fault in (each for each in self._set if not each.is_lifted):
            fault.follow_up()

    def lift_all(self) -> None:
        for fault in self._set:
            fault.lift()

    def conclude(self) -> None:
        """No test passes on a race that did not happen."""
        self.lift_all()
        if idle := next((fault for fault in self._set if not fault.struck), None):
            raise NotRunnable(f"there was no request for its {idle}")
