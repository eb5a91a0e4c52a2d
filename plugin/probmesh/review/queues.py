"""The questions to put to people: by their value to some strategies, or by Guo et al.'s policy on terms."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from probmesh.dsl.clauses import boolean, constant, scripted
from probmesh.dsl.translator import Logic
from probmesh.index import fields
from probmesh.index.features import features_of, stored_probabilities
from probmesh.index.fields import APPLIED
from probmesh.index.sources import applied
from probmesh.index.term_names import term_name
from probmesh.index.terms import PLAIN, Term, parse_key
from probmesh.iteration import batches
from probmesh.logic.formula import stored_keys
from probmesh.logic.simplify import disjunction
from probmesh.review.quality import term_figures
from probmesh.review.valuation import Case, Valuation
from probmesh.search import counting
from probmesh.search.citations import citation_of, text_fields
from probmesh.search.index import Index
from probmesh.search.matching import matches
from probmesh.search.snapshot import Snapshot, identifier_of
from probmesh.strategy.reading import Strategy

# No answer removes more than its citation's error, so the best questions are on the most doubtful citations.
_CITATIONS_PER_QUESTION, _LEAST_CITATIONS = 4, 200
_DOUBT = "double p = _score; return Math.max(0, p * (1 - p));"
_LEAST_DOUBT = 1e-7
_PAGE = 500

Document = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Question:
    """`value` is the error that the answer should remove, as a share of each strategy's expected matches."""

    id: str
    term: str
    name: str
    probability: float
    title: str
    abstract: str
    value: float | None = None


def by_value(index: Index, strategies: Sequence[Strategy], limit: int | None) -> list[Question]:
    """The most valuable first. Each value supposes that no other question has been answered."""
    most = limit and max(_CITATIONS_PER_QUESTION * limit, _LEAST_CITATIONS)
    with Snapshot(index.connection, index.stored) as snapshot:
        queries = [index.translator.query(strategy.node) for strategy in strategies]
        weights = [1 / max(counting.expected(snapshot, query), 1) for query in queries]
        doubts = (
            (hit["sort"][0] * weights[place], place, identifier_of(hit))
            for place, query in enumerate(queries)
            for page in snapshot.ranked(scripted(query, _DOUBT, min_score=_LEAST_DOUBT), limit=most)
            for hit in page
        )
        doubtful: dict[str, list[int]] = defaultdict(list)
        for _, place, identifier in heapq.nlargest(most, doubts) if most else doubts:
            doubtful[identifier].append(place)
        valuations = [Valuation(strategy.node, index.vocabulary) for strategy in strategies]
        questions: list[Question] = []
        for identifiers in batches(doubtful, _PAGE):
            documents = {hit["_id"]: hit for hit in snapshot.documents(identifiers, _read(index))}
            cases = {identifier: _case(index, document) for identifier, document in documents.items()}
            values: dict[tuple[str, Term], float] = defaultdict(float)
            for place, valuation in enumerate(valuations):
                own = [identifier for identifier in identifiers if place in doubtful[identifier]]
                matched = matches(snapshot, index.translator, valuation.certain_parts, own)
                asked = [Case(cases[key].probabilities, cases[key].settled, matched[key]) for key in own]
                for row, term, value in valuation.values(asked):
                    values[own[row], term] += value * weights[place]
            questions += (
                _question(index, documents[key], term, cases[key].probabilities[term], value)
                for (key, term), value in values.items()
            )
    return sorted(questions, key=lambda q: (-(q.value or 0), q.id, q.term))[:limit]


def by_policy(index: Index, below_f1: float, strategies: Sequence[Strategy] = ()) -> Iterator[Question]:
    """Each uncertain term whose validation F1 is lower, a citation at a time. An unseen term has an F1 of 0.

    These are the terms that the strategies ask for, or with no strategy, all headings.
    """
    profile, features = index.stored.profile, features_of(index.vocabulary)
    query = counting.uncertain_citations(profile)
    leaves = [leaf.node for s in strategies for leaf, _ in s.used_leaves() if not leaf.node.is_certain]
    keys = {key for node in leaves for key in stored_keys(node, index.vocabulary)}
    if strategies:
        query = boolean(filter=[query, index.translator.query(disjunction(leaves), Logic.PROBABILISTIC)])
    with Snapshot(index.connection, index.stored) as snapshot:
        figures = cache(partial(term_figures, snapshot))
        for page in snapshot.ranked(constant(query), _read(index), page_size=_PAGE):
            for document in page:
                case, model = (
                    _case(index, document),
                    profile.part_of(document["_source"]).get(fields.MODEL, ""),
                )
                for term, p in sorted(case.probabilities.items(), key=lambda item: -item[1]):
                    is_wanted = not keys.isdisjoint(features.keys(*term)) if strategies else term[1] == PLAIN
                    is_open = is_wanted and p < 1 and term not in case.settled
                    if is_open and figures(model).quality([term[1].key(term[0])]).f1 < below_f1:
                        yield _question(index, document, term, p)


def _read(index: Index) -> list[str]:
    profile = index.stored.profile
    return [*text_fields(profile), profile.odds_field, profile.field(APPLIED), profile.field(fields.MODEL)]


def _case(index: Index, document: Document) -> Case:
    part = index.stored.profile.part_of(document["_source"])
    return Case(
        stored_probabilities(part.get(fields.ODDS, {})), set(filter(None, map(parse_key, applied(part))))
    )


def _question(index: Index, document: Document, term: Term, p: float, value: float | None = None) -> Question:
    citation = citation_of(document, index.stored.profile)
    title, abstract = (
        citation.get("title") or citation.get("original_title", ""),
        citation.get("abstract", ""),
    )
    key, name = term[1].key(term[0]), term_name(term, index.vocabulary)
    return Question(document["_id"], key, name, round(p, 3), title, abstract, value and float(f"{value:.3g}"))
