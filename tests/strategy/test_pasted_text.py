"""However a strategy was copied, it means the same or is refused."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import probmesh
from probmesh import StrategyError
from probmesh.strategy.reading import read_strategy

OVID = ["exp Myocardial Infarction/", '("heart attack" or covid 19).ti,ab.', "1 or 2", "Child/", "3 not 4"]
PUBMED = [
    '"Myocardial Infarction"[Mesh]',
    '"heart attack"[tiab] OR covid-19[ti]',
    "#1 OR #2",
    "child[mh]",
    "#3 NOT #4",
]


def laid_out(pattern, lines, joint="\n"):
    return joint.join(pattern.format(n=n, line=line) for n, line in enumerate(lines, start=1))


@pytest.fixture
def read(vocabulary):
    return lambda text: read_strategy(text, vocabulary)


@pytest.mark.parametrize("lines", [OVID, PUBMED])
@pytest.mark.parametrize(
    "pattern",
    [
        "{line}",
        "{n}. {line}",
        "{n} {line}",
        "{n}) {line}",
        "#{n} {line}",
        "# {n}. {line}",
        "  {n}.\u00a0{line}\u2009\r",
        "{n}\t{line}\t{n}234",
        "{n}     {line} ({n}2345)",
        "{n} {line} {n},234",
        "{n}\t{line}\t{n}234\tAdvanced\tDisplay Results",
        "#{n}\tSearch {line}\t{n}234\t09:15:00",
        "#{n} Search: {line} Sort by: Most Recent  {n}2,345",
        "{n}\n{line}\n{n}234",
        "{n}. {line}\n",
        "{n}. {line}\n({n}234)",
    ],
)
@pytest.mark.parametrize(
    "title", ["", "Appendix 2. MEDLINE search strategy\n", "Ovid MEDLINE(R) <1946 to 2020>\n------\n"]
)
def test_layouts(read, lines, pattern, title):
    strategy = read(title + laid_out(pattern, lines))
    assert strategy.node == read("\n".join(lines)).node
    assert len(strategy.warnings) == bool(title)


@pytest.mark.parametrize(
    "text",
    [
        '1. exp Myocardial\nInfarction/\n2. ("heart\nattack" or covid\n19).ti,ab.\n'
        "3. 1 or\n2\n4. Child/\n5. 3\nnot 4",
        "1 exp Myocardial Infarction/\n2 (“heart attack” or covid 19).ti,ab.\n3 or/1–2\n4 Child/\n5 3 not 4",
        '1. exp Myocardial Infarction/\n("heart attack" or covid 19).ti,ab.\n3. 1 or 2\n4. Child/\n3 not 4',
        'Condition\n1. exp Myocardial Infarction/\n2. ("heart attack" or covid 19).ti,ab.\n'
        "3. 1 or 2\nAge\n4. Child/\n5. 3 not 4",
        '1 exp Myocardial Infarction/\n2 ("heart attack" or covid 19).ti,ab. [mp=title,\n'
        "abstract] (12)\n3 1 or 2\n4 Child/\n5 3 not 4",
        'exp Myocardial Infarction/ or ("heart attack" or covid 19).ti,ab.\nNOT\nChild/',
    ],
)
def test_wrapped_and_annotated(read, text):
    assert read(text).node == read("\n".join(OVID)).node


def test_pubmed_histories_run_backwards(read):
    rows = laid_out("#{n} {line}", PUBMED).splitlines()[::-1]
    download = [
        f'{n},"{line.replace(chr(34), chr(34) * 2)}",,,x,12,09:00:00' for n, line in enumerate(PUBMED, 1)
    ][::-1]
    expected = read("\n".join(PUBMED)).node
    assert read("\n".join(["Search Query Items found", *rows])).node == expected
    assert (
        read("\n".join(["Search number,Query,Sort By,Filters,Search Details,Results,Time", *download])).node
        == expected
    )


def test_numbers_that_belong_to_the_search_stay(read):
    readings = [line.reading for line in read("5 fluorouracil.ti.\ninterleukin 6\n1 and 2").lines]
    assert readings == ['"5 fluorouracil" in title', '"interleukin 6" in text and subject words', "#1 AND #2"]


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Search filter*.ti.", '"search filter*" in title'),
        ("#1 Search filter*[ti]\n#2 a[ti]\n#3 #1 OR #2", '"search filter*" in title'),
        ("stage 4 Advanced cancer.ti.", '"stage 4 advanced cancer" in title'),
        ("1 year survival.ti.", '"1 year survival" in title'),
    ],
)
def test_words_that_look_like_layout_stay(read, text, reading):
    assert read(text).lines[0].reading == reading


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "empty"),
        ("1. Asthma/\n2. Child/\n2. Cough/\n3. 1 and 2", "used twice"),
        ("1. Asthma/\n2. Child/\n3. 1 and 2\nLimits: English, 2010 onwards", "limits in prose"),
        ("1. Asthma/\n2. Child/\n3. 1 and 2\nSearched by the first author", "has no number"),
        ("1. Asthma/\nCough/\n2. Child/\n3. 1 and 2", "has no number"),
        ("1. Asthma/\n2. Child/\n3. Cough/\n4. 1 or 2 3", "is an operator missing"),
        ("Wheezing review\nAsthma/\nChild/\n1 and 2", "may be a title"),
        ("Asthma/ or Bronchial\nSpasm/\nChild/\n1 and 2", "line 1: this may go on"),
        ("Asthma/\nAge groups\nChild/\n1 and 2", "line 2: this may be a title"),
        ("Asthma/\nChild/\n1 and 2\nEnglish only", "last line is no search"),
        ("x" * 100_001, "more than 100,000 characters"),
        ("a.tw.\n" * 2001, "more than 2,000 lines"),
        ("(a.tw. or (b.tw. and " * 100 + "c.tw." + "))" * 100, "levels deep"),
        ("not " * 5000 + "Asthma/", "levels deep"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(read, text, problem):
    with pytest.raises(StrategyError, match=problem):
        read(text)


@pytest.mark.parametrize(
    "line",
    [
        "{0} or {0}",
        "{0} and ({0} or {1}/)",
        "({0} and {1}/) or ({0} and {2}/)",
        "({0} or {1}/) and ({0} or {2}/)",
    ],
)
def test_lines_that_refer_twice_to_the_one_before_stay_small(read, vocabulary, line):
    lines = [f"{n + 1}. " + line.format(n, *vocabulary.ids[2 * n : 2 * n + 2]) for n in range(1, 26)]
    assert read("\n".join(["1. Asthma/ and wheeze.tw.", *lines])).node.size < 200


@pytest.mark.parametrize("line", ["{0} adj3 {0}", "({0} and w{0}.tw.) or (v{0}.tw. not {0})"])
def test_what_must_double_with_every_line_is_refused(read, line):
    with pytest.raises(StrategyError, match="20,000 terms"):
        read("\n".join(["1. wheeze.tw.", *(f"{n + 1}. {line.format(n)}" for n in range(1, 200))]))


PIECES = [
    *OVID,
    *PUBMED,
    *'()[]"/.*$#?:,-_=\n\n\t     ',
    " or ",
    " and ",
    "not ",
    " adj",
    "3",
    "1",
    "exp ",
    ".tw.",
    ".ed.",
]
PIECES += [
    "limit 1 to ",
    "yr=",
    "2010",
    "[dp]",
    "[mh]",
    "[tiab:~2]",
    "[au]",
    "or/",
    "²",
    "٣",
    "Search ",
    "{}",
    "last 9 years",
]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=3000)
@given(st.lists(st.sampled_from(PIECES) | st.text(st.characters(), max_size=3), max_size=12).map("".join))
def test_any_text_is_translated_or_refused(text):
    try:
        assert "function_score" in probmesh.translate(text, ignore_unknown=True)
    except StrategyError as error:
        assert str(error)
