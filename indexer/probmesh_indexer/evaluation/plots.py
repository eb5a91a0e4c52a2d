"""A report's plots, as SVG."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from probmesh.vocabulary.qualifiers import QUALIFIERS
from probmesh_indexer.evaluation.report import Report
from probmesh_indexer.evaluation.subheadings import CRITICAL, PairFigures

_COLUMNS = 3


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    svg: bytes


def plots(report: Report) -> list[Plot]:
    # Models' names are text and not formulas, and a fixed salt makes the files repeatable.
    with rc_context(
        {"text.parse_math": False, "svg.hashsalt": "", "axes.spines.top": False, "axes.spines.right": False}
    ):
        return [Plot(title, _svg(figure)) for title, figure in _figures(report)]


def _figures(report: Report) -> Iterator[tuple[str, Figure]]:
    yield "Calibration", _calibration(report)
    if report.methods:
        yield "F1 of each strategy (Guo et al., Figure 2)", _spread(report)
        yield "Searches when people assign the weak terms (Guo et al., Figure 3)", _division(report)
    if pairs := {name: model.pairs for name, model in report.models.items() if model.pairs}:
        yield "Pairs, by critical subheading (Rae et al., Figure 3)", _subheadings(pairs)
    if report.attachment:
        yield (
            "Critical subheadings of the true headings (Rae et al., Figure 4)",
            _subheadings(report.attachment),
        )


def _grid(count: int, columns: int, height: float, width: float = 3.6) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    axes = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def _calibration(report: Report) -> Figure:
    forms = list(next(iter(report.models.values())).figures)
    figure, grid = _grid(len(forms), _COLUMNS, 3.2)
    for axes, form in zip(grid, forms, strict=True):
        axes.plot([0, 1], [0, 1], color="0.8", linewidth=1)
        for model in report.models.values():
            bands = model.figures[form].calibration
            axes.plot([b.predicted for b in bands], [b.observed for b in bands], marker="o", markersize=4)
        axes.set(title=form, xlabel="mean probability", ylabel="share that were true")
    figure.legend(grid[0].lines[1:], report.models, loc="outside upper center", ncols=4, frameon=False)
    return figure


def _spread(report: Report) -> Figure:
    figure, grid = _grid(len(report.methods), _COLUMNS, 2.4)
    for axes, method in zip(grid, report.methods, strict=True):
        axes.hist(method.by_query["F1"], bins=10, range=(0, 1), edgecolor="white")
        axes.set(title=method.name, xlabel="F1", ylabel="strategies")
        axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    return figure


def _division(report: Report) -> Figure:
    figure, grid = _grid(len(report.divisions), min(len(report.divisions), _COLUMNS), 3.8, width=5.4)
    lines = {
        "query precision": "precision",
        "query recall": "recall",
        "assignments left to people": "manual_share",
    }
    for axes, (name, division) in zip(grid, report.divisions.items(), strict=True):
        for measure in lines.values():
            values = [getattr(step, measure) for step in division.steps]
            axes.plot([step.threshold for step in division.steps], values, marker="o", markersize=3)
        enough = division.enough
        axes.plot(
            [0, enough.threshold, enough.threshold],
            [division.target, division.target, 0],
            "--",
            color="0.5",
            linewidth=1,
        )
        title = f"{name}: {division.target:g} at a threshold of {enough.threshold:.2f}"
        axes.set(title=title, xlabel="people assign the terms whose F1 is below", ylim=(0, 1.03))
    figure.legend(
        grid[0].lines[:3], lines, loc="outside lower center", ncols=3, frameon=False, fontsize="small"
    )
    return figure


def _subheadings(figures: Mapping[str, PairFigures]) -> Figure:
    critical = {QUALIFIERS[qualifier].name for qualifier in CRITICAL}
    names = [name for name in next(iter(figures.values())).by_subheading if name in critical][::-1]
    figure, grid = _grid(_COLUMNS, _COLUMNS, 6)
    height = 0.8 / len(figures)
    for axes, (title, measure) in zip(
        grid, {"precision": "precision", "recall": "recall", "F1": "f1"}.items(), strict=True
    ):
        for place, own in enumerate(figures.values()):
            values = [getattr(own.by_subheading[name], measure) for name in names]
            axes.barh(np.arange(len(names)) + 0.4 - (place + 0.5) * height, values, height)
        axes.set(title=title, xlim=(0, 1), yticks=range(len(names)), yticklabels=names)
    figure.legend(
        [bars[0] for bars in grid[0].containers], figures, loc="outside upper center", ncols=4, frameon=False
    )
    return figure


def _svg(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()
