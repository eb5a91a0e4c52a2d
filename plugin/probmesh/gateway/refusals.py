"""The gateway's own errors, in the shape of Elasticsearch's, which clients and Kibana know how to show."""

from typing import Any

import msgspec
from aiohttp import web

from probmesh.engine.flavours import PRODUCT_HEADER
from probmesh.errors import InputError, Outage, ProbmeshError, SignInError, StrategyError

_EXCERPT = 40


class Refusal(ProbmeshError):
    def __init__(self, status: int, kind: str, reason: str) -> None:
        super().__init__(reason)
        self.status, self.kind = status, kind


def error_response(error: ProbmeshError, **details: Any) -> web.Response:
    status, kind = _classified(error)
    cause = {"type": kind, "reason": _on_one_line(error) if isinstance(error, StrategyError) else str(error)}
    challenge = {"WWW-Authenticate": 'Basic realm="probmesh", charset="UTF-8"'} if status == 401 else {}
    return json_response(
        {"error": {"root_cause": [cause], **cause, **details}, "status": status}, status, challenge
    )


def json_response(body: object, status: int = 200, headers: dict[str, str] | None = None) -> web.Response:
    return web.Response(
        body=msgspec.json.encode(body),
        status=status,
        content_type="application/json",
        headers={PRODUCT_HEADER: "Elasticsearch", **(headers or {})},
    )


def _classified(error: ProbmeshError) -> tuple[int, str]:
    match error:
        case Refusal():
            return error.status, error.kind
        case InputError():
            return 400, "parsing_exception"
        case SignInError():
            return 401, "security_exception"
        case Outage():
            return 502, "upstream_exception"
    return 400, "illegal_argument_exception"


def _on_one_line(error: StrategyError) -> str:
    line = "" if error.line is None else f", line {error.line}"
    excerpt = error.text[error.column : error.column + _EXCERPT] or error.text[-_EXCERPT:]
    sentences = [
        f"MeSH strategy{line}: {error.problem}{f', at [{excerpt}]' * bool(excerpt)}.",
        f"Did you mean: {'; '.join(error.suggestions)}?" * bool(error.suggestions),
        error.advice,
    ]
    return " ".join(filter(None, sentences))
