"""From a strategy to a query clause, with no engine at hand."""

from probmesh.dsl.clauses import Query
from probmesh.dsl.translator import Logic, Translator
from probmesh.engine.flavours import Flavour
from probmesh.index.profile import Profile
from probmesh.strategy.reading import with_warnings_issued
from probmesh.strategy.statement import Syntax
from probmesh.vocabulary import Vocabulary, packaged_vocabulary


def translate(
    strategy: str,
    *,
    min_probability: float | None = None,
    logic: Logic | str = Logic.PROBABILISTIC,
    vocabulary: Vocabulary | None = None,
    profile: Profile | None = None,
    engine: Flavour | str = Flavour.ELASTICSEARCH,
    syntax: Syntax | None = None,
    ignore_unknown: bool = False,
) -> Query:
    """A clause for any search request, whose score is the probability that a citation satisfies the strategy.

    Raises StrategyError for what cannot be run, and issues a StrategyWarning for what deserves a look.
    """
    translator = Translator(vocabulary or packaged_vocabulary(), profile or Profile(), Flavour(engine))
    understood = with_warnings_issued(translator.read(strategy, syntax=syntax, ignore_unknown=ignore_unknown))
    return translator.query(understood.node, Logic(logic), min_probability)
