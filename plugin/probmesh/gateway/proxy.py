"""Decides what each request for the engine needs: most pass untouched."""

import re
from asyncio import to_thread
from urllib.parse import unquote

from aiohttp import web

from probmesh.gateway import bodies
from probmesh.gateway.offering import suggestions, with_virtual_field
from probmesh.gateway.refusals import json_response
from probmesh.gateway.rewriter import Rewriter
from probmesh.gateway.targets import FIELD_NAMES, MESH
from probmesh.gateway.upstream import Upstream, answer_headers, relay, whole
from probmesh.gateway.virtual_field import is_in_lucene, lucene_refusal

_TAKES_A_QUERY = re.compile(
    r"_m?search(?:/template)?|_count|_async_search|_explain/.+|_validate/query|_(?:delete|update)_by_query"
    r"|_reindex|_rank_eval|_field_caps|_terms_enum|_pit|_knn_search|_eql/search|_graph/explore|_mvt/.+"
    r"|_fleet/_fleet_m?search|_alias(?:es)?(?:/[^/]+)?|_plugins/_asynchronous_search"
)
# Clients refuse an answer whose headers are too long.
_MOST_WARNINGS, _LONGEST_WARNING = 10, 300


class Proxy:
    def __init__(self, upstream: Upstream, max_body: int) -> None:
        self._upstream, self._max_body = upstream, max_body

    async def handle(self, request: web.Request) -> web.StreamResponse:
        indices, route = _split(request)
        if not _TAKES_A_QUERY.fullmatch(route):
            return await relay(request, await self._upstream.send(request))
        raw, content = await bodies.read_body(request, self._max_body)
        is_in_url = not raw and "source" in request.query
        content = request.query["source"].encode(errors="replace") if is_in_url else content
        in_lucene = [name for name in FIELD_NAMES if is_in_lucene(request.query.get("q", ""), name)]
        # A stored template may hold a strategy that the request does not show.
        if not (
            in_lucene or route.endswith(("template", "_field_caps")) or bodies.MAY_HOLD_MESH.search(content)
        ):
            return await relay(request, await self._upstream.send(request, raw))
        rewriter = Rewriter(self._upstream.connection_for(request))
        if in_lucene and (field := (await to_thread(rewriter.target, indices)).field) in in_lucene:
            raise lucene_refusal(str(field))
        if route == "_terms_enum" and (terms := await to_thread(suggestions, content, indices, rewriter)):
            return json_response(terms)
        changed = await to_thread(bodies.rewritten, content, route, indices, rewriter) if content else None
        dropping = ["Content-Encoding"] * bool(changed) + ["Accept-Encoding"] * (route == "_field_caps")
        sent = _without_source(request) if changed and is_in_url else request
        answer = await self._upstream.send(sent, changed or raw, dropping=dropping)
        if route != "_field_caps" or answer.status != 200 or "json" not in answer.content_type:
            return await relay(request, answer, _warning_headers(list(rewriter.warnings)))
        is_named = MESH in request.query.get("fields", "") or MESH.encode() in content
        capabilities = await to_thread(with_virtual_field, await whole(answer), is_named, indices, rewriter)
        headers = answer_headers(answer)
        headers.popall("Content-Length", None)
        return web.Response(body=capabilities, headers=headers)


def _without_source(request: web.Request) -> web.Request:
    """A search that came in the URL goes on as a body, since its translation may be too long for one."""
    url = request.rel_url.without_query_params("source", "source_content_type")
    return request.clone(rel_url=url, headers={**request.headers, "Content-Type": "application/json"})


def _split(request: web.Request) -> tuple[str, str]:
    """The indices that the path names, and the rest of it."""
    first, *rest = [unquote(part) for part in request.rel_url.raw_path.split("/") if part] or [""]
    if first.startswith("_") and first != "_all":
        return request.query.get("index", "_all"), "/".join([first, *rest])
    return first, "/".join(rest)


def _warning_headers(warnings: list[str]) -> list[str]:
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [
            f"{len(warnings) - _MOST_WARNINGS} more warnings; see mesh-search explain"
        ]
    plain = (re.sub(r'[^ -~]|["\\]', lambda odd: "'" if odd[0] == '"' else "?", text) for text in warnings)
    return [f'299 probmesh "{text[:_LONGEST_WARNING]}"' for text in plain]
