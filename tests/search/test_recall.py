from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from probmesh.index.profile import Misses
from probmesh.search.recall import Band, cut_for_recall, faint_share
from tests.support.records import indexed, predicted

EXAMPLES = Path(__file__).parents[2] / "examples" / "citations.jsonl"


def bands_of(chances):
    return [Band(chance, 1, chance) for chance in sorted(chances, reverse=True)]


@pytest.mark.parametrize("recall", [0.5, 0.7, 0.8])
def test_a_cut_delivers_four_times_in_five_although_the_faintest_terms_are_not_stored(recall):
    random, floor = np.random.default_rng(0), 0.02
    usual = random.beta(0.02, 0.5, 10**6)
    rate = usual[usual < floor].sum() / faint_share(usual[usual >= floor]).sum()
    delivered = []
    for _ in range(200):
        chances = random.beta(0.02, 0.5, random.integers(200, 1500))
        true = random.random(len(chances)) < chances
        if cut := cut_for_recall(bands_of(chances[chances >= floor]), recall, rate).cut:
            delivered.append(true[chances >= cut].sum() >= recall * true.sum())
    assert len(delivered) > 150
    assert np.mean(delivered) >= 0.8


@given(st.lists(st.floats(0.001, 1), max_size=30), st.floats(0.05, 0.9), st.floats(0, 3))
def test_asking_for_more_never_keeps_less(chances, recall, rate):
    less, more = (cut_for_recall(bands_of(chances), wanted, rate) for wanted in (recall, recall + 0.1))
    assert (more.cut or 0) <= (less.cut or 0)
    assert 0 <= less.estimate <= more.estimate <= 1


def test_the_summary_says_what_a_recall_means_and_when_it_is_out_of_reach(index):
    chances = [0.9] * 40 + [0.3] * 10 + [0.05] * 40
    index.load(predicted(number, {"Asthma": chance}) for number, chance in enumerate(chances, 1))
    within, beyond = (
        index.command("query", "Asthma/", "--recall", r, "--format", "pmids") for r in (0.7, 0.95)
    )
    assert len(within.stdout.split()) == 40
    assert "four times in five" in within.stderr
    assert len(beyond.stdout.split()) == 90
    assert "Recall 95% is out of this model's reach" in beyond.stderr
    assert all("agreement with indexers, not finding relevant studies" in r.stderr for r in (within, beyond))


def test_nothing_is_missed_where_people_indexed(index):
    index.load([indexed(1, "Asthma"), indexed(2, "Child")])
    with index.open().search("Asthma/", recall=1) as search:
        assert (search.recall_cut.estimate, list(search.identifiers())) == (1, ["1"])
        assert search.cut is not None


def test_an_index_keeps_its_models_own_rate_of_misses(index):
    index.ingest(EXAMPLES)
    with index.open().search("Clavicle/", recall=0.5) as search:
        [(_, misses)] = search.index.profile.models
        assert 0 < misses.headings < Misses().headings
        assert misses.headings < misses.aspects < Misses().aspects
        assert search.recall_cut.unseen > 0
