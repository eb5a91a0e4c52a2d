"""Free text: its wildcards, the fields that it is looked for in, and proximity."""

import re
from collections import defaultdict

from probmesh.index.fields import COMBINED, Values, Words
from probmesh.logic.nodes import And, Node, Not, Or, Text, Value
from probmesh.logic.patterns import Near, Pattern, Word, any_of
from probmesh.logic.simplify import conjunction, disjunction
from probmesh.strategy.meaning.scope import Scope
from probmesh.strategy.part import Part, joined
from probmesh.strategy.tree import Term
from probmesh.words import POSSESSIVE, fold

TITLE_ABSTRACT = COMBINED[Words.TITLE_ABSTRACT]
MULTI_PURPOSE = TITLE_ABSTRACT | COMBINED[Words.SUBJECT]
ALL_FIELDS = MULTI_PURPOSE | COMBINED[Words.SOURCE]

_FIELD_NAMES = {
    Words.ORIGINAL_TITLE: "original title",
    Words.HEADINGS: "heading words",
    Words.SUBHEADINGS: "subheading words",
    Words.PUBLICATION_TYPES: "publication type words",
    Words.COMMENTS: "comments",
    Words.IDENTIFIERS: "identifiers",
}
_MAY_BE_LACKING = {
    Words.ABSTRACT,
    Words.KEYWORDS,
    Words.SUBSTANCES,
    Words.AUTHORS,
    Words.AFFILIATIONS,
    Words.JOURNAL,
}
_OVID_WORD = re.compile(r"(?:[^\W_]|[*$?#])+(?::(?!\S))?")
_LIMITED_TRUNCATION = re.compile(r"[*$]([0-9]{1,2})$")
_DETACHED_TRUNCATION = re.compile(r"(?<=\w) (?=[*$][0-9]?(?: |$))")
_WILD_APOSTROPHE = re.compile(r"(?<=\w{4})[?#]s$")
_PUBMED_WORD = re.compile(r"(?:[^\W_]|\*)+")
_PUBMED_SHORTEST_STEM = 4
_LONGEST_WORD = 200
_MOST_WILDCARDS = 6


def ovid_spellings(scope: Scope, term: Term) -> list[str]:
    """A term's words, with `*`, `?` and `#` for all of Ovid's ways to truncate."""
    spellings: list[str] = []
    if re.search(r"\w: \w", term.text):
        scope.warn(f"in {term.text!r}, the colon was read as Ovid's old truncation sign")
    # A question mark that stands alone is punctuation.
    for written in filter(lambda word: word != "?", _OVID_WORD.findall(_folded(scope, term))):
        spelling = _LIMITED_TRUNCATION.sub(lambda limit: "?" * int(limit[1]), written)
        spelling = re.sub(r"[*$:]+", "*", spelling)
        if not spelling.strip("*?#") and spellings:
            # In `hiv-$`, the hyphen is a space, and any word may follow it.
            continue
        if spelling.startswith("*") or not spelling.strip("?#"):
            raise scope.error("a word cannot start with a truncation sign", term.column)
        spellings.append(spelling)
    return _checked(scope, term, spellings)


def pubmed_spellings(scope: Scope, term: Term) -> list[str]:
    """A term's words. To PubMed, `*` is a space unless four characters of the term come before it."""
    text = _folded(scope, term)
    if "*" in text[:_PUBMED_SHORTEST_STEM]:
        scope.warn(f"in {term.text!r}, * is read as a space: PubMed needs four characters before it")
        text = text[:_PUBMED_SHORTEST_STEM].replace("*", " ") + text[_PUBMED_SHORTEST_STEM:]
    if re.search(r"\w[$?#]", text):
        scope.warn(f"in {term.text!r}, $, ? and # are read as spaces: PubMed's only wildcard is *")
    spellings = (re.sub(r"\*+", "*", written).lstrip("*") for written in _PUBMED_WORD.findall(text))
    return _checked(scope, term, list(filter(None, spellings)))


