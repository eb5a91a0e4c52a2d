"""Ovid's limits and PubMed's filters."""

import re
from dataclasses import replace

from probmesh.index.fields import Dates, Origin, Values, Words
from probmesh.index.languages import language_code
from probmesh.logic.nodes import TRUE, Has, Node, Unrecorded, Value
from probmesh.logic.patterns import Word
from probmesh.logic.simplify import conjunction, disjunction, negation
from probmesh.strategy.meaning import dates, headings, text
from probmesh.strategy.meaning.scope import Scope
from probmesh.strategy.part import Part, combined
from probmesh.strategy.tree import Operator, Term
from probmesh.vocabulary.names import name_key

OVID_DATES = {
    "yr": Dates.PUBLISHED,
    "dp": Dates.PUBLISHED,
    "ep": Dates.ELECTRONIC,
    "ed": Dates.COMPLETED,
    "em": Dates.COMPLETED,
    "dc": Dates.CREATED,
    "dt": Dates.CREATED,
    "ez": Dates.ENTERED,
    "da": Dates.INDEXED,
    "rd": Dates.REVISED,
}

_INFANTS = ("Infant, Newborn", "Infant")
_AGED = ("Aged", "Aged, 80 and over")
_CHILDREN = (*_INFANTS, "Child, Preschool", "Child", "Adolescent")
# Each limit is any of these headings, unexploded.
_HEADINGS = {
    **dict.fromkeys(("human", "humans"), ("Humans",)),
    **dict.fromkeys(("animal", "animals"), ("Animals",)),
    "female": ("Female",),
    "male": ("Male",),
    **dict.fromkeys(("newborn infant", "newborn"), _INFANTS[:1]),
    "infant": _INFANTS[1:],
    **dict.fromkeys(("all infant", "allinfant"), _INFANTS),
    **dict.fromkeys(("preschool child", "preschoolchild"), ("Child, Preschool",)),
    "child": ("Child",),
    "adolescent": ("Adolescent",),
    **dict.fromkeys(("all child", "allchild"), _CHILDREN),
    **dict.fromkeys(("young adult", "youngadult"), ("Young Adult",)),
    "adult": ("Adult",),
    "young adult and adult": ("Young Adult", "Adult"),
    **dict.fromkeys(("middle age", "middleaged"), ("Middle Aged",)),
    "middle aged": ("Middle Aged", *_AGED),
    **dict.fromkeys(("all aged", "aged"), _AGED),
    "80andover": _AGED[1:],
    **dict.fromkeys(("all adult", "alladult"), ("Young Adult", "Adult", "Middle Aged", *_AGED)),
}
# Ovid names each age group with its range, which decides.
_AGE_RANGE = re.compile(r"\b(?:birth|[0-9]+) (?:to [0-9]+|plus|and over|24 and 19 44)")
_AGE_GROUPS = {
    **dict.fromkeys(("0 to 18", "birth to 18"), "all child"),
    "birth to 1": "newborn",
    "1 to 23": "infant",
    "birth to 23": "all infant",
    "2 to 5": "preschool child",
    "6 to 12": "child",
    "13 to 18": "adolescent",
    "19 to 24": "young adult",
    "19 to 44": "adult",
    "19 24 and 19 44": "young adult and adult",
    "19 plus": "all adult",
    "45 to 64": "middle age",
    "45 plus": "middle aged",
    "65 and over": "all aged",
    "80 and over": "80andover",
}
_STATUSES = {
    "publisher": ("publisher",),
    **dict.fromkeys(("inprocess", "in process"), ("in process", "in data review")),
    "in data review": ("in data review",),
    **dict.fromkeys(("pubmednotmedline", "pubmed not medline"), ("pubmed not medline",)),
    "oldmedline": ("oldmedline",),
    **dict.fromkeys(("pmcbook", "pubmed books"), ("book",)),
}
_HEDGE = re.compile(r"maximi[sz]es|best balance|^systematic(?: reviews)?$")


def limit(scope: Scope, term: Term) -> Part:
    code, is_date, value = (part.strip() for part in term.text.partition("="))
    if is_date and code.lower() in OVID_DATES:
        return ovid_period(scope, code.lower(), replace(term, text=value))
    key = name_key(term.text)
    if dates.is_recent(key):
        return dates.period(scope, (Dates.PUBLISHED,), replace(term, text=key), "-")
    ages = _AGE_RANGE.search(key)
    if names := _HEADINGS.get(_AGE_GROUPS.get(ages[0], "") if ages else key):
        return combined(Operator.OR, [headings.heading(scope, name, term.column) for name in names])
    if language_code(key.removesuffix(" language")):
        return language(scope, replace(term, text=key.removesuffix(" language")))
    if part := subset(key):
        return part
    if _HEDGE.search(key):
        raise scope.error(
            f"{term.text!r} stands for a search filter of its own: write that filter out", term.column
        )
    name = key.removesuffix(" all").removesuffix(" articles").replace("randomised", "randomized")
    if scope.vocabulary.find_publication_type(name):
        return headings.publication_type(scope, name, term.column, explode=key.endswith(" all"))
    raise scope.error(f"the limit {term.text!r} is not supported", term.column)


def ovid_period(scope: Scope, code: str, term: Term) -> Part:
    if code == "em" and re.search(r"(?<![0-9])[0-9]{5,6}(?![0-9])", term.text):
        scope.warn(
            "the digits after the year in .em. were read as a month; Ovid has also used them for the week"
        )
    return dates.period(scope, (OVID_DATES[code],), term, "-")


def language(scope: Scope, term: Term) -> Part:
    code = language_code(term.text)
    if code is None:
        raise scope.error(f"{term.text!r} is not one of MEDLINE's languages", term.column)
    part = text.value_part(Values.LANGUAGE, [code])
    return replace(part, restricts=part.needs)


def subset(key: str) -> Part | None:
    """The citations of a status, or with an abstract."""
    if key in ("abstracts", "abstract", "hasabstract", "fha"):
        return Part(Has(Words.ABSTRACT), "has an abstract")
    if key == "all":
        return Part(TRUE, "every citation")
    if key == "medline":
        return in_medline()
    if key in _STATUSES:
        return Part(disjunction(map(_status, _STATUSES[key])), f"status is {key}", frozenset({"status"}))
    return None


def in_medline() -> Part:
    # Exports other than NLM's XML give no status, but only MEDLINE's citations come with headings.
    indexed = conjunction([negation(Has("status")), negation(Value(Values.ORIGIN, Word(Origin.PREDICTED)))])
    return Part(disjunction([_status("medline"), indexed]), "status is medline")


def lenient(restriction: Part) -> Part:
    """The same limit, but passing each citation that lacks the date or language that it asks about."""
    if restriction.operator in (Operator.AND, Operator.OR):
        return combined(restriction.operator, [lenient(operand) for operand in restriction.operands])
    if not restriction.restricts:
        return restriction
    node = disjunction([restriction.node, *map(Unrecorded, sorted(restriction.restricts))])
    return replace(
        restriction, node=node, wording=f"{restriction.wording} (or not recorded)", restricts=frozenset()
    )


def _status(name: str) -> Node:
    return Value(Values.STATUS, Word(name))
