import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probmesh.vocabulary.archive import Descriptor
from probmesh_indexer.builtin.features import read_text
from probmesh_indexer.builtin.matching import NESTED, PHRASE, SCATTERED, SENTENCE, TITLE
from probmesh_indexer.builtin.thesaurus import build_thesaurus
from probmesh_indexer.builtin.tokens import tokenize
from probmesh_indexer.indexer import Text
from tests.models.world import vocabulary_of


def thesaurus_of(names):
    descriptors = [Descriptor(f"D{n:03}", name, tuple(rest)) for n, (name, *rest) in enumerate(names)]
    return build_thesaurus(vocabulary_of(descriptors))


def strengths(thesaurus, title, abstract=""):
    matches = read_text(thesaurus, Text(title, abstract)).matches
    return dict(zip(matches.headings.tolist(), matches.strengths.tolist(), strict=True))


@pytest.mark.parametrize(
    ("title", "abstract", "expected"),
    [
        ("Tumours of the kidney", "", {0: TITLE, 1: NESTED}),
        ("A study", "We saw renal cancers.", {0: PHRASE}),
        ("A study", "The kidney held no visible tumor.", {0: SENTENCE, 1: PHRASE}),
        ("A study", "We took a kidney. Tumors were counted.", {0: SCATTERED, 1: PHRASE}),
        ("TNF-α and anaemia", "", {2: TITLE, 3: TITLE, 4: TITLE}),
        ("Nothing relevant", "", {}),
    ],
)
def test_strength_of_a_match(title, abstract, expected):
    names = [
        ("Tumor, Kidney", "Renal Cancer"),
        ("Kidney",),
        ("TNF-alpha",),
        ("Anemia",),
        ("Pallor", "Anemia"),
    ]
    assert strengths(thesaurus_of(names), title, abstract) == expected


_words = st.sampled_from(["red", "green", "blue", "pink", "gray"])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.lists(_words, min_size=1, max_size=3), min_size=1, max_size=6),
    st.lists(st.lists(_words, min_size=1, max_size=6), min_size=1, max_size=4),
)
def test_matches_agree_with_brute_force(names, sentences):
    spans = [
        (heading, number, start, start + len(name))
        for heading, name in enumerate(names)
        for number, sentence in enumerate(sentences)
        for start in range(len(sentence))
        if sorted(sentence[start : start + len(name)]) == sorted(name)
    ]
    expected = {}
    for heading, name in enumerate(names):
        if set(name) <= {word for sentence in sentences for word in sentence}:
            expected[heading] = SENTENCE if any(set(name) <= set(s) for s in sentences) else SCATTERED
    for heading, number, start, end in spans:
        nested = any(n == number and s <= start and end <= e and e - s > end - start for _, n, s, e in spans)
        expected[heading] = max(expected[heading], NESTED if nested else PHRASE if number else TITLE)

    title, *rest = (" ".join(sentence).capitalize() + "." for sentence in sentences)
    assert strengths(thesaurus_of([(" ".join(name),) for name in names]), title, " ".join(rest)) == expected


def test_an_abbreviation_counts_as_a_mention():
    thesaurus = thesaurus_of([("Kidney Failure",)])
    plain, abbreviated = (
        read_text(thesaurus, Text("Study", f"Kidney failure {word} is common. KF kills.")).matches.evidence
        for word in ("(xy)", "(KF)")
    )
    assert np.all(abbreviated >= plain)
    assert np.any(abbreviated == plain + 2)


@pytest.mark.parametrize(
    ("text", "ages"),
    [
        ("Adults aged 18-64 years took 20 mg", (18, 64)),
        ("A 7-year-old girl", (7,)),
        ("The mean age was 61.5 years", (61,)),
        ("Rats aged 12 weeks", ()),
        ("The average dose was 40", ()),
    ],
)
def test_ages(text, ages):
    assert tokenize("", text).ages == ages
