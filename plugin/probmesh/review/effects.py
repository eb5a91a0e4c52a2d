"""What answers do to a citation's term fields."""

from collections.abc import Mapping
from typing import Any

from probmesh.index import fields
from probmesh.index.features import features_of, stored_probabilities, subheading_names
from probmesh.index.fields import Words
from probmesh.index.terms import PLAIN, Term, parse_key
from probmesh.review.answers import Verdict, implies
from probmesh.vocabulary import Vocabulary

TERM_FIELDS = (fields.ODDS, fields.BINARY, Words.HEADINGS.value, Words.SUBHEADINGS.value)


def answered(probabilities: Mapping[Term, float], term: Term, verdict: str) -> dict[Term, float]:
    """A yes makes the term and all that it implies certain. A no removes it, and all that implies it."""
    if verdict == Verdict.NO:
        return {other: p for other, p in probabilities.items() if not implies(other, term)}
    certain = term[1].implied if verdict == Verdict.YES else ()
    return {**probabilities, **{(term[0], aspect): 1.0 for aspect in certain}}


class Effects:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._features = vocabulary, features_of(vocabulary)

    def reviewed(self, part: Mapping[str, Any], verdicts: Mapping[str, str]) -> dict[str, Any]:
        """The same fields under these verdicts, in place of any that they were under before."""
        plain = part.get(fields.REVIEW, {}).get("before", part)
        before = {name: plain[name] for name in TERM_FIELDS if name in plain}
        rest = {name: value for name, value in part.items() if name not in (*TERM_FIELDS, fields.REVIEW)}
        if not verdicts:
            return rest | before
        after = {name: value for name, value in self._term_fields(before, verdicts).items() if value}
        return rest | after | {fields.REVIEW: {"answers": dict(verdicts), "before": before}}

    def _term_fields(self, before: Mapping[str, Any], verdicts: Mapping[str, str]) -> dict[str, Any]:
        old_odds, vocabulary = before.get(fields.ODDS, {}), self._vocabulary
        probabilities = old = stored_probabilities(old_odds)
        binary = old_binary = dict.fromkeys(filter(None, map(parse_key, before.get(fields.BINARY, ()))), 1.0)
        for key, verdict in verdicts.items():
            if term := parse_key(key):
                probabilities, binary = (answered(own, term, verdict) for own in (probabilities, binary))
        # The others keep their values to the bit, which a second rounding would not.
        changed = {
            key for term, _ in old.items() ^ probabilities.items() for key in self._features.keys(*term)
        }
        odds = self._features.odds(probabilities)

        def names(terms: set[Term]) -> set[str]:
            return {
                vocabulary.name(h) for h, a in terms if a == PLAIN and not vocabulary.is_publication_type(h)
            }

        headings = set(before.get(Words.HEADINGS, ())) - names(old_binary.keys() - binary.keys())
        return {
            fields.ODDS: {
                key: value if key in changed else old_odds.get(key, value) for key, value in odds.items()
            },
            fields.BINARY: self._features.binary(binary),
            Words.HEADINGS.value: sorted(headings | names(binary.keys() - old_binary.keys())),
            Words.SUBHEADINGS.value: subheading_names(binary),
        }
