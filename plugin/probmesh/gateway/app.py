"""Puts the gateway together: guards, the page with its routes, and the proxy for all else."""

import asyncio
import io
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from aiohttp import web

from probmesh.engine.connection import Connection
from probmesh.errors import InputError, ProbmeshError, StrategyError
from probmesh.gateway import page_api
from probmesh.gateway.bodies import read_body
from probmesh.gateway.guards import Guards
from probmesh.gateway.marking import details_of
from probmesh.gateway.proxy import Proxy
from probmesh.gateway.refusals import Refusal, error_response, json_response
from probmesh.gateway.upstream import Upstream
from probmesh.search.index import Index

PAGE = "/_probmesh/"
_FILES = {path.name: path for path in Path(__file__).with_name("page").iterdir()}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
# They mostly wait for the engine, and a few long exports must not hold up the searches.
_THREADS = 32

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def gateway(connection: Connection, index: str, guards: Guards, max_body: int) -> web.Application:
    """`index` is the one that the page searches unless its address names another."""
    upstream = Upstream(connection)

    @web.middleware
    async def guarded(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            is_browsing = request.method == "GET" and "text/html" in request.headers.get("Accept", "")
            guards.check(request, is_page=is_browsing and request.path in ("/", PAGE))
            if is_browsing and request.path in ("/", PAGE.rstrip("/")):
                raise web.HTTPFound(request.rel_url.with_path(PAGE, keep_query=True))
            return await handler(request)
        except ProbmeshError as error:
            return error_response(error)

    async def health(request: web.Request) -> web.Response:
        is_up = await upstream.is_reachable()
        return json_response({"gateway": "up", "engine": "up" if is_up else "down"}, 200 if is_up else 503)

    async def file(request: web.Request) -> web.Response:
        if not (path := _FILES.get(request.match_info["name"] or "index.html")):
            raise Refusal(404, "resource_not_found_exception", "the page has no such file")
        return web.Response(
            text=path.read_text("utf-8"), content_type=_TYPES[path.suffix], headers=_PAGE_HEADERS
        )

    async def api(request: web.Request) -> web.Response:
        try:
            asked = msgspec.json.decode((await read_body(request, max_body))[1], type=page_api.Asked)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(str(error)) from None
        route, own = page_api.ROUTES[request.match_info["route"]], upstream.connection_for(request)
        try:
            result = await asyncio.to_thread(lambda: route(Index(own, asked.index or index), asked))
        except StrategyError as error:
            return error_response(error, **await asyncio.to_thread(details_of, error, asked.strategy))
        return web.Response(body=result) if isinstance(result, io.IOBase) else json_response(result)

    async def lifetime(app: web.Application) -> AsyncIterator[None]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        async with upstream:
            yield

    app = web.Application(middlewares=[guarded], client_max_size=max_body)
    app.cleanup_ctx.append(lifetime)
    app.router.add_get(f"{PAGE}health", health)
    app.router.add_post(f"{PAGE}api/{{route:{'|'.join(page_api.ROUTES)}}}", api)
    app.router.add_get(f"{PAGE}{{name:.*}}", file)
    app.router.add_route("*", "/{path:(?s:.*)}", Proxy(upstream, max_body).handle)
    return app
