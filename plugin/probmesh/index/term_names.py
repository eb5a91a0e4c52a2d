"""Terms as people write them: `*Sepsis/drug therapy`."""

from probmesh.errors import InputError
from probmesh.index.terms import Aspect, Term, parse_key
from probmesh.vocabulary import Vocabulary
from probmesh.vocabulary.qualifiers import QUALIFIERS, find_qualifier


def term_name(term: Term, vocabulary: Vocabulary) -> str:
    heading, (major, qualifier) = term
    subheading = QUALIFIERS[qualifier].name if qualifier in QUALIFIERS else qualifier
    return Aspect(major, subheading).key(vocabulary.name(heading))


def term_named(text: str, vocabulary: Vocabulary) -> Term:
    """From its key, or from its heading's name or entry term."""
    written = text.strip().removeprefix("'")
    if term := parse_key(written.upper().replace(" ", "")):
        if term[0] in vocabulary and term[1].qualifier in ("", *QUALIFIERS):
            return term
        raise InputError(f"{vocabulary.label} has no term {text!r}")
    name, _, ending = written.rpartition("/")
    qualifier = find_qualifier(ending) if name else None
    found = vocabulary.find(name if qualifier else written)
    if len(found) != 1:
        raise InputError(
            f"{text!r} names {'several headings' if found else 'no heading'} of {vocabulary.label}"
        )
    return found[0], Aspect("*" in written, qualifier.id if qualifier else "")
