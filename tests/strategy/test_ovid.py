import pytest

from probmesh import StrategyError, Syntax
from probmesh.strategy.reading import read_strategy


@pytest.fixture
def read(vocabulary):
    return lambda text, **options: read_strategy(text, vocabulary, syntax=Syntax.OVID, **options)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Clavicle/", "Clavicle/"),
        ("d002968/", "Clavicle/"),
        ("D002968/Q000293", "Clavicle/injuries"),
        ("D002968", "Clavicle/"),
        ("heart attack/", "Myocardial Infarction/"),
        ("EXP *fractures, bone/SU, th [Surgery, Therapy]", "exp *Fractures, Bone/surgery, therapy"),
        ('exp*"Wounds and Injuries"/', "exp *Wounds and Injuries/"),
        ("Sensitivity and Specificity/ and Child/", "Sensitivity and Specificity/ AND Child/"),
        ("Outcome Assessment (Health Care)/", "Outcome Assessment, Health Care/"),
        (
            "Asthma/prevention & control or Asthma/drug therapy",
            "Asthma/prevention & control OR Asthma/drug therapy",
        ),
        ("exp carotid arteries/su (surgery)", "exp Carotid Arteries/surgery"),
        ("Asthma/or Child/", "Asthma/ OR Child/"),
        ("Randomized Controlled Trials/", "Randomized Controlled Trials as Topic/"),
        ('exp "clinical trial [publication type]"/', "exp Clinical Trial/"),
        ("Lung/ra", "Lung/diagnostic imaging"),
        ("(animals not (human and animals)).sh.", "Animals/ NOT (Humans/ AND Animals/)"),
        ("dt.fs. or therapy.xs.", "drug therapy (subheading) OR exp therapy (subheading)"),
        ("prevention and control.fs.", "prevention & control (subheading)"),
        ("evaluation studies.pt.", "Evaluation Study (publication type)"),
        ("asthma", '"asthma" in text and subject words'),
        ("(heart-attack$ or mi).ti,ab", '("heart attack*" OR "mi") in title/abstract'),
        ("(x1). tw.", '"x1" in title/abstract'),
        ("xpert.ti. ab .", '"xpert" in title/abstract'),
        ("search:.tw.OR wom#n$2.ab.", '"search*" in title/abstract OR "wom#n??" in abstract'),
        ("(techniq*or block*).ti.", '("techniq*" OR "block*") in title'),
        ('"s. pyogenes".ti. or e. coli.ti.', '("s pyogenes" OR "e coli") in title'),
        ("(PET/CT or mg/dl).ti.", '("pet ct" OR "mg dl") in title'),
        ("heart adj3 attack.ti.", '("heart" within 3 words of "attack") in title'),
        ('("before and after" adj study).ti.', '("before and after" directly before "study") in title'),
        ("zzzz.sh,ti.", '"zzzz" in title'),
        ("falls.kw.", 'keyword is "falls"'),
        ("20081*.ed.", "completed by NLM from 2008-10-01 to 2008-12-31"),
        ("2012.yr.", "published from 2012-01-01 to 2012-12-31"),
    ],
)
def test_reading(read, text, reading):
    assert read(text).lines[-1].reading == reading


@pytest.mark.parametrize(
    ("limit", "reading"),
    [
        ('yr="2007 -Current"', "published from 2007-01-01 on (or not recorded)"),
        ('ED = "19460101-20120229"', "completed by NLM from 1946-01-01 to 2012-02-29 (or not recorded)"),
        ("(english language and humans)", '(language is "eng" (or not recorded) AND Humans/)'),
        ('"all infant (birth to 23 months)"', "(Infant, Newborn/ OR Infant/)"),
        ("adolescent (13 to 18 years)", "Adolescent/"),
        ('"aged (80 and over)"', "Aged, 80 and over/"),
        ('"all aged (65 and over)"', "(Aged/ OR Aged, 80 and over/)"),
        ('"young adult and adult (19-24 and 19-44)"', "(Young Adult/ OR Adult/)"),
        ("clinical trial/all", "exp Clinical Trial (publication type)"),
        ("clinical trial, all", "exp Clinical Trial (publication type)"),
        ("randomised controlled trial", "Randomized Controlled Trial (publication type)"),
        ('"review articles"', "Review (publication type)"),
        ("abstracts", "has an abstract"),
    ],
)
def test_limits(read, limit, reading):
    assert read(f"1 Asthma/\n2 limit 1 to {limit}").lines[-1].reading == f"#1 AND {reading}"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Asthma/ and not Child/", "Asthma/ not Child/"),
        ("1 Asthma/\n2 Child/\n3 Cough/\n4 or/1-3", "Asthma/ or Child/ or Cough/"),
        (
            "1 Asthma/\n2 Child/\n3 Cough/\n4 and/1,2-3\n5 remove duplicates from 4",
            "Asthma/ and Child/ and Cough/",
        ),
        ("((a and b) adj c).ti.", "(a and b and ((a or b) adj c)).ti."),
        ("(1) Asthma/\n(2) Child/\n(3) 1not2.", "Asthma/ not Child/"),
        ("1 Asthma/\n2 Child/\n3 #1 NOT #2", "Asthma/ not Child/"),
        ("Asthma/ and Child/ not Cough/", "(Asthma/ and Child/) not Cough/"),
    ],
)
def test_equivalents(read, first, second):
    assert read(first).node == read(second).node


