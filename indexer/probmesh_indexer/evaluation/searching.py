"""What an index would hold for the keys that some queries ask for, and what the queries would then find."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from probmesh.index.features import features_of
from probmesh.index.terms import parsed
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.arrays import Array, sparse_rows
from probmesh_indexer.evaluation.queries import Query
from probmesh_indexer.labelled.examples import Example
from probmesh_indexer.labelled.truth import Form, form_of_stored


class Columns(Mapping[str, Array]):
    """Each key's value for every citation. Citations are added one at a time, and kept sparse."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._places = {key: place for place, key in enumerate(sorted(set(keys)))}
        self._rows: list[tuple[list[int], list[float]]] = []

    def add(self, values: Mapping[str, float]) -> None:
        wanted = [key for key in values if key in self._places]
        self._rows.append(([self._places[key] for key in wanted], [values[key] for key in wanted]))

    @cached_property
    def _by_key(self) -> csr_array:
        places, values = zip(*self._rows, strict=True)
        return csr_array(sparse_rows(places, len(self._places), values).T)

    def __getitem__(self, key: str) -> Array:
        column: Array = self._by_key[[self._places[key]]].toarray()[0].astype(float)
        return column

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


@dataclass(frozen=True, slots=True)
class Judgements:
    """What the citations' own indexing says."""

    vocabulary: Vocabulary
    true: Columns
    recorded: dict[Form, Array]

    @classmethod
    def of(
        cls, examples: Iterable[Example], queries: Sequence[Query], vocabulary: Vocabulary
    ) -> "Judgements":
        features, true, forms = features_of(vocabulary), Columns(keys_of(queries)), []
        for example in examples:
            true.add(dict.fromkeys(features.binary(parsed(dict.fromkeys(example.truth.terms, 1.0))), 1.0))
            forms.append([form in example.truth.forms for form in Form])
        return cls(vocabulary, true, dict(zip(Form, np.array(forms).T, strict=True)))

    def __len__(self) -> int:
        return len(self.recorded[Form.HEADING])

    def judged(self, query: Query) -> Array:
        """The citations that record all that the query asks about."""
        known: Array = np.all([self.recorded[form] for form in (Form.HEADING, *query.forms)], axis=0)
        return known

    def judged_for_key(self, key: str) -> Array:
        return self.recorded[form_of_stored(key, self.vocabulary)]

    def scores(self, query: Query, columns: Mapping[str, Array]) -> Array:
        """For the judged citations."""
        scores: Array = query.formula.t_norm(columns, len(self))[self.judged(query)]
        return scores

    def relevant(self, query: Query) -> Array:
        return self.scores(query, self.true) > 0.5


def keys_of(queries: Iterable[Query]) -> list[str]:
    return sorted({key for query in queries for key in query.keys})
