"""What a word is. The engine's analyzer is generated from these tables, so Python and the engine agree."""

import re
import unicodedata

# MEDLINE long spelled out Greek letters, and strategies still do: "TNF-alpha" has to find "TNF-α".
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma sigma tau upsilon phi chi psi omega"
)
_SPELLINGS = {
    **{chr(ord("α") + offset): name for offset, name in enumerate(_GREEK_NAMES.split())},
    **{"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "ł": "l", "ı": "i", "þ": "th"},
}
_APOSTROPHES = "‘’ʼ´`"
_INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_DECOMPOSED_RANGES = (
    (0x00AA, 0x024F),  # Latin letters with accents, the micro sign, superscript digits
    (0x0300, 0x03F5),  # combining accents, Greek
    (0x1E00, 0x1EFF),  # more Latin letters with accents
    (0x2070, 0x2089),  # superscripts and subscripts
    (0x2126, 0x212B),  # the ohm, kelvin and angstrom signs
    (0xFB00, 0xFB06),  # ligatures, as text copied from a PDF has them
    (0xFF10, 0xFF5A),  # full-width digits and letters
)


def _foldings() -> dict[str, str]:
    table = dict.fromkeys(_APOSTROPHES, "'") | dict.fromkeys(_INVISIBLE, "")
    for first, last in _DECOMPOSED_RANGES:
        for character in map(chr, range(first, last + 1)):
            parts = unicodedata.normalize("NFKD", character).lower()
            plain = "".join(_SPELLINGS.get(part, part) for part in parts if not unicodedata.combining(part))
            if plain.isascii() and (plain.isalnum() or not plain):
                table.setdefault(character, plain)
    return table


FOLDINGS = _foldings()
_TRANSLATION = str.maketrans(FOLDINGS)

# A possessive "'s" is no word, so that "Crohn$ disease" finds "Crohn's disease".
ENGINE_SEPARATOR = r"'[sS](?![\p{L}\p{N}])|[^\p{L}\p{N}]"
POSSESSIVE = re.compile(r"'s(?![^\W_])")
_WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """Lower the case, drop accents and spell out Greek letters."""
    return text.translate(_TRANSLATION).lower()


def words(text: str) -> list[str]:
    """The words that the engine indexes for this text."""
    return _WORD.findall(POSSESSIVE.sub(" ", fold(text)))
