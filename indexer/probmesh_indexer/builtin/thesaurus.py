"""All that the model needs of a vocabulary, as arrays. A heading is known by its position in `ids`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from probmesh.vocabulary import Vocabulary, packaged_vocabulary
from probmesh.vocabulary.qualifiers import QUALIFIERS
from probmesh_indexer.arrays import Array, sparse_rows
from probmesh_indexer.builtin.lexicon import Lexicon, build_lexicon
from probmesh_indexer.builtin.tokens import digest, hashes

QUALIFIER_IDS = sorted(QUALIFIERS)
QUALIFIER_POSITIONS = {qualifier: place for place, qualifier in enumerate(QUALIFIER_IDS)}
CATEGORIES = "ABCDEFGHIJKLMNVZ"
# Humans, Animals, Female, Male, Mice, Rats, Pregnancy, and the age groups from newborn to over 80.
CHECK_TAGS = (
    *("D006801", "D000818", "D005260", "D008297", "D051379", "D051381", "D011247", "D007231", "D007223"),
    *("D002675", "D002648", "D000293", "D055815", "D000328", "D008875", "D000368", "D000369"),
)


@dataclass(frozen=True)
class Thesaurus:
    ids: Array
    lexicon: Lexicon
    parents: csr_array
    ancestors: csr_array
    qualifiers: csr_array  # heading by allowable subheading
    categories: Array  # the place in CATEGORIES of the heading's first tree, or one past the end
    branches: Array  # the number after that letter: 4 for C04
    depths: Array
    is_design: Array
    is_assignable: Array  # false for other publication types, and for headings outside the vocabulary

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def names(self) -> list[str]:
        return [str(heading) for heading in self.ids.tolist()]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {heading: place for place, heading in enumerate(self.names)}

    @cached_property
    def hashes(self) -> Array:
        return hashes(b"".join(map(digest, self.names)))

    @cached_property
    def lineages(self) -> csr_array:
        """Heading by heading: itself, and its ancestors, which together weigh as much."""
        shares = np.maximum(np.diff(self.ancestors.indptr), 1)[:, None] ** -0.5
        return csr_array(eye_array(len(self)) + self.ancestors * shares, dtype=np.float32)

    @cached_property
    def check_tags(self) -> Array:
        """Each heading's place in CHECK_TAGS, or one past the end."""
        places = np.full(len(self), len(CHECK_TAGS))
        for place, heading in enumerate(CHECK_TAGS):
            if heading in self.positions:
                places[self.positions[heading]] = place
        return places

    @cached_property
    def traits(self) -> Array:
        """What the rankers are told of each heading, even of one that training never saw."""
        sizes = [
            np.diff(self.parents.indptr),
            np.diff(self.qualifiers.indptr),
            np.bincount(self.parents.indices, minlength=len(self)),
            np.bincount(self.ancestors.indices, minlength=len(self)),
            np.bincount(self.lexicon.term_headings, minlength=len(self)),
        ]
        kinds = [self.categories == CATEGORIES.index(letter) for letter in "ABCDEGNV"]
        return np.column_stack([*kinds, self.check_tags < len(CHECK_TAGS), self.depths, *sizes]).astype(
            np.float32
        )


def build_thesaurus(vocabulary: Vocabulary, trained_ids: Sequence[str] = ()) -> Thesaurus:
    """Lay out a vocabulary, with the headings that a model was trained with in their old positions.

    Those that the vocabulary lacks are never assigned, but remain evidence for the others.
    """
    ids = list(dict.fromkeys([*trained_ids, *vocabulary.ids]))
    sourced = [(h, vocabulary if h in vocabulary else packaged_vocabulary()) for h in ids]
    trees = [source.tree_numbers(h) for h, source in sourced]
    parents, ancestors = _relatives(trees)
    allowed = [
        [QUALIFIER_POSITIONS[q] for q in source.qualifiers(h) if q in QUALIFIERS] for h, source in sourced
    ]
    tops = [min(numbers, default="?").partition(".")[0] for numbers in trees]
    is_design = np.array([source.is_study_design(h) for h, source in sourced])
    is_heading = np.array([not source.is_publication_type(h) for h, source in sourced])
    return Thesaurus(
        ids=np.array(ids),
        lexicon=build_lexicon([[source.name(h), *source.entry_terms(h)] for h, source in sourced]),
        parents=sparse_rows(parents, len(ids)),
        ancestors=sparse_rows(ancestors, len(ids)),
        qualifiers=sparse_rows(allowed, len(QUALIFIER_IDS)),
        categories=np.array([CATEGORIES.find(top[:1]) % (len(CATEGORIES) + 1) for top in tops]),
        branches=np.array([int(top[1:3]) if top[1:3].isdecimal() else 0 for top in tops]),
        depths=np.array([min((n.count(".") + 1 for n in numbers), default=0) for numbers in trees]),
        is_design=is_design,
        is_assignable=(is_design | is_heading) & np.array([h in vocabulary for h in ids]),
    )


def _relatives(trees: list[list[str]]) -> tuple[list[list[int]], list[list[int]]]:
    """Each heading's parents and ancestors. No one Vocabulary can tell, as the trees may come from two."""
    owners = defaultdict(set)
    for heading, numbers in enumerate(trees):
        for number in numbers:
            owners[number].add(heading)
    parents, ancestors = [], []
    for heading, numbers in enumerate(trees):
        paths = [[n.rsplit(".", up)[0] for up in range(1, n.count(".") + 1)] for n in numbers]
        parents.append(sorted({h for path in paths for n in path[:1] for h in owners[n]} - {heading}))
        ancestors.append(sorted({h for path in paths for n in path for h in owners[n]} - {heading}))
    return parents, ancestors
