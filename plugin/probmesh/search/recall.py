"""Chooses the cut that keeps a share of the matches, those that the model missed altogether included.

A term that a model often nearly misses is one that it often misses. So the matches that are no hits are
estimated from the faint hits, at the rate that the model showed on its validation citations.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from probmesh.index.profile import Misses
from probmesh.index.terms import PLAIN
from probmesh.logic.nodes import And, Node, Not, Or, StoredKey, Terms

# These four were set on validation citations, so that four cuts in five deliver with some room to spare.
CONFIDENCE = 0.85
# The relative errors of the expected matches below the cut, and of those that are no hits.
_BELOW_ERROR, _UNSEEN_ERROR = 0.3, 0.8
# A search may have no faint hit, and still miss a match.
_LEAST_UNSEEN = 0.3
_FAINTNESS = 8


@dataclass(frozen=True, slots=True)
class Band:
    """Hits of nearly one probability, which is at least `lowest`."""

    lowest: float
    hits: int
    expected: float


@dataclass(frozen=True, slots=True)
class RecallCut:
    """`cut` is None if the recall is out of reach. `estimate` is the share of the matches that is kept."""

    cut: float | None
    estimate: float
    unseen: float  # the matches that are expected among the citations that are no hits


@dataclass(frozen=True, slots=True)
class RecallPoint:
    """What a cut at this probability keeps."""

    cut: float
    citations: int
    recall: float


def faint_share(probability: float) -> float:
    """How much of a prediction counts as a near miss."""
    return probability * (1 - probability) ** _FAINTNESS


def miss_rate(node: Node, misses: Misses) -> float:
    """The worst rate among the forms of term that a formula has."""
    match node:
        case Terms():
            return misses.headings if node.aspect == PLAIN else misses.aspects
        case StoredKey():
            return misses.aspects
        case And() | Or() | Not():
            return max((miss_rate(operand, misses) for operand in node.operands), default=0.0)
    return 0.0


def cut_for_recall(bands: Sequence[Band], recall: float, rate: float) -> RecallCut:
    """The highest cut that delivers the recall with CONFIDENCE. `bands` come most probable first."""
    unseen = _unseen(bands, rate)
    kept_sums = list(accumulate(band.expected for band in bands))
    seen = kept_sums[-1] if bands else 0.0
    for band, kept in zip(bands, kept_sums, strict=True):
        if _chance_of_at_most(kept * (1 - recall) / recall, seen - kept, unseen) >= CONFIDENCE:
            return RecallCut(band.lowest, kept / (seen + unseen), unseen)
    return RecallCut(None, seen / (seen + unseen), unseen) if unseen else RecallCut(0.0, 1.0, 0.0)


def recall_curve(bands: Sequence[Band], rate: float) -> list[RecallPoint]:
    matches = sum(band.expected for band in bands) + _unseen(bands, rate)
    kept = zip(bands, accumulate(b.hits for b in bands), accumulate(b.expected for b in bands), strict=True)
    return [RecallPoint(band.lowest, hits, expected / matches) for band, hits, expected in kept]


def _unseen(bands: Sequence[Band], rate: float) -> float:
    faint = sum(band.hits * faint_share(min(band.expected / band.hits, 1)) for band in bands)
    return rate * faint + _LEAST_UNSEEN if rate else 0.0


def _chance_of_at_most(allowed: float, below: float, unseen: float) -> float:
    """That no more matches are lost than allowed. Their mean is itself uncertain: a negative binomial."""
    from scipy.special import betainc

    variance = (_BELOW_ERROR * below) ** 2 + (_UNSEEN_ERROR * unseen) ** 2
    if not variance:
        return 1.0
    shape = (below + unseen) ** 2 / variance
    return float(betainc(shape, int(allowed) + 1, shape / (shape + below + unseen)))
