"""The names and entry terms of a vocabulary, laid out for matching."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from probmesh_indexer.arrays import Array
from probmesh_indexer.builtin.tokens import encode

MAX_TERM_WORDS = 8


@dataclass(frozen=True)
class Lexicon:
    """A term is the bag of stems of a name or an entry term, so word order and inflection do not count."""

    stems: Array
    term_stems: csr_array  # term by stem
    term_headings: Array
    term_is_name: Array
    term_is_acronym: Array
    spellings: Array  # of every term, unstemmed: the low half of the sum of its words' hashes
    prefixes: Array
    name_shares: csr_array  # prefix by heading: how much of the heading's name this word is
    profiles: csr_array  # prefix by heading: its weight among all the heading's terms

    @cached_property
    def term_lengths(self) -> Array:
        return np.add.reduceat(self.term_stems.data, self.term_stems.indptr[:-1])

    @cached_property
    def term_hashes(self) -> Array:
        parts = self.stems[self.term_stems.indices] * self.term_stems.data.astype(np.uint64)
        return np.add.reduceat(parts, self.term_stems.indptr[:-1])

    @cached_property
    def name_words(self) -> csr_array:
        return csr_array(self.name_shares.T)

    @cached_property
    def shares(self) -> csr_array:
        """`name_shares` and `profiles` side by side, so that one product serves both."""
        return hstack([self.name_shares, self.profiles], format="csr")

    @cached_property
    def terms_by_rarest_stem(self) -> csr_array:
        """A text can hold a term only if it holds that stem, which rules out nearly all terms at once."""
        stems, size = self.term_stems.indices, len(self.stems)
        by_rarity = np.bincount(stems)[stems].astype(np.int64) * size + stems
        rarest = np.minimum.reduceat(by_rarity, self.term_stems.indptr[:-1]) % size
        return _counts(rarest, np.arange(len(rarest)), (size, len(rarest)))


def build_lexicon(names: list[list[str]]) -> Lexicon:
    """`names` has a list for each heading: its name, then its entry terms."""
    texts = [text for group in names for text in group]
    headings = np.repeat(np.arange(len(names)), [len(group) for group in names])
    is_name = np.diff(headings, prepend=-1) > 0
    stems, spellings, prefixes, owners = encode(texts)

    lengths = np.bincount(owners, minlength=len(texts))
    usable = np.flatnonzero((lengths > 0) & (lengths <= MAX_TERM_WORDS))
    keys = _sums(stems, owners, len(texts)) + headings.astype(np.uint64)
    terms = np.sort(usable[np.unique(keys[usable], return_index=True)[1]])
    distinct_stems, stem_places = np.unique(stems, return_inverse=True)
    text_stems = _counts(owners, stem_places, (len(texts), len(distinct_stems)))

    distinct_prefixes, prefix_places = np.unique(prefixes, return_inverse=True)
    shape = (len(distinct_prefixes), len(names))
    in_terms = _counts(prefix_places, headings[owners], shape).sqrt()
    in_names = _counts(prefix_places[is_name[owners]], headings[owners][is_name[owners]], shape).sign()
    rarity = np.log1p(len(names) / np.diff(in_terms.indptr))[:, None]
    return Lexicon(
        stems=distinct_stems,
        term_stems=text_stems[terms],
        term_headings=headings[terms].astype(np.int32),
        term_is_name=is_name[terms],
        term_is_acronym=np.array([texts[term].isupper() for term in terms], bool),
        spellings=np.unique(_sums(spellings, owners, len(texts))[usable].astype(np.uint32)),
        prefixes=distinct_prefixes,
        name_shares=_column_shares(in_names * rarity),
        profiles=_column_shares(in_terms * rarity),
    )


def _sums(values: Array, owners: Array, size: int) -> Array:
    sums = np.zeros(size, np.uint64)
    np.add.at(sums, owners, values)
    return sums


def _counts(rows: Array, columns: Array, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def _column_shares(weights: csr_array) -> csr_array:
    shares = csr_array(weights / np.maximum(weights.sum(axis=0), 1e-9))
    # Rounded as it will be stored, so that a saved model equals the one in memory.
    shares.data = (np.round(shares.data * 256) / 256).astype(np.float32)
    shares.eliminate_zeros()
    return shares
