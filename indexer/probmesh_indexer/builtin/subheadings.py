"""Evidence on which subheadings a heading has, given that it applies."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from probmesh_indexer.arrays import Array, table
from probmesh_indexer.builtin.evidence import Proposer
from probmesh_indexer.builtin.ranker import Rows

# Pairs whose rough chance is under this are not worth the ranker's time.
_HOPELESS = 0.004


@dataclass(frozen=True, slots=True)
class Pairs:
    places: Array  # of each pair's heading among those given
    qualifiers: Array
    rough: Array
    evidence: Array


def propose_pairs(proposer: Proposer, likely: Rows, overall: Array, local: Array) -> Pairs:
    """Allowable pairs for these headings.

    `overall` has the whole text's scores by category and subheading, and `local` each heading's own.
    """
    thesaurus, headings, chances = proposer.thesaurus, likely.headings, likely.premises
    usual = proposer.subheading_rates[headings]
    anywhere = np.fmax(overall[-1], -1.5)
    in_category = overall[thesaurus.categories[headings]]
    fitting = np.where(np.isnan(in_category), anywhere, in_category)
    # A rough chance, to choose the rows and to compare them; the ranker learns what it is worth.
    rough = expit(0.6 * logit(usual) + 1.5 * fitting + 1.5 * local + 1.2)
    claims = rough * chances[:, None]
    places, qualifiers = cells = np.nonzero(claims > _HOPELESS)
    same_category = thesaurus.categories[headings][:, None] == thesaurus.categories[headings]
    columns = [
        usual[cells],
        usual.sum(axis=1)[places],
        proposer.tallies.pair_chances[headings][places],
        anywhere[qualifiers],
        in_category[cells],
        local[cells],
        (local - local.max(axis=1, keepdims=True))[cells],
        rough[cells],
        rough.sum(axis=1)[places],
        rough[cells] / rough.max(axis=1)[places],
        (rough[places] > rough[cells][:, None]).sum(axis=1),
        claims.sum(axis=0)[qualifiers] - claims[cells],
        claims[cells] / claims.max(axis=0, initial=0)[qualifiers],
        (same_category[places] * claims.T[qualifiers]).sum(axis=1) - claims[cells],
    ]
    return Pairs(places, qualifiers, rough[cells], table(len(places), columns))
