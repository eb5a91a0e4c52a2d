"""Reads PubMed XML: baseline and update files, E-utilities output, books, and the layout before 2017."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

from lxml import etree

from probmesh.errors import InputError
from probmesh.xml_stream import stream_elements, text_of
from probmesh_indexer.citation import Citation, Comment, Deletion, Heading, Record, Reject, Subheading
from probmesh_indexer.readers.dates import free_form_date, iso_date

Element = etree._Element

_SETS = ("PubmedArticleSet", "PubmedBookArticleSet", "MedlineCitationSet")
_ARTICLES = ("PubmedArticle", "PubmedBookArticle")
_DELETIONS = ("DeleteCitation", "DeleteDocument")
_HISTORY = ("entrez", "pubmed", "medline")
_NOTHING = etree.Element("nothing")


class _Children:
    """An element's children by tag. One pass over them is several times faster than a `find` for each."""

    def __init__(self, *elements: Element | None) -> None:
        self._first = {
            child.tag: child
            for element in elements
            if element is not None
            for child in element.iterchildren(reversed=True)
        }

    def __getitem__(self, tag: str) -> Element:
        return self._first.get(tag, _NOTHING)

    def text(self, tag: str) -> str:
        return text_of(self._first.get(tag))

    def texts(self, tag: str, descendant: str) -> tuple[str, ...]:
        return _texts(self[tag].iter(descendant))


def read_pubmed_xml(stream: BinaryIO) -> Iterator[Record]:
    recognised = False
    latest_revision = ""
    for element in stream_elements(
        stream, *_SETS, *_ARTICLES, *_DELETIONS, "MedlineCitation", within=_ARTICLES
    ):
        recognised = True
        if element.tag in _DELETIONS:
            # A deletion has no date of its own, but it is no older than the file that lists it.
            for pmid in element.iterchildren("PMID"):
                yield Deletion(text_of(pmid), _version(pmid), latest_revision)
        elif element.tag not in _SETS:
            try:
                citation = _citation(element)
            except ValueError as error:
                yield Reject(f"line {element.sourceline}", str(error))
            else:
                latest_revision = max(latest_revision, citation.date_revised)
                yield citation
    if not recognised:
        raise InputError("the file is XML, but not PubMed's: it has no PubmedArticle or MedlineCitation")


def _citation(record: Element) -> Citation:
    parts = _Children(record)
    body = (
        record
        if record.tag == "MedlineCitation"
        else next(record.iterchildren("MedlineCitation", "BookDocument"), _NOTHING)
    )
    medline = _Children(body)
    pmid = medline.text("PMID")
    if not (pmid.isascii() and pmid.isdigit()):
        raise ValueError("the record has no PMID")
    if (entity := next(record.iter(etree.Entity), None)) is not None:
        raise ValueError(f"PMID {pmid} uses the entity {entity.text}, and entities are never expanded")
    # A book chapter has the parts of an article directly in its BookDocument.
    article_element = medline["Article"] if body.tag == "MedlineCitation" else body
    article = _Children(article_element)
    journal = _Children(article["Journal"], medline["Book"], medline["MedlineJournalInfo"])
    issue = _Children(medline["Book"], journal["JournalIssue"])
    pubmed = _Children(parts["PubmedData"], parts["PubmedBookData"])
    history = {
        entry.get("PubStatus"): _date(entry)
        for entry in pubmed["History"]
        if entry.get("PubStatus") in _HISTORY
    }
    created = history.get("entrez") or _date(medline["DateCreated"]) or history.get("pubmed", "")
    identifiers = {entry.get("EIdType"): entry for entry in article_element.iterchildren("ELocationID")}
    identifiers |= {entry.get("IdType"): entry for entry in pubmed["ArticleIdList"]}
    published, electronic = _date(issue["PubDate"]), _date(article["ArticleDate"])
    published = published or electronic
    publication_types = _texts(article_element.iter("PublicationType"))
    comments = tuple(map(_comment, medline["CommentsCorrectionsList"]))
    mesh = tuple(map(_heading, medline["MeshHeadingList"]))
    return Citation(
        id=pmid,
        pmid=pmid,
        version=_version(medline["PMID"]),
        title=article.text("ArticleTitle") or journal.text("BookTitle"),
        abstract=_abstract(article["Abstract"]),
        original_title=article.text("VernacularTitle"),
        other_abstracts=tuple(filter(None, map(_abstract, body.iterchildren("OtherAbstract")))),
        keywords=_texts(keyword for group in body.iterchildren("KeywordList") for keyword in group),
        substances=medline.texts("ChemicalList", "NameOfSubstance"),
        registry_numbers=tuple(n for n in medline.texts("ChemicalList", "RegistryNumber") if n != "0"),
        supplementary_concepts=medline.texts("SupplMeshList", "SupplMeshName"),
        authors=_people(article["AuthorList"]) or _people(journal["AuthorList"]),
        investigators=_people(medline["InvestigatorList"]),
        affiliations=_texts(article_element.iter("Affiliation")),
        journal=journal.text("Title") or journal.text("BookTitle") or journal.text("MedlineTA"),
        journal_abbreviation=journal.text("MedlineTA") or journal.text("ISOAbbreviation"),
        journal_id=journal.text("NlmUniqueID"),
        issns=_texts((journal["ISSN"], journal["ISSNLinking"])),
        country=journal.text("Country"),
        publisher=text_of(journal["Publisher"].find("PublisherName")),
        volume=issue.text("Volume"),
        issue=issue.text("Issue"),
        pages=_pages(_Children(article["Pagination"])),
        doi=text_of(identifiers.get("doi")),
        pmcid=text_of(identifiers.get("pmc")),
        accession_numbers=article.texts("DataBankList", "AccessionNumber"),
        grants=tuple("/".join(_texts(grant)) for grant in article["GrantList"]),
        languages=_texts(article_element.iterchildren("Language")),
        publication_types=publication_types,
        comments=comments,
        retracted="Retracted Publication" in publication_types
        or any(c.type == "RetractionIn" for c in comments),
        status=body.get("Status", "Book" if body.tag == "BookDocument" else ""),
        subsets=_texts(body.iterchildren("CitationSubset")),
        year=int(published[:4]) if published else None,
        date_published=published,
        date_electronic=electronic,
        # PubMed's Entry Date is the XML's "pubmed" date, and its Create Date the XML's "entrez" date.
        date_entered=history.get("pubmed") or created,
        date_created=created,
        date_completed=_date(medline["DateCompleted"]),
        date_indexed=history.get("medline", ""),
        date_revised=_date(medline["DateRevised"]),
        # NLM marks only the records that software indexed.
        indexing_method=body.get("IndexingMethod", "Manual") if mesh else "",
        mesh=mesh,
    )


