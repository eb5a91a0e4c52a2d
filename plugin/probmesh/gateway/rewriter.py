"""Replaces `mesh` queries, and queries on the virtual field, with plain Query DSL."""

from collections.abc import Callable
from datetime import date
from functools import cache, lru_cache, partial
from itertools import count
from typing import Annotated, Any

import msgspec

from probmesh.dsl.clauses import Query
from probmesh.dsl.translator import Logic, Translator
from probmesh.engine.connection import Connection
from probmesh.errors import InputError
from probmesh.gateway import virtual_field
from probmesh.gateway.places import AGGREGATION, QUERY, REQUEST, walk
from probmesh.gateway.targets import FIELD_NAMES, MESH, Target, indices_of_snapshot, look_up, named_indices
from probmesh.index import fields
from probmesh.index.fields import Words
from probmesh.logic.nodes import Node
from probmesh.strategy.reading import Strategy
from probmesh.strategy.statement import Syntax

Body = dict[str, Any]
Descend = Callable[[Body], Body]

# Each takes some milliseconds, and the engine allows about as many clauses.
_MOST_STRATEGIES = 1024


class _MeshQuery(msgspec.Struct, forbid_unknown_fields=True):
    query: str
    min_probability: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    logic: Logic = Logic.PROBABILISTIC
    syntax: Syntax | None = None
    ignore_unknown: bool = False
    boost: Annotated[float, msgspec.Meta(ge=0)] = 1
    name: str | None = msgspec.field(default=None, name="_name")


def understood(translator: Translator, text: str, syntax: Syntax | None, ignore_unknown: bool) -> Strategy:
    """Discover and the page send a strategy several times. `last 5 years` is another span each day."""
    return _read(translator, text, syntax, ignore_unknown, date.today())


@lru_cache(maxsize=128)
def _read(
    translator: Translator, text: str, syntax: Syntax | None, ignore_unknown: bool, _: date
) -> Strategy:
    return translator.read(text, syntax=syntax, ignore_unknown=ignore_unknown)


class Rewriter:
    """For one request. It asks the engine about the indices only once it meets something to rewrite."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.target = connection, cache(partial(look_up, connection))
        self.warnings: dict[str, None] = {}
        self.changes = 0
        self._strategies = count(1)
        self._indices: Callable[[], str] = str

    def request(self, body: Any, indices: str) -> Any:
        self._indices = lambda: indices
        return walk(body, REQUEST, self._visit)

    def _visit(self, kind: str, value: Body, descend: Descend) -> Any:
        if kind == REQUEST:
            return self._scoped(value, descend)
        if kind == AGGREGATION and (name := value.get("field")) in FIELD_NAMES and name == self._target.field:
            self.changes += 1
            value = value | {"field": self._target.first.profile.field(f"{Words.HEADINGS}.{fields.FACET}")}
        return self._query(value, descend) if kind == QUERY else descend(value)

    def _scoped(self, request: Body, descend: Descend) -> Body:
        """A part of a reindex, an alias action or a search at a point in time has indices of its own."""
        outer = self._indices
        if named := named_indices(request):
            self._indices = lambda: named
        elif request.get("pit"):
            self._indices = cache(partial(indices_of_snapshot, self.connection, request["pit"]))
        rewritten = request if "remote" in request else descend(request)
        self._indices = outer
        return rewritten

    @property
    def _target(self) -> Target:
        return self.target(self._indices())

    def _query(self, query: Body, descend: Descend) -> Any:
        if len(query) != 1:
            return query
        [(kind, body)], before = query.items(), self.changes
        if kind == MESH:
            return self._mesh(body)
        if not any(
            virtual_field.mentions(query, name) and name == self._target.field for name in FIELD_NAMES
        ):
            rewritten = descend(query)
        elif kind == "bool" and (parts := virtual_field.split(body))[1]:
            logic, rest = parts
            required = [self._rewritten({"bool": logic})] if any(logic.values()) else []
            rewritten = {"bool": descend({"bool": rest})["bool"] | {"must": required}}
        else:
            return self._clause(partial(self._formula, query))
        if self.changes > before and isinstance(body, dict) and kind != "constant_score" and "boost" in body:
            boost = rewritten[kind].pop("boost", 1)
            return _weighted(rewritten, boost)
        return rewritten

    def _rewritten(self, query: Any) -> Any:
        return walk(query, QUERY, self._visit)

    def _mesh(self, body: Any) -> Query:
        try:
            given = msgspec.convert(
                {"query": body} if isinstance(body, str) else body, _MeshQuery, strict=False
            )
        except msgspec.ValidationError as error:
            raise InputError(f"[mesh] query: {error}".replace("$.", "")) from None

        def translate(translator: Translator) -> Query:
            node = self._node(translator, given.query, given.syntax, given.ignore_unknown)
            return translator.query(node, given.logic, given.min_probability)

        clause = _weighted(self._clause(translate), given.boost)
        return {"bool": {"must": [clause], "_name": given.name}} if given.name else clause

    def _formula(self, query: Query, translator: Translator) -> Query:
        def read(value: str) -> Node:
            return self._node(
                translator, virtual_field.as_strategy(value, translator.vocabulary), None, False
            )

        formulas = virtual_field.Formulas(str(self._target.field), translator.profile, read, self._rewritten)
        return translator.query(formulas.of(query))

    def _node(self, translator: Translator, text: str, syntax: Syntax | None, ignore_unknown: bool) -> Node:
        if next(self._strategies) > _MOST_STRATEGIES:
            raise InputError(
                f"a request may hold {_MOST_STRATEGIES:,} strategies or headings: join them into one"
            )
        strategy = understood(translator, text, syntax, ignore_unknown)
        self.warnings |= dict.fromkeys(strategy.warnings)
        return strategy.node

    def _clause(self, translate: Callable[[Translator], Query]) -> Query:
        clause = self._target.clause(translate)
        self.changes += 1
        if others := self._target.others:
            self.warnings[f"a strategy finds nothing in {others[0]}, which has no MeSH terms"] = None
        if scored := clause.get("function_score"):
            # Lucene merges equal siblings into one with a boosted inner score.
            scored["functions"][0]["script_score"]["script"]["params"]["id"] = -self.changes
        return clause


def _weighted(query: Query, boost: Any) -> Query:
    """The engine hands a boost down to the terms, where it would distort their probabilities."""
    return query if boost == 1 else {"function_score": {"query": query, "functions": [{"weight": boost}]}}
