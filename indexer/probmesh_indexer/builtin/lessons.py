"""Pairs the rows of a stage with the right answers, leaving out those that nobody recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from probmesh_indexer.arrays import Array
from probmesh_indexer.builtin.labels import Labels, holds, pair_column
from probmesh_indexer.builtin.ranker import Rows
from probmesh_indexer.builtin.thesaurus import Thesaurus
from probmesh_indexer.labelled.truth import Form

# Most rows are plainly false. Keeping this share of them, weighted up, teaches as much in far less time.
_MIN_SHARE = 0.1
_SHARE_PER_CHANCE = 6


@dataclass(frozen=True, slots=True)
class Lesson:
    """One citation's rows, at least one. A weight above 1 stands for like rows that were left out."""

    rows: Rows
    truths: Array
    weights: Array


def draw_lessons(
    thesaurus: Thesaurus, form: Form, asked: Sequence[Rows], labels: Labels, *, thin: bool
) -> list[Lesson]:
    """`labels` has a row for each of `asked`."""
    known, truths = _right_answers(thesaurus, form, asked, labels)
    shares = np.ones(len(truths), np.float32)
    if thin:
        rough = np.concatenate([rows.rough for rows in asked])
        shares[~truths] = np.clip(rough[~truths] * _SHARE_PER_CHANCE, _MIN_SHARE, 1)
    kept = known & (np.random.default_rng(0).random(len(truths)) < shares)
    lessons, first = [], 0
    for rows in asked:
        places = np.flatnonzero(kept[first : first + len(rows.headings)])
        if len(places):
            lessons.append(Lesson(rows.take(places), truths[first + places], 1 / shares[first + places]))
        first += len(rows.headings)
    return lessons


def _right_answers(
    thesaurus: Thesaurus, form: Form, asked: Sequence[Rows], labels: Labels
) -> tuple[Array, Array]:
    """Whether each row's premise holds and its answer was recorded, and that answer."""
    owners = np.repeat(np.arange(len(asked)), [len(rows.headings) for rows in asked])
    headings = np.concatenate([rows.headings for rows in asked])
    has_heading = holds(labels.headings, owners, headings)
    if form is Form.HEADING:
        return labels.knows(thesaurus, owners, headings), has_heading
    if form is Form.MAJOR:
        return has_heading & labels.knows_majors[owners], holds(labels.majors, owners, headings)
    pairs = pair_column(headings, np.concatenate([rows.qualifiers for rows in asked]))
    has_pair = holds(labels.pairs, owners, pairs)
    if form is Form.PAIR:
        return has_heading & labels.knows_pairs[owners], has_pair
    return has_pair & labels.knows_major_pairs[owners], holds(labels.major_pairs, owners, pairs)
