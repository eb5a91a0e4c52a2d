"""Reads the bodies of the requests that may hold a query, and rewrites them by their route's format."""

import re
import zlib
from typing import Any

import msgspec
from aiohttp import web

from probmesh.errors import InputError
from probmesh.gateway.refusals import Refusal
from probmesh.gateway.rewriter import Rewriter
from probmesh.gateway.targets import named_indices

# Only a body that has this is parsed. A letter of `mesh` may be written as an escape.
MAY_HOLD_MESH = re.compile(rb'mesh(?:\\?"| *:)|\\u00(?:6[58dD]|73)')
_ANY_WRAPPING = 32 + zlib.MAX_WBITS


async def read_body(request: web.Request, limit: int) -> tuple[bytes, bytes]:
    """As it was sent, and inflated."""
    too_large = Refusal(
        413, "content_too_long_exception", f"the gateway reads searches of up to {limit:,} bytes"
    )
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        raw = await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    encoding = request.headers.get("Content-Encoding", "identity").lower()
    if encoding == "identity" or not raw:
        return raw, raw
    if encoding not in ("gzip", "x-gzip", "deflate"):
        raise Refusal(415, "illegal_argument_exception", "the gateway inflates only gzip and deflate")
    content, rest = bytearray(), raw
    try:
        while rest:
            inflater = zlib.decompressobj(_ANY_WRAPPING)
            content += inflater.decompress(rest, limit + 1 - len(content))
            if len(content) > limit:
                raise too_large
            if not inflater.eof:
                raise zlib.error
            rest = inflater.unused_data
    except zlib.error:
        raise InputError(f"the body is not whole {encoding} data") from None
    return raw, bytes(content)


def rewritten(content: bytes, route: str, indices: str, rewriter: Rewriter) -> bytes | None:
    """None if there is nothing to change."""
    one = _template if route.endswith("template") else _search
    try:
        if "_msearch" not in route:
            result = one(content, indices, rewriter)
        else:
            lines = content.split(b"\n")
            for place in range(1, len(lines), 2):
                if lines[place].strip() and (one is _template or MAY_HOLD_MESH.search(lines[place])):
                    named = named_indices(decoded(lines[place - 1].strip() or b"{}"))
                    lines[place] = one(lines[place], named or indices, rewriter)
            result = b"\n".join(lines)
    except RecursionError:
        raise InputError("the request nests too deeply") from None
    return result if rewriter.changes else None


def decoded(content: bytes) -> Any:
    try:
        return msgspec.json.decode(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"a search that mentions mesh must be plain JSON: {error}") from None


def _search(content: bytes, indices: str, rewriter: Rewriter) -> bytes:
    try:
        body = decoded(content)
    except InputError:
        # The engine also takes comments and YAML, and only a MeSH search needs to do without them.
        if rewriter.target(indices).field:
            raise
        return content
    return msgspec.json.encode(rewriter.request(body, indices))


def _template(content: bytes, indices: str, rewriter: Rewriter) -> bytes:
    """The strategy may be among the parameters, so the engine fills them in first."""
    if not rewriter.target(indices).field or not isinstance(body := decoded(content), dict):
        return content
    template = {key: body.pop(key) for key in ("id", "source", "params") if key in body}
    before = rewriter.changes
    filled = rewriter.connection.send(("POST", "/_render/template", template))["template_output"]
    search = msgspec.json.encode(rewriter.request(filled, indices)).decode()
    # Braces in the user's text must not be filled in a second time.
    whole = {"source": "{{={| |}=}}" + search.replace("{|", "{\\u007c")}
    return msgspec.json.encode(body | whole) if rewriter.changes > before else content
