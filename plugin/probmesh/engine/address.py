"""Where an engine is, and how to sign in to it."""

import os
import re
from dataclasses import dataclass, field, fields, replace
from urllib.parse import unquote

from probmesh.errors import InputError

# The last @ ends the credentials, so that a password with a stray / or # is never taken for the host.
_URL = re.compile(
    r"(?P<scheme>https?)://(?:(?P<credentials>.*)@)?(?P<host>[^/@\s?#]+)(?P<path>/[^\s?#]*)?", re.I
)
_BETWEEN_URLS = re.compile(r",\s*(?=https?://)", re.I)


@dataclass(frozen=True, slots=True, kw_only=True)
class Address:
    """With neither `url` nor `cloud_id`, this is the local engine. Commas join the URLs of several nodes."""

    url: str | None = field(default=None, repr=False)
    cloud_id: str | None = None
    api_key: str | None = field(default=None, repr=False)
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: str | None = None

    @classmethod
    def from_environment(cls, **given: str | None) -> "Address":
        """A setting that is not given comes from its variable: PROBMESH_URL, PROBMESH_API_KEY and so on."""
        settings = {f.name: os.environ.get(f"PROBMESH_{f.name.upper()}") or None for f in fields(cls)}
        if given.get("url") or given.get("cloud_id"):
            settings["url"] = settings["cloud_id"] = None
        return cls(**settings | {name: value for name, value in given.items() if value})

    @property
    def is_local(self) -> bool:
        return not (self.url or self.cloud_id)

    def checked(self) -> "Address":
        """The same address with a port in its URL and no credentials there, so that the URL can be shown."""
        nodes = [self._with_plain_url(url) for url in _BETWEEN_URLS.split(self.url)] if self.url else []
        address = replace(nodes[0], url=",".join(str(node.url) for node in nodes)) if nodes else self
        if address.url and address.cloud_id:
            raise InputError("give either a URL or a Cloud ID, not both")
        if address.api_key and (address.username or address.password):
            raise InputError("give either an API key or a username and password, not both")
        if bool(address.username) != bool(address.password):
            raise InputError("basic authentication needs both a username and a password")
        if address.api_key and not re.fullmatch(r"\s*[!-~]+\s*", address.api_key):
            raise InputError("the API key has characters that no key has; give its encoded form")
        return replace(address, api_key=address.api_key and address.api_key.strip())

    def _with_plain_url(self, url: str) -> "Address":
        parts = _URL.fullmatch(url.strip())
        if not parts:
            raise InputError("a URL must look like https://host:port or http://host:port")
        scheme, host = parts["scheme"].lower(), parts["host"]
        if not re.search(r":\d+$", host):
            host += ":443" if scheme == "https" else ":80"
        username, _, password = map(unquote, (parts["credentials"] or "").partition(":"))
        return replace(
            self,
            url=f"{scheme}://{host}{(parts['path'] or '').rstrip('/')}",
            username=self.username or username or None,
            password=self.password or password or None,
        )
