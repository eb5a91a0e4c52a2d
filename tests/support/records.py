"""Invented citations, as JSON Lines records and as PubMed XML."""

from probmesh.vocabulary import packaged_vocabulary
from probmesh.vocabulary.qualifiers import find_qualifier


def key(term):
    """`*Asthma/dt` as a term key."""
    name, _, qualifier = term.lstrip("*").partition("/")
    [identifier] = packaged_vocabulary().find(name)
    return "*" * term.startswith("*") + identifier + (f"/{find_qualifier(qualifier).id}" if qualifier else "")


def heading(written):
    """`*Asthma` or `Asthma/*dt/th`, as MEDLINE stars them."""
    name, *qualifiers = written.split("/")
    return {
        "id": key(name.lstrip("*")),
        "major": name.startswith("*"),
        "qualifiers": [
            {"id": find_qualifier(q.lstrip("*")).id, "major": q.startswith("*")} for q in qualifiers
        ],
    }


def indexed(pmid, *headings, method="Manual", **fields):
    mesh = list(map(heading, headings or ["Humans"]))
    usual = {"title": "Untitled", "publication_types": ["Journal Article"]}
    return {"pmid": str(pmid), **usual, "indexing_method": method, "mesh": mesh, **fields}


def predicted(pmid, terms, **fields):
    return {"pmid": str(pmid), "title": "Untitled", "terms": {key(t): p for t, p in terms.items()}, **fields}


def article(
    pmid, title="Untitled", *, inside="", citation="", headings=("Humans",), version=1, revised=2020, **rest
):
    mesh = "".join(
        f'<MeshHeading><DescriptorName UI="{key(name)}">{name}</DescriptorName></MeshHeading>'
        for name in headings
    )
    return f"""<PubmedArticle><MedlineCitation Status="MEDLINE" {rest.get("attributes", "")}>
      <PMID Version="{version}">{pmid}</PMID>
      <DateRevised><Year>{revised}</Year><Month>05</Month><Day>06</Day></DateRevised>
      <Article>
        <Journal><JournalIssue><PubDate>{rest.get("date", "<Year>2019</Year>")}</PubDate></JournalIssue>
          <Title>Age and ageing</Title><ISOAbbreviation>Age Ageing</ISOAbbreviation></Journal>
        <ArticleTitle>{title}</ArticleTitle>{inside}
        <PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList>
      </Article>
      <MeshHeadingList>{mesh}</MeshHeadingList>{citation}
    </MedlineCitation>{rest.get("after", "")}</PubmedArticle>"""


def deletion(pmid, version=1):
    return f'<DeleteCitation><PMID Version="{version}">{pmid}</PMID></DeleteCitation>'


def article_set(*parts):
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>{"".join(parts)}</PubmedArticleSet>'


TINY_VOCABULARY = """<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "nlmdescriptorrecordset_20310101.dtd">
<DescriptorRecordSet>
<DescriptorRecord><DescriptorUI>D900001</DescriptorUI>
  <DescriptorName><String>Mythical Beasts</String></DescriptorName>
  <TreeNumberList><TreeNumber>B09</TreeNumber></TreeNumberList></DescriptorRecord>
<DescriptorRecord><DescriptorUI>D900002</DescriptorUI>
  <DescriptorName><String>Dragons</String></DescriptorName>
  <TreeNumberList><TreeNumber>B09.100</TreeNumber></TreeNumberList>
  <PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo><DescriptorUI>D900001</DescriptorUI>
  </DescriptorReferredTo></PharmacologicalAction></PharmacologicalActionList>
  <ConceptList><Concept><TermList><Term><String>Firedrakes</String></Term></TermList></Concept></ConceptList>
</DescriptorRecord>
</DescriptorRecordSet>"""
