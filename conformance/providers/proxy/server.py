"""The proxy: a port on loopback for each program, an event loop on a thread of its own, and which requests to strike.

A request keeps its own Authorization header, and the proxy has no credentials to add. It logs no request.
"""

import asyncio
import contextlib
import ssl
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import aiohttp
from aiohttp import web
from yarl import URL

from conformance.errors import HarnessError
from conformance.kube.endpoint import Endpoint
from conformance.providers.proxy.rules import ApiRequest, FaultKind, Rule, RuleState, Sent, Traffic, parse_request

_REMEMBERED_WRITES = 20_000
# A program that starts opens its watches in a burst, which is over once it has opened none for this long.
_BURST_SECONDS = 0.3
# A 504 is a timeout, so the write's own watch event comes well before it.
_LOST_REPLY_SECONDS = 0.5
T = TypeVar("T")
_OF_ONE_CONNECTION = {"connection", "content-length", "host", "keep-alive", "transfer-encoding"}
_REASONS = {409: "Conflict", 410: "Expired", 429: "TooManyRequests", 500: "InternalError", 504: "Timeout"}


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
    doomed: str | None = None
    """The program that a crash has struck, until it is killed."""
    lifted: asyncio.Event = field(default_factory=asyncio.Event)
    expired: list[OpenWatch] = field(default_factory=list)

    def covers(self, program: str, request: ApiRequest) -> bool:
        rule = self.rule
        in_scope = not rule.verb or rule.scope in request.path
        return program in rule.programs and (rule.verb, rule.resource) == (request.write, request.resource) and in_scope

    def strike(self, program: str, request: ApiRequest) -> None:
        self.struck.append(Sent(program, request, time.monotonic()))


class Interceptor:
    """The rules, and what each program has open. It knows no HTTP, and is used from the proxy's event loop alone."""

    def __init__(self) -> None:
        self._rules: list[_SetRule] = []
        self._in_force: list[_SetRule] = []
        self._writes: deque[Sent] = deque(maxlen=_REMEMBERED_WRITES)
        self._watches: set[OpenWatch] = set()
        self._newest_watch: dict[str, float] = {}
        self._expired: set[tuple[str, Hashable]] = set()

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
        lifted.doomed = None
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
            recovering = bool(found.doomed) or not crash.at < newest < time.monotonic() - _BURST_SECONDS
        return RuleState(list(found.struck), recovering)

    def traffic(self, scope: str) -> Traffic:
        writes = [write for write in self._writes if scope in write.request.path]
        return Traffic(writes, {(watch.program, watch.request.resource) for watch in self._watches})

    def forget(self, program: str) -> None:
        """For a program that has been killed."""
        for each in self._in_force:
            each.doomed = None if each.doomed == program else each.doomed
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
        if any(each.doomed == program and each.rule.scope in request.path for each in self._in_force):
            return 500
        if holder := self._strike_if_due(program, request, "late-write"):
            await holder.lifted.wait()
        failure = self._strike_if_due(program, request, "failed-write")
        return failure.rule.status if failure else None

    async def after_accepted_write(self, program: str, request: ApiRequest) -> int | None:
        """Returns when the program may have a reply: with None, or with a status in place of the real one."""
        self._writes.append(Sent(program, request, time.monotonic()))
        crash, lost = (self._strike_if_due(program, request, kind) for kind in ("crash", "lost-reply"))
        for each in self._in_force:
            each.accepted += each.covers(program, request)
        if crash:  # until it is killed it writes nothing more in that scope, and its workers are free for others
            crash.doomed = program
            return 504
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


