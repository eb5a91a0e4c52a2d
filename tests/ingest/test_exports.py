"""The readers of MEDLINE, RIS, Ovid's text, CSV and BioASQ, on invented records."""

import csv
import gzip
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probmesh.vocabulary.qualifiers import QUALIFIERS
from probmesh_indexer.citation import Heading, Reject, Subheading
from probmesh_indexer.readers.csv_export import read_csv
from probmesh_indexer.readers.headings import with_identifiers, written_headings
from tests.support.records import key

MEDLINE = """PMID- 7
STAT- MEDLINE
DCOM- 20200304
DP  - 2020 Feb
TI  - Falls after a
      stroke
AB  - Some text.
LID - 10.1000/Seven [doi]
FAU - Author, Example
AU  - Author E
VI  - 5
PG  - 10-2
JT  - Age and ageing
PT  - Journal Article
RIN - Age Ageing. 2021;6:1. PMID: 99
MH  - Stroke/prevention &
      control/*therapy
MH  - Humans
EDAT- 2020/01/02 06:00

"""
RIS = """1.
TY  - JOUR
ID  - 7
T1  - Falls after a stroke
A1  - Author, Example
Y1  - 2020/02//
N2  - Some
text.
JF  - Age and ageing
VL  - 5
SP  - 10
EP  - 2
KW  - *Stroke/th [Therapy]
human
HIV - a review
DO  - https://dx.doi.org/10.1000/Seven
L2  - http://ovid.example/ovidweb.cgi?T=JS&D=med17&NEWS=N&AN=7
ER  -

Link to the Ovid Full Text or citation: https://ovid.example/7
C1  - stray

"""
OVID = """<1>
Unique Identifier
  7
Authors Full Name
  Author, Example.
Title
  Falls after a stroke
Source
  Age and ageing.  5(1):10-2, 2020 Feb.
MeSH Subject Headings
    Humans
    Stroke/pc [Prevention & Control]
    *Stroke/th [Therapy]
Abstract
  Some text.
Digital Object Identifier
  https://dx.doi.org/10.1000/Seven
Year of Publication
  2020

"""
OVID_TAGGED = """<1>
UI  - 7
FA  - Author, Example
TI  - Falls after a stroke
SO  - Age and ageing. 5(1):10-2, 2020 Feb.
MH  - Humans
MH  - Stroke/pc [Prevention & Control]
MH  - *Stroke/th [Therapy]
AB  - Some text.
DO  - https://dx.doi.org/10.1000/Seven
YR  - 2020

"""
CSV = """PMID,Title,Authors,Citation,Journal/Book,Publication Year,DOI,Abstract
7,Falls after a stroke,"Author, Example",Age. 2020 Feb;5(1):10-2.,Age and ageing,2020,10.1000/Seven,Some text.
"""
EXPORTS = {"medline": MEDLINE, "ris": RIS, "ovid": OVID, "ovid tagged": OVID_TAGGED, "csv": CSV}
STROKE = Heading(key("Stroke"), False, (Subheading("Q000517", False), Subheading("Q000628", True)), "Stroke")
SAVINGS = {
    "as it is": str,
    "on Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "on an old Mac": lambda text: text.replace("\n", "\r"),
    "under a title": lambda text: f"Our search, March\n\n{text}\n\n",
    "by a word processor": lambda text: text.replace("  - ", "\xa0\xa0– "),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saved", SAVINGS.values(), ids=SAVINGS)
@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_every_format_gives_the_same_citation(read, text, saved):
    first, second = read(saved(text + text.replace("Seven", "Eight")))
    assert (first.id, first.pmid, first.doi, second.doi) == ("7", "7", "10.1000/Seven", "10.1000/Eight")
    assert (first.title, first.abstract, first.authors) == (
        "Falls after a stroke",
        "Some text.",
        ("Author, Example",),
    )
    assert (first.journal, first.volume, first.pages) == ("Age and ageing", "5", "10-2")
    assert (first.year, first.date_published) == (2020, "2020-02")


@pytest.mark.parametrize("text", [MEDLINE, OVID, OVID_TAGGED])
def test_a_persons_headings_keep_their_subheadings_and_stars(read, vocabulary, text):
    citation = with_identifiers(*read(text), vocabulary)
    assert set(citation.mesh) == {STROKE, Heading(key("Humans"), False, (), "Humans")}
    assert citation.indexed_by_person
    assert not read(text.replace("2020", "2023"))[0].indexed_by_person


def test_keywords_that_name_a_heading_are_never_certain(read, vocabulary):
    citation = with_identifiers(*read(RIS), vocabulary)
    assert [heading.id for heading in citation.mesh] == [key("Stroke"), key("Humans")]
    assert "HIV - a review" in citation.keywords
    assert not citation.indexed_by_person


def test_another_database_on_ovid_has_no_pmids_and_no_certain_headings(read):
    [citation] = read(OVID_TAGGED.replace("FA  -", "DB  - Embase\nFA  -"))
    assert (citation.id, citation.indexed_by_person) == ("10.1000/seven", False)


@pytest.mark.parametrize(
    ("tags", "pmid"),
    [
        ("ID  - 7\nAN  - 8", ""),
        ("DB  - Embase\nMedline\nAN  - 2001234\nC5  - 7", "7"),
        ("AN  - CN-001\nC3  - PUBMED 7,EMBASE 8", "7"),
        ("DP  - NLM\nID  - 3\nAN  - 7", "7"),
        ("N1  - Erratum in: J 2020. PMID: 8", ""),
        ("N1  - Read\nPMID: 7", "7"),
    ],
)
def test_only_a_pmid_is_taken_for_one(read, tags, pmid):
    assert read(f"TY  - JOUR\nTI  - T\n{tags}\nER  -")[0].pmid == pmid


def test_a_record_without_a_pmid_has_a_stable_identifier(read):
    def identifier(title, rest):
        return read(f"TY  - JOUR\nTI  - {title}\n{rest}\nER  -")[0].id

    assert identifier("A Reply.", "AU  - One, A.\nID  - 1") == identifier(
        "A reply", "AU  - One, Ann\nID  - 2"
    )
    assert len({identifier("Reply", rest) for rest in ("AU  - One", "AU  - Two", "AB  - x", "AB  - y")}) == 4


@pytest.mark.parametrize("text", EXPORTS.values(), ids=EXPORTS)
def test_a_record_that_is_cut_short_is_not_loaded(read, text):
    whole, cut = read(text + text[: text.index("10.1000")])
    assert whole.id == "7"
    assert "cut short" in cut.reason


@pytest.mark.parametrize("text", [RIS, CSV])
def test_a_publishers_tags_are_not_text(read, text):
    [citation] = read(text.replace("a stroke", "<i>E. coli</i> at CO<inf>2</inf> <5 or >b"))
    assert citation.title == "Falls after E. coli at CO2 <5 or >b"


def test_a_row_number_is_no_identifier(read):
    assert read("id,origin,title\n7,Embase,One\n")[0].id.startswith("text:")


def test_cochrane_lists_subheadings_in_brackets():
    assert written_headings(["Stroke [prevention & control, *therapy]"]) == (replace(STROKE, id=""),)


def test_bad_rows_are_rejected_and_the_rest_are_read(read):
    records = read("pmid,title\n1,One\n2,Two, with a comma\n1.2E+07,Rounded\nabc,Word\n5,\n6,Six\n")
    assert [r.place if isinstance(r, Reject) else r.id for r in records] == [
        *("1", "line 3", "line 4", "line 5", "line 6", "6")
    ]


def test_bioasq_records_neither_stars_nor_subheadings(read, vocabulary):
    articles = [{"pmid": "7", "title": "T", "abstractText": "A", "year": "2013", "meshMajor": ["Stroke"]}, 5]
    citation, rejected = read(json.dumps({"articles": articles}, indent=2))
    assert with_identifiers(citation, vocabulary).mesh == (Heading(key("Stroke"), None, None, "Stroke"),)
    assert (citation.abstract, citation.year, rejected.place) == ("A", 2013, "article 2")


@given(st.data())
def test_any_heading_is_read_back_from_its_written_form(vocabulary, data):
    name, major = data.draw(st.sampled_from([*vocabulary.names[::50], "HIV/AIDS"])), data.draw(st.booleans())
    qualifiers = data.draw(st.lists(st.builds(Subheading, st.sampled_from(list(QUALIFIERS)), st.booleans())))
    written = "/".join(["*" * major + name, *("*" * q.major + QUALIFIERS[q.id].name for q in qualifiers)])
    assert written_headings([written]) == (Heading("", major, tuple(qualifiers), name),)


@given(st.lists(st.text('ab ,;|\t"\n', max_size=8), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_a_table_keeps_any_text_under_any_separator(texts, delimiter):
    rows = [(f"T {text}", pmid) for pmid, text in enumerate(texts, start=1)]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([("TITLE", "PubMed ID"), *rows])
    found = read_csv(io.StringIO(file.getvalue(), newline=None))
    assert [(c.title, c.id) for c in found] == [(" ".join(title.split()), str(pmid)) for title, pmid in rows]
