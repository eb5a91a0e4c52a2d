"""Passes requests to the one engine, and streams its answers back."""

import ssl
from collections.abc import Iterable
from pathlib import Path

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from probmesh.engine.connection import Connection
from probmesh.engine.flavours import PRODUCT_HEADER, Flavour, plain_media_type
from probmesh.errors import EngineOutage
from probmesh.files import reading
from probmesh.gateway.refusals import Refusal

_HOP_BY_HOP = frozenset(
    [
        "connection",
        "keep-alive",
        "proxy-authenticate",
        "proxy-authorization",
        "proxy-connection",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
        "host",
        "expect",
    ]
)
_CREDENTIALS = (
    "Authorization",
    "es-client-authentication",
    "es-security-runas-user",
    "Cookie",
    "X-Opaque-Id",
)
_CONNECT_TIMEOUT_S = 10
_SENT_WHOLE = 1 << 16
_LONGEST_HEADER = 1 << 16


class Upstream:
    """`connection` must have no credentials of its own."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        [node] = connection.client.transport.node_pool.all()
        self._base, self._flavour = node.base_url, Flavour.OPENSEARCH
        authority = connection.address.ca_file
        with reading(authority):
            is_folder = bool(authority and Path(authority).is_dir())
            self._tls = ssl.create_default_context(**{"capath" if is_folder else "cafile": authority})  # type: ignore[arg-type]

    async def __aenter__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls),
            # Kibana waits ten minutes for one answer.
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_TIMEOUT_S),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            max_field_size=_LONGEST_HEADER,
        )

    async def __aexit__(self, *exception: object) -> None:
        await self._session.close()

    def connection_for(self, request: web.Request) -> Connection:
        """For what the gateway asks the engine itself, which it does as its caller."""
        return self._connection.on_behalf(
            {h: request.headers[h] for h in _CREDENTIALS if h in request.headers}
        )

    async def is_reachable(self) -> bool:
        try:
            timeout = aiohttp.ClientTimeout(_CONNECT_TIMEOUT_S)
            async with self._session.head(self._base, timeout=timeout, allow_redirects=False) as answer:
                return answer.status < 500
        except (aiohttp.ClientError, TimeoutError):
            return False

    async def send(
        self, request: web.Request, body: bytes | None = None, *, dropping: Iterable[str] = ()
    ) -> aiohttp.ClientResponse:
        """The request as it came, or with another body. `dropping` names headers to leave out."""
        headers = _end_to_end(request.headers)
        for name in (*dropping, *(() if body is None else ("Content-Length",))):
            headers.popall(name, None)
        # Elasticsearch takes the plain types too, until its first answer has shown that it is Elasticsearch.
        if self._flavour is Flavour.OPENSEARCH:
            for name in {"Accept", "Content-Type"} & headers.keys():
                headers[name] = plain_media_type(headers[name])
        path = request.raw_path
        if not path.startswith("/") or {".", ".."} & set(request.path.split("/")):
            raise Refusal(
                400, "illegal_argument_exception", "the gateway takes only plain paths of its engine"
            )
        try:
            answer = await self._session.request(
                request.method,
                URL(self._base + path, encoded=True),
                headers=headers,
                data=request.content if body is None and request.body_exists else body or None,
                allow_redirects=False,
            )
        except (aiohttp.ClientError, TimeoutError) as error:
            raise EngineOutage(f"the gateway cannot reach its engine: {error}") from None
        if answer.status < 300:
            self._flavour = Flavour.of(answer.headers)
        return answer


async def relay(
    request: web.Request, answer: aiohttp.ClientResponse, warnings: Iterable[str] = ()
) -> web.StreamResponse:
    headers = answer_headers(answer)
    headers.extend(("Warning", warning) for warning in warnings)
    async with answer:
        if request.method != "HEAD" and (answer.content_length or _SENT_WHOLE) < _SENT_WHOLE:
            return web.Response(body=await whole(answer), status=answer.status, headers=headers)
        response = web.StreamResponse(status=answer.status, headers=headers)
        await response.prepare(request)
        try:
            async for chunk in answer.content.iter_any():
                await response.write(chunk)
        except (aiohttp.ClientError, ConnectionError):
            # The status has been sent, so only a broken connection can say that the answer is not whole.
            if request.transport:
                request.transport.abort()
        return response


async def whole(answer: aiohttp.ClientResponse) -> bytes:
    try:
        return await answer.read()
    except aiohttp.ClientError as error:
        raise EngineOutage(f"the engine broke off its answer: {error}") from None


def answer_headers(answer: aiohttp.ClientResponse) -> CIMultiDict[str]:
    headers = _end_to_end(answer.headers)
    headers.setdefault(PRODUCT_HEADER, "Elasticsearch")
    return headers


def _end_to_end(headers: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    named = {name.strip() for name in headers.get("Connection", "").lower().split(",")}
    return CIMultiDict(
        (k, v) for k, v in headers.items() if k.lower() not in _HOP_BY_HOP and k.lower() not in named
    )
