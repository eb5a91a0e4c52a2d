"""Why given citations score as they do, and where a strategy loses them."""

from collections.abc import Sequence

from probmesh.dsl.translator import Logic, Translator
from probmesh.logic.nodes import Node
from probmesh.search.results import LineVerdict, Loss, Verdict, rounded
from probmesh.search.snapshot import Snapshot
from probmesh.strategy.part import Part
from probmesh.strategy.reading import Strategy
from probmesh.strategy.tree import Operator

_LONGEST_QUOTE = 100


class Diagnosis:
    """Asks the engine itself, part by part, so that the answer cannot differ from the search's."""

    def __init__(
        self,
        snapshot: Snapshot,
        translator: Translator,
        strategy: Strategy,
        logic: Logic,
        identifiers: Sequence[str],
    ) -> None:
        self._snapshot = snapshot
        self._translator = translator
        self._lines = {line.number: line for line in strategy.lines}
        self._logic = logic
        self._identifiers = identifiers
        self._scores: dict[tuple[Node, Logic], dict[str, float]] = {}

    def probability(self, part: Part, identifier: str, logic: Logic | None = None) -> float:
        key = part.node, logic or self._logic
        if key not in self._scores:
            self._scores[key] = self._snapshot.scores(self._translator.query(*key), self._identifiers)
        return rounded(self._scores[key].get(identifier, 0))

    def verdicts(self, identifier: str) -> tuple[LineVerdict, ...]:
        """Each line's value, with those of its own terms that the citation has."""

        def verdict(part: Part) -> Verdict:
            probability = self.probability(part, identifier)
            return Verdict(
                part.reading,
                probability,
                bool(probability and self.probability(part, identifier, Logic.BINARY)),
            )

        verdicts = []
        for line in self._lines.values():
            terms = (verdict(leaf) for leaf in line.part.leaves() if leaf.line is None and line.part.operands)
            found = tuple(dict.fromkeys(term for term in terms if term.probability))
            verdicts.append(LineVerdict(line.number, line.text, verdict(line.part), found))
        return tuple(verdicts)

    def loss(self, identifier: str) -> Loss | None:
        """Follow a lost citation down from the last line to the part that it fails."""
        number = max(self._lines)
        part = self._lines[number].part
        if self.probability(part, identifier):
            return None
        while True:
            if part.line is not None:
                number, part = part.line, self._lines[part.line].part
            elif failed := self._failed_requirement(part, identifier):
                part = failed
            else:
                return Loss(number, self._reason(part, identifier))

    def _failed_requirement(self, part: Part, identifier: str) -> Part | None:
        required = part.operands if part.operator is Operator.AND else ()
        if part.operator is Operator.NOT:
            required = part.operands[:-1][:1]
        return next((operand for operand in required if not self.probability(operand, identifier)), None)

    def _reason(self, part: Part, identifier: str) -> str:
        if part.operator is Operator.NOT:
            excluding = max(
                part.operands[1:] or part.operands, key=lambda operand: self.probability(operand, identifier)
            )
            return f"NOT removes it, as it matches {_quoted(excluding)}"
        return f"it {'matches none of' if part.operator is Operator.OR else 'does not match'} {_quoted(part)}"


def _quoted(part: Part) -> str:
    if part.line is not None:
        return f"line {part.line}"
    return part.reading if len(part.reading) <= _LONGEST_QUOTE else part.reading[:_LONGEST_QUOTE] + "..."
