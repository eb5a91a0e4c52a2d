"""How fast PubMed XML is read, beside `pubmed_parser`, and how well `mesh-ingest` keeps the cores busy.

    pip install pubmed-parser
    python -m benchmarks.ingest FILE.xml.gz...

It loads into the local engine, in indices that it deletes afterwards.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec
import psutil

from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE
from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from probmesh.engine.local import LocalEngine
from probmesh.vocabulary import packaged_vocabulary
from probmesh_indexer.citation import Citation
from probmesh_indexer.indexer import Text
from probmesh_indexer.ingest.documents import Documents
from probmesh_indexer.ingest.merge import Entry
from probmesh_indexer.models import load_indexer
from probmesh_indexer.readers import read_parcels, read_records
from probmesh_indexer.readers.parcels import Parcel
from probmesh_indexer.workers import map_batches

INDEX = "benchmark-ingest"
# The later stages are timed on every tenth citation.
EVERY = 10


def timed(work: Callable[[], Iterable]) -> tuple[list, float]:
    started = time.process_time()
    return list(work()), time.process_time() - started


def count_records(parcel: Parcel) -> int:
    return sum(1 for _ in parcel.records())


def stage_seconds(path: Path) -> dict[str, float]:
    """Each stage alone, in one process."""
    import pubmed_parser

    peer, peer_seconds = timed(lambda: (None for _ in pubmed_parser.parse_medline_xml(str(path))))
    kept, reading = timed(lambda: (None if n % EVERY else r for n, r in enumerate(read_records(path))))
    click.echo(
        f"{path.name}: {len(kept):,} records read at {len(kept) / reading:,.0f} a second; pubmed_parser "
        f"{len(peer) / peer_seconds:,.0f}, so {peer_seconds / reading:.1f} times as fast"
    )
    started = time.perf_counter()
    with path.open("rb") as raw:
        count = sum(map_batches(count_records, read_parcels(raw, path.name), os.cpu_count() or 1))
    clock = time.perf_counter() - started
    click.echo(f"  on all cores {count / clock:,.0f} a second, so {peer_seconds / clock:.1f} times as fast")
    entries = [Entry.of(record) for record in kept if isinstance(record, Citation)]
    indexer, documents = load_indexer(), Documents(packaged_vocabulary())
    indexer.predict([Text("")])
    unindexed = [entry for entry in entries if entry.needs_model]
    found, predicting = timed(lambda: indexer.predict([Text.of(entry.citation) for entry in unindexed]))
    for entry, terms in zip(unindexed, found, strict=True):
        entry.predictions.update(terms)
    # Once to fill the caches, which a long run fills early.
    for _ in range(2):
        _, building = timed(lambda: (msgspec.json.encode(documents.of((entry,))) for entry in entries))
    click.echo(f"  {len(unindexed) / len(entries):.0%} need the model")
    return {"reading": reading, "model": predicting * EVERY, "documents": building * EVERY}


def load(connection: Connection, paths: Iterable[Path]) -> tuple[float, float, float, float]:
    """Seconds on the clock, the engine's processor seconds, the command's peak MB, and the index's MB."""
    engine = psutil.Process(json.loads((LocalEngine().home / "engine.json").read_text())["pid"])
    before, started, peak = sum(engine.cpu_times()[:2]), time.perf_counter(), 0
    command = [Path(sys.executable).with_name("mesh-ingest"), *paths, "--index", INDEX]
    run = psutil.Popen([*command, "--url", connection.address.url], stderr=subprocess.DEVNULL)
    while run.poll() is None:
        with suppress(psutil.Error, psutil.TimeoutExpired):
            peak = max(peak, sum(process.memory_info().rss for process in (run, *run.children())))
            run.wait(0.25)
    clock, used = time.perf_counter() - started, sum(engine.cpu_times()[:2]) - before
    if run.returncode:
        raise click.ClickException("mesh-ingest failed")
    indices = connection.client.indices
    indices.flush(index=INDEX)
    indices.refresh(index=INDEX)
    size = sum(
        int(own["size"]) for own in connection.client.cat.segments(index=INDEX, bytes="b", format="json")
    )
    indices.delete(index=f"{INDEX}.1,{INDEX}.vocabulary,{INDEX}.progress", ignore_unavailable=True)
    return clock, used, peak / 1e6, size / 1e6


def tenth_of(path: Path, folder: Path) -> Path:
    articles = re.findall(rb"<PubmedArticle>.*?</PubmedArticle>", gzip.decompress(path.read_bytes()), re.S)
    (folder / path.stem).write_bytes(b"<PubmedArticleSet>%s</PubmedArticleSet>" % b"".join(articles[::10]))
    return folder / path.stem


@click.command(cls=Command)
@click.argument("paths", nargs=-1, required=True, type=EXISTING_FILE)
def main(paths: tuple[Path, ...]) -> None:
    stages, connection = {path: stage_seconds(path) for path in paths}, Connection(Address())
    with TemporaryDirectory() as scratch:
        for path in paths:
            # This also warms the engine up.
            _, _, small_peak, _ = load(connection, [tenth_of(path, Path(scratch))])
            clock, engine, peak, size = load(connection, [path])
            seconds = stages[path] | {"engine": engine}
            least = sum(seconds.values()) / (os.cpu_count() or 1)
            click.echo(f"{path.name}: " + ", ".join(f"{name} {own:.1f} s" for name, own in seconds.items()))
            click.echo(
                f"  loaded in {clock:.1f} s, which is {least / clock:.0%} of the speed that those allow"
            )
            click.echo(
                f"  peak memory {peak:,.0f} MB, and {small_peak:,.0f} MB for a tenth; index {size:,.0f} MB"
            )


if __name__ == "__main__":
    main()
