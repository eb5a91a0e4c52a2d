"""Imports saved objects through Kibana's API."""

from typing import Any
from urllib.parse import quote

import urllib3

from probmesh.engine.address import Address
from probmesh.errors import EngineError, InputError
from probmesh.kibana.objects import DATA_VIEW, SavedObject, as_lines

_TIMEOUT_S = 60


class Kibana:
    """`address` has Kibana's URL, which may end in `/s/SPACE`, and the user's credentials."""

    def __init__(self, address: Address) -> None:
        address = address.checked()
        self.url, self._headers = str(address.url), {"kbn-xsrf": "true"}
        if address.api_key:
            self._headers["authorization"] = f"ApiKey {address.api_key}"
        elif address.username:
            credentials = f"{address.username}:{address.password}"
            self._headers |= urllib3.make_headers(basic_auth=credentials, basic_auth_encoding="utf-8")
        self._pool = urllib3.PoolManager(ca_certs=address.ca_file, retries=False, timeout=_TIMEOUT_S)

    def take(self, objects: list[SavedObject], *, overwrite: bool) -> None:
        """A data view that is there already stays, with whatever its users have set in it."""
        if not overwrite:
            objects = [own for own in objects if own["type"] != DATA_VIEW or not self._has_view(own["id"])]
        file = ("probmesh.ndjson", as_lines(objects), "application/ndjson")
        route = f"/api/saved_objects/_import{'?overwrite=true' * overwrite}"
        reply = self._ask("POST", route, fields={"file": file})
        kinds = {problem["error"]["type"] for problem in reply.get("errors", ())}
        if kinds == {"conflict"}:
            raise InputError(f"{self.url} has these objects already; --overwrite replaces them")
        if not reply.get("success"):
            raise EngineError(
                f"{self.url} did not import the objects: {', '.join(kinds) or reply.get('message')}"
            )

    def _has_view(self, identifier: str) -> bool:
        return "data_view" in self._ask("GET", f"/api/data_views/data_view/{quote(identifier)}")

    def _ask(self, method: str, route: str, **options: Any) -> dict[str, Any]:
        try:
            response = self._pool.request(
                method, self.url + route, headers=self._headers, redirect=False, **options
            )
            if response.status in (401, 403):
                raise EngineError(
                    f"{self.url} wants other credentials, with the right to manage saved objects"
                )
            return dict(response.json())
        except urllib3.exceptions.HTTPError as error:
            raise EngineError(f"cannot reach Kibana at {self.url}: {error}") from None
        except (ValueError, TypeError):
            raise EngineError(f"{self.url} does not answer as Kibana does") from None
