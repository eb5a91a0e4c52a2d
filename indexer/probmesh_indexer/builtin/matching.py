"""Finds the names and entry terms of headings in a text."""

from dataclasses import dataclass

import numpy as np

from probmesh_indexer.arrays import Array, entries, group_max, look_up, ranges, table
from probmesh_indexer.builtin.lexicon import Lexicon
from probmesh_indexer.builtin.tokens import Tokens

# How closely a text holds a term: anywhere, in one sentence, inside a longer term, as a phrase of its
# own, and as such a phrase in the title.
SCATTERED, SENTENCE, NESTED, PHRASE, TITLE = range(5)
STRENGTHS = 5


@dataclass(frozen=True, slots=True)
class Matches:
    """The headings that a text names, in order of position, and the terms that name them."""

    headings: Array
    strengths: Array
    evidence: Array  # a row for each heading
    term_keys: Array  # the same for a term and its heading in every vocabulary; only phrases have one
    term_owners: Array  # the place in `headings` of each of those
    mention_owners: Array  # the same for each phrase of the text
    mention_spans: Array  # its first word, and the one after its last


def match(lexicon: Lexicon, tokens: Tokens, heading_hashes: Array) -> Matches:
    terms, sentences = _terms_held(lexicon, tokens)
    headings, owners = np.unique(lexicon.term_headings[terms], return_inverse=True)
    size = len(headings)
    heading_sentences = np.zeros(size, np.uint64)
    np.bitwise_or.at(heading_sentences, owners, sentences)

    phrase_terms, starts, ends = _phrases(lexicon, tokens, terms[sentences > 0])
    mentioned = headings.searchsorted(lexicon.term_headings[phrase_terms])
    free = ~_nested(starts, ends, len(tokens.stems))
    in_title = tokens.sentences[starts] == 0
    spelled = _window_sums(tokens.spellings, starts, ends).astype(np.uint32)
    exact = look_up(lexicon.spellings, spelled)[0]
    strengths = np.maximum(
        heading_sentences > 0, group_max(mentioned, NESTED + free + (free & in_title), size)
    ).astype(np.intp)
    abbreviated = group_max(mentioned, _abbreviation_uses(tokens, ends) * free, size)
    free_count = np.bincount(mentioned, free, size)
    length = max(len(tokens.stems), 1)
    evidence = [
        strengths,
        np.bitwise_count(heading_sentences),
        heading_sentences & np.uint64(1),
        np.bincount(owners, minlength=size),
        group_max(owners, lexicon.term_lengths[terms] * (sentences > 0), size),
        group_max(owners, lexicon.term_is_name[terms] * (1 + (sentences > 0)), size),
        np.bincount(mentioned, minlength=size),
        free_count + abbreviated,
        (free_count + abbreviated) / length,
        abbreviated,
        group_max(mentioned, ends - starts, size),
        group_max(mentioned, exact * (1 + free), size),
        group_max(mentioned, ~lexicon.term_is_acronym[phrase_terms], size),
        group_max(mentioned, 1 / (1 + starts), size),
        group_max(mentioned, ends / length, size),
        group_max(mentioned, 1 / np.bincount(starts, free).clip(1)[starts], size),
    ]
    distinct, first = np.unique(phrase_terms, return_index=True)
    return Matches(
        headings=headings,
        strengths=strengths,
        evidence=table(size, evidence),
        term_keys=lexicon.term_hashes[distinct] + heading_hashes[lexicon.term_headings[distinct]],
        term_owners=mentioned[first],
        mention_owners=mentioned.astype(np.int32),
        mention_spans=np.column_stack([starts, ends]).astype(np.int32),
    )


def _terms_held(lexicon: Lexicon, tokens: Tokens) -> tuple[Array, Array]:
    """The terms whose stems are all in the text, each with a mask of the sentences that hold them all."""
    known, stems = look_up(lexicon.stems, tokens.stems)
    stem_sentences = np.zeros(len(lexicon.stems), np.uint64)
    np.bitwise_or.at(stem_sentences, stems, np.uint64(1) << tokens.sentences[known].astype(np.uint64))
    terms = entries(lexicon.terms_by_rarest_stem, np.unique(stems))[1]
    owners, needed, _ = entries(lexicon.term_stems, terms)
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    masks = stem_sentences[needed]
    held = np.minimum.reduceat(masks, firsts) > 0
    return terms[held], np.bitwise_and.reduceat(masks, firsts)[held]


def _phrases(lexicon: Lexicon, tokens: Tokens, terms: Array) -> tuple[Array, Array, Array]:
    """Each place where one of these terms has its stems side by side: the term, its start and its end."""
    lengths = np.arange(1, 1 + int(lexicon.term_lengths[terms].max(initial=0)))
    starts, sizes = np.nonzero(np.arange(len(tokens.stems))[:, None] + lengths <= len(tokens.stems))
    ends = starts + lengths[sizes]
    unbroken = tokens.sentences[starts] == tokens.sentences[ends - 1]
    starts, ends = starts[unbroken], ends[unbroken]
    windows = _window_sums(tokens.stems, starts, ends)
    terms = terms[np.argsort(lexicon.term_hashes[terms], kind="stable")]
    wanted = lexicon.term_hashes[terms]
    found, firsts = look_up(wanted, windows)
    # Several headings may share a term.
    counts = wanted.searchsorted(windows[found], side="right") - firsts
    return terms[ranges(firsts, counts)], starts[found].repeat(counts), ends[found].repeat(counts)


def _window_sums(values: Array, starts: Array, ends: Array) -> Array:
    totals = np.zeros(len(values) + 1, np.uint64)
    values.cumsum(out=totals[1:])
    sums: Array = totals[ends] - totals[starts]
    return sums


def _nested(starts: Array, ends: Array, length: int) -> Array:
    """Whether each span lies inside a longer one, as "cancer" does in "breast cancer"."""
    reach = group_max(starts + 1, ends, length + 1)
    nested: Array = (reach[starts + 1] > ends) | (np.maximum.accumulate(reach)[starts] >= ends)
    return nested


def _abbreviation_uses(tokens: Tokens, ends: Array) -> Array:
    """How often the text uses an abbreviation that it defines right after each of these spans."""
    uses = np.zeros(len(tokens.stems) + 1)
    for abbreviation in np.unique(tokens.abbreviations):
        places = np.flatnonzero((tokens.stems == abbreviation) & (tokens.sentences > 0))
        uses[places[:1]] = len(places)
    return uses[ends]
