"""A citation as every reader delivers it. The field names are those of the JSON Lines format."""

import re
from dataclasses import dataclass, field

from probmesh.index.terms import PLAIN, Aspect

HUMAN_INDEXING_ENDED = 2021
MAX_ID_LENGTH = 128
NLM_METHODS = ("Manual", "Curated", "Automated")
# The indexing method of headings that were found among keywords, which mix MeSH with other words.
KEYWORDS = "Keywords"
# That of a citation with some answers from reviewers, whose other terms are a machine's.
REVIEWED = "Reviewed"


@dataclass(frozen=True, slots=True)
class Subheading:
    id: str
    major: bool | None = None


@dataclass(frozen=True, slots=True)
class Heading:
    """A heading that someone assigned. None means that the source did not record that part.

    One that is given by name has no `id` until a vocabulary is found to have it.
    """

    id: str
    major: bool | None = None
    qualifiers: tuple[Subheading, ...] | None = None
    name: str = ""

    @property
    def is_major(self) -> bool:
        """NLM stars either the heading or one of its subheadings."""
        return any(self.stars)

    @property
    def stars(self) -> list[bool | None]:
        return [self.major, *(qualifier.major for qualifier in self.qualifiers or ())]

    @property
    def aspects(self) -> set[Aspect]:
        """All that this assignment says of the heading."""
        said = {PLAIN, Aspect(self.is_major)}
        for qualifier in self.qualifiers or ():
            said |= {Aspect(False, qualifier.id), Aspect(bool(self.major or qualifier.major), qualifier.id)}
        return said


@dataclass(frozen=True, slots=True)
class Comment:
    """A link to another article, such as `RetractionIn` or `CommentOn`."""

    type: str
    source: str = ""
    pmid: str = ""


def is_retracted(publication_types: tuple[str, ...], comments: tuple[Comment, ...]) -> bool:
    return "Retracted Publication" in publication_types or any(c.type == "RetractionIn" for c in comments)


@dataclass(frozen=True, slots=True)
class Citation:
    """Dates are ISO 8601 text: 2020, 2020-03 or 2020-03-14."""

    id: str
    pmid: str = ""
    version: int = 1
    title: str = ""
    abstract: str = ""
    original_title: str = ""
    other_abstracts: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    substances: tuple[str, ...] = ()
    registry_numbers: tuple[str, ...] = ()
    supplementary_concepts: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    investigators: tuple[str, ...] = ()
    affiliations: tuple[str, ...] = ()
    journal: str = ""
    journal_abbreviation: str = ""
    journal_id: str = ""
    issns: tuple[str, ...] = ()
    country: str = ""
    publisher: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    doi: str = ""
    pmcid: str = ""
    accession_numbers: tuple[str, ...] = ()
    grants: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    publication_types: tuple[str, ...] = ()
    comments: tuple[Comment, ...] = ()
    retracted: bool = False
    status: str = ""
    subsets: tuple[str, ...] = ()
    year: int | None = None
    date_published: str = ""
    date_electronic: str = ""
    date_entered: str = ""
    date_created: str = ""
    date_completed: str = ""
    date_indexed: str = ""
    date_revised: str = ""
    nlm_file: str = ""  # the year and number of the baseline or update file, such as 26n1335
    indexing_method: str = ""
    mesh: tuple[Heading, ...] = ()
    terms: dict[str, float] | None = field(default=None, hash=False)

    @property
    def indexed_by_person(self) -> bool:
        """Unmarked headings count as a person's only up to the year when NLM stopped indexing by hand."""
        if self.indexing_method:
            return self.indexing_method in ("Manual", "Curated")
        return max(self.year or 0, self.year_completed or 0) <= HUMAN_INDEXING_ENDED

    @property
    def first_page(self) -> str:
        return re.split(r"\W", self.pages)[0]

    @property
    def year_completed(self) -> int | None:
        return int(self.date_completed[:4]) if self.date_completed else None


@dataclass(frozen=True, slots=True)
class Deletion:
    """NLM withdrew this version of a citation."""

    id: str
    version: int = 1
    date: str = ""
    nlm_file: str = ""


@dataclass(frozen=True, slots=True)
class Reject:
    """A record that cannot be loaded. The rest of its file can."""

    place: str
    reason: str
    record: str = ""  # as it was written


Record = Citation | Deletion | Reject
