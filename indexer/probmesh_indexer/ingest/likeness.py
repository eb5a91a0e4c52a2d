"""Whether two records are of one study. In doubt they are not, since a duplicate costs less than a loss."""

from itertools import product

from rapidfuzz import fuzz

from probmesh.words import words
from probmesh_indexer.citation import Citation

# How alike titles are, in per cent: a corrected one and its original, and those of two databases.
_CORRECTED, _RESPELLED = 80, 90


def is_same_study(one: Citation, other: Citation) -> bool:
    """For records that share an identifier or a DOI. All the abstracts of a conference may share one DOI."""
    pairs = list(product(_titles(one), _titles(other)))
    if not pairs:
        return True
    if not (one.doi and other.doi):
        return max(fuzz.ratio(*pair) for pair in pairs) >= _CORRECTED
    if one.doi.lower() != other.doi.lower():
        return any(ours == theirs for ours, theirs in pairs)
    # At 100, one title has all the words of the other.
    likeness = max(fuzz.token_set_ratio(*pair) for pair in pairs)
    first_pages = {citation.first_page.lower() for citation in (one, other) if citation.pages}
    return likeness >= (_RESPELLED if len(first_pages) < 2 else 100)


def _titles(citation: Citation) -> list[str]:
    titles = filter(None, (citation.title, citation.original_title))
    return [" ".join(words(title[:1000])) for title in titles]
