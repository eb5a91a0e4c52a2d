"""How names are compared."""

from probmesh.words import words


def name_key(name: str) -> str:
    """A name without its case, accents and punctuation."""
    return " ".join(words(name.replace("&", " and ")))
