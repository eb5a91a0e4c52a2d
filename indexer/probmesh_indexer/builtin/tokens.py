"""A text as arrays of hashed words. Hashes are quick to compare, and keep all text out of a model."""

import re
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

import numpy as np
import Stemmer

from probmesh.words import words
from probmesh_indexer.arrays import Array

# A set of sentences is one 64-bit mask, so later sentences count as one.
LAST_SENTENCE = 63

_PREFIX_LENGTH = 5
_CODE_BYTES = 24
_STOP_WORDS = re.compile(
    "an|and|are|as|at|be|been|by|for|from|had|has|have|in|is|it|its|of|on|or|that|the|their|these|this|to"
    "|was|were|which|with"
)
_AMERICAN_SPELLINGS = (
    (re.compile(r"[ao]e(?=[a-z]{2})"), "e"),
    (re.compile(r"(?<=[a-z]{3})our"), "or"),
    (re.compile(r"(?<=[a-z]{3})is(?=(?:e|ed|es|ing|ation|ations)$)"), "iz"),
    (re.compile(r"(?<=[a-z][bt])re(?=s?$)"), "er"),
    (re.compile(r"sulph"), "sulf"),
)
_SENTENCE_END = re.compile(r"[.?!]\s+(?=[A-Z0-9])")
_ABBREVIATION = re.compile(r"\(([A-Za-z][A-Z][A-Za-z0-9]{0,6})[);,]")
_NUMBER = r"(?<![\d.])(\d{1,3})(?:\.\d{1,2})?"
_SPAN = rf"{_NUMBER}(?: ?(?:-|–|to|and) ?{_NUMBER})?"
_AGE = re.compile(
    rf"\bage[ds]?\b[^\d.]{{0,22}}{_SPAN}(?!\d|\.\d| ?(?:%|month|week|day))"
    rf"|{_SPAN}[- ]y(?:ea)?rs?[- ](?:old|of age)"
)


@dataclass(frozen=True, slots=True)
class Tokens:
    """The first four arrays have a value for each word. Sentence 0 is the title."""

    stems: Array
    spellings: Array
    prefixes: Array
    sentences: Array
    abbreviations: Array
    ages: tuple[int, ...]


def digest(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8).digest()


def hashes(joined_digests: bytes) -> Array:
    return np.frombuffer(joined_digests, "<u8")


@lru_cache(maxsize=1 << 17)
def _code(word: str) -> bytes:
    if _STOP_WORDS.fullmatch(word):
        return b""
    for british, american in _AMERICAN_SPELLINGS:
        word = british.sub(american, word)
    # A stemmer of its own for each new word is cheap, and one cannot be shared between threads.
    stem = Stemmer.Stemmer("english", 0).stemWord(word)
    return digest(stem) + digest(word.removesuffix("s")) + digest(stem[:_PREFIX_LENGTH])


def encode(passages: list[str]) -> tuple[Array, Array, Array, Array]:
    """For each word of these passages: its stem, spelling and prefix, and its passage's number."""
    codes = [b"".join(map(_code, words(passage))) for passage in passages]
    stems, spellings, prefixes = hashes(b"".join(codes)).reshape(-1, 3).T
    numbers = np.repeat(np.arange(len(codes)), [len(code) // _CODE_BYTES for code in codes])
    return stems, spellings, prefixes, numbers


def tokenize(title: str, abstract: str) -> Tokens:
    stems, spellings, prefixes, sentences = encode([title, *_SENTENCE_END.split(abstract)])
    abbreviations = encode([" ".join(_ABBREVIATION.findall(abstract))])[0]
    sentences = np.minimum(sentences, LAST_SENTENCE).astype(np.uint8)
    return Tokens(stems, spellings, prefixes, sentences, abbreviations, _ages(f"{title} {abstract}".lower()))


def _ages(text: str) -> tuple[int, ...]:
    """The ages in years that a text gives, in order. They decide headings such as Middle Aged."""
    if not any(cue in text for cue in (" age", "(age", "-old", " old")):
        return ()
    numbers = {int(number) for match in _AGE.findall(text) for number in match if number}
    return tuple(sorted(number for number in numbers if number <= 110))
