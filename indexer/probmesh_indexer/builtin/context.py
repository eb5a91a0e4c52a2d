"""Evidence about a heading from the first estimates for the citation's other headings."""

import numpy as np

from probmesh_indexer.arrays import Array, best, entries, group_max, look_up, ranks, table
from probmesh_indexer.builtin.evidence import Candidates, Proposer
from probmesh_indexer.builtin.features import Reading
from probmesh_indexer.builtin.thesaurus import CATEGORIES, CHECK_TAGS

_SHORTLIST = 120
_HOPELESS = 0.004
_LEADERS = 30


def shortlist(
    proposer: Proposer, reading: Reading, candidates: Candidates, estimates: Array, suggested: Array
) -> Candidates:
    """The likelier candidates and those suggested, with their context added to their evidence."""
    places = best(estimates, _SHORTLIST, above=_HOPELESS)
    if len(suggested):
        places = np.union1d(places, candidates.headings.searchsorted(suggested))
        places = places[np.argsort(-estimates[places], kind="stable")]
    headings, estimates, size = candidates.headings[places], estimates[places], len(places)
    thesaurus, tallies = proposer.thesaurus, proposer.tallies
    estimate_of = np.zeros(len(thesaurus), np.float32)
    estimate_of[headings] = estimates

    companions = proposer.companion_scores(headings[:_LEADERS], estimates[:_LEADERS])[headings]
    owners, others, together = entries(tallies.companions, headings)
    usual = together / (tallies.citations[headings][owners] + 3)
    is_topic = thesaurus.check_tags[others] == len(CHECK_TAGS)
    expected, present = usual * is_topic, usual * is_topic * estimate_of[others]
    implied = together / (tallies.citations[others] + 3) * estimate_of[others]

    near = candidates.neighbourhood
    agreement = near.agreement(estimate_of)

    categories = thesaurus.categories[headings]
    in_category = np.bincount(categories, estimates, len(CATEGORIES) + 1)
    branches = np.unique(categories * 100 + thesaurus.branches[headings], return_inverse=True)[1]
    tags = group_max(thesaurus.check_tags[headings], estimates, len(CHECK_TAGS) + 1)
    columns = [
        estimates,
        ranks(estimates),
        estimates.sum(),
        companions,
        companions / (tallies.citations[headings] + 3),
        group_max(owners, implied, size),
        group_max(owners, present, size),
        np.bincount(owners, present, size) / (np.bincount(owners, expected, size) + 0.1),
        group_max(owners, usual * (1 - estimate_of[others]), size),
        in_category[categories] - estimates,
        np.bincount(branches, estimates)[branches] - estimates,
        *_family(proposer, headings, estimates, estimate_of),
        *_rivals(proposer, reading, headings, estimates),
        *_kindred(proposer, headings, estimates),
        near.votes(len(thesaurus), agreement)[headings],
        group_max(near.headings, agreement[near.owners], len(thesaurus))[headings],
        agreement.max(),
        *tags[:4],
        tags[CHECK_TAGS.index("D008875")],
        tags[CHECK_TAGS.index("D002648")],
    ]
    evidence = np.hstack([candidates.evidence[places], table(size, columns)])
    return Candidates(headings, estimates, evidence, candidates.subheadings, near)


def _family(proposer: Proposer, headings: Array, estimates: Array, estimate_of: Array) -> list[Array]:
    """Indexers give the most specific heading, so a likely child counts against its parent."""
    columns = []
    for relatives in (proposer.thesaurus.parents, proposer.thesaurus.ancestors):
        owners, above, _ = entries(relatives, headings)
        below = np.bincount(above, estimates[owners], len(estimate_of))
        columns += [
            group_max(owners, estimate_of[above], len(headings)),
            group_max(above, estimates[owners], len(estimate_of))[headings],
            below[headings],
            group_max(owners, below[above] - estimates[owners], len(headings)),
        ]
    return columns


def _kindred(proposer: Proposer, headings: Array, estimates: Array) -> list[Array]:
    """A heading is likelier among others of its subject, and less so beside one that says the same."""
    vectors = proposer.heading_vectors[headings]
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-6
    likeness = np.maximum(vectors @ vectors[:_LEADERS].T, 0)
    np.fill_diagonal(likeness, 0)
    leaders = estimates[:_LEADERS].astype(np.float32)
    close = np.square(np.square(likeness))
    return [likeness @ leaders, close @ leaders, (close * leaders).max(axis=1, initial=0)]


def _rivals(proposer: Proposer, reading: Reading, headings: Array, estimates: Array) -> list[Array]:
    """How far likelier headings already account for the words of each heading's name that the text has."""
    owners, prefixes, shares = entries(proposer.thesaurus.lexicon.name_words, headings)
    # Candidates come best first, so a word's first owner is its likeliest.
    _, firsts, words = np.unique(prefixes, return_index=True, return_inverse=True)
    likeliest = owners[firsts][words]
    is_first = likeliest == owners
    runner_up = group_max(words, estimates[owners] * ~is_first, len(firsts))[words]
    rival = np.where(is_first, runner_up, estimates[likeliest])
    text_prefixes, counts = np.unique(reading.tokens.prefixes, return_counts=True)
    held, places = look_up(text_prefixes, proposer.thesaurus.lexicon.prefixes[prefixes])
    uses = np.zeros(len(held))
    uses[held] = counts[places]
    size = len(headings)
    return [
        np.bincount(owners, shares * rival, size),
        np.bincount(owners, shares * held * (1 - rival), size),
        np.bincount(owners, shares * np.log1p(uses), size),
        group_max(owners, 1 / (1 + uses), size),
    ]
