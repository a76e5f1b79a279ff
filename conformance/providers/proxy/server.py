"""The proxy's HTTP side: a port on loopback for each program, and an event loop on a thread of its own.

A request keeps its own Authorization header, and the proxy has no credentials to add. It logs no request.
"""

import asyncio
import contextlib
import ssl
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import aiohttp
from aiohttp import web
from yarl import URL

from conformance.errors import HarnessError
from conformance.kube.endpoint import Endpoint
from conformance.kube.requests import ApiRequest, parse_request
from conformance.providers.proxy.interceptor import Interceptor, OpenWatch
from conformance.providers.proxy.rules import Rule, RuleState, Traffic

T = TypeVar("T")
_OF_ONE_CONNECTION = {"connection", "content-length", "host", "keep-alive", "transfer-encoding"}
_REASONS = {409: "Conflict", 410: "Expired", 429: "TooManyRequests", 500: "InternalError", 504: "Timeout"}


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
