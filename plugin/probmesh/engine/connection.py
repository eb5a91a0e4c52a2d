"""One client for both engines, whose failures become EngineErrors that hold no secret."""

import base64
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import Any

import msgspec
from elastic_transport import JsonSerializer, TlsError, TransportError, Urllib3HttpNode
from elasticsearch import ApiError, Elasticsearch

from probmesh.engine.address import Address
from probmesh.engine.flavours import PRODUCT_HEADER, Flavour, Request, plain_media_type
from probmesh.errors import EngineError, EngineOutage, InputError, SignInError

REQUEST_TIMEOUT_S = 300
_FLAVOUR_HEADER = "x-probmesh-flavour"

# The transport logs each failed attempt with a traceback; the final failure is raised anyway.
logging.getLogger("elastic_transport").addHandler(logging.NullHandler())


class _PortableNode(Urllib3HttpNode):
    """Sends plain JSON media types, which every engine takes from any client, and vouches for OpenSearch."""

    def perform_request(self, *request: Any, **options: Any) -> Any:
        headers = options["headers"]
        for name in {"accept", "content-type"} & set(map(str.lower, headers)):
            headers[name] = plain_media_type(headers[name])
        response = super().perform_request(*request, **options)
        received = response.meta.headers
        received[_FLAVOUR_HEADER] = Flavour.of(received)
        received[PRODUCT_HEADER] = "Elasticsearch"
        # The client would print the cluster's notices to its operators among a searcher's results.
        received.pop("warning", None)
        return response


class _FastJson(JsonSerializer):
    def json_dumps(self, data: Any) -> bytes:
        return msgspec.json.encode(data)

    def json_loads(self, data: bytes) -> Any:
        return msgspec.json.decode(data)


class Connection:
    """Use `client` inside `with connection.errors()`."""

    def __init__(self, address: Address, on_progress: Callable[[str], object] = lambda message: None) -> None:
        if address.is_local:
            from probmesh.engine.local import LocalEngine

            address = Address(url=LocalEngine().start(on_progress))
        self.address = address = address.checked()
        self.place = (
            address.url or f"the Elastic Cloud deployment {(address.cloud_id or '').partition(':')[0]}"
        )
        tls: dict[str, Any] = {"ca_certs": address.ca_file} if address.ca_file else {}
        try:
            self.client = Elasticsearch(
                address.url.split(",") if address.url else None,
                cloud_id=address.cloud_id,
                api_key=address.api_key,
                basic_auth=(address.username, address.password or "") if address.username else None,
                node_class=_PortableNode,
                serializers={"application/json": _FastJson()},
                request_timeout=REQUEST_TIMEOUT_S,
                **tls,
            )
        except ValueError as error:
            raise InputError(self._without_secrets(f"cannot use {self.place}: {error}")) from None

    def on_behalf(self, credentials: Mapping[str, str]) -> "Connection":
        """The same sockets, with a caller's headers on every request."""
        other = copy(self)
        other.client = self.client.options(headers=credentials)
        return other

    def send(self, request: Request) -> dict[str, Any]:
        method, target, body = request
        headers = {"accept": "application/json", "content-type": "application/json"}
        with self.errors():
            return dict(self.client.perform_request(method, target, headers=headers, body=body).body)

    def scan(self, index: str, **body: Any) -> Iterator[dict[str, Any]]:
        """Every document, in no order."""
        from elasticsearch.helpers import ScanError, scan

        try:
            with self.errors():
                yield from scan(self.client, body, index=index, scroll="30m")
        except ScanError as error:
            raise EngineOutage(f"cannot read all of {index}: {error}") from None

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except (ApiError, TransportError) as error:
            is_unauthorized = isinstance(error, ApiError) and error.status_code == 401
            kind = SignInError if is_unauthorized else EngineOutage if _is_passing(error) else EngineError
            raise kind(self._without_secrets(self._describe(error))) from None

    def _describe(self, error: ApiError | TransportError) -> str:
        if isinstance(error, TlsError):
            return (
                f"no verified TLS connection to {self.place}: {error.message}. "
                "If its certificate comes from a private authority, name that one's file with --ca-file."
            )
        if isinstance(error, TransportError):
            return f"cannot reach an engine at {self.place}: {error.message}"
        if error.status_code == 401:
            return f"{self.place} wants other credentials: give an API key, or a username and password"
        return f"{self.place} refused the request ({error.status_code}): {describe_failure(error.body)}"

    def _without_secrets(self, message: str) -> str:
        address = self.address
        basic = (
            address.password and base64.b64encode(f"{address.username}:{address.password}".encode()).decode()
        )
        for secret in filter(None, (basic, address.api_key, address.password)):
            message = message.replace(secret, "***")
        return message


def _is_passing(error: ApiError | TransportError) -> bool:
    if isinstance(error, TransportError):
        return not isinstance(error, TlsError)
    # A snapshot is lost with its node.
    return error.status_code == 429 or error.status_code >= 500 or "context_missing" in str(error.body)


def flavour_of(response: Any) -> Flavour:
    """Which engine gave this response. Asking for its version would need a privilege that searchers lack."""
    return Flavour(response.meta.headers[_FLAVOUR_HEADER])


def describe_failure(failure: Any) -> str:
    """The innermost reason in one of the engine's nested error reports."""
    if not isinstance(failure, dict):
        return str(failure)[:300]
    inner = (
        failure.get("error")
        or next(iter(failure.get("failed_shards") or ()), None)
        or failure.get("caused_by")
    )
    reason = failure.get("reason")
    if inner or isinstance(reason, dict):
        return describe_failure(inner or reason)
    return f"{failure.get('type', 'error')}: {str(reason)[:300]}"
