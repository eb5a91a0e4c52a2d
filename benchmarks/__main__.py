"""Runs every benchmark of docs/performance.md on the local engine, and builds the indices that they need."""

import os
import subprocess
import sys
from pathlib import Path

import click

from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE
from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from tests.support.servers import MESH_INGEST, MESH_MODEL

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
MIXED, PREDICTED, REPEATED = (f"benchmark-{name}" for name in ("mixed", "predicted", "repeated"))


def module(name, *arguments):
    if name == "evaluate":
        return [MESH_MODEL, name, *arguments]
    return [sys.executable, "-m", f"benchmarks.{name}", *arguments]


@click.command(cls=Command)
@click.option(
    "--corpus", required=True, type=FOLDER, help="With queries.jsonl and train, validation and test.jsonl.gz."
)
@click.option("--strategies", required=True, type=FOLDER, help="Published strategies, with their index.tsv.")
@click.option("--nlm", required=True, multiple=True, type=EXISTING_FILE, help="A baseline or update file.")
@click.option("--vocabulary", type=EXISTING_FILE, help="NLM's descriptors, for the check of exactness.")
@click.option("--annif", help="A command that indexes a folder with Annif.")
@click.option("--encoder", help="A biobert model's folder. [default: an untrained head on BERT-base]")
@click.argument("only", nargs=-1)
def main(corpus, strategies, nlm, vocabulary, annif, encoder, only):
    """Run the benchmarks named in ONLY, or all. The indices are kept for the next run."""
    queries, test = corpus / "queries.jsonl", corpus / "test.jsonl.gz"
    parts = [corpus / f"{part}.jsonl.gz" for part in ("train", "validation", "test")]
    builders = {
        MIXED: [MESH_INGEST, *nlm, test, *(["--vocabulary", vocabulary] if vocabulary else [])],
        PREDICTED: [MESH_INGEST, test, "--ignore-headings"],
        REPEATED: module("build_index", *parts, "--mesh-queries", queries),
    }
    model = [encoder] if encoder else ["google-bert/bert-base-cased", "--untrained", "--citations", 64]
    benchmarks = {
        "exactness": [strategies, *nlm, test, "--index", MIXED],
        "interfaces": [strategies, parts[1], "--index", MIXED],
        "gateway": ["--index", MIXED],
        "exports": ["--index", MIXED],
        "search": [strategies, queries, "--index", REPEATED, "--table-index", PREDICTED],
        "quality": [queries, test, "--index", PREDICTED],
        "evaluate": [test, "--validation", parts[1], "--strategies", queries, "--include-automated"],
        "own_text": [strategies, test, "--index", PREDICTED],
        "review": [queries, test, "--index", PREDICTED, "--plot", Path("docs", "review.svg")],
        "indexing": [test, "--citations", 3000, *(["--annif", annif] if annif else [])],
        "transformer": [test, "--model", *model],
        "ingest": nlm,
    }
    if unknown := set(only) - benchmarks.keys():
        raise click.UsageError(f"There is no {min(unknown)}. There are: {', '.join(benchmarks)}.")
    connection = Connection(Address())
    for name in only or benchmarks:
        click.echo(f"\n== {name}")
        # The largest takes an hour to build, and the others resume or skip what they have.
        needed = [index for index in builders if index in benchmarks[name]]
        needed = [i for i in needed if i != REPEATED or not connection.client.indices.exists(index=i)]
        for command in [
            *([*builders[index], "--index", index] for index in needed),
            module(name, *benchmarks[name]),
        ]:
            subprocess.run(
                list(map(str, command)), check=True, env=os.environ | {"PROBMESH_URL": connection.address.url}
            )


if __name__ == "__main__":
    main()
