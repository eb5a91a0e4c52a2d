"""The term keys that a citation's own indexing makes true, for training and for evaluation."""

import sys
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from probmesh.vocabulary import Vocabulary
from probmesh_indexer.citation import Citation


class Form(StrEnum):
    HEADING = "headings"
    PAIR = "pairs"
    MAJOR = "major headings"
    MAJOR_PAIR = "major pairs"
    DESIGN = "study designs"


@dataclass(frozen=True, slots=True)
class Truth:
    """A term that is absent is false only if its form is one of `forms`, those that the source recorded."""

    terms: frozenset[str]
    forms: frozenset[Form]


def form_of(key: str, vocabulary: Vocabulary) -> Form:
    if key.startswith("*"):
        return Form.MAJOR_PAIR if "/" in key else Form.MAJOR
    if "/" in key:
        return Form.PAIR
    return Form.DESIGN if vocabulary.is_study_design(key) else Form.HEADING


def form_of_stored(key: str, vocabulary: Vocabulary) -> Form:
    """A subtree has its root's form, and a subheading on any heading that of a pair."""
    return Form.PAIR if key.startswith("Q") else form_of(key.replace("+", ""), vocabulary)


def truth_of(citation: Citation, vocabulary: Vocabulary) -> Truth:
    mesh = citation.mesh
    knows_pairs = all(heading.qualifiers is not None for heading in mesh)
    stars = [star for heading in mesh for star in heading.stars]
    # Every indexed citation has a major topic, so a record with no star has lost them.
    knows_majors = None not in stars and any(stars)
    recorded = {
        Form.HEADING: True,
        Form.PAIR: knows_pairs,
        Form.MAJOR: knows_majors,
        Form.MAJOR_PAIR: knows_pairs and knows_majors,
        Form.DESIGN: bool(citation.publication_types),
    }
    terms = _designs(citation, vocabulary) | {aspect.key(h.id) for h in mesh if h.id for aspect in h.aspects}
    forms = frozenset(form for form, known in recorded.items() if known)
    return Truth(frozenset(sys.intern(key) for key in terms if form_of(key, vocabulary) in forms), forms)


def _designs(citation: Citation, vocabulary: Vocabulary) -> set[str]:
    """Only the most specific, as NLM gives them today; it used to add Clinical Trial to every trial."""
    designs = {design for name in citation.publication_types if (design := _design(name, vocabulary))}
    return designs.difference(*map(vocabulary.ancestors, designs))


@lru_cache(maxsize=1024)
def _design(name: str, vocabulary: Vocabulary) -> str | None:
    found = vocabulary.find_publication_type(name)
    return found if found and vocabulary.is_study_design(found) else None
