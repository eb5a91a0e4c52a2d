"""Tells Ovid from PubMed, and refuses by name what belongs to neither."""

import re

from probmesh.strategy.layout.shapes import without_quoted
from probmesh.strategy.meaning.pubmed_tags import is_known_tag
from probmesh.strategy.parsing.pubmed import tag_name
from probmesh.strategy.statement import Statement, Syntax

_BRACKETS = re.compile(r"\[[^][]*\]")
_AFTER_A_WORD = re.compile(r"(?<=[\w*$?\"')]) ?\[[^][]*\]")
_AT_THE_END = r"(?=$|\)| ?\[| ?(?:or|and|not)\b)"
_OVID_SLASH = rf"/(?:(?:[a-z]{{2}}(?:, ?[a-z]{{2}})*+)?\.?{_AT_THE_END}|(?= ))"
_OVID_SUFFIX = rf" ?\. ?[a-z]{{2}}(?:[,.] ?[a-z]{{2}}\b){{0,30}}+ ?\.?{_AT_THE_END}"
_OVID_FIELD = rf"(?<=[\w*$?#:+'\")])(?:{_OVID_SLASH}|{_OVID_SUFFIX})"
_OVID_ONLY = re.compile(rf"{_OVID_FIELD}|\badj\d*\b|(?:^|[ (])exp |^limit #?\d+ to |^remove duplicates", re.I)
_OVID_HABITS = re.compile(r"\w\$|^\(?\d+ (?:and|or|not) |^(?:or|and)/\d", re.I)

_UNSUPPORTED = [
    (re.compile(pattern), problem)
    for pattern, problem in (
        (
            r"\b(?:(?i:near|next)/?\d+|NEAR|NEXT|(?i:(?:[wn]|pre)/\d+|adj[/-]\d+))(?= )",
            "this proximity operator is not Ovid's or PubMed's",
        ),
        (r"(?i)\badj\d+[a-z]|[*$]adj\d*\b", "adj needs a space on each side"),
        (r"[*$], +[a-z]", "a comma does not join terms: write or"),
        (r"(?<=[])] )(?:Filters?|(?i:limited to))\b", "write filters and limits into the search itself"),
        (r"(?i)/ ?(?:exp|de|mj)\b(?<!/de)(?= *(?:$|\)|or|and|not))", "write an explosion as exp Heading/"),
        (
            r"(?i)(?<=[\w*'\")]):(?:ti|ab|kw)\b",
            "this field is written as in Embase.com or the Cochrane Library",
        ),
        (r"(?i)\bMeSH descriptor\b|\[mh [\"^]", "this is the Cochrane Library's syntax"),
        (r"\((?:MH|MM) \"|^(?:TI|AB|TX) [(\"]|^S\d+ (?:OR|AND|NOT) S\d", "this is EBSCO's syntax"),
        (r"\bTITLE-ABS|\bT[SI] ?= ?\(", "this is the syntax of Scopus or Web of Science"),
        (r"[{}]", "curly braces belong to neither Ovid nor PubMed"),
        (r"<[A-Za-z][\w ]*>", "a placeholder in angle brackets has to be written out"),
        (
            r"(?i)^from \d+ keep\b",
            "'from ... keep' picks records by their place in Ovid's own list, which is unknown",
        ),
        (
            r"(?i)(?:^\d+|[./]) use \w+",
            "'use' picks one of several databases, and an index is only one: remove it",
        ),
        (r"(?i)\bfreq ?=", "the frequency operator is not supported"),
        (
            r"(?:^|\s)(?:Filters?|Limits?|Field)(?: activated| applied)?:",
            "write filters and limits into the search itself",
        ),
    )
]


def detect_syntax(statements: list[Statement]) -> tuple[Syntax, bool]:
    """The strategy's syntax, and whether anything in it proves that."""
    texts = [without_quoted(statement.text) for statement in statements]
    tags = [tag_name(tag) for text in texts for tag in _AFTER_A_WORD.findall(text)]
    ovid_marks = sum(len(_OVID_ONLY.findall(_BRACKETS.sub("[]", text))) for text in texts)
    if ovid_marks > sum(map(is_known_tag, tags)):
        return Syntax.OVID, True
    if tags:
        return Syntax.PUBMED, True
    return Syntax.OVID if any(map(_OVID_HABITS.search, texts)) else Syntax.PUBMED, False


def refuse_foreign(statement: Statement, syntax: Syntax) -> None:
    """The parsers take any words for a phrase, so without this another syntax would quietly find nothing."""
    quoted = without_quoted(statement.text)
    bare = _BRACKETS.sub(lambda comment: f"[{'_' * (len(comment[0]) - 2)}]", quoted)
    for pattern, problem in _UNSUPPORTED:
        if found := pattern.search(bare):
            raise statement.error(problem, found.start())
    if syntax is Syntax.PUBMED:
        for found in _BRACKETS.finditer(statement.text):
            if quoted[found.start()] != "[" and is_known_tag(tag_name(found[0])):
                raise statement.error(
                    "this tag is inside quotation marks: is one of them astray?", found.start()
                )
        for found in _OVID_ONLY.finditer(bare):
            # Both have `asthma/dt`.
            if not re.fullmatch(r"/\w\w", found[0]):
                raise statement.error(
                    f"{found[0].strip()!r} is Ovid's syntax, in a PubMed strategy", found.start()
                )
        return
    if found := re.search(r"\|", bare):
        raise statement.error("Ovid has no |: write or", found.start())
    for found in _AFTER_A_WORD.finditer(quoted):
        follows_field = re.search(_OVID_FIELD + "$", bare[max(0, found.start() - 30) : found.start()], re.I)
        if not follows_field and (is_known_tag(tag_name(found[0])) or found[0].startswith("[")):
            raise statement.error(
                f"{found[0].strip()} is PubMed's syntax, in an Ovid strategy", found.start()
            )
