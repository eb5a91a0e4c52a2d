"""Counts from the training citations: how common a heading is, its companions, how far to trust a match."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from probmesh_indexer.arrays import Array, sparse_rows, widened
from probmesh_indexer.builtin.labels import Labels, holds
from probmesh_indexer.builtin.matching import STRENGTHS, Matches
from probmesh_indexer.builtin.thesaurus import QUALIFIER_IDS, Thesaurus

_MAX_COMPANIONS = 64


@dataclass(frozen=True, slots=True)
class Tallies:
    citations: Array  # for each heading, how many have it
    matched: Array  # heading by strength of match
    confirmed: Array  # the same, where the citation has the heading
    term_keys: Array
    term_matched: Array
    term_confirmed: Array
    companions: csr_array  # heading by heading: how many citations have both
    pair_chances: Array  # for each heading, its citations whose subheadings were recorded
    pairs: csr_array  # heading by subheading
    major_chances: Array
    majors: Array

    def widened(self, size: int) -> "Tallies":
        """The same counts for a thesaurus with more headings."""
        extra = size - len(self.citations)
        return replace(
            self,
            citations=np.pad(self.citations, (0, extra)),
            matched=np.pad(self.matched, ((0, extra), (0, 0))),
            confirmed=np.pad(self.confirmed, ((0, extra), (0, 0))),
            companions=widened(self.companions, size, size),
            pair_chances=np.pad(self.pair_chances, (0, extra)),
            pairs=widened(self.pairs, size, len(QUALIFIER_IDS)),
            major_chances=np.pad(self.major_chances, (0, extra)),
            majors=np.pad(self.majors, (0, extra)),
        )


def count(thesaurus: Thesaurus, matches: Sequence[Matches], labels: Labels) -> Tallies:
    size = len(thesaurus)
    found = sparse_rows([m.headings for m in matches], size).tocoo()
    known = labels.knows(thesaurus, found.row, found.col)
    right = holds(labels.headings, found.row, found.col)
    cells = found.col * STRENGTHS + np.concatenate([m.strengths for m in matches])

    firsts = np.cumsum([0, *(len(m.headings) for m in matches[:-1])])
    owners = np.concatenate([m.term_owners + first for m, first in zip(matches, firsts, strict=True)])
    term_keys, terms = np.unique(np.concatenate([m.term_keys for m in matches]), return_inverse=True)

    pair_headings, qualifiers = np.divmod(labels.pairs.indices, len(QUALIFIER_IDS))
    return Tallies(
        citations=_totals(labels.headings.indices, size),
        matched=_totals(cells[known], size * STRENGTHS).reshape(size, STRENGTHS),
        confirmed=_totals(cells[right], size * STRENGTHS).reshape(size, STRENGTHS),
        term_keys=term_keys,
        term_matched=_totals(terms[known[owners]], len(term_keys)),
        term_confirmed=_totals(terms[right[owners]], len(term_keys)),
        companions=_companions(thesaurus, labels),
        pair_chances=_totals(labels.headings[np.flatnonzero(labels.knows_pairs)].indices, size),
        pairs=csr_array((labels.pairs.data, (pair_headings, qualifiers)), shape=(size, len(QUALIFIER_IDS))),
        major_chances=_totals(labels.headings[np.flatnonzero(labels.knows_majors)].indices, size),
        majors=_totals(labels.majors.indices, size),
    )


def _totals(places: Array, size: int) -> Array:
    return np.bincount(places, minlength=size).astype(np.float32)


def _companions(thesaurus: Thesaurus, labels: Labels) -> csr_array:
    """The most frequent companions of each heading, among those seen with it more than once."""
    both = (labels.headings.T @ labels.headings).tocoo()
    kept = np.flatnonzero((both.row != both.col) & (both.data > 1))
    kept = kept[np.lexsort((-both.data[kept], both.row[kept]))]
    rows = both.row[kept]
    kept = kept[np.arange(len(kept)) - rows.searchsorted(rows) < _MAX_COMPANIONS]
    return csr_array((both.data[kept], (both.row[kept], both.col[kept])), shape=both.shape)
