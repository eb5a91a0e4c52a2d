"""Tables, and those that every trained model has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields

from probmesh_indexer.labelled.figures import THRESHOLD, Figures, TermFigures


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    legend: str = ""

    def __str__(self) -> str:
        rows = [self.header, *self.rows]
        first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
        lines = ("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], rest)]) for row in rows)
        return "\n".join(filter(None, [self.title, *lines, self.legend]))


def decimals(*values: float) -> list[str]:
    return [f"{value:.3f}" for value in values]


def summary_table(title: str, figures: Mapping[str, Figures]) -> Table:
    header = ("", "citations", "precision", "recall", "F1", "best F1", "at", "reach", "per citation")
    rows = [
        (
            form,
            f"{f.citations:,}",
            *decimals(f.precision, f.recall, f.f1, f.best_f1),
            f"{f.best_threshold:.2f}",
            *decimals(f.reach),
            f"{f.terms_per_citation:.1f}",
        )
        for form, f in figures.items()
        if f.calibration
    ]
    legend = (
        f"Precision, recall and F1 are micro-averages at {THRESHOLD}. "
        "Reach is the share of true terms that were given any probability."
    )
    return Table(title, header, rows, legend)


def calibration_table(title: str, figures: Mapping[str, Figures]) -> Table:
    forms = [form for form, f in figures.items() if f.calibration]
    cells = {
        ((band.low, band.high), form): f"{band.predicted:.3f} / {band.observed:.3f}"
        for form in forms
        for band in figures[form].calibration
    }
    rows = [
        (f"{low:.2f} to {high:.2f}", *(cells.get(((low, high), form), "-") for form in forms))
        for low, high in sorted({span for span, _ in cells})
    ]
    return Table(title, ("predicted / true", *forms), rows)


def term_table(terms: Iterable[TermFigures]) -> str:
    """Tab-separated, with a header."""
    rows = [[field.name for field in fields(TermFigures)], *map(astuple, terms)]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)
