"""Keeps names such as `Sensitivity and Specificity` in one piece when they are not in quotes."""

import re

from probmesh.strategy.layout.shapes import without_quoted
from probmesh.strategy.statement import Syntax
from probmesh.vocabulary import Vocabulary
from probmesh.vocabulary.qualifiers import find_qualifier

_LONGEST_NAME = 120
_AFTER_HEADING = {
    Syntax.OVID: re.compile(r"/|\.(?:sh|fs|xs|pt)\b", re.I),
    Syntax.PUBMED: re.compile(r"/|\[ ?(?:mh|mesh|majr|sh|subheading|pt|publication type)", re.I),
}
# In PubMed an upper-case AND is always an operator.
_SPLITS = {
    Syntax.OVID: re.compile(r" (?:and|or|not) |\w ?\(\w|\w\)", re.I),
    Syntax.PUBMED: re.compile(r" (?:and|or|not|&) |\w ?\(\w|\w\)"),
}
_WORD_START = re.compile(r"(?<![^ (*])(?=\w)")
_NAMED_SUBHEADING = re.compile(r"(?<=/)[a-z]+(?: [a-z&]+){1,3}", re.I)
_AGE_GROUP_RANGE = re.compile(r"(?<=[a-z] )\((?:birth|\d+) (?:to|plus|and)[\w ]{1,20}\)", re.I)
_TIES = str.maketrans(" ()", "___")


def protect_names(text: str, syntax: Syntax, vocabulary: Vocabulary) -> str:
    """The text with `_` for the spaces and parentheses inside such names. Every column stays where it was."""
    bare = without_quoted(text)
    spans = [
        _heading_before(bare, end.start(), syntax, vocabulary)
        for end in _AFTER_HEADING[syntax].finditer(bare)
    ]
    spans += map(_subheading_at, _NAMED_SUBHEADING.finditer(bare))
    if text.lower().startswith("limit "):
        spans += (ages.span() for ages in _AGE_GROUP_RANGE.finditer(bare))
    characters = list(text)
    for start, end in filter(None, spans):
        characters[start:end] = text[start:end].translate(_TIES)
    return "".join(characters)


def _heading_before(text: str, end: int, syntax: Syntax, vocabulary: Vocabulary) -> tuple[int, int] | None:
    """The longest name that ends here and that the parser would otherwise split."""
    window = text[max(0, end - _LONGEST_NAME) : end]
    term = re.split(r'[]["/]|\.[a-z]{2}\b', window, flags=re.I)[-1]
    end -= len(term) - len(term := term.rstrip())
    for start in _WORD_START.finditer(term):
        name = term[start.start() :]
        if not _SPLITS[syntax].search(name):
            break
        is_whole = name.count("(") == name.count(")") and not re.match(r"(?:and|or|not|exp) ", name, re.I)
        if is_whole and (vocabulary.find(name) or find_qualifier(name)):
            return end - len(name), end
    return None


def _subheading_at(match: re.Match[str]) -> tuple[int, int] | None:
    words = match[0].split(" ")
    names = (" ".join(words[:count]) for count in range(len(words), 1, -1))
    return next(((match.start(), match.start() + len(name)) for name in names if find_qualifier(name)), None)
