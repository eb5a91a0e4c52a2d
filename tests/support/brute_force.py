"""Classic Boolean search by brute force, straight from citations.

It shares the parser with the product, and none of the rewrites, the index or the Query DSL.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import pairwise, permutations

from probmesh.index.fields import Values, Words
from probmesh.logic import nodes
from probmesh.logic.patterns import AnyOf, Word
from probmesh.strategy.tree import Operator
from probmesh.vocabulary.qualifiers import QUALIFIERS
from probmesh.words import words


def texts(citation, field, vocabulary):
    c = citation
    names = [vocabulary.name(h.id) if h.id in vocabulary else h.name for h in c.mesh]
    return {
        Words.TITLE: [c.title],
        Words.ABSTRACT: [c.abstract, *c.other_abstracts],
        Words.ORIGINAL_TITLE: [c.original_title],
        Words.KEYWORDS: c.keywords,
        Words.SUBSTANCES: [*c.substances, *c.supplementary_concepts],
        Words.HEADINGS: names,
        Words.SUBHEADINGS: [
            QUALIFIERS[q.id].name for h in c.mesh for q in h.qualifiers or () if q.id in QUALIFIERS
        ],
        Words.PUBLICATION_TYPES: c.publication_types,
        Words.AUTHORS: [*c.authors, *c.investigators],
        Words.AFFILIATIONS: c.affiliations,
        Words.JOURNAL: [c.journal, c.journal_abbreviation, c.journal_id, *c.issns],
        Words.COMMENTS: [re.sub("(?=[A-Z])", " ", link.type) + " " + link.source for link in c.comments],
        Words.IDENTIFIERS: [c.pmid, c.doi, *c.accession_numbers, *c.registry_numbers, *c.grants],
    }[field]


def spans(pattern, positions):
    """Every (first, last) stretch of words that matches, given each word's positions in one text."""
    if isinstance(pattern, Word):
        return {(position, position) for position in positions(pattern)}
    found = [spans(part, positions) for part in pattern.parts]
    if isinstance(pattern, AnyOf):
        return set().union(*found)
    result = set()
    for order in [found] if pattern.ordered else permutations(found):
        chains = [[span] for span in order[0]]
        for options in order[1:]:
            chains = [
                [*chain, span]
                for chain in chains
                for span in options
                if 0 < span[0] - chain[-1][1] <= pattern.gaps + 1
            ]
        for chain in chains:
            if sum(later[0] - earlier[1] - 1 for earlier, later in pairwise(chain)) <= pattern.gaps:
                result.add((chain[0][0], chain[-1][1]))
    return result


class BruteForce:
    def __init__(self, citations, vocabulary):
        self.citations = {citation.id: citation for citation in citations}
        self.everything = frozenset(self.citations)
        self.vocabulary = vocabulary
        self.postings = cache(self._postings)
        self.occurrences = cache(self._occurrences)
        self.assigned = defaultdict(set)
        for citation in citations:
            for name in citation.publication_types:
                self.assigned[vocabulary.find_publication_type(name), False, ""].add(citation.id)
            for heading in citation.mesh:
                starred = [
                    ("", heading.is_major),
                    *((q.id, heading.major or q.major) for q in heading.qualifiers or ()),
                ]
                for qualifier, major in starred:
                    self.assigned[heading.id, False, qualifier].add(citation.id)
                    self.assigned[heading.id, bool(major), qualifier].add(citation.id)
                    self.assigned[qualifier].add(citation.id)

    def hits(self, strategy):
        lines = {line.number: line.part for line in strategy.lines}

        @cache
        def of_line(number, negated):
            return of_part(lines[number], negated)

        def of_part(part, negated):
            if part.line is not None:
                return of_line(part.line, negated) | self._unrecorded(part, negated)
            if part.operator is None:
                return self._of_node(part.node, negated)
            if part.operator is Operator.NOT:
                *kept, removed = part.operands[:1] + ((part.operands[1:],) if len(part.operands) > 1 else ())
                start, removed = (
                    (of_part(kept[0], negated), removed) if kept else (self.everything, [removed])
                )
                return start.difference(*(of_part(operand, not negated) for operand in removed))
            first, *others = (of_part(operand, negated) for operand in part.operands)
            return first.intersection(*others) if part.operator is Operator.AND else first.union(*others)

        return of_line(strategy.lines[-1].number, False)

    def _unrecorded(self, reference, negated):
        """A line of dates alone becomes a limit where another line ANDs it."""
        return self._of_node(reference.node, negated) if "not recorded" in reference.wording else frozenset()

    def _where(self, condition):
        return frozenset(key for key, citation in self.citations.items() if condition(citation))

    def _of_node(self, node, negated):
        match node:
            case nodes.Terms():
                bits = bin(node.headings)[:1:-1]
                headings = (
                    h for h, bit in zip(self.vocabulary.ids_by_breadth, bits, strict=False) if bit == "1"
                )
                return frozenset().union(*(self.assigned.get((h, *node.aspect), ()) for h in headings))
            case nodes.StoredKey():
                return frozenset(self.assigned.get(node.key, ()))
            case nodes.Text():
                return frozenset().union(*(self._in_text(field, node.pattern) for field in node.fields))
            case nodes.Value():
                matches = re.compile(node.value.regexp).fullmatch
                return self._where(
                    lambda c: any(matches(" ".join(words(v))) for v in self._values(c, node.field))
                )
            case nodes.Period():
                first, last = str(node.first), str(node.last)
                return self._where(
                    lambda c: (d := getattr(c, node.field)) and first <= (d + "-01-01")[:10] <= last
                )
            case nodes.Has():
                return self._where(
                    lambda c: getattr(c, node.field) or (node.field == "abstract" and c.other_abstracts)
                )
            case nodes.Unrecorded():
                return frozenset() if negated else self._where(lambda c: not getattr(c, node.field))
            case nodes.Not():
                return self.everything - self._of_node(node.operand, not negated)
            case nodes.And():
                return self.everything.intersection(*(self._of_node(o, negated) for o in node.operands))
        return frozenset().union(*(self._of_node(operand, negated) for operand in node.operands))

    def _values(self, citation, field):
        if field is Values.ORIGIN:
            return ["supplied" if citation.mesh else "predicted"]
        name = field.partition(".")[0]
        values = (
            texts(citation, Words(name), self.vocabulary) if name in list(Words) else getattr(citation, name)
        )
        return [values] if isinstance(values, str) else values

    def _postings(self, field):
        postings = defaultdict(lambda: defaultdict(list))
        for key, citation in self.citations.items():
            for number, text in enumerate(texts(citation, field, self.vocabulary)):
                for position, word in enumerate(words(text)):
                    postings[word][key, number].append(position)
        return postings

    def _occurrences(self, field, word):
        postings, found = self.postings(field), defaultdict(list)
        wildcards = {"*": ".*", "?": ".?", "#": "."}
        matches = re.compile("".join(wildcards.get(sign, sign) for sign in word.spelling)).fullmatch
        for spelling in [word.spelling] if word.spelling.isalnum() else filter(matches, postings):
            for text, positions in postings.get(spelling, {}).items():
                found[text] += positions
        return dict(found)

    def _candidates(self, field, pattern):
        if isinstance(pattern, Word):
            return set(self.occurrences(field, pattern))
        first, *others = (self._candidates(field, part) for part in pattern.parts)
        return first.union(*others) if isinstance(pattern, AnyOf) else first.intersection(*others)

    def _in_text(self, field, pattern):
        return {
            text[0]
            for text in self._candidates(field, pattern)
            if spans(pattern, lambda word, text=text: self.occurrences(field, word).get(text, ()))
        }
