"""How fast `mesh-model predict` is, on one core and on all, and beside it an Annif project.

    python -m benchmarks.indexing CITATIONS --annif "annif index PROJECT"

Run it where Annif finds its projects. Each command also runs on one citation, which gives its start-up.
For Triton, only the last column counts, since the server's processor time is not the command's.
"""

import os
import shlex
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec

from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE
from probmesh_indexer.cli.options import sources_of
from probmesh_indexer.cli.reading import Reader
from probmesh_indexer.indexer import Text


def timed(command: list[str | Path]) -> tuple[float, float]:
    """Seconds of processor time, and on the clock."""
    before, started = sum(os.times()[2:4]), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return sum(os.times()[2:4]) - before, time.perf_counter() - started


def write_inputs(folder: Path, texts: list[Text]) -> Path:
    folder.mkdir()
    records = [{"pmid": str(n), "title": t.title, "abstract": t.abstract} for n, t in enumerate(texts, 1)]
    (folder / "citations.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(records))
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(" ".join(text.passages), encoding="utf-8")
    return folder


@click.command(cls=Command)
@click.argument("source", type=EXISTING_FILE)
@click.option("--triton", help="Also time this triton:// model, served on the same machine.")
@click.option("--annif", help="A command that indexes the text files of the folder that is added to it.")
@click.option("--citations", default=10_000)
def main(source: Path, triton: str | None, annif: str | None, citations: int) -> None:
    texts = list(map(Text.of, islice(Reader().citations(sources_of([str(source)]), quiet=True), citations)))
    predict = [Path(sys.executable).with_name("mesh-model"), "predict", "--workers"]
    commands = {
        f"probmesh, {workers} of {os.cpu_count()} cores": lambda f, w=workers: [
            *predict,
            str(w),
            f / "citations.jsonl",
        ]
        for workers in sorted({1, os.cpu_count() or 1})
    }
    if triton:
        commands["probmesh on Triton"] = lambda f: [*predict, "2", "--model", triton, f / "citations.jsonl"]
    if annif:
        commands["Annif"] = lambda folder: [*shlex.split(annif), folder]
    click.echo(f"{len(texts):,} citations      start-up (s)   per CPU second   without start-up   per second")
    with TemporaryDirectory() as scratch:
        one, many = write_inputs(Path(scratch, "one"), texts[:1]), write_inputs(Path(scratch, "all"), texts)
        for name, command in commands.items():
            (start_up, _), (processor, clock) = timed(command(one)), timed(command(many))
            rates = (len(texts) / seconds for seconds in (processor, processor - start_up, clock))
            click.echo(f"{name:<26}{start_up:7.1f}" + "".join(f"{rate:17.1f}" for rate in rates))


if __name__ == "__main__":
    main()
