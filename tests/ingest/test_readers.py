import gzip
import json
from io import BytesIO
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from probmesh import InputError
from probmesh_indexer.citation import Citation, Comment, Deletion, Heading, Reject, Subheading
from probmesh_indexer.readers import xml_parcels
from probmesh_indexer.readers.dates import free_form_date
from tests.support.records import article, article_set, deletion


def test_a_whole_article(read):
    inside = """<Pagination><MedlinePgn>1234-40</MedlinePgn></Pagination>
      <Abstract><AbstractText Label="AIM">To test.</AbstractText>
        <AbstractText Label="RESULT">CO<sub>2</sub>
        fell.</AbstractText>
        <CopyrightInformation>Nobody</CopyrightInformation></Abstract>
      <AuthorList><Author><LastName>Author</LastName><ForeName>Example A</ForeName></Author>
        <Author><CollectiveName>Example Group</CollectiveName></Author></AuthorList>
      <Language>fre</Language>"""
    citation = """<KeywordList><Keyword>one</Keyword></KeywordList>
      <KeywordList><Keyword>two</Keyword></KeywordList>
      <CommentsCorrectionsList>
        <CommentsCorrections RefType="RetractionIn"><RefSource>J 2021</RefSource>
        <PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList>"""
    after = """<PubmedData><History>
        <PubMedPubDate PubStatus="entrez"><Year>2019</Year><Month>2</Month><Day>3</Day></PubMedPubDate>
      </History>
      <ArticleIdList><ArticleId IdType="doi">10.1000/own</ArticleId></ArticleIdList>
      <ReferenceList><Reference>
        <ArticleIdList><ArticleId IdType="doi">10.1000/cited</ArticleId></ArticleIdList>
      </Reference></ReferenceList></PubmedData>"""
    text = article_set(
        article(7, "Role of <i>E. coli</i> in cystitis", inside=inside, citation=citation, after=after),
        deletion(8, 2),
    )
    expected = Citation(
        id="7",
        pmid="7",
        title="Role of E. coli in cystitis",
        abstract="AIM: To test. RESULT: CO2 fell.",
        keywords=("one", "two"),
        authors=("Author, Example A", "Example Group"),
        journal="Age and ageing",
        journal_abbreviation="Age Ageing",
        pages="1234-40",
        doi="10.1000/own",
        languages=("fre",),
        publication_types=("Journal Article",),
        comments=(Comment("RetractionIn", "J 2021", "99"),),
        retracted=True,
        status="MEDLINE",
        year=2019,
        date_published="2019",
        date_entered="2019-02-03",
        date_created="2019-02-03",
        date_revised="2020-05-06",
        indexing_method="Manual",
        mesh=(Heading("D006801", False, (), "Humans"),),
    )
    assert read(text) == read(gzip.compress(text.encode())) == [expected, Deletion("8", 2, "2020-05-06")]


def test_the_layout_before_2017(read):
    text = article_set(article(1), article(2))
    old = (
        text.replace("PubmedArticleSet", "MedlineCitationSet")
        .replace("<PubmedArticle>", "")
        .replace("</PubmedArticle>", "")
    )
    assert read(old) == read(text)


def test_a_book_chapter(read):
    [chapter] = read(
        article_set(
            """<PubmedBookArticle><BookDocument><PMID>5</PMID><Book><BookTitle>A Book</BookTitle>
            <PubDate><Year>1999</Year></PubDate></Book><ArticleTitle>A chapter</ArticleTitle>
            <Abstract><AbstractText>Words.</AbstractText></Abstract></BookDocument></PubmedBookArticle>"""
        )
    )
    assert (chapter.title, chapter.journal, chapter.abstract, chapter.year) == (
        "A chapter",
        "A Book",
        "Words.",
        1999,
    )


def test_entities_are_never_expanded(read, tmp_path):
    (tmp_path / "secret").write_text("private")
    doctype = f'<!DOCTYPE PubmedArticleSet [<!ENTITY leak SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    rejected, kept = read(f"{doctype}<PubmedArticleSet>{article(1, '&leak;')}{article(2)}</PubmedArticleSet>")
    assert isinstance(rejected, Reject)
    assert "private" not in str(rejected)
    assert kept.id == "2"


