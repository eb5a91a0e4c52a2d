"""One strategy, run on one snapshot of an index."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import Any, Self

import msgspec

from probmesh.dsl.clauses import Query, boolean, constant
from probmesh.dsl.filters import every_citation
from probmesh.dsl.translator import Logic, Translator, least_score
from probmesh.errors import InputError
from probmesh.index import fields
from probmesh.search import counting
from probmesh.search.citations import citation_of, hit_fields
from probmesh.search.diagnosis import Diagnosis
from probmesh.search.identifiers import Listed, as_listed
from probmesh.search.recall import RecallCut, RecallPoint, cut_for_recall, miss_rate, recall_curve
from probmesh.search.results import Counts, Explanation, Gap, Hit, KnownStudy, LineCounts, rounded
from probmesh.search.snapshot import Snapshot, identifier_of, with_values
from probmesh.strategy.reading import Strategy

Identifiers = Iterable[str | int | Listed]


def check_cut(logic: Logic, min_probability: float | None, recall: float | None) -> None:
    if recall is not None and (min_probability is not None or not 0 < recall <= 1):
        raise InputError(
            "recall must be above 0 and at most 1, and cannot be combined with a minimum probability"
        )
    if recall is not None and logic is Logic.BINARY:
        raise InputError("recall needs probabilistic logic: binary search has no ranking to cut")
    least_score(min_probability)


class Search:
    """Everything it reports is of the index as it was when the search began. Close it, or use `with`."""

    def __init__(
        self,
        snapshot: Snapshot,
        translator: Translator,
        strategy: Strategy,
        logic: Logic,
        min_probability: float | None,
        recall: float | None,
        exclude: Identifiers,
    ) -> None:
        self.index, self.strategy, self.logic = snapshot.index, strategy, logic
        self.min_probability, self.recall = min_probability, recall
        self.snapshot, self.translator = snapshot, translator
        self._binary = self.translator.query(strategy.node, Logic.BINARY)
        self._whole = self.translator.query(strategy.node, logic)
        self._exclusion = _matching(listed) if (listed := list(map(self._listed, exclude))) else None
        self._query = (
            boolean(must=[self._whole], must_not=[self._exclusion]) if self._exclusion else self._whole
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.snapshot.close()

    @cached_property
    def recall_cut(self) -> RecallCut | None:
        """What became of the recall that was asked for, if any was."""
        if self.recall is None:
            return None
        return cut_for_recall(counting.bands(self.snapshot, self._query), self.recall, self._miss_rate)

    def recall_curve(self) -> list[RecallPoint]:
        """For each cut from the highest down, the citations to read and the recall to expect."""
        return recall_curve(counting.bands(self.snapshot, self._query), self._miss_rate)

    @property
    def _miss_rate(self) -> float:
        return miss_rate(self.strategy.node, counting.worst_misses(self.snapshot))

    @property
    def cut(self) -> float | None:
        """The lowest probability that is kept, or None if every hit is."""
        return self.recall_cut.cut if self.recall_cut else self.min_probability

    @cached_property
    def counts(self) -> Counts:
        kept, below = counting.tallies(self.snapshot, self._query, self._binary, least_score(self.cut))
        excluded = self._exclusion and self.snapshot.count(
            boolean(must=[self._whole], filter=[self._exclusion])
        )
        return Counts(kept, below, excluded or 0, self.cut)

    def hits(self, limit: int | None = None) -> Iterator[Hit]:
        """The hits above the cut, most probable first: all of them, unless there is a limit."""
        profile = self.index.profile
        for page in self._kept_pages(hit_fields(profile), limit):
            found = set(identifiers := list(map(identifier_of, page)))
            if self.logic is not Logic.BINARY:
                found = set(self.snapshot.scores(self._binary, identifiers))
            for hit in page:
                scored = {"probability": rounded(hit["sort"][0]), "binary": hit["_id"] in found}
                yield msgspec.convert(citation_of(hit, profile) | scored, Hit)

    def identifiers(self, limit: int | None = None) -> Iterator[str]:
        """Only the identifiers of `hits`, which is several times faster."""
        return (identifier_of(hit) for page in self._kept_pages((), limit) for hit in page)

    def gaps(self) -> list[Gap]:
        """The fields that the strategy searches and that some citations lack."""
        return counting.field_gaps(self.snapshot, self.strategy)

    def history(self) -> Iterator[LineCounts]:
        """Each line's hits, with no cut and nothing excluded."""
        for line in self.strategy.lines:
            queries = (self.translator.query(line.part.node, logic) for logic in (self.logic, Logic.BINARY))
            hits, _ = counting.tallies(self.snapshot, next(queries), next(queries))
            yield LineCounts(line.number, line.text, line.reading, hits)

    def explain(self, identifier: str | int) -> Explanation:
        """Why one citation, given by PMID or DOI, scores as it does or is missed."""
        listed = self._listed(identifier)
        source = self._look_up([listed]).get(listed)
        if source is None:
            raise InputError(f"the index {self.index.name} has no citation {listed.label}")
        key = source[fields.ID]
        diagnosis = self._diagnosis([key])
        return Explanation(
            key, source.get("title", ""), source["origin"], diagnosis.verdicts(key), diagnosis.loss(key)
        )

    def known(self, studies: Identifiers) -> list[KnownStudy]:
        """Where studies that are known to be relevant rank, or which line loses them."""
        listed = list(map(self._listed, studies))
        keys = {study: source[fields.ID] for study, source in self._look_up(listed).items()}
        diagnosis = self._diagnosis(list(keys.values()))
        scores = self.snapshot.scores(self._query, list(keys.values()))
        ranks = self._ranks(set(scores))

        def outcome(study: Listed) -> KnownStudy:
            if study not in keys:
                return KnownStudy(study.label, in_index=False)
            if (key := keys[study]) in ranks:
                return KnownStudy(
                    study.label, True, ranks[key], rounded(scores[key]), scores[key] < least_score(self.cut)
                )
            loss = diagnosis.loss(key)
            return KnownStudy(study.label, True, excluded=loss is None, loss=loss)

        return list(map(outcome, listed))

    def index_contents(self) -> dict[str, dict[str, int]]:
        """How many of the index's citations there are of each `origin`, and with each `model`."""
        profile = self.index.profile
        facets = {"origin": fields.ORIGIN, "model": fields.MODEL}
        aggregations = {
            name: {"terms": {"field": profile.field(field), "size": 100}} for name, field in facets.items()
        }
        found = self.snapshot.search(every_citation(profile), aggs=aggregations)["aggregations"]
        return {
            name: {bucket["key"]: bucket["doc_count"] for bucket in found[name]["buckets"]} for name in facets
        }

    def _listed(self, identifier: str | int | Listed) -> Listed:
        """A user's own index has no PMIDs or DOIs, only its own identifiers, which may look like either."""
        if not self.index.profile.is_enriched:
            return as_listed(identifier)
        if isinstance(identifier, Listed):
            return replace(identifier, id=identifier.id or identifier.doi, doi="")
        return Listed(str(identifier).strip())

    def _kept_pages(self, source: Sequence[str], limit: int | None) -> Iterator[list[dict[str, Any]]]:
        query = self._query
        if self.cut:
            query = {"function_score": {"query": query, "min_score": least_score(self.cut)}}
        return self.snapshot.ranked(query, source, limit)

    def _ranks(self, wanted: set[str]) -> dict[str, int]:
        ranking = (identifier_of(hit) for page in self.snapshot.ranked(self._query) for hit in page)
        ranks: dict[str, int] = {}
        for rank, key in takewhile(
            lambda _: len(ranks) < len(wanted), enumerate(ranking, 1) if wanted else ()
        ):
            if key in wanted:
                ranks[key] = rank
        return ranks

    def _look_up(self, listed: list[Listed]) -> dict[Listed, dict[str, Any]]:
        profile = self.index.profile
        query = constant(boolean(filter=[_matching(listed), every_citation(profile)]))
        pages = self.snapshot.ranked(query, hit_fields(profile))
        sources = [citation_of(hit, profile) for page in pages for hit in page]
        by_id = {source[fields.ID]: source for source in sources}
        by_doi = {source["doi"].lower(): source for source in sources if "doi" in source}
        return {
            study: source
            for study in listed
            if (source := by_id.get(study.id) or by_doi.get(study.doi.lower()))
        }

    def _diagnosis(self, identifiers: list[str]) -> Diagnosis:
        return Diagnosis(self.snapshot, self.translator, self.strategy, self.logic, identifiers)


def _matching(listed: list[Listed]) -> Query:
    """A DOI stands in only for a missing PMID, since errata and conference abstracts may share one."""
    identifiers = [study.id for study in listed if study.id]
    dois = [study.doi.lower() for study in listed if study.doi and not study.id]
    return boolean(should=[with_values("_id", identifiers), with_values(fields.DOI, dois)])
