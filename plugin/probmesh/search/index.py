"""An index that strategies can be run on."""

from probmesh.dsl.clauses import Query
from probmesh.dsl.translator import Logic, Translator
from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from probmesh.errors import InputError
from probmesh.index.catalog import open_index
from probmesh.index.profile import default_index
from probmesh.search.search import Identifiers, Search
from probmesh.strategy.reading import Strategy, read_strategy, read_with_warnings
from probmesh.strategy.statement import Syntax


class Index:
    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._stored = open_index(connection, name)
        self.vocabulary = self._stored.vocabulary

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
        understood = self._understood(strategy)
        return Search(
            self._connection, self._stored, understood, Logic(logic), min_probability, recall, exclude
        )

    def _understood(self, strategy: str | Strategy) -> Strategy:
        if isinstance(strategy, str):
            return read_with_warnings(strategy, self.vocabulary)
        if strategy.vocabulary != self.vocabulary.fingerprint:
            raise InputError("this strategy was read with another vocabulary than the index's: give its text")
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
