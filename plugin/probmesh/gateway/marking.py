"""Finds an error in the text as it was pasted, which has line numbers, counts and breaks in it."""

import re
from typing import Any

from rapidfuzz import distance, fuzz

from probmesh.errors import StrategyError

_NEARBY = 30
_WORD_OR_SIGN = re.compile(r"\w+|\S")


def details_of(error: StrategyError, text: str) -> dict[str, Any]:
    found = _marked(error, text) if error.text else None
    return {
        **{name: getattr(error, name) for name in ("problem", "line", "advice", "suggestions")},
        "is_unknown_name": bool(error.unknown_name),
        # A browser counts in UTF-16.
        "span": found and [len(text[:end].encode("utf-16-le")) // 2 for end in found.span()],
    }


def _marked(error: StrategyError, text: str) -> re.Match[str] | None:
    start = _start(error, text)
    name = r"[\W_]+".join(re.findall(r"[^\W_]+", error.unknown_name))
    whole = re.compile(name, re.I).search(text, max(0, start - 1)) if name else None
    return whole or _WORD_OR_SIGN.search(text, start)


def _start(error: StrategyError, text: str) -> int:
    first = max(0, error.column - _NEARBY)
    nearby, column = error.text[first : error.column + _NEARBY], error.column - first
    # Another line may hold the same words, so a numbered line is looked for from its number on.
    numbered = re.search(rf"^[^\w\n]*{error.line}\b", text, re.M)
    offset = numbered.start() if numbered and nearby[:10] in text[numbered.start() :] else 0
    if not (found := fuzz.partial_ratio_alignment(nearby, text[offset:])):
        return offset
    window = text[offset:][found.dest_start : found.dest_end]
    for block in distance.Indel.opcodes(nearby, window):
        if block.src_start <= column < block.src_end:
            return (
                offset + found.dest_start + min(block.dest_start + column - block.src_start, block.dest_end)
            )
    return offset + found.dest_end - 1
