"""What a term means under PubMed's tags."""

import re
from dataclasses import replace

from probmesh.index.fields import VALUE_GAP, Dates, Values, Words
from probmesh.logic.patterns import Near, Word
from probmesh.strategy.meaning import dates, headings, limits, text
from probmesh.strategy.meaning.scope import Scope
from probmesh.strategy.meaning.systematic_subset import systematic_subset
from probmesh.strategy.meaning.term_mapping import map_term
from probmesh.strategy.part import Part, combined
from probmesh.strategy.tree import Operator, Term
from probmesh.vocabulary.names import name_key
from probmesh.vocabulary.qualifiers import find_qualifier

# Each tag's other spellings.
_SPELLINGS = {
    "all": "all fields",
    "tiab": "title/abstract",
    "ti": "title",
    "ab": "abstract",
    "tw": "text word, text words, text",
    "ot": "other term",
    "tt": "transliterated title",
    "ad": "affiliation, affl",
    "si": "secondary source id",
    "cn": "author-corporate, corporate author",
    "mh": "mesh, mesh terms, mesh term, mesh heading, mesh headings",
    "majr": "mesh major topic, mj",
    "sh": "subheading, mesh subheading, subheadings, mesh subheadings",
    "pt": "publication type, ptyp",
    "nm": "supplementary concept, substance name, substance",
    "rn": "ec/rn number",
    "ta": "journal, jour, is, issn, jid",
    "au": "author, auth, fau, author-full, full author name",
    "pmid": "uid",
    "doi": "aid, lid, location id",
    "vi": "volume",
    "ip": "issue",
    "pl": "place of publication",
    "la": "language, lang",
    "sb": "subset",
    "filter": "filt",
    "dp": "pdat, date-publication, publication date",
    "ppdat": "",
    "epdat": "",
    "edat": "date-entrez, date-entry, entrez date",
    "crdt": "date-create, create date",
    "dcom": "date-completion, completion date",
    "mhda": "date-mesh, mesh date",
    "lr": "date-modification, modification date",
    "pa": "pharmacological action",
}
_TAGS = {
    spelling: tag for tag, others in _SPELLINGS.items() for spelling in (tag, *others.split(", ")) if spelling
}
_WORDS = {
    "tiab": text.TITLE_ABSTRACT | {Words.KEYWORDS},
    "ti": frozenset({Words.TITLE}),
    "ab": frozenset({Words.ABSTRACT}),
    "tw": text.MULTI_PURPOSE | {Words.PUBLICATION_TYPES},
    "ot": frozenset({Words.KEYWORDS}),
    "tt": frozenset({Words.ORIGINAL_TITLE}),
    "ad": frozenset({Words.AFFILIATIONS}),
    "si": frozenset({Words.IDENTIFIERS}),
    "cn": frozenset({Words.AUTHORS}),
}
_VALUES = {
    "rn": Values.REGISTRY_NUMBER,
    "ta": Values.JOURNAL,
    "doi": Values.DOI,
    "vi": Values.VOLUME,
    "ip": Values.ISSUE,
    "pl": Values.COUNTRY,
}
_DATES = {
    "dp": (Dates.PUBLISHED, Dates.ELECTRONIC),
    "ppdat": (Dates.PUBLISHED,),
    "epdat": (Dates.ELECTRONIC,),
    "edat": (Dates.ENTERED,),
    "crdt": (Dates.CREATED,),
    "dcom": (Dates.COMPLETED,),
    "mhda": (Dates.INDEXED,),
    "lr": (Dates.REVISED,),
}
# PubMed's own filters write these without spaces.
_FILTER_NAMES = {
    name.replace(" ", ""): name
    for name in (
        *(
            "case reports",
            "clinical study",
            "clinical trial",
            "comparative study",
            "controlled clinical trial",
        ),
        *("multicenter study", "observational study", "randomized controlled trial", "systematic review"),
    )
}
_EXPLODING = ("mh", "majr", "sh", "pt")
_PROXIMITY = re.compile(r"~([0-9]{1,9})")


def is_known_tag(written: str) -> bool:
    return written.partition(":")[0] in _TAGS


def check_tag(scope: Scope, written: str, column: int) -> None:
    name, _, option = written.partition(":")
    tag = _TAGS.get(name)
    if tag is None:
        raise scope.error(f"the tag [{written}] is not supported", column)
    distance = _PROXIMITY.fullmatch(option)
    if distance and int(distance[1]) >= VALUE_GAP:
        raise scope.error(f"the distance must be under {VALUE_GAP}", column)
    if option and not (tag in _EXPLODING if option in ("noexp", "exp") else distance and tag in _WORDS):
        raise scope.error(f"the tag [{name}] does not take :{option}", column)


