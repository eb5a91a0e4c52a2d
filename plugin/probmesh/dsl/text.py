"""Text patterns as queries that find every match, however many words share a prefix."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, permutations

from probmesh.dsl.clauses import Query
from probmesh.engine.flavours import Flavour
from probmesh.index import fields
from probmesh.index.fields import Words
from probmesh.logic.patterns import AnyOf, Near, Pattern, Word, alternatives, words_in

_ALWAYS = {"not_overlapping": {"match": {"query": "probmeshnosuchword"}}}


class TextQueries:
    def __init__(self, flavour: Flavour) -> None:
        self._flavour = flavour

    def fields(self, wanted: frozenset[Words]) -> Sequence[str]:
        """The wanted fields, with a combined field in place of its parts where all of them are wanted."""
        for combined, parts in fields.COMBINED.items():
            if parts <= wanted:
                wanted = wanted - parts | {combined}
        return sorted(map(str, wanted))

    def any_of(self, field: str, patterns: Iterable[Pattern]) -> list[Query]:
        """Clauses, any of which may match. Single words share one, since the engine allows only 1,024."""
        terms: dict[str, list[str]] = defaultdict(list)
        clauses: list[Query] = []
        for pattern in dict.fromkeys(chain.from_iterable(map(alternatives, patterns))):
            if not isinstance(pattern, Word):
                clauses.append({"intervals": {field: self._rule(field, pattern)}})
                continue
            target, word = self._located(field, pattern)
            if word.is_literal:
                terms[target].append(word.spelling)
            else:
                clauses.append({"regexp": {target: word.regexp}})
        return [*({"terms": {target: spellings}} for target, spellings in terms.items()), *clauses]

    def _rule(self, field: str, pattern: Pattern) -> Query:
        match pattern:
            case Word():
                return self._word_rule(field, pattern)
            case AnyOf():
                return {"any_of": {"intervals": list(self._alternatives(field, pattern))}}
            case Near():
                rules = [self._rule(field, part) for part in pattern.parts]
                if pattern.ordered or len(rules) > 2 or not _may_overlap(pattern):
                    return self._all_of(rules, pattern.gaps, pattern.ordered)
                # Unordered, the engine would let one word satisfy both sides.
                orders = [self._all_of(list(order), pattern.gaps, True) for order in permutations(rules)]
                return {"any_of": {"intervals": orders}}

    def _word_rule(self, field: str, word: Word) -> Query:
        target, located = self._located(field, word)
        options = {} if target == field else {"use_field": target}
        if located.is_literal:
            return {"match": {"query": located.spelling, **options}}
        return {"regexp": self._flavour.regexp_rule(located.regexp) | options}

    def _located(self, field: str, word: Word) -> tuple[str, Word]:
        """Where to look, and what for. In the subfield of prefixes, `stem*` is the one term `stem`."""
        start = word.spelling.removesuffix("*")
        is_prefix = start != word.spelling and "*" not in start and len(start) <= fields.LONGEST_PREFIX
        if is_prefix and field not in fields.WITHOUT_PREFIXES:
            return f"{field}.{fields.PREFIXES}", Word(start)
        return field, word

    def _alternatives(self, field: str, pattern: AnyOf) -> Iterator[Query]:
        """Lucene multiplies out the phrases on the two sides of a proximity, lest a short one hide a longer.

        Phrases of one length cannot, so they go in a group behind a filter, which Lucene leaves whole.
        """
        by_length: dict[int | None, list[Query]] = defaultdict(list)
        for part in pattern.parts:
            by_length[_length(part)].append(self._rule(field, part))
        for length, rules in by_length.items():
            if length in (None, 1) or len(rules) == 1:
                yield from rules
            else:
                yield {"any_of": {"intervals": rules, "filter": _ALWAYS}}

    def _all_of(self, rules: list[Query], gaps: int, ordered: bool) -> Query:
        return {"all_of": {"intervals": rules, "max_gaps": gaps, **self._flavour.word_order(ordered)}}


def _length(pattern: Pattern) -> int | None:
    """The number of words in every match, if that is fixed."""
    if isinstance(pattern, Word):
        return 1
    lengths = list(map(_length, pattern.parts))
    if isinstance(pattern, AnyOf):
        return lengths[0] if len(set(lengths)) == 1 else None
    return None if pattern.gaps or None in lengths else sum(filter(None, lengths))


def _may_overlap(near: Near) -> bool:
    """Whether two parts could take the same word, or one could fall between the words of another."""
    sides = [words_in(part) for part in near.parts]
    same_word = any(
        a.may_match_same_word(b) for left, right in combinations(sides, 2) for a in left for b in right
    )
    return same_word or any(map(_has_gaps, near.parts))


def _has_gaps(pattern: Pattern) -> bool:
    if isinstance(pattern, Word):
        return False
    return (isinstance(pattern, Near) and pattern.gaps > 0) or any(map(_has_gaps, pattern.parts))
