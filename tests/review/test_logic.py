"""Answers and their values, with no engine."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probmesh.index.features import features_of
from probmesh.index.terms import parse_key
from probmesh.logic.formula import formula_of
from probmesh.review.answers import Answer, Verdict, contradict, standing, verdicts
from probmesh.review.effects import Effects
from probmesh.review.valuation import Case, Valuation
from probmesh.strategy.reading import read_strategy
from probmesh.vocabulary import packaged_vocabulary
from probmesh_indexer.citation import Citation
from probmesh_indexer.ingest.documents import Documents
from probmesh_indexer.ingest.merge import Entry
from tests.support.records import key

VOCABULARY = packaged_vocabulary()
TERMS = list(
    map(key, ["Sepsis", "*Sepsis", "Sepsis/dt", "*Sepsis/dt", "Sepsis/ep", "Shock, Septic", "Mice", "Humans"])
)
histories = st.lists(
    st.builds(Answer, st.sampled_from(TERMS), st.sampled_from(Verdict), st.just("a")), max_size=8
)
predictions = st.dictionaries(st.sampled_from(TERMS), st.floats(0.01, 0.99))


def fields_of(terms, answers=()):
    entry = Entry(Citation("1", terms=terms), by_person=False)
    return Documents(VOCABULARY).terms(entry, verdicts(answers))


@given(histories)
def test_standing_answers_agree_and_have_the_last_word(history):
    kept = standing(history)
    assert not any(contradict(one, other) for one in kept for other in kept)
    assert len({answer.term for answer in kept}) == len(kept)
    if history:
        assert (history[-1] in kept) == (history[-1].verdict is not Verdict.UNDONE)


@given(predictions, histories, histories)
def test_effects_do_not_depend_on_earlier_answers(terms, earlier, later):
    effects = Effects(VOCABULARY)
    assert effects.reviewed(fields_of(terms, earlier), verdicts(later)) == fields_of(terms, later)


@given(predictions, histories)
def test_an_answered_citation_is_as_if_the_model_had_known(terms, history):
    plain = {
        k: odds / (1 + odds) for k, odds in fields_of(terms).get("mesh_odds", {}).items() if parse_key(k)
    }
    for answer in standing(history):
        heading, _, qualifier = answer.term.lstrip("*").partition("/")
        star = "*" * answer.term.startswith("*")
        if answer.verdict is Verdict.YES:
            plain |= dict.fromkeys([heading, star + heading, answer.term, answer.term.lstrip("*")], 1)
        elif answer.verdict is Verdict.NO:
            plain = {k: p for k, p in plain.items() if not (star + heading in k and qualifier in k)}
    expected = features_of(VOCABULARY).odds({parse_key(k): p for k, p in plain.items()})
    assert fields_of(terms, history).get("mesh_odds", {}) == pytest.approx(expected, rel=0.03)


@given(st.lists(st.floats(0.01, 0.99), min_size=4, max_size=4))
def test_a_value_is_the_squared_error_that_an_answer_is_expected_to_remove(chances):
    node = read_strategy("(Sepsis/ or Asthma/) not (Mice/ not Humans/)", VOCABULARY).node
    keys = dict(zip(map(key, ["Sepsis", "Asthma", "Mice", "Humans"]), chances, strict=True))

    def error(own):
        [score] = formula_of(node, VOCABULARY, None).t_norm(own, 1)
        return score * (1 - score)

    case = Case({parse_key(k): p for k, p in keys.items()})
    found = {term[0]: value for _, term, value in Valuation(node, VOCABULARY).values([case])}
    expected = {
        k: error(keys) - p * error(keys | {k: 1}) - (1 - p) * error(keys | {k: 0}) for k, p in keys.items()
    }
    assert found == pytest.approx(expected, abs=1e-12)
