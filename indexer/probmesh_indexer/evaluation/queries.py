"""MeSH-only strategies, scored in NumPy as the engine would score them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from probmesh.errors import InputError, StrategyError
from probmesh.files import read_text
from probmesh.logic.formula import Formula, formula_of
from probmesh.logic.nodes import Node, Not
from probmesh.strategy.reading import read_strategy
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.labelled.truth import Form, form_of_stored


@dataclass(frozen=True, slots=True)
class _Line:
    name: str
    strategy: str


@dataclass(frozen=True, slots=True)
class Query:
    name: str
    formula: Formula
    keys: tuple[str, ...]
    forms: frozenset[Form]  # only a citation that recorded these can be judged

    def negated(self) -> "Query":
        return replace(self, formula=Formula(Not, (self.formula,)))


def read_query(name: str, strategy: str, vocabulary: Vocabulary) -> Query:
    formula = formula_of(read_strategy(strategy, vocabulary).node, vocabulary, _refuse_text)
    keys = formula.columns
    for heading in (key.lstrip("*+") for key in keys):
        if vocabulary.is_publication_type(heading) and not vocabulary.is_study_design(heading):
            raise StrategyError(f"it asks for {vocabulary.name(heading)}, a type that no model assigns")
    return Query(name, formula, keys, frozenset(form_of_stored(key, vocabulary) for key in keys))


def _refuse_text(node: Node, negated: bool) -> str:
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