@pytest.mark.parametrize(
    ("text", "problem", "place"),
    [
        ("Asthma/ or Child/ and Cough/", "add parentheses", "and Cough"),
        ("Asthma/ Child/", "should come before", "Child"),
        ("a.tw. b.tw.", "should come before", "b.tw"),
        ("(Asthma/ or Child/", "never closed", "(Asthma"),
        ("Asthma/ or or Child/", "a term should come", "or Child"),
        ("asthma.zz.", "field .zz. is not supported", ".zz"),
        ("Asthma/zz", "no subheading 'zz'", "Asthma"),
        ("asthma.ti;ab. or cough.ti.", "mistyped field", "asthma"),
        ("human/s", "neither a heading", "human"),
        ("*sthma.tw.", "cannot start with a truncation", "*sthma"),
        ("Asthma/ adj3 child", "not headings", "adj3"),
        ("(a adj100 b).tw.", "from 1 to 99", "adj100"),
        ("(a near/3 b).tw.", "proximity operator", "near"),
        ("Asthma/ or wheeze[tiab]", "PubMed's syntax", "[tiab"),
        ("Asthma/ or fdg[18F].tw.", "PubMed's syntax", "[18F"),
        ("1. Asthma/\n2. 1 and 3\n3. Child/", "line 3, which comes later", "3"),
        ("1. Asthma/\n2. Child/\n3. or/2-1", "not a range", "or/"),
        ("1. Asthma/\n2. Child/\n3. 1-2", "no line number", "1-2"),
        ("1. asthma.tw.\n2. (1 or wheeze).ti.", "a line or a number", "1 or"),
        ("1. Asthma/\n2. limit 1 to yr=2020-2010", "ends before it starts", "yr"),
        ("1. Asthma/\n2. limit 1 to ed=20201301-20210101", "not a date", "ed="),
        ("1. Asthma/\n2. limit 1 to full text", "'full text' is not supported", "full"),
        ('1. Asthma/\n2. limit 1 to "reviews (maximizes specificity)"', "write that filter out", '"reviews'),
        ("1. Asthma/\n2. from 1 keep 1-10", "from ... keep", "from"),
        ("1. Asthma/\n2. 1 use medall", "'use'", "1 use"),
    ],
)
def test_errors_point_at_the_place(read, text, problem, place):
    with pytest.raises(StrategyError) as raised:
        read(text)
    assert problem in raised.value.problem
    assert raised.value.text[raised.value.column :].startswith(place)


def test_an_unknown_heading_names_its_line_and_the_nearest_headings(read):
    with pytest.raises(StrategyError) as raised:
        read("1. Child/\n2. 1 and Clavicel/\n3. 2 and randomised controlled trial.pt.")
    assert str(raised.value).splitlines()[:3] == [
        "line 2: MeSH 2024 has no heading 'Clavicel'",
        "    1 and Clavicel/",
        "          ^",
    ]
    assert raised.value.suggestions[0] == "Clavicle"
    assert "'randomised controlled trial' (line 3)" in str(raised.value)


def test_an_ignored_unknown_matches_nothing_and_warns(read):
    strategy = read("Child/ or Clavicel/ or Asthma/zz", ignore_unknown=True)
    assert strategy.node == read("Child/").node
    assert [warning.split("'")[1] for warning in strategy.warnings] == ["Clavicel", "zz"]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("1 Asthma/\n2 Child/\n3 Cough/\n4 Male/\n5 Female/\n6 4 and 5", "does not use lines 1-3"),
        ("Asthma/ and Child/ or Cough/", "from left to right"),
        ("(lung or heart adj3 attack).tw.", "adj was applied before"),
        ("Asthma/ not Asthma/", "no citation can satisfy"),
        ("exp Large Language Models/", "nothing narrower is searched"),
        ("1 a.tw.\n2 (type adj 1).tw. and 1", "not as line 1"),
    ],
)
def test_warnings(read, text, warning):
    assert warning in "\n".join(read(text).warnings)
