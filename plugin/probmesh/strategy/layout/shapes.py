"""What a line looks like before it is parsed."""

import re

OPERATOR = r"(?:and|or|not|adj\d*)"
_SUFFIX = r"\. ?[a-z]{2}(?: ?[,.] ?[a-z]{2})*+ ?\.?"
_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_OR_BRACKETED = re.compile(r'"[^"]*"|\[[^][]*\]')
_STARTS_WITH_OPERATOR = re.compile(rf"{OPERATOR}(?=[\s(\"#]|$)(?!\s*/)", re.I)
_ENDS_WITH_OPERATOR = re.compile(rf"(?:(?:^|[\s)\]/]|\.[a-z]{{2}}\.){OPERATOR}|(?:^|\s)exp|[,(])$", re.I)
_CLOSED = re.compile(rf"(?:[])/\"]|/[a-z]{{2}}(?:, ?[a-z]{{2}})*+|{_SUFFIX})$", re.I)
_REFERENCES = re.compile(rf"(?:[\s\d#(),/-]|\b{OPERATOR}\b)+", re.I)
_GLUED_OPERATOR = re.compile(r"(?<=[\d) ])(and|or|not)(?=[\d#( ])", re.I)
_COMMAND = re.compile(r"(?:limit #?\d+ to|remove duplicates from)\b", re.I)
_SEARCH_SYNTAX = re.compile(
    rf"\w[*$]|[\w\")]/(?:[a-z]{{2}})?(?:$|[\s),])|[\w*$?\")]{_SUFFIX}(?:$|[\s)])"
    r"|[^\s[] ?\[[^][]+\]|\badj\d*\b"
    rf"|(?-i:\b(?:AND|OR|NOT)\b)|^exp\s|^\(?#?\d+ {OPERATOR} |\b{OPERATOR} \(?#?\d+\)?$|^(?:or|and) ?/",
    re.I,
)
_TAIL = 80


def without_quoted(text: str) -> str:
    """The text with quoted parts blanked out, and every column where it was."""
    return _QUOTED.sub(lambda quoted: f'"{"_" * (len(quoted[0]) - 2)}"', text)


def starts_with_operator(line: str) -> bool:
    return bool(_STARTS_WITH_OPERATOR.match(line))


def ends_with_operator(line: str) -> bool:
    return bool(_ENDS_WITH_OPERATOR.search(line[-_TAIL:]))


def has_open_group(text: str) -> bool:
    bare = _QUOTED_OR_BRACKETED.sub("", text)
    return '"' in bare or "[" in bare or bare.count("(") > bare.count(")")


def ends_in_field(line: str) -> bool:
    """Whether the line ends as a finished term does, rather than in a word that more words could follow."""
    return bool(_CLOSED.search(line[-_TAIL:]))


def is_combination(line: str) -> bool:
    """Whether the line only combines or limits other lines."""
    return bool(_COMMAND.match(line) or (_REFERENCES.fullmatch(line) and re.search(r"\d", line)))


def tidied(line: str) -> str:
    """The line with single spaces and no full stop at its end, and `#1AND#2` as `#1 AND #2`."""
    line = re.sub(r"(?<=[])])[.;]$", "", line)
    spaced = _GLUED_OPERATOR.sub(r" \1 ", line.rstrip(".;"))
    return (
        " ".join(spaced.split())
        if _REFERENCES.fullmatch(spaced) and re.search(r"\d", spaced)
        else " ".join(line.split())
    )


def has_search_syntax(line: str) -> bool:
    return is_combination(line) or bool(_SEARCH_SYNTAX.search(line))
