"""Which requests the rules strike. It knows no HTTP, and is used from the proxy's event loop alone."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from conformance.kube.requests import ApiRequest
from conformance.providers.proxy.rules import FaultKind, Rule, RuleState, Sent, Traffic

_REMEMBERED_WRITES = 20_000
# A program that starts opens its watches in a burst, which is over once it has opened none for this long.
_BURST_SECONDS = 0.3
# A 504 is a timeout, so the write's own watch event comes well before it.
_LOST_REPLY_SECONDS = 0.5


@dataclass(eq=False)
class OpenWatch:
    """One watch of a program."""

    program: str
    request: ApiRequest
    selection: Hashable
    """Tells it from the program's other watches of that resource, and is the same for the list that precedes it."""
    end: Callable[[], object]
    """Closes its connection."""


@dataclass(eq=False)
class _SetRule:
    rule: Rule
    struck: list[Sent] = field(default_factory=list)
    accepted: int = 0
    unanswered: int = 0
    lifted: asyncio.Event = field(default_factory=asyncio.Event)
    expired: list[OpenWatch] = field(default_factory=list)

    def covers(self, program: str, request: ApiRequest) -> bool:
        rule = self.rule
        in_scope = not rule.verb or rule.scope in request.path
        return program in rule.programs and (rule.verb, rule.resource) == (request.write, request.resource) and in_scope

    def strike(self, program: str, request: ApiRequest) -> None:
        self.struck.append(Sent(program, request, time.monotonic()))


class Interceptor:
    """The rules, and what each program behind the proxy has open."""

    def __init__(self) -> None:
        self._rules: list[_SetRule] = []
        self._in_force: list[_SetRule] = []
        self._writes: deque[Sent] = deque(maxlen=_REMEMBERED_WRITES)
        self._watches: set[OpenWatch] = set()
        self._newest_watch: dict[str, float] = {}
        self._expired: set[tuple[str, Hashable]] = set()
        self._crashed: dict[str, _SetRule] = {}

    def add(self, rule: Rule) -> int:
        self._rules.append(_SetRule(rule))
        self._in_force.append(self._rules[-1])
        return len(self._rules) - 1

    def lift(self, number: int) -> None:
        if (lifted := self._rules[number]) not in self._in_force:
            return
        self._in_force.remove(lifted)
        if lifted.rule.kind == "missed-state" and lifted.struck:
            lifted.expired = [watch for watch in self._watches if lifted.covers(watch.program, watch.request)]
            for watch in lifted.expired:
                self._watches.remove(watch)
                self._expired.add((watch.program, watch.selection))
                watch.end()
        self._crashed = {program: cause for program, cause in self._crashed.items() if cause is not lifted}
        lifted.lifted.set()

    def state(self, number: int) -> RuleState:
        found = self._rules[number]
        reopened = {(watch.program, watch.selection) for watch in self._watches}
        recovering = found.unanswered > 0 or any(
            (watch.program, watch.selection) not in reopened for watch in found.expired
        )
        if found.rule.kind == "crash" and found.struck:
            crash = found.struck[0]
            newest = self._newest_watch.get(crash.program, 0)
            recovering = crash.program in self._crashed or not crash.at < newest < time.monotonic() - _BURST_SECONDS
        return RuleState(list(found.struck), recovering)

    def traffic(self, scope: str) -> Traffic:
        writes = [write for write in self._writes if scope in write.request.path]
        return Traffic(writes, {(watch.program, watch.request.resource) for watch in self._watches})

    def forget(self, program: str) -> None:
        """For a program that has been killed."""
        self._crashed.pop(program, None)
        self._newest_watch.pop(program, None)
        self._expired = {each for each in self._expired if each[0] != program}

    def _covering(self, program: str, request: ApiRequest, *kinds: FaultKind) -> list[_SetRule]:
        return [each for each in self._in_force if each.rule.kind in kinds and each.covers(program, request)]

    def _strike_if_due(self, program: str, request: ApiRequest, kind: FaultKind) -> _SetRule | None:
        for each in self._covering(program, request, kind):
            if each.accepted + 1 >= each.rule.nth and len(each.struck) < each.rule.times:
                each.strike(program, request)
                return each
        return None

    async def before_write(self, program: str, request: ApiRequest) -> int | None:
        """Returns when the write may go on: with None, or with the status to answer in place of forwarding it."""
        if holder := self._crashed.get(program) or self._strike_if_due(program, request, "late-write"):
            await holder.lifted.wait()
        failure = self._strike_if_due(program, request, "failed-write")
        return failure.rule.status if failure else None

    async def after_accepted_write(self, program: str, request: ApiRequest) -> int | None:
        """Returns when the program may have a reply: with None, or with a status in place of the real one."""
        self._writes.append(Sent(program, request, time.monotonic()))
        crash, lost = (self._strike_if_due(program, request, kind) for kind in ("crash", "lost-reply"))
        for each in self._in_force:
            each.accepted += each.covers(program, request)
        if crash:  # until it is killed, it writes nothing more
            self._crashed[program] = crash
            await crash.lifted.wait()
        if not lost:
            return None
        lost.unanswered += 1
        try:
            await asyncio.sleep(_LOST_REPLY_SECONDS)
        finally:
            lost.unanswered -= 1
        return 504

    def has_expired(self, program: str, selection: Hashable) -> bool:
        """Whether that is the first list or watch since the watch of that selection was ended."""
        expired = (program, selection) in self._expired
        self._expired.discard((program, selection))
        return expired

    @contextmanager
    def watching(self, watch: OpenWatch) -> Iterator[None]:
        self._watches.add(watch)
        self._newest_watch[watch.program] = time.monotonic()
        try:
            yield
        finally:
            self._watches.discard(watch)

    async def may_deliver(self, watch: OpenWatch) -> bool:
        """Returns when the watch may get its next bytes. False if it has been ended in the meantime."""
        while holders := self._covering(watch.program, watch.request, "lag", "missed-state"):
            for holder in (each for each in holders if not each.struck):
                holder.strike(watch.program, watch.request)
            await holders[0].lifted.wait()
        return watch in self._watches
