"""What a trained model has learnt, and what every prediction promises."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from probmesh.index.terms import MAJOR, Aspect, parse_key
from probmesh.vocabulary import packaged_vocabulary
from probmesh.vocabulary.archive import Descriptor
from probmesh_indexer.indexer import CEILING, FLOOR, Text
from probmesh_indexer.models import BUILTIN_FOLDER, load_indexer
from tests.models import world

DISEASE, DISEASE_NAME = next(iter(world.DISEASES.items()))
TRIAL = Text(
    "Metformin versus placebo in type 2 diabetes: a randomised controlled trial",
    "We randomly assigned 412 men and women aged 45 to 70 years with type 2 diabetes to metformin or placebo "
    "in a double-blind trial. After 24 weeks, glycated haemoglobin was lower with metformin (p<0.001).",
)


def test_training_learns_every_form_and_takes_no_gap_for_a_no(trained):
    abstract = "We studied patients. Resection was performed. Allocation was random."
    [terms] = trained.predict([Text(f"{world.DRUGS['D920001']} in {DISEASE_NAME}", abstract)])
    # Half the training records omit all but headings; counted as negatives, they would halve these.
    pair = f"{DISEASE}/{world.SURGERY}"
    for key in (DISEASE, world.HUMANS, world.RANDOMIZED_TRIAL, f"*{DISEASE}", pair, f"*{pair}"):
        assert terms[key] > 0.75, key
    for key in (world.ANIMALS, world.FEVERS, "*D920001", f"{DISEASE}/{world.DRUG_THERAPY}"):
        assert terms.get(key, 0) < 0.25, key


def test_a_heading_that_training_never_saw_is_found_by_name(trained):
    abstract = world.citation(1)["abstract"]
    texts = [Text(f"{world.DRUGS[drug]} in {DISEASE_NAME}", abstract) for drug in world.UNSEEN_DRUGS]
    for drug, terms in zip(world.UNSEEN_DRUGS, trained.predict(texts), strict=True):
        assert terms[drug] > 0.5


def test_the_shipped_model_indexes_a_trial(shipped):
    [terms] = shipped.predict([TRIAL])
    for key in ("D008687", "D003924", "*D003924", "D003924/Q000188", world.HUMANS, world.RANDOMIZED_TRIAL):
        assert terms[key] > 0.5, key
    assert terms.get(world.ANIMALS, 0) < 0.1


def test_the_shipped_model_fits_its_budget_and_the_packaged_vocabulary():
    assert sum(path.stat().st_size for path in BUILTIN_FOLDER.iterdir()) < 36_500_000
    assert packaged_vocabulary().fingerprint in (BUILTIN_FOLDER / "model.json").read_text()


def test_another_vocabulary_decides_the_names_and_the_headings(shipped):
    new = Descriptor("D999999", "Zorblaxin", ("Quuxamide",), ("D02.078.370.141.999",), ("Q000627",))
    kept = Descriptor("D003924", "Diabetes Mellitus, Type 2", ("Type 2 Diabetes",), ("C19.246.300",))
    text = Text(
        *(part.replace("etformin", "etformin and quuxamide") for part in (TRIAL.title, TRIAL.abstract))
    )
    [terms] = load_indexer("builtin", world.vocabulary_of([new, kept])).predict([text])
    assert {parse_key(key)[0] for key in terms} == {new.id, kept.id}
    assert {key for key in terms if "/" in key} <= {"D999999/Q000627", "*D999999/Q000627"}
    assert terms[new.id] > 0.3
    assert terms[kept.id] == pytest.approx(shipped.predict([text])[0][kept.id], abs=0.1)


_phrases = st.sampled_from([*TRIAL.abstract.split(), "Letter", "mice", "breast cancer.", "(BC)", "surgery"])
_passages = st.text() | st.lists(_phrases, max_size=40).map(" ".join)


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.builds(Text, _passages, _passages), max_size=3))
@example([Text(""), Text("", "the of"), Text("\ud800 \0 İ 中文", "aged ٣٤ 9" * 999)])
@example([Text("asthma " * 100_000, "Asthma (AS) in mice. " * 100_000), Text("x" * 10**6, "1" * 10**6)])
def test_predictions_keep_their_promises(shipped, texts):
    vocabulary = packaged_vocabulary()
    predictions = shipped.predict(texts)
    assert predictions == [shipped.predict([Text(t.title, t.abstract, "0372660", 1978)])[0] for t in texts]
    for terms in predictions:
        for key, probability in terms.items():
            heading, aspect = parse_key(key)
            assert FLOOR <= probability <= CEILING
            assert vocabulary.is_study_design(heading) or not vocabulary.is_publication_type(heading)
            assert aspect.qualifier in ("", *vocabulary.qualifiers(heading))
            for weaker in (Aspect(), MAJOR, Aspect(qualifier=aspect.qualifier)):
                if aspect.implies(weaker):
                    assert probability <= terms[weaker.key(heading)]
