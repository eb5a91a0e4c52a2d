"""What indexers assigned to the training citations, and which parts of it their source recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.sparse import csr_array

from probmesh.index.terms import parse_key
from probmesh_indexer.arrays import Array, sparse_rows
from probmesh_indexer.builtin.thesaurus import QUALIFIER_IDS, QUALIFIER_POSITIONS, Thesaurus
from probmesh_indexer.labelled.truth import Form, Truth


@dataclass(frozen=True, slots=True)
class Labels:
    """A row for each citation. A pair's column is given by `pair_column`."""

    headings: csr_array  # study designs included
    majors: csr_array
    pairs: csr_array
    major_pairs: csr_array
    knows_designs: Array
    knows_majors: Array
    knows_pairs: Array
    knows_major_pairs: Array

    def __len__(self) -> int:
        return len(self.knows_designs)

    def knows(self, thesaurus: Thesaurus, rows: Array, headings: Array) -> Array:
        """Whether it is known if each of these citations has the heading beside it."""
        known: Array = thesaurus.is_assignable[headings] & (
            self.knows_designs[rows] | ~thesaurus.is_design[headings]
        )
        return known

    def take(self, rows: Array) -> "Labels":
        return Labels(*(getattr(self, field.name)[rows] for field in fields(self)))


def holds(matrix: csr_array, rows: Array, columns: Array) -> Array:
    """Whether one of the matrices of `Labels` has each of these cells."""
    return matrix[rows, columns] > 0 if len(rows) else np.zeros(0, bool)


def pair_column(headings: Array, qualifiers: Array) -> Array:
    columns: Array = headings * len(QUALIFIER_IDS) + qualifiers
    return columns


def build_labels(thesaurus: Thesaurus, truths: Sequence[Truth]) -> Labels:
    """Terms that the vocabulary lacks are left out."""
    forms: dict[tuple[bool, bool], list[list[int]]] = {
        (major, paired): [[] for _ in truths] for major in (False, True) for paired in (False, True)
    }
    for row, truth in enumerate(truths):
        for heading, aspect in filter(None, map(parse_key, sorted(truth.terms))):
            if (column := thesaurus.positions.get(heading)) is None:
                continue
            if not aspect.qualifier:
                forms[aspect.major, False][row].append(column)
            elif aspect.qualifier in QUALIFIER_POSITIONS:
                forms[aspect.major, True][row].append(
                    column * len(QUALIFIER_IDS) + QUALIFIER_POSITIONS[aspect.qualifier]
                )
    pair_count = len(thesaurus) * len(QUALIFIER_IDS)
    return Labels(
        headings=sparse_rows(forms[False, False], len(thesaurus)),
        majors=sparse_rows(forms[True, False], len(thesaurus)),
        pairs=sparse_rows(forms[False, True], pair_count),
        major_pairs=sparse_rows(forms[True, True], pair_count),
        knows_designs=np.array([Form.DESIGN in truth.forms for truth in truths]),
        knows_majors=np.array([Form.MAJOR in truth.forms for truth in truths]),
        knows_pairs=np.array([Form.PAIR in truth.forms for truth in truths]),
        knows_major_pairs=np.array([Form.MAJOR_PAIR in truth.forms for truth in truths]),
    )
