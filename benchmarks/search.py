"""Time probabilistic against binary search, translation and the whole command, in one run.

    python -m benchmarks.search STRATEGIES QUERIES.jsonl --index NAME --table-index NAME

The index comes from `benchmarks.build_index`.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
import msgspec
import numpy as np

from benchmarks.build_index import per_term_index
from benchmarks.strategies import mesh_only, published
from probmesh import Index, StrategyError
from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE, engine_options
from probmesh.engine.address import Address
from probmesh.engine.connection import Connection

NOTHING = {"term": {"id": "none"}}
COMPILATION_LIMIT = "script.context.score.max_compilations_rate"


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def top_ten(connection: Connection, index: str, query: dict[str, Any]) -> Callable[[], object]:
    """The ten best with an exact total, as a request that is encoded beforehand."""
    body = {"query": query, "size": 10, "track_total_hits": True, "_source": False, "stored_fields": "_none_"}
    request = "POST", f"/{index}/_search", msgspec.json.encode(body)
    return partial(connection.send, request)


def time_searches(
    connection: Connection, searches: list[list[Callable[[], object]]], rounds: int
) -> np.ndarray:
    """Each search's median time. The first round only warms up, and none profits from a cached filter."""
    times = []
    for _ in range(rounds + 1):
        rows = []
        for alternatives in searches:
            connection.client.indices.clear_cache(query=True)
            rows.append([milliseconds(search) for search in alternatives])
        times.append(rows)
    return np.median(times[1:], axis=0)


def literal_script(tree: Any) -> str:
    if isinstance(tree, str):
        return f"(doc['{tree}'].empty ? 0.0 : doc['{tree}'].value)"
    operator, *operands = tree
    if operator == "and":
        return "(" + " * ".join(map(literal_script, operands)) + ")"
    none = "(" + " * ".join(f"(1.0 - {literal_script(operand)})" for operand in operands) + ")"
    return none if operator == "not" else f"(1.0 - {none})"


def per_term_query(tree: Any) -> dict[str, Any]:
    return {
        "script_score": {
            "query": {"match_all": {}},
            "script": {"source": literal_script(tree)},
            "min_score": 1e-30,
        }
    }


def describe(label: str, values: Any, unit: str = " ms") -> None:
    median, high = np.percentile(values, [50, 95])
    click.echo(f"  {label:<44}median {median:8.2f}{unit}   p95 {high:8.2f}{unit}")


def compare_logics(
    connection: Connection, opened: Index, name: str, texts: list[str], rounds: int
) -> np.ndarray:
    strategies = [opened.read(text, ignore_unknown=True) for text in texts]
    logics = ("binary", "probabilistic")
    searches = [
        [top_ten(connection, name, opened.translate(s, logic=logic)) for logic in logics] for s in strategies
    ]
    binary, probabilistic = time_searches(connection, searches, rounds).T
    describe("binary", binary)
    describe("probabilistic", probabilistic)
    describe("probabilistic / binary, query by query", probabilistic / binary, " x ")
    return probabilistic


def time_per_term(connection: Connection, name: str, trees: list[Any]) -> np.ndarray:
    connection.client.cluster.put_settings(persistent={COMPILATION_LIMIT: "unlimited"})
    try:
        # Each search runs twice in a row, so that its time leaves out compiling its script.
        searches = [top_ten(connection, per_term_index(name), per_term_query(tree)) for tree in trees]
        return np.array([min(milliseconds(search), milliseconds(search)) for search in searches])
    finally:
        connection.client.cluster.put_settings(persistent={COMPILATION_LIMIT: None})


def time_command(texts: list[str], options: list[str]) -> None:
    command = [
        str(Path(sys.executable).with_name("mesh-search")),
        "query",
        "--ignore-unknown",
        *options,
        "-f",
    ]
    run = partial(subprocess.run, check=True, capture_output=True)
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for text in texts:
            (path := Path(folder, "strategy.txt")).write_text(text, "utf-8")
            commands = ([sys.executable, "-c", "import elasticsearch"], [*command, str(path)])
            times.append([milliseconds(partial(run, arguments)) for arguments in commands])
    importing, searching = np.array(times).T
    describe("python -c 'import elasticsearch'", importing)
    describe("mesh-search query", searching)
    describe("mesh-search query / import", searching / importing, " x ")


@click.command(cls=Command)
@click.argument("strategies", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("mesh_queries", type=EXISTING_FILE)
@click.option("--rounds", default=3, show_default=True)
@click.option("--table-index", required=True, help="An index from mesh-ingest, since a table needs titles.")
@engine_options
def main(
    strategies: Path, mesh_queries: Path, rounds: int, table_index: str, address: Address, index: str
) -> None:
    connection = Connection(address)
    opened, queries = Index(connection, index), mesh_only(mesh_queries)
    click.echo(f"{connection.client.count(index=index)['count']:,} citations")
    describe(
        "a search for nothing",
        time_searches(connection, [[top_ten(connection, index, NOTHING)]] * 100, rounds),
    )
    texts, translation = [], []
    for text in published(strategies).values():
        with suppress(StrategyError):
            translation.append(
                milliseconds(lambda text=text: opened.translate(opened.read(text, ignore_unknown=True)))
            )
            texts.append(text)
    click.echo(f"{len(texts)} whole strategies")
    describe("translation", translation)
    compare_logics(connection, opened, index, texts, rounds)
    click.echo(f"{len(queries)} strategies of headings only")
    probabilistic = compare_logics(
        connection, opened, index, [query["strategy"] for query in queries], rounds
    )
    per_term = time_per_term(connection, index, [query["tree"] for query in queries])
    describe("one script over a field per term", per_term)
    describe("that / probabilistic, query by query", per_term / probabilistic, " x ")
    engine = ["--url", connection.address.url or ""]
    click.echo("Every sixth whole strategy as a process, listing 20 identifiers")
    time_command(texts[::6], [*engine, "--index", index, "--format", "pmids", "--limit", "20"])
    click.echo(f"The same, as a table from {table_index}")
    time_command(texts[::6], [*engine, "--index", table_index])


if __name__ == "__main__":
    main()
