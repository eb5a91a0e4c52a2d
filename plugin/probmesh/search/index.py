"""An index that strategies can be run on."""

from probmesh.dsl.clauses import Query
from probmesh.dsl.translator import Logic, Translator
from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from probmesh.errors import StrategyError
from probmesh.index.catalog import open_index
from probmesh.index.profile import default_index
from probmesh.search.search import Identifiers, Search
from probmesh.strategy.reading import Strategy, read_strategy, read_with_warnings
from probmesh.strategy.statement import Syntax
from probmesh.vocabulary import Vocabulary


class Index:
    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._stored = open_index(connection, name)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._stored.vocabulary

    def read(self, strategy: str, *, syntax: Syntax | None = None, ignore_unknown: bool = False) -> Strategy:
        """Understand a strategy with this index's vocabulary. Its `warnings` are the caller's to show."""
        return read_strategy(strategy, self._stored.vocabulary, syntax=syntax, ignore_unknown=ignore_unknown)

    def translate(
        self,
        strategy: str | Strategy,
        *,
        logic: Logic | str = Logic.PROBABILISTIC,
        min_probability: float | None = None,
    ) -> Query:
        """A query clause for this index's vocabulary and engine."""
        self._follow_rebuild()
        translator = Translator(self._stored.vocabulary, self._stored.profile, self._stored.flavour)
        return translator.query(self._understood(strategy).node, Logic(logic), min_probability)

    def search(
        self,
        strategy: str | Strategy,
        *,
        logic: Logic | str = Logic.PROBABILISTIC,
        min_probability: float | None = None,
        recall: float | None = None,
        exclude: Identifiers = (),
    ) -> Search:
        excluded = list(exclude)
        while True:
            try:
                understood = self._understood(strategy)
            except StrategyError:
                if self._follow_rebuild():
                    continue
                raise
            search = Search(
                self._connection, self._stored, understood, Logic(logic), min_probability, recall, excluded
            )
            # Only now is it certain which generation the search's snapshot is of.
            if not self._follow_rebuild():
                return search
            search.close()

    def _follow_rebuild(self) -> bool:
        """Whether the index has been rebuilt since it was last looked at."""
        before, self._stored = self._stored, open_index(self._connection, self._stored.name, self.vocabulary)
        return before.concrete_name != self._stored.concrete_name

    def _understood(self, strategy: str | Strategy) -> Strategy:
        if isinstance(strategy, str):
            return read_with_warnings(strategy, self.vocabulary)
        if strategy.vocabulary != self.vocabulary.fingerprint:
            return read_with_warnings(
                strategy.text,
                self.vocabulary,
                syntax=strategy.syntax,
                ignore_unknown=strategy.ignores_unknown,
            )
        return strategy


def connect(
    url: str | None = None,
    index: str | None = None,
    *,
    cloud_id: str | None = None,
    api_key: str | None = None,
    username: str | None = None,
    password: str | None = None,
    ca_file: str | None = None,
) -> Index:
    """Open an index. What is not given comes from PROBMESH_ variables. With no URL, the engine is local."""
    address = Address.from_environment(
        url=url, cloud_id=cloud_id, api_key=api_key, username=username, password=password, ca_file=ca_file
    )
    return Index(Connection(address), index or default_index())
