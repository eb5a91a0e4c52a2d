import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probmesh_indexer.citation import Citation, Heading, Subheading
from probmesh_indexer.labelled.figures import Scoreboard
from probmesh_indexer.labelled.truth import Form, Truth, truth_of
from tests.models.world import RANDOMIZED_TRIAL, VOCABULARY

quick = settings(derandomize=True, deadline=None, max_examples=60)


def test_a_star_on_either_part_makes_a_major_pair():
    mesh = (
        Heading("D1", True, (Subheading("Q1", False),)),
        Heading("D2", False, (Subheading("Q1", True), Subheading("Q2", False))),
        Heading("D3", False, ()),
    )
    assert truth_of(Citation("1", mesh=mesh), VOCABULARY).terms == {
        *("D1", "*D1", "D1/Q1", "*D1/Q1"),
        *("D2", "*D2", "D2/Q1", "*D2/Q1", "D2/Q2"),
        "D3",
    }


@pytest.mark.parametrize(
    ("heading", "forms"),
    [
        (Heading("D1"), set()),
        (Heading("D1", None, (Subheading("Q1"),)), {Form.PAIR}),
        (Heading("D1", True, None), {Form.MAJOR}),
        (Heading("D1", False, ()), {Form.PAIR}),
    ],
)
def test_what_a_source_left_out_is_unknown(heading, forms):
    assert truth_of(Citation("1", mesh=(heading,)), VOCABULARY).forms == {Form.HEADING, *forms}


def test_only_the_most_specific_study_designs_are_true():
    types = ("Letter", "Clinical Trial", "Randomized Controlled Trial", "No Such Type")
    assert truth_of(Citation("1", publication_types=types), VOCABULARY).terms == {RANDOMIZED_TRIAL}


_headings = st.sampled_from(["D1", "D2", "D3", "D4"])
_predictions = st.dictionaries(_headings, st.sampled_from([0.01, 0.29, 0.4999, 0.5, 0.58, 0.999, 1.0]))


@quick
@given(st.lists(st.tuples(_predictions, st.frozensets(_headings, min_size=1)), min_size=1))
def test_figures_agree_with_plain_counting(citations):
    scoreboard = Scoreboard(VOCABULARY)
    for predicted, true in citations:
        scoreboard.add({**predicted, "*D1": 0.9}, Truth(true, frozenset({Form.HEADING})))
    total = sum(len(true) for _, true in citations)

    def hits(threshold):
        return [term in true for terms, true in citations for term, p in terms.items() if p >= threshold]

    def f1(threshold):
        return 2 * sum(hits(threshold)) / (len(hits(threshold)) + total)

    assert list(scoreboard.by_form()) == ["headings"]
    figures = scoreboard.by_form()["headings"]
    expected = (f1(0.5), max(f1(step / 100) for step in range(1, 100)), sum(hits(0)) / total)
    assert (figures.f1, figures.best_f1, figures.reach) == pytest.approx(expected, abs=0.001)
    assert sum(band.predictions for band in figures.calibration) == len(hits(0))
    assert sum(term.predicted for term in scoreboard.by_term()) == len(hits(0.5))
