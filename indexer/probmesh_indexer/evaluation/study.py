"""Runs models and baselines on the same citations, and gathers every figure into one report."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from probmesh.errors import StrategyError
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.arrays import Array
from probmesh_indexer.evaluation import retrieval
from probmesh_indexer.evaluation.causes import causes
from probmesh_indexer.evaluation.queries import Query, read_query
from probmesh_indexer.evaluation.report import EXPLODED, FilterFigures, ModelFigures, Report
from probmesh_indexer.evaluation.retrieval import BINARY, PER_QUERY, PROBABILISTIC, Method
from probmesh_indexer.evaluation.searching import Judgements, keys_of
from probmesh_indexer.evaluation.subheadings import PairBoard, PairFigures
from probmesh_indexer.evaluation.trial import Trial, attachments
from probmesh_indexer.indexer import Attacher, Model
from probmesh_indexer.kinds import needing_extra
from probmesh_indexer.labelled.figures import THRESHOLD, Agreement, Histogram
from probmesh_indexer.labelled.job import Job
from probmesh_indexer.labelled.sample import Sample
from probmesh_indexer.labelled.truth import Form
from probmesh_indexer.settings import Biobert

REGRESSION, JOURNALS, ENCODER = "logistic regression", "journal statistics", "encoder"
# Nearly every review uses these two.
_FILTERS = {
    "Randomized Controlled Trial": "randomized controlled trial.pt.",
    "not (exp Animals/ not Humans/)": "exp Animals/ not Humans/",
}
_FILTER_CUTS = (0.5, 0.2, 0.05)


@dataclass(frozen=True, slots=True)
class Split:
    sample: Sample
    truth: Judgements


@dataclass
class Study:
    """Thresholds are chosen on `validation`. Without it they are all THRESHOLD."""

    vocabulary: Vocabulary
    test: Sample
    validation: Sample | None
    strategies: Sequence[Query]
    least_relevant: int
    tell: Callable[[str], object]
    target: float = 0.95
    report: Report = field(init=False)

    def __post_init__(self) -> None:
        self._filters = _filters(self.vocabulary)
        asked = [*self.strategies, *self._filters]
        samples = [self.test, *filter(None, [self.validation])]
        self._splits = [Split(sample, Judgements.of(sample, asked, self.vocabulary)) for sample in samples]
        self._truth = self._splits[0].truth
        self._queries = [q for q in self.strategies if self._truth.relevant(q).sum() >= self.least_relevant]
        self.report = Report(
            citations=len(self.test),
            validation_citations=len(self.validation or ()),
            least_relevant=self.least_relevant,
            queries=[query.name for query in self._queries],
            queries_left_out=len(self.strategies) - len(self._queries),
        )

    def add_model(self, name: str, model: Model) -> None:
        self.tell(f"Running {name}.")
        keys = keys_of([*self._queries, *self._filters])
        trials = [
            Trial(model.indexer, split.sample, keys, keys_of(self._queries), self.vocabulary)
            for split in self._splits
        ]
        trial = trials[0]
        headings = trial.terms.forms[Form.HEADING]
        self.report.models[name] = ModelFigures(
            label=model.label,
            figures=trial.terms.by_form() | {EXPLODED: trial.exploded.figures()},
            headings=headings.at(_threshold([one.terms.forms[Form.HEADING] for one in trials])),
            pairs=_pair_figures([one.pairs for one in trials]),
            filters=[figures for query in self._filters for figures in self._filter_figures(query, trial)],
        )
        if isinstance(model.indexer, Attacher):
            self._add_attacher(name, model.indexer)
        self._add_searches(name, trial.assigned, [one.probabilities for one in trials])
        if self._queries:
            f1_by_term = {figures.term: figures.f1 for figures in trials[-1].terms.by_term()}
            cut = self.report.methods[-1].threshold
            self.report.divisions[name] = trial.members.divide(
                f1_by_term, self._queries, self._truth, cut, self.target
            )

    def add_baselines(self, training: Sample, encoder: Biobert | None, scratch: Path) -> None:
        from probmesh_indexer.evaluation.baselines import JournalStatistics, Regressions

        self.tell(f"Fitting the baselines to {len(training):,} citations.")
        self._add_attacher(JOURNALS, JournalStatistics(training))
        if not self._queries:
            return
        truth = Judgements.of(training, self._queries, self.vocabulary)
        regressions = Regressions(training, [split.sample for split in self._splits])
        columns: list[dict[str, Array]] = [{} for _ in self._splits]
        for key in tqdm(keys_of(self._queries), leave=False, disable=None):
            judged = truth.judged_for_key(key)
            for own, chances in zip(
                columns, regressions.probabilities(judged, truth.true[key][judged] > 0), strict=True
            ):
                own[key] = chances
        self._add_searches(REGRESSION, {key: p >= THRESHOLD for key, p in columns[0].items()}, columns)
        direct = [
            regressions.probabilities(truth.judged(query), truth.relevant(query)) for query in self._queries
        ]
        self._add_direct(REGRESSION, list(zip(*direct, strict=True)))
        if encoder:
            with needing_extra("an encoder as a baseline"):
                from probmesh_indexer.evaluation.query_classifier import score_queries
            job = Job(self.vocabulary, training, self._splits[-1].sample, scratch, scratch, self.tell)
            scores = score_queries(
                self._queries, truth, job, encoder, [split.sample for split in self._splits]
            )
            self._add_direct(ENCODER, list(map(list, scores)))

    def finish(self) -> Report:
        self.report.comparisons = retrieval.compare(self.report.methods)
        return self.report

    def _add_attacher(self, name: str, attacher: Attacher) -> None:
        boards = [attachments(attacher, split.sample, self.vocabulary) for split in self._splits]
        if figures := _pair_figures(boards):
            self.report.attachment[name] = figures

    def _add_searches(
        self, name: str, assigned: Mapping[str, Array], probabilities: Sequence[Mapping[str, Array]]
    ) -> None:
        if not self._queries:
            return
        self._add_method(name, BINARY, [[self._truth.scores(query, assigned) for query in self._queries]])
        both = zip(self._splits, probabilities, strict=True)
        scores = [[split.truth.scores(query, columns) for query in self._queries] for split, columns in both]
        method = self._add_method(name, PROBABILISTIC, scores)
        self.report.causes[name] = causes(self._queries, method, assigned, self._truth)

    def _add_direct(self, name: str, scores: Sequence[Sequence[Array]]) -> None:
        """`scores` is split by query by citation, unjudged ones included."""
        judged = [
            [own[split.truth.judged(query)] for query, own in zip(self._queries, of_split, strict=True)]
            for split, of_split in zip(self._splits, scores, strict=True)
        ]
        self._add_method(name, PER_QUERY, judged)

    def _add_method(self, name: str, logic: str, scores: Sequence[Sequence[Array]]) -> Method:
        relevant = [list(map(split.truth.relevant, self._queries)) for split in self._splits]
        is_tunable = len(scores) > 1 and any(true.any() for true in relevant[1])
        threshold = retrieval.best_threshold(scores[1], relevant[1]) if is_tunable else THRESHOLD
        self.report.methods.append(retrieval.measure(name, logic, scores[0], relevant[0], threshold))
        return self.report.methods[-1]

    def _filter_figures(self, query: Query, trial: Trial) -> list[FilterFigures]:
        true = self._truth.relevant(query)
        binary, chances = (self._truth.scores(query, own) for own in (trial.assigned, trial.probabilities))
        ways = [(BINARY, binary, THRESHOLD), *((PROBABILISTIC, chances, cut) for cut in _FILTER_CUTS)]
        return [
            FilterFigures(
                query.name, logic, Agreement.of_scores(scores, true, cut), int((scores[true] < cut).sum())
            )
            for logic, scores, cut in ways
            if true.any()
        ]


def _filters(vocabulary: Vocabulary) -> list[Query]:
    queries = []
    for name, strategy in _FILTERS.items():
        # A vocabulary of the user's own may lack these terms.
        with suppress(StrategyError):
            query = read_query(name, strategy, vocabulary)
            queries.append(query.negated() if name.startswith("not ") else query)
    return queries


def _threshold(histograms: Sequence[Histogram]) -> float:
    """For the first of these, chosen on the second."""
    return histograms[1].best_threshold if len(histograms) > 1 and histograms[1].true_terms else THRESHOLD


def _pair_figures(boards: Sequence[PairBoard]) -> PairFigures | None:
    return boards[0].figures(_threshold([board.critical for board in boards]))
