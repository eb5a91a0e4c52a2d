"""Each feature through each interface, on a small input and on a large one. Commands include their start-up.

    python -m benchmarks.interfaces STRATEGIES CITATIONS --index NAME

Small is the examples with one short strategy. Large is the index, with the strategy at the 90th percentile of
length, and for the commands that index, the first 2,000 of the citations.
"""

import gzip
import json
import subprocess
import sys
import uuid
from collections import defaultdict
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import urllib3
from elasticsearch.helpers import bulk

import probmesh
from benchmarks.search import milliseconds
from benchmarks.strategies import published
from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE, engine_options
from probmesh.cli.strategy_input import open_index
from tests.support.browser import chromium
from tests.support.servers import MESH_INGEST, MESH_MODEL, MESH_SEARCH, Triton, gateway

EXAMPLES = Path(__file__).parents[1] / "examples"
CITATIONS = 2000


def run(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def typical(action, *arguments):
    return median(milliseconds(partial(action, *arguments)) for _ in range(3))


def once(action, *arguments):
    return milliseconds(partial(action, *arguments))


def searching(opened, strategy, folder):
    engine = ["--url", opened.connection.address.url, "--index", opened.stored.name]
    given, text = ["-f", strategy, "--ignore-unknown"], strategy.read_text()
    best = run(MESH_SEARCH, "query", *given, *engine, "--format", "pmids", "--limit", 1).strip()
    yield "mesh-search translate", typical(run, MESH_SEARCH, "translate", *given)
    for name, options in {
        "query": [],
        "query --recall 0.8": [],
        "query --format ris": [],
        "explain": [],
        "explain --pmid": [best],
        "kibana": [],
    }.items():
        yield f"mesh-search {name}", typical(run, MESH_SEARCH, *name.split(), *options, *given, *engine)
    queue = [MESH_MODEL, "review", "queue", *given, *engine, "--limit", 100]
    yield "mesh-model review queue, up to 100", typical(run, *queue)
    (sheet := folder / "sheet.csv").write_text(run(*queue).replace(',"",', ',"yes",'))
    for name, options in {"apply": [sheet], "export": [], "undo": [sheet]}.items():
        yield f"mesh-model review {name}", once(run, MESH_MODEL, "review", name, *options, *engine)

    def first_hits():
        with opened.search(opened.read(text, ignore_unknown=True)) as search:
            return search.counts, list(search.hits(20))

    yield (
        "Python: import and translate",
        typical(run, sys.executable, "-c", "import probmesh; probmesh.translate('Sepsis/')"),
    )
    yield "Python: counts and 20 hits", typical(first_hits)
    yield "gateway: start and stop", once(lambda: run_gateway(engine))
    with gateway(*engine) as served, chromium() as browser:
        body = {"query": {"mesh": {"query": text, "ignore_unknown": True}}, "_source": ["title"]}
        search = partial(
            urllib3.request, "POST", f"{served}/{opened.stored.name}/_search", json=body, timeout=60
        )
        yield "gateway: first strategy", once(search)
        yield "gateway: again", typical(search)
        yield from browsing(browser.new_page(), served, text)


def run_gateway(options):
    with gateway(*options):
        pass


def browsing(page, served, text):
    def until(selector, action, *arguments):
        return once(
            lambda: (
                action(*arguments),
                page.wait_for_function("own => document.querySelector(own)", arg=selector),
            )
        )

    yield "page: load", until("#about:not(:empty)", page.goto, served)
    page.check("#ignore-unknown")
    page.fill("#strategy", text)
    yield "page: hits with reasons", (first := until("#hits li", page.keyboard.press, "Control+Enter"))
    yield "page: all lines", first + until("#lines tr", lambda: None)
    yield "page: one hit's lines", until("#hits table", page.locator("#hits summary").first.click)
    page.click("#review-tab")
    page.keyboard.type("benchmark\n")
    page.wait_for_selector(".ask")
    yield "page: an answer, to the next question", until("#answered:not(:empty)", page.keyboard.press, "s")
    until("#answered:empty", page.keyboard.press, "u")


def indexing(connection, source, triton):
    name, own = (f"benchmark-{uuid.uuid4().hex[:8]}" for _ in range(2))
    url, client = ["--url", connection.address.url], connection.client
    try:
        yield "mesh-model predict", once(run, MESH_MODEL, "predict", source)
        yield "mesh-model predict, on Triton", once(run, MESH_MODEL, "predict", source, "--model", triton)
        yield "mesh-model evaluate", once(run, MESH_MODEL, "evaluate", source, "--include-automated")
        for label in ("", ", again"):
            yield (
                f"mesh-ingest{label}",
                once(run, MESH_INGEST, source, "--ignore-headings", *url, "--index", name),
            )
        yield "mesh-ingest --rebuild", once(run, MESH_INGEST, "--rebuild", *url, "--index", name)
        records = map(json.loads, source.read_text().splitlines())
        bulk(client, ({key: r.get(key) for key in ("title", "abstract")} for r in records), index=own)
        fields = ["--title-field", "title", "--abstract-field", "abstract"]
        for label in ("", ", again"):
            yield (
                f"mesh-ingest --enrich{label}",
                once(run, MESH_INGEST, "--enrich", *fields, *url, "--index", own),
            )
    finally:
        remove(connection, name, own)


def remove(connection, *names):
    parts = [f"{{}}{end}" for end in ("", ".1", ".2", ".vocabulary", ".progress", ".answers")] + [
        "probmesh.{}.vocabulary"
    ]
    for name in (part.format(name) for name in names for part in parts):
        connection.client.options(ignore_status=(400, 404)).indices.delete(index=name)


def long_strategy(opened, folder):
    texts = []
    for text in published(folder).values():
        with suppress(probmesh.StrategyError):
            texts.append(opened.read(text, ignore_unknown=True).text)
    texts.sort(key=len)
    for text in texts[len(texts) * 9 // 10 :]:
        with opened.search(strategy := opened.read(text, ignore_unknown=True)) as search:
            if (hits := search.counts.kept.citations) >= 100:
                click.echo(f"Large: {len(strategy.lines)} lines, {len(text):,} characters, {hits:,} hits")
                return text
    raise click.ClickException("no long strategy has 100 hits in this index")


@click.command(cls=Command)
@click.argument("strategies", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("citations", type=EXISTING_FILE)
@click.option("--only", type=click.Choice(["searching", "indexing"]))
@engine_options
def main(strategies, citations, only, address, index):
    large, times = open_index(address, index), defaultdict(list)
    connection, small_name = large.connection, f"benchmark-{uuid.uuid4().hex[:8]}"
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "strategy.txt").write_text(long_strategy(large, strategies))
        with gzip.open(citations, "rt") as lines:
            (folder / "citations.jsonl").write_text("".join(islice(lines, CITATIONS)))
        if only != "indexing":
            run(
                MESH_INGEST,
                EXAMPLES / "citations.jsonl",
                "--url",
                connection.address.url,
                "--index",
                small_name,
            )
            inputs = {
                open_index(address, small_name): EXAMPLES / "clavicle.txt",
                large: folder / "strategy.txt",
            }
            for name, time in (row for own in inputs.items() for row in searching(*own, folder)):
                times[name].append(time)
            remove(connection, small_name)
        if only != "searching":
            triton = Triton(folder)
            times["mesh-model triton serve, until ready"].append(once(triton.start))
            try:
                for source in (EXAMPLES / "citations.jsonl", folder / "citations.jsonl"):
                    for name, time in indexing(
                        connection, source, f"triton://127.0.0.1:{triton.port}/builtin"
                    ):
                        times[name].append(time)
            finally:
                triton.kill()
    click.echo(f"{'seconds':<42}{'small':>7}{'large':>8}")
    for name, own in times.items():
        click.echo(f"{name:<41}" + "".join(f"{time / 1000:8.2f}" for time in own))


if __name__ == "__main__":
    main()
