"""Each term's probability for a citation, from whoever assigned its headings and from the model."""

from probmesh.index.fields import Origin
from probmesh.index.terms import MAJOR, PLAIN, Aspect, Term, parsed
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.citation import Heading
from probmesh_indexer.indexer import CEILING
from probmesh_indexer.ingest.merge import Entry

# The precision that NLM reports for its automated indexer.
AUTOMATED_WEIGHT = 0.76
BINARY_THRESHOLD = 0.5


def term_probabilities(entry: Entry, vocabulary: Vocabulary) -> tuple[dict[Term, float], set[Term]]:
    """The probability of each term, and the terms that binary search sees."""
    predicted = _with_implied(entry.predictions if entry.citation.terms is None else entry.citation.terms)
    supplied = _supplied(entry, vocabulary)
    if entry.origin is Origin.HUMAN:
        return _omitted(entry, predicted, vocabulary) | dict.fromkeys(supplied, 1.0), supplied
    probabilities = predicted | {t: 1 - (1 - AUTOMATED_WEIGHT) * (1 - predicted.get(t, 0)) for t in supplied}
    if entry.origin is Origin.AUTOMATED:
        return probabilities, supplied
    return probabilities, {term for term, p in probabilities.items() if p >= BINARY_THRESHOLD}


def _with_implied(given: dict[str, float]) -> dict[Term, float]:
    """A pair or a major topic implies its heading, should the indexer have left that out."""
    terms = parsed(given)
    implied: dict[Term, float] = {}
    for (heading, aspect), p in terms.items():
        for wider in aspect.implied:
            if (heading, wider) not in terms:
                implied[heading, wider] = max(p, implied.get((heading, wider), 0))
    return implied | terms


def _supplied(entry: Entry, vocabulary: Vocabulary) -> set[Term]:
    types = filter(None, map(vocabulary.find_publication_type, entry.citation.publication_types))
    if entry.headings_ignored:
        return {(kind, PLAIN) for kind in types if not vocabulary.is_study_design(kind)}
    assigned = {
        (heading.id, aspect) for heading in entry.citation.mesh if heading.id for aspect in heading.aspects
    }
    return assigned | {(kind, PLAIN) for kind in types}


def _omitted(entry: Entry, predicted: dict[Term, float], vocabulary: Vocabulary) -> dict[Term, float]:
    """The model's view of what the source of a person's headings did not record."""
    assigned = {heading.id: heading for heading in entry.citation.mesh}
    lacks_types, has_unknown_heading = not entry.citation.publication_types, entry.has_unknown_heading
    found: dict[Term, float] = {}
    for (identifier, aspect), p in predicted.items():
        if identifier in assigned:
            if _is_unrecorded(assigned[identifier], aspect):
                # The heading is now known to apply, so what was said of it becomes conditional on that.
                found[identifier, aspect] = min(CEILING, p / predicted[identifier, PLAIN])
        # A name that the vocabulary lacks may be the former name of any heading.
        elif lacks_types if vocabulary.is_publication_type(identifier) else has_unknown_heading:
            found[identifier, aspect] = p
    return found


def _is_unrecorded(heading: Heading, aspect: Aspect) -> bool:
    if aspect == MAJOR:
        return None in heading.stars
    if heading.qualifiers is None:
        return not aspect.major or heading.major is not False
    attached = [q for q in heading.qualifiers if q.id == aspect.qualifier]
    return aspect.major and any(None in (heading.major, q.major) for q in attached)
