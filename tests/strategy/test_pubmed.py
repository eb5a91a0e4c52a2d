import pytest

from probmesh import StrategyError, Syntax
from probmesh.strategy.reading import read_strategy

TIAB = "in title/abstract/keywords"


@pytest.fixture
def read(vocabulary):
    return lambda text: read_strategy(text, vocabulary)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("asthma[mh]", "exp Asthma/"),
        ('"Asthma " [ MeSH: No Exp ]', "Asthma/"),
        ("asthma[MAJR:noexp]", "*Asthma/"),
        ('"Asthma/therapy"[Mesh]', "exp Asthma/exp therapy"),
        ('"Asthma"/drug therapy[mh:noexp]', "Asthma/drug therapy"),
        ("asthma/prevention and control[majr]", "exp *Asthma/exp prevention & control"),
        ("asthma/dt AND child[mh]", "exp Asthma/exp drug therapy AND exp Child/"),
        ("sensitivity and specificity[mh]", "exp Sensitivity and Specificity/"),
        ("drug therapy[sh] OR dh[sh:noexp]", "exp drug therapy (subheading) OR diet therapy (subheading)"),
        ("clinical trial[pt]", "exp Clinical Trial (publication type)"),
        ("Clavicl*[mh:noexp]", "Clavicle/"),
        ("heart attack*[tiab]", f'"heart attack*" {TIAB}'),
        ("flu*[tiab] or neo nat*[tiab]", f'("flu" OR "neo nat*") {TIAB}'),
        ("a[ti] OR b[ti] AND c[ti] NOT d[ti]", '((("a" OR "b") AND "c") NOT "d") in title'),
        ("a[ti] | b[ti] & c[ti]", '(("a" OR "b") AND "c") in title'),
        ("(a[ti])AND(b[ti]) c[ti]", '("a" AND "b" AND "c") in title'),
        ('"hip pain"[Title:~2]', '"hip pain" in any order with up to 2 words between in title'),
        ('"Age Ageing"[jour] AND falls[tiab]', f'journal is "age ageing" AND "falls" {TIAB}'),
        ("smith j[au]", 'author is "smith j*"'),
        ("2010:2015/06[crdt]", "added to PubMed from 2010-01-01 to 2015-06-30"),
        (
            '"2008/3/1"[Date - Completion] : "3000"[Date - Completion]',
            "completed by NLM from 2008-03-01 to 3000-12-31",
        ),
        ("a[ti] AND french[la]", '"a" in title AND language is "fre" (or not recorded)'),
        ("a[ti] NOT medline[sb]", '"a" in title NOT status is medline'),
        ("a[ti] AND humans[Filter]", '"a" in title AND Humans/'),
        ('"heart attack"[all]', '"heart attack" in any field'),
        ("clavicle[all]", 'exp Clavicle/ OR "clavicle" in any field'),
        (
            "heart attack in zebras*",
            '(exp Myocardial Infarction/ OR ("myocardial" AND "infarction") in any field'
            ' OR ("heart" AND "attack") in any field) AND "zebras*" in any field',
        ),
    ],
)
def test_reading(read, text, reading):
    strategy = read(text)
    assert (strategy.syntax, strategy.lines[-1].reading) == (Syntax.PUBMED, reading)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Purple Elbow Syndrome[mh:noexp]", "no heading 'Purple Elbow Syndrome'"),
        ("asthma[foo]", "[foo] is not supported"),
        ("asthma[tiab:noexp]", "does not take :noexp"),
        ('"asthma[tiab] OR "wheeze"[tiab]', "inside quotation marks"),
        ('asthma[tiab] OR "wheeze', "quotation mark has no partner"),
        ("asthma[tiab] OR (lung adj3 disease) OR cough[tiab]", "'adj3' is Ovid's syntax"),
        ("asthma[tiab] AND aids[sb]", "subset 'aids' is not supported"),
        ("Analgesics[pa]", "no list of substances"),
        ("asthma[tiab] Filters: English, Humans", "write filters and limits"),
        ("asthma[tiab] AND klingon[la]", "not one of MEDLINE's languages"),
        ("2010[dp] : 2012[edat]", "same tag"),
        ("#1 a[ti]\n#2 #1 AND #2", "refers to itself"),
        ("'asthma'/exp OR wheez*:ti,ab", "exp Heading/"),
        ('(MH "Asthma+")', "EBSCO"),
    ],
)
def test_errors(read, text, problem):
    with pytest.raises(StrategyError, match="line") as raised:
        read(text)
    assert problem in raised.value.problem


def test_the_query_builder_nests_deeply(read):
    terms = [f"word{n}[tiab]" for n in range(500)]
    assert (
        read("(" * 499 + terms[0] + "".join(f") OR {t}" for t in terms[1:])).node
        == read(" OR ".join(terms)).node
    )


def test_a_guessed_syntax_is_reported(read):
    assert "read as PubMed" in read("vaccin* and influenza*").warnings[0]
    assert "read as Ovid" in read("vaccin$\ninfluenza$\n1 and 2").warnings[0]
