"""Reads a record of PubMed XML: an article, a book chapter, or a citation in the layout before 2017."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from lxml import etree

from probmesh.xml_stream import parse, text_of
from probmesh_indexer.citation import Citation, Comment, Heading, Subheading, is_retracted
from probmesh_indexer.readers.dates import free_form_date, iso_date

Element = etree._Element

DELETIONS = ("DeleteCitation", "DeleteDocument")

_HISTORY = ("entrez", "pubmed", "medline")
_HEADING_END = b"</MeshHeading>"
_NOTHING = etree.Element("nothing")


class _Children(dict[str, Element]):
    """Elements' children by tag. One pass over them is several times faster than a `find` for each."""

    def __missing__(self, tag: str) -> Element:
        return _NOTHING

    def text(self, tag: str) -> str:
        return text_of(self[tag]) if tag in self else ""

    def all(self, tag: str) -> list[Element]:
        return [self[tag], *self[tag].itersiblings(tag)] if tag in self else []

    def texts(self, tag: str, descendant: str) -> tuple[str, ...]:
        return _texts(self[tag].iter(descendant)) if tag in self else ()


def _children(*elements: Element) -> _Children:
    children = _Children()
    for element in elements:
        for child in element.iterchildren(reversed=True):
            children[child.tag] = child
    return children


def deleted_versions(deletion: Element) -> list[tuple[str, int]]:
    return [(text_of(pmid), _version(pmid)) for pmid in deletion.iterchildren("PMID") if text_of(pmid)]


def citation_of(record: Element, nlm_file: str) -> Citation:
    parts = _children(record)
    body = (
        record
        if record.tag == "MedlineCitation"
        else next(record.iterchildren("MedlineCitation", "BookDocument"), _NOTHING)
    )
    medline = _children(body)
    pmid = medline.text("PMID")
    if not (pmid.isascii() and pmid.isdigit()):
        raise ValueError("the record has no PMID")
    # A book chapter has the parts of an article directly in its BookDocument.
    article_element = medline["Article"] if body.tag == "MedlineCitation" else body
    article = _children(article_element)
    journal = _children(article["Journal"], medline["Book"], medline["MedlineJournalInfo"])
    issue = _children(medline["Book"], journal["JournalIssue"])
    pubmed = _children(parts["PubmedData"], parts["PubmedBookData"])
    history = {kind: _date(own) for own in pubmed["History"] if (kind := own.get("PubStatus")) in _HISTORY}
    created = history.get("entrez") or _date(medline["DateCreated"]) or history.get("pubmed", "")
    identifiers = {entry.get("EIdType"): entry for entry in article.all("ELocationID")}
    identifiers |= {entry.get("IdType"): entry for entry in pubmed["ArticleIdList"]}
    published, electronic = _date(issue["PubDate"]), _date(article["ArticleDate"])
    published = published or electronic
    publication_types = _texts(article_element.iter("PublicationType"))
    comments = tuple(map(_comment, medline["CommentsCorrectionsList"]))
    mesh = _headings(medline["MeshHeadingList"])
    return Citation(
        id=pmid,
        pmid=pmid,
        version=_version(medline["PMID"]),
        title=article.text("ArticleTitle") or journal.text("BookTitle"),
        abstract=_abstract(article["Abstract"]),
        original_title=article.text("VernacularTitle"),
        other_abstracts=tuple(filter(None, map(_abstract, medline.all("OtherAbstract")))),
        keywords=_texts(keyword for group in medline.all("KeywordList") for keyword in group),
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
        pages=_pages(_children(article["Pagination"])),
        doi=text_of(identifiers.get("doi")),
        pmcid=text_of(identifiers.get("pmc")),
        accession_numbers=article.texts("DataBankList", "AccessionNumber"),
        grants=tuple("/".join(_texts(grant)) for grant in article["GrantList"]),
        languages=_texts(article.all("Language")),
        publication_types=publication_types,
        comments=comments,
        retracted=is_retracted(publication_types, comments),
        status=body.get("Status", "Book" if body.tag == "BookDocument" else ""),
        subsets=_texts(medline.all("CitationSubset")),
        year=int(published[:4]) if published else None,
        date_published=published,
        date_electronic=electronic,
        # PubMed's Entry Date is the XML's "pubmed" date, and its Create Date the XML's "entrez" date.
        date_entered=history.get("pubmed") or created,
        date_created=created,
        date_completed=_date(medline["DateCompleted"]),
        date_indexed=history.get("medline", ""),
        date_revised=_date(medline["DateRevised"]),
        nlm_file=nlm_file,
        # NLM marks only the records that software indexed.
        indexing_method=body.get("IndexingMethod", "Manual") if mesh else "",
        mesh=mesh,
    )


def _texts(elements: Iterable[Element]) -> tuple[str, ...]:
    texts = dict.fromkeys(map(text_of, elements))
    texts.pop("", None)
    return tuple(texts)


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
    return (
        "" if element is _NOTHING else _iso_date(*[(child.tag, child.text) for child in islice(element, 3)])
    )


@lru_cache(maxsize=1 << 15)
def _iso_date(*children: tuple[str, str | None]) -> str:
    parts = {tag: (text or "").strip() for tag, text in children}
    if "MedlineDate" in parts:
        return free_form_date(parts["MedlineDate"])
    return iso_date(
        parts.get("Year", ""), parts.get("Month") or parts.get("Season", ""), parts.get("Day", "")
    )


def _people(people: Element) -> tuple[str, ...]:
    """Names as `Family, Given`, which keeps what reference managers need."""
    names = []
    for person in people:
        parts = {child.tag: child for child in person}
        given = parts["ForeName"] if "ForeName" in parts else parts.get("Initials")
        name = ", ".join(filter(None, map(text_of, (parts.get("LastName"), given, parts.get("Suffix")))))
        names.append(name or text_of(parts.get("CollectiveName")))
    return tuple(filter(None, names))


def _pages(pagination: _Children) -> str:
    return pagination.text("MedlinePgn") or "-".join(_texts((pagination["StartPage"], pagination["EndPage"])))


def _comment(link: Element) -> Comment:
    parts = _children(link)
    return Comment(link.get("RefType", ""), parts.text("RefSource"), parts.text("PMID"))


def _headings(headings: Element) -> tuple[Heading, ...]:
    """The same few thousand recur in every file, and are looked up sooner as text than read as elements."""
    pieces = etree.tostring(headings, with_tail=False).split(_HEADING_END)[:-1]
    return tuple([_heading(piece[piece.rindex(b"<MeshHeading") :]) for piece in pieces])


@lru_cache(maxsize=1 << 16)
def _heading(written: bytes) -> Heading:
    element = parse(written + _HEADING_END)
    descriptor = _children(element)["DescriptorName"]
    qualifiers = [Subheading(_identifier(q), _is_major(q)) for q in element if q.tag == "QualifierName"]
    return Heading(_identifier(descriptor), _is_major(descriptor), tuple(qualifiers), text_of(descriptor))


def _identifier(element: Element) -> str:
    identifier = element.get("UI", "")
    if not (identifier.isascii() and identifier[1:].isdigit() and identifier[0] in "DQ"):
        raise ValueError(f"the MeSH term {text_of(element)!r} has no UI attribute; download the record again")
    return identifier


def _is_major(element: Element) -> bool:
    return element.get("MajorTopicYN") == "Y"
