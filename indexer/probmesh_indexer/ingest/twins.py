"""Finds the citation with a PMID that a record without one is a copy of, by its DOI."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import msgspec

from probmesh.dsl.clauses import Query, boolean, constant
from probmesh.engine.connection import Connection
from probmesh.index import fields
from probmesh.index.catalog import StoredIndex
from probmesh.search.snapshot import Snapshot, with_values
from probmesh_indexer.citation import Citation
from probmesh_indexer.ingest.likeness import is_same_study
from probmesh_indexer.readers.exported import has_derived_identifier

_COMPARED = (fields.ID, fields.DOI, "pmid", "version", "title", "original_title", "pages")
_HAS_PMID, _HAS_DOI = ({"exists": {"field": name}} for name in ("pmid", fields.DOI))


def twins_of(
    connection: Connection, index: StoredIndex, citations: Iterable[Citation]
) -> list[Citation | None]:
    """Each one's twin, with only the fields that tell them apart."""
    dois = [(c, c.doi.lower() if has_derived_identifier(c) else "") for c in citations]
    by_doi = defaultdict(list)
    if wanted := sorted({doi for _, doi in dois if doi}):
        query = boolean(filter=[_HAS_PMID, with_values(fields.DOI, wanted)])
        for candidate in (c for page in _pages(connection, index, query) for c in page):
            by_doi[candidate.doi.lower()].append(candidate)
    return [next((twin for twin in by_doi[doi] if is_same_study(twin, c)), None) for c, doi in dois]


def stored_copies(connection: Connection, index: StoredIndex) -> Iterator[dict[str, Citation]]:
    """Pages of the stored citations whose twins came after them, each by its identifier with its twin."""
    for page in _pages(connection, index, boolean(filter=[_HAS_DOI], must_not=[_HAS_PMID])):
        twins = zip(page, twins_of(connection, index, page), strict=True)
        yield {copy.id: twin for copy, twin in twins if twin}


def _pages(connection: Connection, index: StoredIndex, query: Query) -> Iterator[Sequence[Citation]]:
    with Snapshot(connection, replace(index, name=index.own_alias)) as snapshot:
        for page in snapshot.ranked(constant(query), _COMPARED):
            yield [msgspec.convert(hit["_source"], Citation) for hit in page]