def _texts(elements: Iterable[Element]) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(map(text_of, elements))))


def _version(pmid: Element) -> int:
    version = pmid.get("Version", "")
    return int(version) if version.isdecimal() else 1


def _abstract(abstract: Element) -> str:
    sections = (
        (section.get("Label", ""), text_of(section)) for section in abstract.iterchildren("AbstractText")
    )
    return " ".join(
        f"{label}: {text}" if label not in ("", "UNLABELLED") else text for label, text in sections
    ).strip()


def _date(element: Element) -> str:
    parts = {child.tag: (child.text or "").strip() for child in element}
    if "MedlineDate" in parts:
        return free_form_date(parts["MedlineDate"])
    return iso_date(
        parts.get("Year", ""), parts.get("Month") or parts.get("Season", ""), parts.get("Day", "")
    )


def _people(people: Element) -> tuple[str, ...]:
    """Names as `Family, Given`, which keeps what reference managers need."""
    names = []
    for person in map(_Children, people):
        given = person.text("ForeName") or person.text("Initials")
        name = ", ".join(filter(None, (person.text("LastName"), given, person.text("Suffix"))))
        names.append(name or person.text("CollectiveName"))
    return tuple(filter(None, names))


def _pages(pagination: _Children) -> str:
    return pagination.text("MedlinePgn") or "-".join(_texts((pagination["StartPage"], pagination["EndPage"])))


def _comment(link: Element) -> Comment:
    parts = _Children(link)
    return Comment(link.get("RefType", ""), parts.text("RefSource"), parts.text("PMID"))


def _heading(element: Element) -> Heading:
    descriptor = next(element.iterchildren("DescriptorName"), _NOTHING)
    qualifiers = tuple(
        Subheading(_identifier(q), _is_major(q)) for q in element.iterchildren("QualifierName")
    )
    return Heading(_identifier(descriptor), _is_major(descriptor), qualifiers, text_of(descriptor))


def _identifier(element: Element) -> str:
    identifier = element.get("UI", "")
    if not (identifier.isascii() and identifier[1:].isdigit() and identifier[0] in "DQ"):
        raise ValueError(f"the MeSH term {text_of(element)!r} has no UI attribute; download the record again")
    return identifier


def _is_major(element: Element) -> bool:
    return element.get("MajorTopicYN") == "Y"
