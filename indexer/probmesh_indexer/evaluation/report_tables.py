"""A report as tables, for the terminal and the page alike."""

from collections.abc import Iterator, Mapping

from probmesh_indexer.evaluation.causes import TRAITS
from probmesh_indexer.evaluation.report import Report
from probmesh_indexer.evaluation.retrieval import (
    BINARY,
    COUNT_ERROR,
    RANKING_MEASURES,
    SET_MEASURES,
    SIGNIFICANCE,
    Method,
)
from probmesh_indexer.evaluation.subheadings import PairFigures
from probmesh_indexer.labelled.figures import THRESHOLD, Agreement
from probmesh_indexer.labelled.tables import Table, calibration_table, decimals, summary_table

_AGREEMENT = ("threshold", "precision", "recall", "F1")
_MODERATE_SIGNIFICANCE = 0.1


def introduction(report: Report) -> str:
    thresholds = (
        f"Thresholds were chosen on {report.validation_citations:,} validation citations."
        if report.validation_citations
        else f"Thresholds are {THRESHOLD}, since no --validation citations were given to choose them on."
    )
    return f"Agreement with the indexing of {report.citations:,} citations. {thresholds}"


def main_tables(report: Report) -> list[Table]:
    return [
        table
        for table in (*_term_tables(report), *_search_tables(report), *_division_tables(report))
        if table.rows
    ]


def subheading_tables(report: Report) -> list[Table]:
    pairs = {name: model.pairs for name, model in report.models.items() if model.pairs}
    titles = "Pairs, by subheading", "Subheadings of the true headings, by subheading"
    return [
        _by_subheading(title, own)
        for title, own in zip(titles, (pairs, report.attachment), strict=True)
        if own
    ]


def _term_tables(report: Report) -> Iterator[Table]:
    models = report.models.items()
    for name, model in models:
        yield summary_table(f"Terms: {name}", model.figures)
        yield calibration_table(f"Calibration: {name}", model.figures)
    yield Table(
        "Pairs with NLM's 17 critical subheadings (Rae et al., Table 2)",
        ("", *_AGREEMENT),
        [(name, *_cells(model.pairs.critical)) for name, model in models if model.pairs],
    )
    yield Table(
        "Headings alone, and critical subheadings given the true headings (Rae et al., Table 3)",
        ("", *_AGREEMENT),
        [(f"{name}, headings", *_cells(model.headings)) for name, model in models]
        + [(f"{name}, subheadings", *_cells(pairs.critical)) for name, pairs in report.attachment.items()],
    )
    for search in dict.fromkeys(row.search for _, model in models for row in model.filters):
        rows = [
            (f"{name}, {row.logic}", *_cells(row.agreement), f"{row.lost:,} of {row.agreement.true:,}")
            for name, model in models
            for row in model.filters
            if row.search == search
        ]
        yield Table(f"Filter: {search}", ("", *_AGREEMENT, "lost"), rows)


def _cells(agreement: Agreement) -> list[str]:
    return [f"{agreement.threshold:.2f}", *decimals(agreement.precision, agreement.recall, agreement.f1)]


def _search_tables(report: Report) -> Iterator[Table]:
    measures = [*SET_MEASURES, *RANKING_MEASURES]
    yield Table(
        f"Searches: means over {len(report.queries)} strategies with {report.least_relevant} matches or more "
        "(Guo et al., Table II)",
        ("", "threshold", *measures),
        [
            (method.name, f"{method.threshold:.2f}", *(_marked(report, method, name) for name in measures))
            for method in report.methods
        ],
        f"* None is significantly better; ** better than all others (randomization, p < {SIGNIFICANCE}).",
    )
    noisy = ("F1", "MAP", COUNT_ERROR)
    yield Table(
        "Searches: 95% bootstrap intervals",
        ("", *noisy),
        [
            (
                m.name,
                *(
                    "{} ({} to {})".format(*decimals(e.value, e.low, e.high))
                    for e in map(m.overall.__getitem__, noisy)
                ),
            )
            for m in report.methods
            if m.logic != BINARY
        ],
        "The count error is the median relative difference between the sum of the scores and the matches.",
    )
    rows = []
    for name, found in report.causes.items():
        cells = {(c.measure, c.trait): f"{c.r:.3f}{_stars(c.p)}" for c in found.correlations}
        rows += [(f"{name}, {m}", *(cells.get((m, t), "- ") for t in TRAITS)) for m in ("P", "R") if cells]
    yield Table(
        "Correlation of a strategy's precision and recall with its terms (Guo et al., Table III)",
        ("", *TRAITS),
        rows,
        f"Pearson's r, under probabilistic logic. * p < {SIGNIFICANCE}; † p < {_MODERATE_SIGNIFICANCE}.",
    )
    yield Table(
        f"The strategies' terms: macro-averages at {THRESHOLD} (Guo et al., Table IV)",
        ("", "terms", "precision", "recall", "F1"),
        [(name, f"{c.terms:,}", *decimals(c.precision, c.recall, c.f1)) for name, c in report.causes.items()],
    )


def _division_tables(report: Report) -> Iterator[Table]:
    source = "validation" if report.validation_citations else "these same"
    for name, division in report.divisions.items():
        enough = division.enough
        manual = (
            "all terms" if enough.threshold == 1 else f"the terms with an F1 below {enough.threshold:.2f}"
        )
        yield Table(
            f"Searches when people assign the weak terms: {name} (Guo et al., Figure 3)",
            ("term F1 below", "precision", "recall", "F1", "left to people"),
            [
                (
                    f"{step.threshold:.2f}",
                    *decimals(step.precision, step.recall, step.f1),
                    f"{step.manual_share:.1%}",
                )
                for step in division.steps
            ],
            f"Precision and recall both reach {division.target:g} when people assign {manual}, which make "
            f"{enough.manual_share:.0%} of the assignments of the strategies' terms. "
            f"Terms' F1 is on {source} citations.",
        )


def _stars(p: float) -> str:
    return "*" if p < SIGNIFICANCE else "†" if p < _MODERATE_SIGNIFICANCE else " "


def _marked(report: Report, method: Method, measure: str) -> str:
    if measure not in method.overall:
        return "-  "
    values = {
        other.name: other.overall[measure].value for other in report.methods if measure in other.overall
    }
    own = values.pop(method.name)
    tests = (c for c in report.comparisons if c.measure == measure and method.name in c.methods)
    different = [values[name] for c in tests if c.p < SIGNIFICANCE for name in c.methods if name in values]
    if not values or any(value > own for value in different):
        return f"{own:.3f}  "
    return f"{own:.3f}{'**' if len(different) == len(values) else '* '}"


def _by_subheading(title: str, figures: Mapping[str, PairFigures]) -> Table:
    rows = [
        (
            subheading,
            f"{first.true:,}",
            *(" / ".join(_cells(own.by_subheading[subheading])[1:]) for own in figures.values()),
        )
        for subheading, first in next(iter(figures.values())).by_subheading.items()
    ]
    return Table(title, ("precision / recall / F1", "true", *figures), rows)
