"""Counts and sums of probabilities, which the engine works out without sending any hit."""

import math
from collections import defaultdict
from typing import Any

from probmesh.dsl.clauses import Query, boolean, exists
from probmesh.dsl.filters import every_citation
from probmesh.index import fields
from probmesh.index.fields import Origin
from probmesh.index.profile import Misses, Profile
from probmesh.search.recall import Band
from probmesh.search.results import Gap, Tally
from probmesh.search.snapshot import Snapshot
from probmesh.strategy.reading import Strategy

_SCORE = {"script": {"source": "_score"}}
# Bands that are 1% wide keep a cut by recall within 1% of the probability that it needs.
_BAND = 0.01
_MOST_MODELS = 100


def tallies(snapshot: Snapshot, query: Query, binary: Query, least_score: float = 0) -> tuple[Tally, Tally]:
    """The hits that reach a score, and those that do not."""
    ranges = [{"key": "kept", "from": least_score}, {"key": "below", "to": least_score}]
    inner = {"expected": {"sum": _SCORE}, "binary": {"filter": binary}}
    aggregations = {"cut": {"range": {**_SCORE, "keyed": True, "ranges": ranges}, "aggs": inner}}
    buckets = snapshot.search(query, aggs=aggregations)["aggregations"]["cut"]["buckets"]
    return _tally(buckets["kept"]), _tally(buckets["below"])


def _tally(bucket: dict[str, Any]) -> Tally:
    return Tally(bucket["doc_count"], bucket["binary"]["doc_count"], bucket["expected"]["value"])


def bands(snapshot: Snapshot, query: Query) -> list[Band]:
    """All hits, the most probable first."""
    histogram = {
        "script": {"source": "-Math.log(_score.doubleValue())"},
        "interval": _BAND,
        "min_doc_count": 1,
    }
    aggregations = {"bands": {"histogram": histogram, "aggs": {"expected": {"sum": _SCORE}}}}
    found = snapshot.search(query, aggs=aggregations)["aggregations"]["bands"]["buckets"]
    return [
        Band(math.exp(-band["key"] - _BAND), band["doc_count"], band["expected"]["value"]) for band in found
    ]


def worst_misses(snapshot: Snapshot, profile: Profile) -> Misses:
    """Among the models of the citations that have any predicted term."""
    certain = boolean(filter=[{"term": {fields.ORIGIN: Origin.HUMAN.value}}], must_not=[exists(fields.MODEL)])
    uncertain = boolean(filter=[every_citation()], must_not=[certain])
    aggregations = {"models": {"terms": {"field": fields.MODEL, "missing": "", "size": _MOST_MODELS}}}
    buckets = snapshot.search(uncertain, aggs=aggregations)["aggregations"]["models"]["buckets"]
    known = [dict(profile.models).get(bucket["key"], Misses()) for bucket in buckets]
    return Misses(max((m.headings for m in known), default=0), max((m.aspects for m in known), default=0))


def field_gaps(snapshot: Snapshot, strategy: Strategy) -> list[Gap]:
    lines: dict[str, list[int]] = defaultdict(list)
    for line in strategy.lines:
        for field in sorted(line.part.needs):
            lines[str(field)].append(line.number)
    if not lines:
        return []
    total = snapshot.count(every_citation())
    gaps = (
        Gap(field, tuple(numbers), total - snapshot.count(exists(field)), total)
        for field, numbers in lines.items()
    )
    return [gap for gap in gaps if gap.lacking]
