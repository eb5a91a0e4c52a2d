"""The indices that a request searches, and how to translate for each."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from probmesh.dsl.clauses import Query, boolean, either
from probmesh.dsl.translator import Translator
from probmesh.engine.connection import Connection, describe_failure, flavour_of
from probmesh.errors import InputError
from probmesh.gateway.refusals import Refusal
from probmesh.index import fields
from probmesh.index.archives import fetch_vocabulary
from probmesh.index.profile import META_KEY, Profile
from probmesh.iteration import listed
from probmesh.vocabulary import packaged_vocabulary

MESH = "mesh"
FIELD_NAMES = (MESH, fields.ENRICHMENT)

_WANTED = [f"*.mappings._meta.{META_KEY}", f"*.mappings.*.{MESH}", "*.settings.index.uuid"]
_REFUSED = (400, 403, 404)
_MOST_INDICES = 1000


@dataclass(frozen=True, slots=True)
class Target:
    translators: dict[Translator, list[str]]  # each with its indices
    others: list[str]  # the indices that have no MeSH
    field: str | None = None  # the virtual one, which is `mesh` unless an index has a field of that name
    refusal: Refusal | None = None  # why nothing is known of them

    @property
    def first(self) -> Translator:
        """With no index at all this is the standard one, and the engine will say what is missing."""
        return next(iter(self.translators), None) or Translator(packaged_vocabulary())

    def clause(self, translate: Callable[[Translator], Query]) -> Query:
        if self.refusal:
            raise self.refusal
        if self.others and not self.translators:
            raise InputError(f"{self.others[0]} has no MeSH terms: add them with mesh-ingest --enrich")
        if len(self.translators) <= 1 and not self.others:
            return translate(self.first)
        return either(
            [
                boolean(must=[translate(translator)], filter=[{"terms": {"_index": names}}])
                for translator, names in self.translators.items()
            ]
        )


def look_up(connection: Connection, expression: str) -> Target:
    """It is asked anew each time, since a rebuild may have changed the vocabulary."""
    client = connection.client.options(ignore_status=_REFUSED)
    with connection.errors():
        found = client.indices.get(index=expression, filter_path=[*_WANTED, "error"], ignore_unavailable=True)
    if found.meta.status in _REFUSED or not found.body:
        return _unseen(connection, expression, found.meta.status, found.body)
    translators, others, field = defaultdict(list), [], MESH
    for name, index in found.body.items():
        mappings = index.get("mappings", {})
        if META_KEY in mappings.get("_meta", {}):
            profile = Profile.from_meta(mappings["_meta"], name)
            vocabulary = fetch_vocabulary(connection, profile, packaged_vocabulary())
            translators[Translator(vocabulary, profile, flavour_of(found))].append(name)
        else:
            others.append(name)
        if any(
            mappings.get(kind, {}).get(MESH, {"enabled": False}).get("enabled", True)
            for kind in ("properties", "runtime")
        ):
            field = fields.ENRICHMENT
    return Target(dict(translators), others, field if translators else None)


def named_indices(part: Any) -> str:
    """Those that a part of a request's body names, if any."""
    return (
        ",".join(map(str, listed(part.get("index") or part.get("indices")))) if isinstance(part, dict) else ""
    )


def indices_of_snapshot(connection: Connection, snapshot: Any) -> str:
    """A search at a point in time does not name its indices."""
    aggregations = {"indices": {"terms": {"field": "_index", "size": _MOST_INDICES}}}
    body = {"pit": snapshot, "size": 0, "terminate_after": 1, "aggs": aggregations}
    buckets = connection.send(("POST", "/_search", body))["aggregations"]["indices"]["buckets"]
    return ",".join(bucket["key"] for bucket in buckets) or "*,-*"


def _unseen(connection: Connection, expression: str, status: int, failure: Any) -> Target:
    """Elasticsearch leaves out the indices whose mappings the caller may not see, as if there were none."""
    field = MESH if _has_odds(connection, expression) else None
    if status == 200 and not field:
        return Target({}, [])
    needs = f"MeSH search needs the mapping of {expression}"
    if status in (200, 403):
        return Target(
            {}, [], field, Refusal(403, "security_exception", f"{needs}: grant view_index_metadata")
        )
    return Target(
        {}, [], field, Refusal(status, "illegal_argument_exception", f"{needs}: {describe_failure(failure)}")
    )


def _has_odds(connection: Connection, expression: str) -> bool:
    """It needs only the right to search, which is all that other indices' users may have."""
    with connection.errors():
        client = connection.client.options(ignore_status=_REFUSED)
        route = f"/{quote(expression, safe=',*')}/_field_caps"
        return bool(
            client.perform_request("GET", route, params={"fields": f"*{fields.ODDS}"}).body.get("fields")
        )
