"""Requests to NLM's servers."""

import errno
import os
import shutil
from http.client import HTTPException
from io import BytesIO
from typing import BinaryIO
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from probmesh.errors import InputError, Outage

_TIMEOUT_S = 120
_BASES = {
    "PROBMESH_EUTILS_URL": "https://eutils.ncbi.nlm.nih.gov/entrez/eutils",
    "PROBMESH_PUBMED_URL": "https://ftp.ncbi.nlm.nih.gov/pubmed",
    "PROBMESH_MESH_URL": "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh",
}


def url_of(variable: str, path: str) -> str:
    """The variable can name a mirror."""
    base = os.environ.get(variable) or _BASES[variable]
    if not base.startswith(("http://", "https://")):
        raise InputError(f"{variable} must start with https:// or http://")
    return f"{base.rstrip('/')}/{path}"


def download(url: str, target: BinaryIO, form: bytes | None = None) -> None:
    """Replace the target's content with the response, and rewind it."""
    target.seek(0)
    target.truncate()
    try:
        with urlopen(Request(url, form, {"User-Agent": "probmesh"}), timeout=_TIMEOUT_S) as response:
            shutil.copyfileobj(response, target)
            if response.length:
                raise Outage(f"the download of {url} broke off")
    except HTTPError as error:
        kind = Outage if error.code == 429 or error.code >= 500 else InputError
        raise kind(f"{url} answered {error.code}: {error.reason}") from None
    except (OSError, HTTPException) as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise
        raise Outage(f"cannot download {url}: {getattr(error, 'reason', error)}") from None
    target.seek(0)


def fetch(url: str, form: bytes | None = None) -> bytes:
    download(url, content := BytesIO(), form)
    return content.getvalue()
