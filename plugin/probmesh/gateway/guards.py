"""Keeps other sites' pages from using a browser to reach the engine."""

from dataclasses import dataclass
from ipaddress import ip_address

from aiohttp import web

from probmesh.gateway.refusals import Refusal


@dataclass(frozen=True, slots=True)
class Guards:
    hosts: frozenset[str] = frozenset()  # names besides localhost, in lower case
    origins: frozenset[str] = frozenset()

    def check(self, request: web.Request, *, is_page: bool) -> None:
        host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin", "").lower()
        # A page can make its own name resolve to this computer, but it cannot change that name.
        name = host.rpartition("]")[0].lstrip("[") or host.partition(":")[0]
        if name and name != "localhost" and name not in self.hosts and not _is_address(name):
            raise _forbidden(f"the gateway does not answer to the name {name}: start it with --allow-host")
        if origin:
            is_foreign = origin.partition("://")[2] != host and origin not in self.origins
        else:
            is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not is_page
        if is_foreign:
            raise _forbidden("the gateway takes no requests from other sites' pages; see --allow-origin")


def _is_address(name: str) -> bool:
    try:
        return bool(ip_address(name).version)
    except ValueError:
        return False


def _forbidden(reason: str) -> Refusal:
    return Refusal(403, "security_exception", reason)
