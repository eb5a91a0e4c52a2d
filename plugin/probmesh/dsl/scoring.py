"""A formula as a query whose score is its product t-norm.

The index holds each term's odds, from which the engine reads the hazard -ln(1-p). Hazards add up under OR,
and surprisals -ln(p) add up under AND. One fixed script turns either into the other, so no script is ever
compiled for a query.
"""

from itertools import count

from probmesh.dsl.clauses import Query, boolean, constant, either, scripted
from probmesh.dsl.filters import Filters, disjuncts, every_citation, split_conjunction
from probmesh.index.profile import Profile
from probmesh.logic.nodes import And, Node, Not, StoredKey, Terms

# NOT of a certain term scores about 1e-36, which is no hit.
LEAST_SCORE = 1e-30
_CERTAIN_HAZARD = 1000

# -ln(1 - exp(-x)). At either end its first-order term is the more accurate.
_CONVERT = (
    "double x = _score; "
    f"return x > 15 ? Math.exp(-x) : Math.min({_CERTAIN_HAZARD}, -Math.log(x < 1e-7 ? x : 1 - Math.exp(-x)));"
)
_PROBABILITY_FROM_HAZARD = "double x = _score; return x < 1e-7 ? x : 1 - Math.exp(-x);"
_PROBABILITY_FROM_SURPRISAL = "return Math.exp(-_score);"


class Scoring:
    def __init__(self, profile: Profile, filters: Filters) -> None:
        self._profile = profile
        self._filters = filters
        self._script_ids = count()

    def probability(self, node: Node, min_score: float) -> Query:
        if isinstance(node, And | Not):
            query = self._scripted(self._surprisal(node, negated=False), _PROBABILITY_FROM_SURPRISAL)
        else:
            query = self._scripted(either(self._hazards([node], negated=False)), _PROBABILITY_FROM_HAZARD)
        # Here rather than in the request, so that the clause also cuts when it is used as a filter.
        query["function_score"]["min_score"] = max(min_score, LEAST_SCORE)
        return query

    def _hazards(self, nodes: list[Node], negated: bool) -> list[Query]:
        """Clauses whose scores add up to the hazard of the nodes' OR."""
        parts = disjuncts(nodes)
        clauses: list[Query] = []
        for part in parts:
            if isinstance(part, Terms | StoredKey):
                features = (f"{self._profile.odds_field}.{key}" for key in self._filters.keys(part))
                clauses += [
                    {"rank_feature": {"field": field, "log": {"scaling_factor": 1}}} for field in features
                ]
            elif isinstance(part, And | Not) and not part.is_certain:
                clauses.append(self._scripted(self._surprisal(part, negated), _CONVERT))
        if certain := self._filters.any_of((part for part in parts if part.is_certain), negated):
            clauses.append(constant(either(certain), _CERTAIN_HAZARD))
        return clauses

    def _surprisal(self, node: And | Not, negated: bool) -> Query:
        wanted, unwanted = split_conjunction(node)
        uncertain = (either(self._hazards([part], negated)) for part in wanted if not part.is_certain)
        certain = [self._filters.of(part, negated) for part in wanted if part.is_certain]
        return boolean(
            must=[self._scripted(hazard, _CONVERT) for hazard in uncertain],
            # With nothing required, the `should` clauses would be required instead.
            filter=certain if wanted else [every_citation(self._profile)],
            should=self._hazards([part for part in unwanted if not part.is_certain], not negated),
            must_not=self._filters.any_of((part for part in unwanted if part.is_certain), not negated),
        )

    def _scripted(self, query: Query, source: str) -> Query:
        return scripted(query, source, next(self._script_ids))
