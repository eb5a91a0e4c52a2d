"""Counts and sums of probabilities, which the engine works out without sending any hit."""

import math
from collections import defaultdict
from typing import Any

from probmesh.dsl.clauses import Query, exists
from probmesh.dsl.filters import every_citation
from probmesh.search.results import Gap, Tally
from probmesh.search.snapshot import Snapshot
from probmesh.strategy.reading import Strategy

_SCORE = {"script": {"source": "_score"}}
# Bands that are 1% wide keep a cut by recall within 1% of the probability that it needs.
_BAND = 0.01


def tallies(snapshot: Snapshot, query: Query, binary: Query, least_score: float = 0) -> tuple[Tally, Tally]:
    """The hits that reach a score, and those that do not."""
    ranges = [{"key": "kept", "from": least_score}, {"key": "below", "to": least_score}]
    inner = {"expected": {"sum": _SCORE}, "binary": {"filter": binary}}
    aggregations = {"cut": {"range": {**_SCORE, "keyed": True, "ranges": ranges}, "aggs": inner}}
    buckets = snapshot.search(query, aggs=aggregations)["aggregations"]["cut"]["buckets"]
    return _tally(buckets["kept"]), _tally(buckets["below"])


def _tally(bucket: dict[str, Any]) -> Tally:
    return Tally(bucket["doc_count"], bucket["binary"]["doc_count"], bucket["expected"]["value"])


def cut_for_recall(snapshot: Snapshot, query: Query, recall: float) -> float:
    """The highest cut that keeps this share of the matches that the probabilities predict."""
    histogram = {
        "script": {"source": "-Math.log(_score.doubleValue())"},
        "interval": _BAND,
        "min_doc_count": 1,
    }
    aggregations = {"bands": {"histogram": histogram, "aggs": {"expected": {"sum": _SCORE}}}}
    bands = snapshot.search(query, aggs=aggregations)["aggregations"]["bands"]["buckets"]
    allowance = (1 - recall) * sum(band["expected"]["value"] for band in bands)
    for band in reversed(bands):
        allowance -= band["expected"]["value"]
        if allowance < 0:
            return math.exp(-band["key"] - _BAND)
    return 0.0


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
