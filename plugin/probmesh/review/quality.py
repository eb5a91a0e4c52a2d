"""How well an index's models predict each term, by their validation figures."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from probmesh.index.archives import fetch_term_figures
from probmesh.logic.formula import stored_keys
from probmesh.search.counting import models_in_use
from probmesh.search.results import Quality, WeakTerm
from probmesh.search.search import Search
from probmesh.search.snapshot import Snapshot
from probmesh.vocabulary import Vocabulary

# Below this a model is wrong about a term more often than right.
WEAK_F1 = 0.5


class TermFigures:
    def __init__(self, table: str) -> None:
        """`table` has a header, and a row for each key of the index that validation met."""
        header, *rows = table.splitlines() or ["term\ttrue\tf1"]
        self._seen, self._f1 = map(header.split("\t").index, ("true", "f1"))
        self._rows = {row.partition("\t")[0]: row for row in rows}

    def __bool__(self) -> bool:
        return bool(self._rows)

    def quality(self, keys: Iterable[str]) -> Quality:
        """Of several keys, the mean by how often each was true."""
        rows = [self._rows[key].split("\t") for key in keys if key in self._rows]
        seen = sum(int(row[self._seen]) for row in rows)
        return Quality(sum(int(row[self._seen]) * float(row[self._f1]) for row in rows) / max(seen, 1), seen)


def term_figures(snapshot: Snapshot, label: str) -> TermFigures:
    return _parsed(fetch_term_figures(snapshot.connection, snapshot.index.profile, label) if label else "")


_parsed = lru_cache(maxsize=4)(TermFigures)


def weak_terms(search: Search) -> list[WeakTerm]:
    """By the figures of the model that indexed the most citations. With no figures, nothing is flagged."""
    candidates = (term_figures(search.snapshot, label) for label in models_in_use(search.snapshot))
    figures = next(filter(None, candidates), None)
    return list(dict.fromkeys(_weak(search, figures))) if figures else []


def _weak(search: Search, figures: TermFigures) -> Iterator[WeakTerm]:
    vocabulary = search.index.vocabulary
    for line in search.strategy.lines:
        for leaf in (leaf for leaf in line.part.leaves() if leaf.line is None):
            keys = [key for key in stored_keys(leaf.node, vocabulary) if _is_predicted(key, vocabulary)]
            if keys and (quality := figures.quality(keys)).f1 < WEAK_F1:
                yield WeakTerm(line.number, leaf.reading, quality)


def _is_predicted(key: str, vocabulary: Vocabulary) -> bool:
    heading = key.lstrip("*+")
    return vocabulary.is_study_design(heading) or not vocabulary.is_publication_type(heading)
