"""Figures as text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, fields

from probmesh_indexer.evaluation.figures import THRESHOLD, Figures, TermFigures


def summary_table(figures: Mapping[str, Figures]) -> str:
    header = ("", "citations", "precision", "recall", "F1", "best F1", "at", "reach", "per citation")
    rows = [
        (
            form,
            f"{f.citations:,}",
            *(f"{value:.3f}" for value in (f.precision, f.recall, f.f1, f.best_f1)),
            f"{f.best_threshold:.2f}",
            f"{f.reach:.3f}",
            f"{f.terms_per_citation:.1f}",
        )
        for form, f in figures.items()
    ]
    legend = (
        f"Precision, recall and F1 are micro-averages at {THRESHOLD}. "
        "Reach is the share of true terms that were given any probability."
    )
    return f"{_aligned([header, *rows])}\n{legend}"


def calibration_table(figures: Mapping[str, Figures]) -> str:
    cells = {
        ((band.low, band.high), form): f"{band.predicted:.3f} / {band.observed:.3f}"
        for form, f in figures.items()
        for band in f.calibration
    }
    rows = [
        (f"{low:.2f} to {high:.2f}", *(cells.get(((low, high), form), "-") for form in figures))
        for low, high in sorted({span for span, _ in cells})
    ]
    return _aligned([("predicted / true", *figures), *rows])


def term_table(terms: Iterable[TermFigures]) -> str:
    """Tab-separated, with a header."""
    rows = [[field.name for field in fields(TermFigures)], *map(astuple, terms)]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) for row in rows)
