"""All that an evaluation finds. This is the layout of its JSON."""

from dataclasses import dataclass, field

from probmesh_indexer.evaluation.causes import Causes
from probmesh_indexer.evaluation.division import Division
from probmesh_indexer.evaluation.retrieval import Comparison, Method
from probmesh_indexer.evaluation.subheadings import PairFigures
from probmesh_indexer.labelled.figures import Agreement, Figures

EXPLODED = "exploded headings"


@dataclass(frozen=True, slots=True)
class FilterFigures:
    search: str
    logic: str
    agreement: Agreement
    lost: int  # citations that should pass, and do not


@dataclass(frozen=True, slots=True)
class ModelFigures:
    label: str
    figures: dict[str, Figures]  # by form
    headings: Agreement
    pairs: PairFigures | None
    filters: list[FilterFigures]


@dataclass(slots=True)
class Report:
    citations: int
    validation_citations: int
    least_relevant: int
    queries: list[str]  # in the order of each method's `by_query`
    queries_left_out: int
    models: dict[str, ModelFigures] = field(default_factory=dict)
    attachment: dict[str, PairFigures] = field(default_factory=dict)  # subheadings, given the true headings
    methods: list[Method] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    causes: dict[str, Causes] = field(default_factory=dict)
    divisions: dict[str, Division] = field(default_factory=dict)
