"""Free text on the engine, against brute force."""

from random import Random

import pytest

from probmesh.strategy.reading import read_strategy
from probmesh.words import FOLDINGS, words
from probmesh_indexer.citation import Citation
from tests.support import limits
from tests.support.brute_force import BruteForce
from tests.support.records import indexed

WORDS = [
    "heart",
    "hearts",
    "heat",
    "attack",
    "attacks",
    "tumor",
    "tumour",
    "woman",
    "women",
    "of",
    "the",
    "risk",
]
WORDS += ["pseudopseudohypoparathyroidism", "a", "b12"]
TERMS = [*WORDS, "hea$", "attack$1", "tumo?r", "wom#n", "tumo?r*", "h*t", "pseudopseudohypoparathyr*", "t*"]


def random_operand(random):
    phrases = [
        " ".join(random.choices(TERMS, k=random.choice([1, 1, 2, 2, 3]))) for _ in range(random.randint(1, 8))
    ]
    return f"({' or '.join(phrases)})"


def test_truncation_and_proximity_match_brute_force(index, vocabulary):
    random = Random(5)

    def sentence():
        return " ".join(random.choices(WORDS + ["filler"] * 12, k=random.randint(1, 14)))

    citations = [
        Citation(str(n), title=sentence(), abstract=sentence(), keywords=(sentence(), sentence()))
        for n in range(250)
    ]
    index.load(indexed(c.id, title=c.title, abstract=c.abstract, keywords=c.keywords) for c in citations)
    brute_force, opened, sizes = BruteForce(citations, vocabulary), index.open(), set()
    for _ in range(250):
        operator = random.choice(["adj", "adj1", "adj2", "adj4", "or", "not"])
        fields = random.choice(["ti", "ab", "tw", "kf", "ti,kf", "ti,ab,kf"])
        text = f"({random_operand(random)} {operator} {random_operand(random)}).{fields}."
        if random.random() < 0.15:
            text = (
                f'"{" ".join(random.choices(WORDS, k=random.randint(2, 3)))}"[tiab:~{random.randint(0, 5)}]'
            )
        strategy = read_strategy(text, vocabulary)
        with opened.search(strategy) as search:
            found = set(search.identifiers())
        expected = brute_force.hits(strategy)
        assert found == expected, text
        sizes.add(len(found))
    assert len(sizes) > 40


def test_the_engine_and_python_split_words_alike(connection, index):
    index.load([indexed(1)])
    text = " ".join(f"x{character}y {character}" for character in FOLDINGS)
    text += " Crohn's CROHN’S it's's o'sullivan 1999_2000del IL-6 ½ x² Привет 中文 a\u00a0b (18)F-FDG"
    tokens = connection.client.indices.analyze(index=f"{index.name}.1", analyzer="words", text=text)["tokens"]
    assert [token["token"] for token in tokens] == words(text)


@pytest.fixture(scope="module")
def texts(new_index):
    titles = {
        "crohn": "Crohn's disease and TNF-α in Sjögren syndrome",
        "year": "Trends since 1999",
        "deletion": "The 1999_2000del variant",
        "birth": "prezzzz term birth",
        "once": "pain",
        "twice": "pain and pain",
    }
    many = [indexed(f"many{n}", abstract=" ".join(f"pre{n}x{m}" for m in range(500))) for n in range(10)]
    split = indexed("split", title="Acute heart", abstract="Attack rates", keywords=["heart", "attack"])
    return new_index().load([*(indexed(name, title=title) for name, title in titles.items()), *many, split])


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("crohn$ disease.ti.", {"crohn"}),
        ("Crohn’s disease.ti.", {"crohn"}),
        ("crohn?s disease.ti.", {"crohn"}),
        ("tnf-alpha.ti. and sjogren.ti.", {"crohn"}),
        ("1999_2000del[tiab]", {"deletion"}),
        ("(pre$ adj3 birth).tw.", {"birth"}),
        ("(pain adj3 pain).ti.", {"twice"}),
        ("(pain$ adj3 pai$).ti.", {"twice"}),
        ('"pain pain"[ti:~3]', {"twice"}),
        ("(heart adj99 attack).mp.", set()),
        ("(term adj prezzzz).ti.", set()),
        ("(term adj1 prezzzz).ti.", {"birth"}),
        ("(prezzzz adj1 birth).ti.", set()),
        ("1 prezzzz.ti.\n2 birth.tw.\n3 1 adj2 2", {"birth"}),
        ("(crohn adj3 tnf adj3 sjogren).ti.", {"crohn"}),
    ],
)
def test_text_cases(texts, strategy, expected):
    assert texts.found(strategy) == expected


def test_a_wildcard_with_too_many_words_is_an_error_and_never_a_shorter_list(texts):
    result = texts.command("query", "(pre*x*0* adj3 pre*x*).tw.", status=1)
    assert "too many words" in result.stderr
    assert not result.stdout


def test_many_words_stay_within_the_limits(texts):
    strategy = "(" + " or ".join(f"word{n} or stem{n}*" for n in range(1500)) + " or birth).mp. and not Mice/"
    clause = texts.open().translate(strategy)
    assert limits.clauses(clause) < 20
    assert texts.found(strategy) == {"birth"}


def test_phrases_on_both_sides_of_adj_are_not_multiplied_out(texts):
    left, right = (" or ".join(f"health {side}{n}*" for n in range(40)) for side in ("left", "right"))
    strategy = f"((crohn disease or {left}) adj3 (tnf alpha or {right})).ti,ab,kf."
    assert limits.clauses(texts.open().translate(strategy)) < limits.MAX_CLAUSES
    assert texts.found(strategy) == {"crohn"}


def test_too_many_clauses_is_a_clear_error(texts):
    result = texts.command(
        "query", "(" + " or ".join(f"one{n} two{n}" for n in range(3000)) + ").mp.", status=1
    )
    assert "more clauses than this engine allows" in result.stderr
