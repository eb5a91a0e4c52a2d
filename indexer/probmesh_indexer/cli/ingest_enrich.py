"""`mesh-ingest --enrich`."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import click

from probmesh.cli.base import note, warn
from probmesh.engine.connection import Connection
from probmesh.errors import InputError
from probmesh.index import fields, mapping
from probmesh.index.archives import fetch_vocabulary, store_vocabulary
from probmesh.index.catalog import StoredIndex, profile_for
from probmesh.index.fields import Words
from probmesh.index.profile import Profile
from probmesh.iteration import batches
from probmesh.patience import patiently
from probmesh.vocabulary import Vocabulary, packaged_vocabulary
from probmesh_indexer.cli.ingest_report import Report
from probmesh_indexer.cli.ingest_settings import Settings
from probmesh_indexer.enrichment.enricher import Enricher, outdated
from probmesh_indexer.enrichment.inspection import OwnIndex
from probmesh_indexer.ingest.job import Job
from probmesh_indexer.ingest.pipeline import refresh
from probmesh_indexer.ingest.summary import Outcome, Summary
from probmesh_indexer.workers import map_batches

_BATCH = 200

Names = Mapping[Words, Sequence[str]]


def enrich(settings: Settings, names: Names, *, dry_run: bool) -> None:
    connection = Connection(settings.address, note)
    own = OwnIndex.read(connection, settings.index)
    own.refuse_if_unsafe(connection)
    before = own.profile
    vocabulary = settings.vocabulary or packaged_vocabulary()
    if before and not settings.vocabulary:
        vocabulary = fetch_vocabulary(connection, before, vocabulary)
    profile = _profile(own, names, vocabulary)
    label = settings.replacing_model(profile, vocabulary).label
    index, summary = StoredIndex(own.name, own.concrete_name, profile, own.flavour, vocabulary), Summary()
    for field in profile.own_fields:
        if field.obstacle and field.role != Words.HEADINGS:
            warn(f"{field.name} {field.obstacle}. Strategies with free text in it will be refused.")
    change = {"_meta": own.meta | profile.to_meta(), "properties": mapping.enrichment()}
    if dry_run:
        click.echo(json.dumps(change, indent=2, ensure_ascii=False))
        count = sum(1 for _ in outdated(connection, index, label, summary.outcomes))
        note(
            f"That would join the mapping of {own.concrete_name}. {count:,} documents would be updated, "
            f"and {summary.outcomes[Outcome.UNCHANGED]:,} are up to date. Nothing has been changed."
        )
        return
    store_vocabulary(connection, profile, vocabulary)
    with connection.errors():
        connection.client.indices.put_mapping(index=own.concrete_name, body=change)
    patiently(partial(refresh, connection, index))
    places = batches(outdated(connection, index, label, unchanged := summary.outcomes.copy()), _BATCH)
    work = Enricher(Job(connection.address, index, settings.model)).enrich
    with closing(Report(own.name, settings.rejects, None, " documents")) as report:
        for result in map_batches(work, places, settings.workers):
            summary.add(result)
            report.advance(result.outcomes.total())
            for reject in result.rejects:
                report.reject(reject)
    patiently(partial(refresh, connection, index))
    summary.outcomes += unchanged
    report.finish(summary, index)


def _profile(own: OwnIndex, names: Names, vocabulary: Vocabulary) -> Profile:
    """Fields that are not named again stay as the last run had them."""
    # The user's index templates may match every name that starts with the index's own.
    fresh = profile_for(f"{fields.ENRICHMENT}.{own.concrete_name}", vocabulary)
    before = own.profile or fresh
    names = {
        role: given or [f.name for f in before.own_fields if f.role == role] for role, given in names.items()
    }
    if not (names[Words.TITLE] or names[Words.ABSTRACT]):
        raise InputError("name the text to index, with --title-field, --abstract-field or both")
    return replace(
        before,
        odds_field=f"{fields.ENRICHMENT}.{fields.ODDS}",
        binary_field=f"{fields.ENRICHMENT}.{fields.BINARY}",
        own_fields=own.own_fields(names),
        vocabulary=fresh.vocabulary,
        mesh_year=fresh.mesh_year,
    )
