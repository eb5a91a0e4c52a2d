"""MeSH-only strategies, scored in NumPy as the engine would score them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from probmesh.errors import InputError, StrategyError
from probmesh.files import read_text
from probmesh.logic.heading_sets import heading_sets
from probmesh.logic.nodes import And, Node, Not, Or, StoredKey, Terms
from probmesh.strategy.reading import read_strategy
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.arrays import Array
from probmesh_indexer.evaluation.truth import Form, form_of


@dataclass(frozen=True, slots=True)
class _Line:
    name: str
    strategy: str


@dataclass(frozen=True, slots=True)
class Formula:
    """An operator with its operands, which are formulas or keys of the index."""

    operator: type[And | Or | Not]
    operands: tuple["Formula | str", ...]

    def t_norm(self, columns: Mapping[str, Array], size: int) -> Array:
        product = np.ones(size)
        for operand in self.operands:
            values = columns[operand] if isinstance(operand, str) else operand.t_norm(columns, size)
            product *= values if self.operator is And else 1 - values
        return 1 - product if self.operator is Or else product

    def walk(self) -> Iterator["Formula | str"]:
        yield self
        for operand in self.operands:
            yield from [operand] if isinstance(operand, str) else operand.walk()

    def uses_of(self, operator: type[And | Or]) -> int:
        parts = (part for part in self.walk() if isinstance(part, Formula) and part.operator is operator)
        return sum(max(len(part.operands) - 1, 0) for part in parts)


@dataclass(frozen=True, slots=True)
class Query:
    name: str
    formula: Formula
    keys: tuple[str, ...]
    forms: frozenset[Form]  # only a citation that recorded these can be judged

    def negated(self) -> "Query":
        return replace(self, formula=Formula(Not, (self.formula,)))


def form_of_stored(key: str, vocabulary: Vocabulary) -> Form:
    """A subtree has its root's form, and a subheading on any heading that of a pair."""
    return Form.PAIR if key.startswith("Q") else form_of(key.replace("+", ""), vocabulary)


def read_query(name: str, strategy: str, vocabulary: Vocabulary) -> Query:
    formula = _formula(read_strategy(strategy, vocabulary).node, vocabulary)
    keys = tuple(sorted({part for part in formula.walk() if isinstance(part, str)}))
    for heading in (key.lstrip("*+") for key in keys):
        if vocabulary.is_publication_type(heading) and not vocabulary.is_study_design(heading):
            raise StrategyError(f"it asks for {vocabulary.name(heading)}, a type that no model assigns")
    return Query(name, formula, keys, frozenset(form_of_stored(key, vocabulary) for key in keys))


def _formula(node: Node, vocabulary: Vocabulary) -> Formula:
    match node:
        case Terms():
            return Formula(Or, tuple(heading_sets(vocabulary).keys(node)))
        case StoredKey():
            return Formula(Or, (node.key,))
        case And() | Or() | Not():
            return Formula(type(node), tuple(_formula(operand, vocabulary) for operand in node.operands))
    raise StrategyError("it searches more than MeSH terms")


def read_queries(paths: Iterable[Path], vocabulary: Vocabulary, warn: Callable[[str], object]) -> list[Query]:
    """From text files with a strategy each, or JSON Lines with a `name` and a `strategy` on each line."""
    queries = []
    for line in (line for path in paths for line in _lines(path)):
        try:
            queries.append(read_query(line.name, line.strategy, vocabulary))
        except StrategyError as error:
            warn(f"the strategy {line.name} is left out: {str(error).splitlines()[0]}")
    return queries


def _lines(path: Path) -> Sequence[_Line]:
    text = read_text(path)
    if not text.lstrip().startswith("{"):
        return [_Line(path.stem, text)]
    try:
        return msgspec.json.Decoder(_Line).decode_lines(text)
    except msgspec.DecodeError as error:
        raise InputError(
            f"{path}: each line must be a JSON object with a name and a strategy: {error}"
        ) from error
