"""What an index must know of a model's misses, for a cut by recall."""

from probmesh.index.profile import Misses
from probmesh.search.recall import faint_share
from probmesh_indexer.folder import Manifest
from probmesh_indexer.labelled.figures import Figures
from probmesh_indexer.labelled.truth import Form


def misses_of(manifest: Manifest) -> Misses:
    """From its validation figures. For a form that has none, the cautious default stands."""
    figures = manifest.provenance.validation_figures
    rates = {form: _rate(own) for form, own in figures.items() if own.calibration}
    aspects = [rates[form] for form in (Form.PAIR, Form.MAJOR, Form.MAJOR_PAIR) if form in rates]
    return Misses(rates.get(Form.HEADING, Misses().headings), max(aspects, default=Misses().aspects))


def _rate(figures: Figures) -> float:
    faint = sum(band.predictions * faint_share(band.predicted) for band in figures.calibration)
    # One more of each, so that a small validation set never shows a model to be perfect.
    return round((figures.true_terms * (1 - figures.reach) + 1) / (faint + 1), 3)