def term_in(scope: Scope, term: Term, written: str) -> Part:
    name, _, option = written.partition(":")
    tag, explode = _TAGS[name], option != "noexp"
    if term.text.lower() == "hasabstract":
        return _filter(scope, term, "sb")
    if tag == "pmid":
        pmids = text.pubmed_spellings(scope, term)
        return combined(Operator.OR, [text.value_part(Values.PMID, [pmid]) for pmid in pmids])
    if tag in _WORDS:
        return _words(scope, term, _WORDS[tag], option)
    if tag in _VALUES:
        return text.value_part(_VALUES[tag], text.pubmed_spellings(scope, term))
    if tag in _DATES:
        return dates.period(scope, _DATES[tag], term, ":")
    match tag:
        case "mh" | "majr":
            return _heading(scope, term, explode, major=tag == "majr")
        case "sh":
            return headings.floating_subheading(scope, term.text, term.column, explode=explode)
        case "pt":
            return headings.publication_type(scope, term.text, term.column, explode=explode)
        case "nm":
            return _substance(scope, term)
        case "pa":
            return _pharmacological_action(scope, term)
        case "au":
            return _author(scope, term)
        case "la":
            return limits.language(scope, term)
        case "sb" | "filter":
            return _filter(scope, term, tag)
    return map_term(scope, term)


def untagged(scope: Scope, term: Term) -> Part:
    name, _, qualifier = term.text.rpartition("/")
    if name and find_qualifier(qualifier) and scope.vocabulary.find(name):
        return _heading(scope, term, explode=True, major=False)
    if term.text.lower() in ("hasabstract", "pmcbook"):
        return _filter(scope, term, "sb")
    return map_term(scope, term)


def _words(scope: Scope, term: Term, fields: frozenset[Words], option: str) -> Part:
    spellings = text.pubmed_spellings(scope, term)
    if option and any("*" in spelling for spelling in spellings):
        scope.warn(f"{term.text!r} is searched as a phrase: in PubMed a wildcard cancels proximity")
    elif option and len(spellings) > 1:
        gaps = int(option[1:])
        wording = f'"{" ".join(spellings)}" in any order with up to {gaps} words between'
        return text.pattern_part(fields, Near(tuple(map(Word, spellings)), gaps, ordered=False), wording)
    return text.words_part(fields, spellings)


def _heading(scope: Scope, term: Term, explode: bool, major: bool) -> Part:
    name, _, qualifier = term.text.rpartition("/")
    if not name or (scope.vocabulary.find(term.text) and not find_qualifier(qualifier)):
        name, qualifier = term.text, ""
    qualifiers = [qualifier] if qualifier.strip() else []
    return headings.heading(
        scope,
        name,
        term.column,
        explode=explode,
        major=major,
        qualifiers=qualifiers,
        explode_qualifiers=explode,
    )


def _substance(scope: Scope, term: Term) -> Part:
    """Many supplementary concepts have become headings since a strategy was written."""
    parts = [text.value_part(Values.SUBSTANCE, text.pubmed_spellings(scope, term))]
    if found := scope.vocabulary.find(term.text):
        parts.append(headings.of_headings(scope, found, explode=False))
    return combined(Operator.OR, parts)


def _pharmacological_action(scope: Scope, term: Term) -> Part:
    actions = headings.find_headings(scope, term.text, term.column)
    substances = [substance for action in actions for substance in scope.vocabulary.with_action(action)]
    if not substances:
        return scope.unknown("list of substances for the action", term.text, term.column)
    scope.warn(f"{term.text}[pa] finds the substances that are headings, and not supplementary concepts")
    return headings.of_headings(scope, sorted({*actions, *substances}), explode=False)


def _author(scope: Scope, term: Term) -> Part:
    """`Smith` and `Smith J` both find Smith JM, unless they are in quotes."""
    *start, last = spellings = text.pubmed_spellings(scope, term)
    forms = [spellings, [*spellings, "*"]]
    if start and not term.is_quoted:
        forms = [[*start, last.rstrip("*") + "*"]]
    return combined(Operator.OR, [text.value_part(Values.AUTHOR, form) for form in forms])


def _filter(scope: Scope, term: Term, tag: str) -> Part:
    if part := limits.subset(name_key(term.text)):
        return part
    if term.text.lower() == "systematic":
        return systematic_subset(scope, term.column)
    if tag == "sb":
        raise scope.error(f"the subset {term.text!r} is not supported: write its search out", term.column)
    name = _FILTER_NAMES.get(term.text.lower(), re.sub(r"^y_([0-9]+)$", r"last \1 years", term.text))
    if scope.vocabulary.find_publication_type(name):
        return headings.publication_type(scope, name, term.column, explode=True)
    return limits.limit(scope, replace(term, text=name))
