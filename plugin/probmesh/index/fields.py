"""The names of the index's fields, for writing and for searching."""

from enum import StrEnum

ID = "id"
DOI = "doi"
ODDS = "mesh_odds"
BINARY = "mesh_terms"
SUPPLIED_HEADINGS = "mesh"
PREDICTIONS = "mesh_predictions"
ORIGIN = "mesh_origin"
MODEL = "mesh_model"
BY_PERSON = "mesh_by_person"
HEADINGS_IGNORED = "mesh_ignored"
DELETED = "deleted"
LAST_DELETION = "last_deletion"
OTHER_VERSIONS = "other_versions"
# In a reviewed citation: the answers in force, and the term fields as they were without them.
REVIEW = "mesh_review"
APPLIED = f"{REVIEW}.answers"
# In a user's own index: the one object that is added, and in it a hash of all that its terms came from.
ENRICHMENT = "probmesh"
DIGEST = "digest"

# Subfields: each word's first letters, a value with its punctuation removed, and a value as written.
PREFIXES = "prefixes"
WHOLE = "whole"
FACET = "keyword"
LONGEST_PREFIX = 20
# The distance between two values of a field, which keeps phrases and proximity within one value.
VALUE_GAP = 1000


class Origin(StrEnum):
    """Who assigned the headings that binary search sees."""

    HUMAN = "human"
    AUTOMATED = "automated"
    PREDICTED = "predicted"


class Words(StrEnum):
    """The fields that are searched word by word."""

    TITLE = "title"
    ABSTRACT = "abstract"
    ORIGINAL_TITLE = "original_title"
    KEYWORDS = "keywords"
    SUBSTANCES = "substances"
    HEADINGS = "mesh_headings"
    SUBHEADINGS = "mesh_subheadings"
    PUBLICATION_TYPES = "publication_types"
    AUTHORS = "authors"
    AFFILIATIONS = "affiliations"
    JOURNAL = "journal"
    COMMENTS = "comment_words"
    IDENTIFIERS = "identifier_words"
    # Copies of several of the above, so that the usual searches take one clause instead of many.
    TITLE_ABSTRACT = "title_abstract"
    SUBJECT = "subject_words"
    SOURCE = "source_words"


COMBINED = {
    Words.TITLE_ABSTRACT: frozenset({Words.TITLE, Words.ABSTRACT}),
    Words.SUBJECT: frozenset(
        {Words.ORIGINAL_TITLE, Words.KEYWORDS, Words.SUBSTANCES, Words.HEADINGS, Words.SUBHEADINGS}
    ),
    Words.SOURCE: frozenset(
        {Words.PUBLICATION_TYPES, Words.AUTHORS, Words.AFFILIATIONS, Words.JOURNAL, Words.IDENTIFIERS}
    ),
}
# Truncated words are seldom looked for in these alone, so they do without a copy for prefixes.
WITHOUT_PREFIXES = frozenset({Words.AUTHORS, Words.AFFILIATIONS, Words.COMMENTS, Words.IDENTIFIERS})
# The standard tokenizer keeps accents and possessives, and takes `i.v` and `sepsis.The` for one word each.
# Where a user's own text has any of those, its words are also stored as probmesh spells them.
RESPELLED = {role.value: f"{role}_words" for role in (Words.TITLE, Words.ABSTRACT, Words.KEYWORDS)}


class Values(StrEnum):
    """The fields whose values are matched whole, apart from case and punctuation."""

    KEYWORD = f"{Words.KEYWORDS}.{WHOLE}"
    SUBSTANCE = f"{Words.SUBSTANCES}.{WHOLE}"
    REGISTRY_NUMBER = f"registry_numbers.{WHOLE}"
    JOURNAL = f"{Words.JOURNAL}.{WHOLE}"
    AUTHOR = "author_forms"
    ORIGIN = ORIGIN
    PMID = f"pmid.{WHOLE}"
    DOI = f"doi.{WHOLE}"
    VOLUME = f"volume.{WHOLE}"
    ISSUE = f"issue.{WHOLE}"
    COUNTRY = f"country.{WHOLE}"
    LANGUAGE = f"languages.{WHOLE}"
    STATUS = f"status.{WHOLE}"
    SUBSET = f"subsets.{WHOLE}"


class Dates(StrEnum):
    PUBLISHED = "date_published"
    ELECTRONIC = "date_electronic"
    ENTERED = "date_entered"
    CREATED = "date_created"
    COMPLETED = "date_completed"
    INDEXED = "date_indexed"
    REVISED = "date_revised"
