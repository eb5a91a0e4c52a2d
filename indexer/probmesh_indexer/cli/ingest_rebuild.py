"""`mesh-ingest --rebuild`."""

from contextlib import closing

from probmesh.cli.base import note
from probmesh.engine.connection import Connection
from probmesh.errors import InputError
from probmesh.index import generations
from probmesh.index.catalog import open_index
from probmesh_indexer.cli.ingest_report import Report
from probmesh_indexer.cli.ingest_settings import Settings
from probmesh_indexer.ingest.job import Job
from probmesh_indexer.ingest.rebuild import Rebuild


def rebuild(settings: Settings) -> None:
    connection = Connection(settings.address, note)
    old = open_index(connection, settings.index)
    vocabulary = settings.vocabulary or old.vocabulary
    if old.profile.is_enriched:
        raise InputError(f"{old.name} holds your own documents: give --enrich in place of --rebuild")
    model = settings.replacing_model(old.profile, vocabulary)
    new = generations.next_generation(
        connection, old, vocabulary, (model.label, model.misses), settings.shards
    )
    del model
    with connection.errors():
        total = connection.client.count(index=old.concrete_name)["count"]
    with closing(Report(old.name, settings.rejects, total, " citations")) as report:
        summary = Rebuild(old, Job(connection.address, new, settings.model), settings.workers, report).run()
    note(f"{new.name} now stands for {new.concrete_name}, with {vocabulary.label}.")
    if not generations.retire(connection, old):
        note(
            f"Searches still use {old.concrete_name}, so it is kept. Delete that index once they have ended."
        )
    report.finish(summary, new)