class Proxy:
    """A `ProxyControl`, for any thread. It offers HTTP/1.1 alone, so that each watch has a connection of its own."""

    def __init__(self, api_server: Endpoint, certificate_folder: Path) -> None:
        self._api_server = api_server.server
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(certificate_folder / "tls.crt", certificate_folder / "tls.key")
        self._interceptor = Interceptor()
        self._runners: dict[str, web.ServerRunner] = {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="proxy", daemon=True)
        self._thread.start()
        self._session = self._call(_open_session, api_server.tls())

    def serve(self, program: str, port: int) -> None:
        """Call it before each start of the program."""
        self._call(self._interceptor.forget, program)
        if program not in self._runners:
            self._await(self._listen(program, port))

    def add(self, rule: Rule) -> int:
        if rule.programs.isdisjoint(self._runners):
            raise HarnessError(f"{' and '.join(sorted(rule.programs))} is not behind the proxy")
        return self._call(self._interceptor.add, rule)

    def lift(self, number: int) -> None:
        self._call(self._interceptor.lift, number)

    def state(self, number: int) -> RuleState:
        return self._call(self._interceptor.state, number)

    def traffic(self, scope: str) -> Traffic:
        return self._call(self._interceptor.traffic, scope)

    def close(self) -> None:
        self._await(self._hang_up())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _hang_up(self) -> None:
        """Without the goodbye of TLS, for which an idle client keeps the proxy waiting."""
        for runner in self._runners.values():
            for connection in runner.server.connections if runner.server else []:
                _cut(connection.transport)
            await runner.cleanup()
        await self._session.close()

    def _await(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _call(self, function: Callable[..., T], *arguments: object) -> T:
        async def call() -> T:
            return function(*arguments)

        return self._await(call())

    async def _listen(self, program: str, port: int) -> None:
        # A write that is held when its program is killed must never be sent: that is `handler_cancellation`.
        server = web.Server(partial(self._handle, program), handler_cancellation=True, access_log=None)
        runner = self._runners[program] = web.ServerRunner(server, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", port, ssl_context=self._tls).start()

    async def _handle(self, program: str, incoming: web.BaseRequest) -> web.StreamResponse:
        request = parse_request(incoming.method, incoming.path)
        try:
            if request and request.write:
                return await self._write(program, incoming, request)
            if request and not request.name:
                return await self._list_or_watch(program, incoming, request)
            return await self._forward(incoming, b"")
        except (aiohttp.ClientError, ConnectionError):  # the program meets a broken connection, as it would have
            _cut(incoming.transport)
            return web.Response()

    @contextlib.asynccontextmanager
    async def _send(self, incoming: web.BaseRequest, body: bytes) -> AsyncIterator[aiohttp.ClientResponse]:
        url = URL(self._api_server + incoming.rel_url.raw_path_qs, encoded=True)
        headers = _end_to_end(incoming.headers)
        sent = self._session.request(incoming.method, url, headers=headers, data=body or None, allow_redirects=False)
        async with sent as reply:
            try:
                yield reply
            finally:
                # The session would start the goodbye of TLS and forget the connection, which could outlive the loop.
                _cut(reply.connection.transport if reply.connection else None)

    async def _forward(self, incoming: web.BaseRequest, body: bytes) -> web.Response:
        async with self._send(incoming, body) as reply:
            return web.Response(status=reply.status, headers=_end_to_end(reply.headers), body=await reply.read())

    async def _write(self, program: str, incoming: web.BaseRequest, request: ApiRequest) -> web.Response:
        body = await incoming.content.read()
        if "dryRun" in incoming.query:
            return await self._forward(incoming, body)
        if status := await self._interceptor.before_write(program, request):
            return _refusal(status)
        reply = await self._forward(incoming, body)
        if reply.status < 300 and (status := await self._interceptor.after_accepted_write(program, request)):
            return _refusal(status)
        return reply

    async def _list_or_watch(self, program: str, incoming: web.BaseRequest, request: ApiRequest) -> web.StreamResponse:
        query, metadata_only = incoming.query, "as=PartialObjectMetadata" in incoming.headers.get("Accept", "")
        selection = request.path, query.get("labelSelector"), query.get("fieldSelector"), metadata_only
        expired = self._interceptor.has_expired(program, selection)
        if query.get("watch") not in ("true", "1"):
            return await self._forward(incoming, b"")
        if expired and query.get("sendInitialEvents") != "true":
            return _refusal(410)
        watch = OpenWatch(program, request, selection, partial(_cut, incoming.transport))
        async with self._send(incoming, b"") as reply:
            stream = web.StreamResponse(status=reply.status, headers=_end_to_end(reply.headers))
            await stream.prepare(incoming)
            with self._interceptor.watching(watch):
                async for received in reply.content.iter_any():
                    if not await self._interceptor.may_deliver(watch):
                        break
                    await stream.write(received)
        return stream


def _open_session(tls: ssl.SSLContext) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=tls, limit=0),
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        cookie_jar=aiohttp.DummyCookieJar(),
        skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
    )


def _end_to_end(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.items() if name.lower() not in _OF_ONE_CONNECTION]


def _cut(connection: asyncio.Transport | None) -> None:
    if connection:
        connection.abort()


def _refusal(status: int) -> web.Response:
    """Clients decode a Status by its Content-Type, whatever they asked for."""
    message = f"{_REASONS[status]}, injected by batch-conformance"
    failure = {"status": "Failure", "code": status, "reason": _REASONS[status], "message": message}
    return web.json_response({"apiVersion": "v1", "kind": "Status", "metadata": {}, **failure}, status=status)