@given(
    st.lists(st.sampled_from(["whole", "damaged", "deletion", "seam"]), max_size=12), st.integers(200, 3000)
)
def test_where_a_file_is_cut_into_parcels_changes_nothing(kinds, size):
    parts = {
        "whole": article,
        "damaged": lambda pmid: article(pmid, "Unclosed <i>"),
        "deletion": deletion,
        "seam": lambda _: '</PubmedArticleSet><?xml version="1.0"?><PubmedArticleSet>',
    }
    text = article_set(*(parts[kind](pmid) + "\n" for pmid, kind in enumerate(kinds, start=1)))
    with patch.object(xml_parcels, "_PARCEL_BYTES", size):
        parcels = list(xml_parcels.split_pubmed_xml(BytesIO(text.encode()), ""))
    records = [record for parcel in parcels for record in parcel.records()]
    types = {"whole": Citation, "damaged": Reject, "deletion": Deletion}
    assert list(map(type, records)) == [types[kind] for kind in kinds if kind != "seam"]
    for parcel in parcels:
        assert {r.id for r in parcel.records() if not isinstance(r, Reject)} <= parcel.identifiers()
    for reject in (record for record in records if isinstance(record, Reject)):
        assert "Unclosed" in text.split("\n")[int(reject.place.split()[1]) - 1]


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("Spring 2011", "2011-04"),
        ("1998 Dec-1999 Jan", "1998-12"),
        ("2000 Nov 7-13", "2000-11-07"),
        ("2020/2/30", "2020-02"),
        ("1975-1976", "1975"),
        ("14 March 2020", "2020-03-14"),
        ("2019/09//undefined", "2019-09"),
        ("20060220", "2006-02-20"),
        ("unknown", ""),
    ],
)
def test_dates(written, iso):
    assert free_form_date(written) == iso


CLEAN = {
    "pmid": "1",
    "title": "Été",
    "year": 2020,
    "mesh": [{"id": "D002968", "qualifiers": [{"id": "Q000293"}]}],
}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + json.dumps(CLEAN, ensure_ascii=False),
        "\r\n\r\n" + json.dumps(CLEAN) + "\r\n  \r\n",
        json.dumps(CLEAN | {"pmid": 1, "year": "2020", "abstract": None, "source": "anything"}),
        json.dumps(CLEAN | {"pmid": 1.0, "year": 2020.0, "abstract": float("nan")}),
        json.dumps({name.upper(): value for name, value in CLEAN.items()}),
    ],
)
def test_json_lines_as_programs_write_them(read, text):
    heading = Heading("D002968", None, (Subheading("Q000293"),))
    assert read(text) == [Citation("1", "1", title="Été", year=2020, date_published="2020", mesh=(heading,))]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"title": "x"}', 'needs a "pmid"'),
        ('{"pmid": 1}', 'needs a "title"'),
        ('{"pmid": 1, "title": "x", "terms": {"Asthma": 0.5}}', "not a term key"),
        ('{"pmid": 1, "title": "x", "terms": {"D1": 1.5}}', "outside 0 to 1"),
        ('{"pmid": 1, "title": "x", "terms": {"D1": NaN}}', "outside 0 to 1"),
        ('{"pmid": 1, "title": "x", "mesh": [{"id": "Asthma"}]}', "not a heading's identifier"),
        ('{"pmid": 1, "title": "x", "mesh": ["D1"]}', "mesh[0]"),
        ('{"pmid": 1, "title": "x", "date_completed": "01/02/2024"}', "not a clear date"),
        ('{"pmid": 1, "title": "x", "indexing_method": "robot"}', "indexing_method"),
        ('{"pmid": 1, "title": "\\ud800"}', "surrogate"),
        ('{"pmid": 1, "title": "x"', "not JSON"),
        ("[1]", "not a JSON object"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_line_is_rejected_and_the_rest_are_read(read, line, reason):
    first, rejected, last = read("\n".join([json.dumps(CLEAN), line, json.dumps(CLEAN)]))
    assert first == last
    assert rejected.place.endswith("line 2")
    assert reason in rejected.reason


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "empty"),
        ("Some notes", "none of PubMed XML"),
        ("<html><body>Not found</body></html>", "not PubMed's"),
        (article_set(article(1), article(2))[:-100], "cut short"),
        (gzip.compress(article_set(article(1)).encode())[:-20], "cut short"),
        (json.dumps(CLEAN).encode("utf-16"), "not UTF-8"),
        (json.dumps(CLEAN, indent=1), "on each line"),
        ("PMID\n7\n8", "pmids:FILE"),
        ('{"articles": [{"pmid": 1, "title": "x"},', "cut short"),
        (b"PK\3\4", "save it as CSV"),
    ],
    ids=range(10),
)
def test_unreadable_files(read, content, problem):
    with pytest.raises(InputError, match=problem):
        read(content)
