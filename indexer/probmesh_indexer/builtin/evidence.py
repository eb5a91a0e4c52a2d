"""Proposes headings for a citation, each with a row of evidence for the rankers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from probmesh_indexer.arrays import Array, best, group_max, look_up, ranks, table, weighted_sum
from probmesh_indexer.builtin.embedding import Embedding, base_scores
from probmesh_indexer.builtin.features import Reading, Vectorizer
from probmesh_indexer.builtin.label_tree import LabelTree, LinearScores
from probmesh_indexer.builtin.matching import SENTENCE
from probmesh_indexer.builtin.neighbours import Neighbourhood, Neighbours
from probmesh_indexer.builtin.surroundings import Surroundings
from probmesh_indexer.builtin.tallies import Tallies
from probmesh_indexer.builtin.thesaurus import Thesaurus

_FROM_LINEAR, _FAINTEST_LINEAR = 70, 0.001
_FROM_EMBEDDING, _FAINTEST_SHARE = 100, 0.0002
_FROM_NEIGHBOURS, _FAINTEST_VOTE = 40, 0.03
_FROM_MATCHES = 150
_FROM_OVERLAP = 40
_FROM_COMPANIONS = 20
_LEADERS = 20


@dataclass(frozen=True, slots=True)
class Candidates:
    headings: Array
    estimates: Array  # of their chances
    evidence: Array  # a row for each heading
    subheadings: Array  # as in LinearScores
    neighbourhood: Neighbourhood


@dataclass(frozen=True)
class Proposer:
    """The lower layer of the stack: all that is fitted before the rankers."""

    thesaurus: Thesaurus
    vectorizer: Vectorizer
    tree: LabelTree
    tallies: Tallies
    surroundings: Surroundings
    embedding: Embedding
    neighbours: Neighbours

    @cached_property
    def subheading_rates(self) -> Array:
        """Heading by subheading: how often they go together. Exactly 0 for a pair that is not allowed.

        A rare heading borrows from its parents' other children, and those from the whole vocabulary.
        """
        thesaurus, tallies = self.thesaurus, self.tallies
        allowed, parents = thesaurus.qualifiers.toarray(), thesaurus.parents
        hits, chances = tallies.pairs.toarray() * allowed, tallies.pair_chances[:, None] * allowed
        rates = (hits.sum(axis=0) + 0.1) / (chances.sum(axis=0) + 10)
        for relatives in (thesaurus.ancestors, parents):
            near_hits, near_chances = (relatives @ (relatives.T @ c + c) for c in (hits, chances))
            rates = (near_hits + 20 * rates) / (near_chances + 20)
        smoothed: Array = (hits + 8 * rates) / (chances + 8) * allowed
        return smoothed

    @cached_property
    def heading_vectors(self) -> Array:
        return self.embedding.heading_vectors(self.thesaurus, self.vectorizer)

    @cached_property
    def _base_scores(self) -> Array:
        return base_scores(self.tallies.citations)

    @cached_property
    def _tree_places(self) -> Array:
        places = np.full(len(self.thesaurus), -1)
        places[self.tree.headings] = np.arange(len(self.tree.headings))
        return places

    @cached_property
    def _traits(self) -> Array:
        """The evidence that does not depend on the text."""
        tallies, parents = self.tallies, self.thesaurus.parents
        matched, confirmed = (
            cells[:, SENTENCE:].sum(axis=1) for cells in (tallies.matched, tallies.confirmed)
        )
        family_matched, family_confirmed = (parents @ (parents.T @ c + c) for c in (matched, confirmed))
        columns = [
            tallies.citations,
            rate(confirmed, matched),
            rate(confirmed, tallies.citations),
            rate(family_confirmed, family_matched),
            rate(tallies.majors, tallies.major_chances),
            np.linalg.norm(self.heading_vectors, axis=1),
        ]
        return np.column_stack([self.thesaurus.traits, *columns]).astype(np.float32)

    def propose(self, readings: Sequence[Reading], suggested: Sequence[Array]) -> list[Candidates]:
        """For a few texts at once, since each product reads a table that no cache can hold."""
        vectors = list(map(self.vectorizer.vector, readings))
        placed = np.array([self.embedding.text_vector(*vector) for vector in vectors])
        scores = [self.tree.score(*vector) for vector in vectors]
        affinities, near = placed @ self.heading_vectors.T, self.neighbours.near(placed)
        return list(map(self._candidates, readings, suggested, scores, placed, affinities, near))

    def _candidates(
        self,
        reading: Reading,
        suggested: Array,
        scores: LinearScores,
        placed: Array,
        affinities: Array,
        neighbourhood: Neighbourhood,
    ) -> Candidates:
        size = len(self.thesaurus)
        shares, votes = softmax(affinities + self._base_scores), neighbourhood.votes(size)
        linear = np.zeros(size, np.float32)
        linear[self.tree.headings] = scores.combined
        by_linear = best(linear, _FROM_LINEAR, above=_FAINTEST_LINEAR)
        leaders = by_linear[:_LEADERS]
        companions = self.companion_scores(leaders, linear[leaders])
        name, title_name, profile, title_profile = self._overlaps(reading)
        matches = reading.matches
        sources = [
            suggested,
            by_linear,
            best(shares, _FROM_EMBEDDING, above=_FAINTEST_SHARE),
            best(votes, _FROM_NEIGHBOURS, above=_FAINTEST_VOTE),
            matches.headings[best(matches.strengths, _FROM_MATCHES, above=-1)],
            best(name + title_name + profile + title_profile, _FROM_OVERLAP, above=0.7),
            best(companions, _FROM_COMPANIONS),
        ]
        headings = np.unique(np.concatenate(sources))

        places = self._tree_places[headings]
        ages = reading.tokens.ages or (np.nan,)
        columns = [
            linear[headings],
            np.append(scores.own, [np.nan])[places],
            np.append(scores.group, [np.nan])[places],
            ranks(linear[headings]),
            *(values[headings] for values in (companions, name, title_name, profile, title_profile)),
            affinities[headings],
            shares[headings] * 100,
            ranks(shares[headings]),
            ranks(affinities[headings]),
            np.sqrt(placed @ placed),
            *neighbourhood.evidence(headings, votes),
            linear[leaders].sum(),
            len(reading.tokens.stems),
            ages[0],
            ages[-1],
        ]
        parts = [
            table(len(headings), columns),
            self._match_evidence(reading, headings),
            self._traits[headings],
        ]
        estimates = 0.8 * linear[headings] ** 1.5 + 0.003
        return Candidates(headings, estimates, np.hstack(parts), scores.subheadings, neighbourhood)

    def companion_scores(self, headings: Array, weights: Array) -> Array:
        """For every heading, the weighted sum of its chances given each of `headings`."""
        return weighted_sum(
            self.tallies.companions, headings, weights / (self.tallies.citations[headings] + 3)
        )

    def _overlaps(self, reading: Reading) -> list[Array]:
        """For every heading, how much of its name and of all its terms the text has, and the title has."""
        lexicon, tokens = self.thesaurus.lexicon, reading.tokens
        known, prefixes = look_up(lexicon.prefixes, tokens.prefixes)
        distinct, places = np.unique(prefixes, return_inverse=True)
        in_title = group_max(places, tokens.sentences[known] == 0, len(distinct))
        whole, title = (lexicon.shares[distinct].T @ np.column_stack([np.ones_like(in_title), in_title])).T
        size = len(self.thesaurus)
        return [whole[:size], title[:size], whole[size:], title[size:]]

    def _match_evidence(self, reading: Reading, headings: Array) -> Array:
        """How each heading is named, and how often such a match was right in training."""
        matches, tallies = reading.matches, self.tallies
        size = len(matches.headings)
        cells = matches.headings, matches.strengths
        seen, terms = look_up(tallies.term_keys, matches.term_keys)
        term_rates = rate(tallies.term_confirmed[terms], tallies.term_matched[terms])
        columns = [
            tallies.matched[cells],
            rate(tallies.confirmed[cells], tallies.matched[cells]),
            group_max(matches.term_owners[seen], term_rates, size),
            group_max(matches.term_owners[seen], tallies.term_matched[terms], size),
        ]
        known = np.hstack([matches.evidence, table(size, columns)])
        rows = np.full((len(headings), known.shape[1]), -1, np.float32)
        matched, places = look_up(matches.headings, headings)
        rows[matched] = known[places]
        return rows


def rate(hits: Array, chances: Array) -> Array:
    """A proportion, drawn towards a third where there are few chances."""
    rates: Array = (hits + 0.5) / (chances + 1.5)
    return rates
