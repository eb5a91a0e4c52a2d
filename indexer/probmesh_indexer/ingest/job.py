"""What a worker process needs in order to write."""

from dataclasses import dataclass
from functools import cached_property

from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from probmesh.index.archives import store_term_figures
from probmesh.index.catalog import StoredIndex, record_model
from probmesh_indexer.completion import load_completed
from probmesh_indexer.indexer import Model


@dataclass(frozen=True, slots=True)
class Job:
    address: Address
    index: StoredIndex
    model: str


class Worker:
    """It connects, and loads the model, only when first used."""

    def __init__(self, job: Job) -> None:
        self.job = job

    @cached_property
    def connection(self) -> Connection:
        return Connection(self.job.address)

    @cached_property
    def model(self) -> Model:
        """The index learns of it before any of its predictions is written."""
        index = self.job.index
        model = load_completed(self.job.model, index.vocabulary, None)
        store_term_figures(self.connection, index.profile, model.label, model.term_figures)
        record_model(self.connection, index, model.label, model.misses)
        return model
