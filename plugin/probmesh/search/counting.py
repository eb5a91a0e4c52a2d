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


def expected(snapshot: Snapshot, query: Query) -> float:
    return float(snapshot.search(query, aggs={"sum": {"sum": _SCORE}})["aggregations"]["sum"]["value"])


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


def uncertain_citations(profile: Profile) -> Query:
    """Those that have any predicted term."""
    origin, model = profile.field(fields.ORIGIN), profile.field(fields.MODEL)
    certain = boolean(filter=[{"term": {origin: Origin.HUMAN.value}}], must_not=[exists(model)])
    return boolean(filter=[exists(origin)], must_not=[certain])


def models_in_use(snapshot: Snapshot) -> list[str]:
    """Their labels, the most used first. The user's own terms have an empty one."""
    profile = snapshot.index.profile
    models = {"terms": {"field": profile.field(fields.MODEL), "missing": "", "size": _MOST_MODELS}}
    found = snapshot.search(uncertain_citations(profile), aggs={"models": models})
    return [bucket["key"] for bucket in found["aggregations"]["models"]["buckets"]]


def worst_misses(snapshot: Snapshot) -> Misses:
    known = [dict(snapshot.index.profile.models).get(label, Misses()) for label in models_in_use(snapshot)]
    return Misses(max((m.headings for m in known), default=0), max((m.aspects for m in known), default=0))


def field_gaps(snapshot: Snapshot, strategy: Strategy) -> list[Gap]:
    lines: dict[str, list[int]] = defaultdict(list)
    profile = snapshot.index.profile
    for line in strategy.lines:
        if not profile.is_enriched:
            needs = sorted(line.part.needs)
        else:
            own = [own.name for own in profile.own_fields if own.role in line.part.needs]
            needs = own if line.part.node.is_certain else [*own, profile.field(fields.ORIGIN)]
        for field in needs:
            lines[str(field)].append(line.number)
    if not lines:
        return []
    total = snapshot.count(every_citation(profile))
    gaps = (
        Gap(field, tuple(numbers), total - snapshot.count(exists(field)), total)
        for field, numbers in lines.items()
    )
    return [gap for gap in gaps if gap.lacking]