def _folded(scope: Scope, term: Term) -> str:
    text, mended = _DETACHED_TRUNCATION.subn("", POSSESSIVE.sub("", fold(term.text)))
    if mended:
        scope.warn(f"in {term.text!r}, the truncation sign was joined to the word before it")
    return text


def _checked(scope: Scope, term: Term, spellings: list[str]) -> list[str]:
    if not spellings:
        raise scope.error(f"{term.text!r} has no letter or digit to search for", term.column)
    for spelling in spellings:
        if len(spelling) > _LONGEST_WORD or len(re.findall(r"[*?#]+", spelling)) > _MOST_WILDCARDS:
            limits = f"{_LONGEST_WORD} characters and {_MOST_WILDCARDS} wildcards"
            raise scope.error(f"a word may have at most {limits}", term.column)
    return spellings


def words_part(fields: frozenset[Words], spellings: list[str]) -> Part:
    # `women?s` is how Ovid's users allow for "women's", which is indexed as "women".
    forms = [any_of([Word(spelling), Word(_WILD_APOSTROPHE.sub("", spelling))]) for spelling in spellings]
    return pattern_part(
        fields, forms[0] if len(forms) == 1 else Near(tuple(forms)), f'"{" ".join(spellings)}"'
    )


def pattern_part(fields: frozenset[Words], pattern: Pattern, wording: str) -> Part:
    if fields >= MULTI_PURPOSE:
        place, needs = "any field" if fields == ALL_FIELDS else "text and subject words", {Words.ABSTRACT}
    else:
        place = "/".join(_FIELD_NAMES.get(f, f) for f in Words if f in fields)
        needs = _MAY_BE_LACKING & fields
    return Part(Text(fields, pattern), wording, frozenset(needs), place)


def value_part(field: Values, spellings: list[str]) -> Part:
    value = " ".join(spellings)
    forms = [value]
    if field is Values.JOURNAL:
        # NLM keeps a title's "The", and often writes & where searchers write "and".
        titles = (title := value.removeprefix("the "), title.replace(" and ", " "))
        forms = [article + title for title in titles for article in ("", "the ")]
    reading = f'{field.name.lower().replace("_", " ")} is "{value}"'
    return Part(
        disjunction(Value(field, Word(form)) for form in forms), reading, frozenset({field.partition(".")[0]})
    )


def near(scope: Scope, left: Part, right: Part, distance: int | None, column: int) -> Part:
    """Ovid's `adj` is next to and in order; `adjN` is in either order with fewer than N words between."""
    sides = [_patterns_by_fields(scope, side.node, column) for side in (left, right)]
    node = disjunction(
        Text(left_fields & right_fields, Near((first, second), (distance or 1) - 1, ordered=distance is None))
        for left_fields, first in sides[0].items()
        for right_fields, second in sides[1].items()
        if left_fields & right_fields
    )
    if not node.size:
        raise scope.error("the two sides of adj are searched in different fields", column)
    if conditions := [side.node for side in (left, right) if not _is_plain(side.node)]:
        scope.warn("beside adj, a group with AND or NOT must hold as a whole, with any one of its words near")
        node = conjunction([node, *conditions])
    relation = "directly before" if distance is None else f"within {distance} words of"
    wording, place = joined(relation, (left, right))
    return Part(node, f"({wording})", left.needs | right.needs, place)


def _patterns_by_fields(scope: Scope, node: Node, column: int) -> dict[frozenset[Words], Pattern]:
    found: dict[frozenset[Words], list[Pattern]] = defaultdict(list)
    pending = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, Text):
            found[part.fields].append(part.pattern)
        elif isinstance(part, Or | And) and part.operands:
            pending += (o for o in reversed(part.operands) if isinstance(part, Or) or not isinstance(o, Not))
        else:
            raise scope.error("adj joins only words and phrases, not headings or dates", column)
    return {fields: any_of(patterns) for fields, patterns in found.items()}


def _is_plain(node: Node) -> bool:
    return all(isinstance(part, Text) for part in (node.operands if isinstance(node, Or) else (node,)))
