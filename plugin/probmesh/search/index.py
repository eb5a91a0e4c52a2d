"""An index that strategies can be run on."""

from probmesh.dsl.clauses import Query
from probmesh.dsl.fitness import fitted
from probmesh.dsl.translator import Logic, Translator
from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from probmesh.errors import StrategyError
from probmesh.index.catalog import open_index
from probmesh.index.profile import default_index
from probmesh.search.search import Identifiers, Search, check_cut
from probmesh.search.snapshot import Snapshot
from probmesh.strategy.reading import Strategy, with_warnings_issued
from probmesh.strategy.statement import Syntax
from probmesh.vocabulary import Vocabulary


class Index:
    def __init__(self, connection: Connection, name: str) -> None:
        self.connection = connection
        self.stored = open_index(connection, name)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.stored.vocabulary

    @property
    def translator(self) -> Translator:
        return Translator(self.stored.vocabulary, self.stored.profile, self.stored.flavour)

    def read(self, strategy: str, *, syntax: Syntax | None = None, ignore_unknown: bool = False) -> Strategy:
        """Understand a strategy with this index's vocabulary. Its `warnings` are the caller's to show."""
        return self.translator.read(strategy, syntax=syntax, ignore_unknown=ignore_unknown)

    def translate(
        self,
        strategy: str | Strategy,
        *,
        logic: Logic | str = Logic.PROBABILISTIC,
        min_probability: float | None = None,
    ) -> Query:
        """A query clause for this index's vocabulary and engine."""
        self.follow_rebuild()
        return self.translator.query(self._understood(strategy).node, Logic(logic), min_probability)

    def search(
        self,
        strategy: str | Strategy,
        *,
        logic: Logic | str = Logic.PROBABILISTIC,
        min_probability: float | None = None,
        recall: float | None = None,
        exclude: Identifiers = (),
    ) -> Search:
        excluded, logic = list(exclude), Logic(logic)
        check_cut(logic, min_probability, recall)
        while True:
            try:
                understood = self._understood(strategy)
            except StrategyError:
                if self.follow_rebuild():
                    continue
                raise
            search = Search(
                Snapshot(self.connection, self.stored),
                self.translator,
                understood,
                logic,
                min_probability,
                recall,
                excluded,
            )
            # Only now is it certain which generation the search's snapshot is of.
            if not self.follow_rebuild():
                return search
            search.close()

    def follow_rebuild(self) -> bool:
        """Whether the index has been rebuilt since it was last looked at."""
        before, self.stored = self.stored, open_index(self.connection, self.stored.name, self.vocabulary)
        return before.concrete_name != self.stored.concrete_name

    def _understood(self, strategy: str | Strategy) -> Strategy:
        if isinstance(strategy, str):
            return with_warnings_issued(self.read(strategy))
        if strategy.vocabulary != self.vocabulary.fingerprint:
            return with_warnings_issued(
                self.read(strategy.text, syntax=strategy.syntax, ignore_unknown=strategy.ignores_unknown)
            )
        return fitted(strategy, self.stored.profile)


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
