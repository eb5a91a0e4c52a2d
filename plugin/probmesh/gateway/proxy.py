"""Decides what each request for the engine needs: most pass untouched."""

import asyncio
import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import msgspec
from aiohttp import web

from probmesh.gateway import bodies, virtual_field
from probmesh.gateway.refusals import json_response
from probmesh.gateway.rewriter import Rewriter
from probmesh.gateway.targets import FIELD_NAMES
from probmesh.gateway.upstream import Upstream, answer_headers, relay, whole
from probmesh.index.fields import ORIGIN

_TAKES_A_QUERY = re.compile(
    r"_m?search(?:/template)?|_count|_async_search|_explain/.+|_validate/query|_(?:delete|update)_by_query"
    r"|_reindex|_rank_eval|_field_caps|_terms_enum|_pit|_knn_search|_eql/search|_graph/explore|_mvt/.+"
    r"|_fleet/_fleet_m?search|_alias(?:es)?(?:/[^/]+)?|_plugins/_asynchronous_search"
)
_SUGGESTIONS, _MOST_SUGGESTIONS = 10, 1000
# Clients refuse an answer whose headers are too long.
_MOST_WARNINGS, _LONGEST_WARNING = 10, 300


class _TermsEnum(msgspec.Struct):
    field: str
    string: str = ""
    size: int = _SUGGESTIONS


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
        lucene = [
            name for name in FIELD_NAMES if virtual_field.is_in_lucene(request.query.get("q", ""), name)
        ]
        is_stored_template = route.endswith("template")
        if not (
            lucene or route == "_field_caps" or is_stored_template or bodies.MAY_HOLD_MESH.search(content)
        ):
            return await relay(request, await self._upstream.send(request, raw))
        rewriter = Rewriter(self._upstream.connection_for(request))
        if lucene and (field := (await asyncio.to_thread(rewriter.target, indices)).field) in lucene:
            raise virtual_field.lucene_refusal(str(field))
        if route == "_terms_enum" and (
            terms := await asyncio.to_thread(_suggestions, content, indices, rewriter)
        ):
            return json_response(terms)
        changed = (
            await asyncio.to_thread(bodies.rewritten, content, route, indices, rewriter) if content else None
        )
        dropping = ["Content-Encoding"] * bool(changed) + ["Accept-Encoding"] * (route == "_field_caps")
        if changed and is_in_url:
            url = request.rel_url.without_query_params("source", "source_content_type")
            request = request.clone(
                rel_url=url, headers={**request.headers, "Content-Type": "application/json"}
            )
        answer = await self._upstream.send(request, changed or raw, dropping=dropping)
        if route == "_field_caps" and answer.status == 200 and "json" in answer.content_type:
            headers = answer_headers(answer)
            headers.popall("Content-Length", None)
            is_named = "mesh" in request.query.get("fields", "") or b"mesh" in content
            fields = await asyncio.to_thread(
                _with_virtual_field, await whole(answer), is_named, indices, rewriter
            )
            return web.Response(body=fields, headers=headers)
        return await relay(request, answer, _warning_headers(list(rewriter.warnings)))


def _split(request: web.Request) -> tuple[str, str]:
    """The indices that the path names, and the rest of it."""
    first, *rest = [unquote(part) for part in request.rel_url.raw_path.split("/") if part] or [""]
    if first.startswith("_") and first != "_all":
        return request.query.get("index", "_all"), "/".join([first, *rest])
    return first, "/".join(rest)


def _suggestions(content: bytes, indices: str, rewriter: Rewriter) -> dict[str, Any] | None:
    with suppress(msgspec.DecodeError):
        asked = msgspec.json.decode(content, type=_TermsEnum)
        if asked.field in FIELD_NAMES and (target := rewriter.target(indices)).field == asked.field:
            size = max(0, min(asked.size, _MOST_SUGGESTIONS))
            prefix = re.match(r"(?:exp +)?\*?", asked.string, re.I)
            start = prefix[0] if prefix else ""
            vocabularies = [translator.vocabulary for translator in target.translators][:1]
            names = [
                start + n for own in vocabularies for n in own.completions(asked.string[len(start) :], size)
            ]
            return {
                "_shards": {"total": 1, "successful": 1, "failed": 0},
                "terms": names,
                "complete": len(names) < size,
            }
    return None


def _with_virtual_field(answer: bytes, is_named: bool, indices: str, rewriter: Rewriter) -> bytes:
    """It is offered wherever a MeSH index's own fields are, and when it is asked for by name."""
    capabilities = msgspec.json.decode(answer)
    listed = capabilities.setdefault("fields", {})
    if not (is_named or any(name.endswith(ORIGIN) for name in listed)) or not (
        field := rewriter.target(indices).field
    ):
        return answer
    keyword = {"type": "keyword", "metadata_field": False, "searchable": True, "aggregatable": True}
    listed[field] = {"keyword": keyword}
    return msgspec.json.encode(capabilities)


def _warning_headers(warnings: list[str]) -> list[str]:
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [
            f"{len(warnings) - _MOST_WARNINGS} more warnings; see mesh-search explain"
        ]
    plain = (re.sub(r'[^ -~]|["\\]', lambda odd: "'" if odd[0] == '"' else "?", text) for text in warnings)
    return [f'299 probmesh "{text[:_LONGEST_WARNING]}"' for text in plain]
