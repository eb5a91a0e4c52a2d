"""Undoes what word processors, PDFs and web pages do to plain text."""

import re
import unicodedata

_REPLACEMENTS = {
    '"': "“”„‟″«»＂",
    "'": "‘’‚‛′",
    "-": "‐‑‒–—―−﹣－",
    "*": "∗＊⁎",
    "(": "（",
    ")": "）",
    "[": "［",
    "]": "］",
    "": "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff",
    " ": "˜•\uf0b7",
}
_TRANSLATION = str.maketrans({odd: plain for plain, odds in _REPLACEMENTS.items() for odd in odds})
_ODD_SPACE = re.compile(r"[^\S \t]|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_HYPHENATED = re.compile("\u00ad\\s+")
_SPACE_RUN = re.compile(r"[ \t]{3,}")


def plain_lines(text: str) -> list[str]:
    """The lines that have any content. A run of spaces shrinks to two, or to a tab if it has one."""
    plain = _HYPHENATED.sub("", unicodedata.normalize("NFC", text)).translate(_TRANSLATION).replace("''", '"')
    lines = (_ODD_SPACE.sub(" ", line).strip() for line in plain.splitlines())
    return [_SPACE_RUN.sub(lambda run: "\t" if "\t" in run[0] else "  ", line) for line in lines if line]
