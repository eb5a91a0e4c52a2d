"""Sets of headings as bit masks, so that explosions with thousands of headings combine at once."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from probmesh.index.terms import ANIMALS, HUMANS, NON_HUMAN_ANIMALS, PLAIN, subtree_of
from probmesh.logic.nodes import Terms
from probmesh.vocabulary import Vocabulary


class HeadingSets:
    """A broader heading has a higher bit."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._ids = vocabulary.ids_by_breadth
        self._bits = dict(zip(self._ids, range(len(self._ids)), strict=True))
        self.exploded = lru_cache(maxsize=4096)(lambda heading: self.of(vocabulary.subtree(heading)))

    def of(self, headings: Iterable[str]) -> int:
        mask = bytearray(len(self._ids) // 8 + 1)
        for heading in headings:
            bit = self._bits[heading]
            mask[bit >> 3] |= 1 << (bit & 7)
        return int.from_bytes(mask, "little")

    def keys(self, terms: Terms) -> list[str]:
        """Keys of the index that hold each heading of the set exactly once: whole subtrees where they fit."""
        keys, remaining = [], terms.headings
        while remaining:
            top = remaining.bit_length() - 1
            heading = self._ids[top]
            taken, key = self.exploded(heading), terms.aspect.key(subtree_of(heading))
            if (
                heading == ANIMALS
                and terms.aspect == PLAIN
                and taken & remaining == self._non_human_animals != taken
            ):
                taken, key = self._non_human_animals, NON_HUMAN_ANIMALS
            elif taken == 1 << top or taken & remaining != taken:
                taken, key = 1 << top, terms.aspect.key(heading)
            keys.append(key)
            remaining ^= taken
        return keys

    @cached_property
    def _non_human_animals(self) -> int:
        return self.of(self._vocabulary.subtree(ANIMALS) - {HUMANS})


@lru_cache(maxsize=4)
def heading_sets(vocabulary: Vocabulary) -> HeadingSets:
    return HeadingSets(vocabulary)
