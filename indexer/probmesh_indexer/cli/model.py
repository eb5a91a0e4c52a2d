"""`mesh-model`: train an indexer, run it, or measure it."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import msgspec
from tqdm import tqdm

from probmesh.cli.base import Group, note, warn
from probmesh.cli.options import EXISTING_FILE, vocabulary_option
from probmesh.errors import InputError
from probmesh.vocabulary import load_vocabulary
from probmesh_indexer.citation import Citation, Reject
from probmesh_indexer.evaluation.examples import Selection
from probmesh_indexer.indexer import Text
from probmesh_indexer.models import BUILTIN, load_indexer
from probmesh_indexer.readers import read_records

MIN_CITATIONS = 50
_MAX_VALIDATION = 6_000
_HELD_OUT_SHARE = 0.1

_files = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=EXISTING_FILE)
_model = click.option(
    "--model",
    default=BUILTIN,
    show_default=True,
    metavar="NAME|DIR",
    help="The indexer, or a model's folder.",
)
_automated = click.option(
    "--include-automated", is_flag=True, help="Also use citations whose headings NLM's software assigned."
)


class _Reader:
    """Streams citations, and reports the records that cannot be read."""

    def __init__(self) -> None:
        self._rejected = 0

    def citations(self, files: Sequence[Path], *, quiet: bool = False) -> Iterator[Citation]:
        size = sum(path.stat().st_size for path in files)
        with tqdm(total=size, unit="B", unit_scale=True, leave=False, disable=quiet or None) as bar:
            for path in files:
                for record in read_records(path, bar.update):
                    if isinstance(record, Citation):
                        yield record
                    elif isinstance(record, Reject):
                        self._rejected += 1
                        with bar.external_write_mode(sys.stderr):
                            warn(f"{record.place}: {record.reason}")

    def fail_if_any_rejected(self) -> None:
        if self._rejected:
            raise InputError(f"records rejected and left out: {self._rejected:,}")


@click.group(cls=Group)
@click.version_option(package_name="probmesh")
def main() -> None:
    """Train a MeSH indexer, run it, or measure it."""


@main.command()
@_files
@_model
@vocabulary_option
def predict(files: tuple[Path, ...], model: str, vocabulary_file: Path | None) -> None:
    """Print each citation's term probabilities as a line of JSON. Its own headings are never looked at."""
    from probmesh_indexer.evaluation.run import batches

    indexer = load_indexer(model, load_vocabulary(vocabulary_file) if vocabulary_file else None)
    reader = _Reader()
    for path in files:
        for batch in batches(reader.citations([path], quiet=sys.stdout.isatty())):
            predictions = indexer.predict([Text.of(citation) for citation in batch])
            for citation, terms in zip(batch, predictions, strict=True):
                click.echo(msgspec.json.encode({"pmid": citation.id, "terms": terms}).decode())
    reader.fail_if_any_rejected()


@main.command()
@_files
@_model
@vocabulary_option
@_automated
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option("--by-term", is_flag=True, help="Give each term's own figures instead of the totals.")
def evaluate(
    files: tuple[Path, ...],
    model: str,
    vocabulary_file: Path | None,
    include_automated: bool,
    as_json: bool,
    by_term: bool,
) -> None:
    """Compare an indexer's terms with those that the citations were given."""
    from probmesh_indexer.evaluation import run, tables

    vocabulary = load_vocabulary(vocabulary_file)
    indexer = load_indexer(model, vocabulary)
    reader, selection = _Reader(), Selection(vocabulary, include_automated)
    scoreboard = run.evaluate(indexer, selection.stream(reader.citations(files)), vocabulary)
    _note_left_out(selection.left_out)
    figures = scoreboard.by_form()
    if not figures:
        raise InputError("no citation has headings to compare with")
    if as_json:
        body = {"model": indexer.label, "figures": scoreboard.by_term() if by_term else figures}
        click.echo(msgspec.json.format(msgspec.json.encode(body)).decode())
    elif by_term:
        click.echo(tables.term_table(scoreboard.by_term()), nl=False)
    else:
        click.echo(f"{tables.summary_table(figures)}\n\n{tables.calibration_table(figures)}")
    reader.fail_if_any_rejected()


@main.command()
@_files
@click.option(
    "--output", required=True, type=click.Path(path_type=Path), metavar="DIR", help="The model's folder."
)
@click.option(
    "--validation",
    "validation_files",
    multiple=True,
    type=EXISTING_FILE,
    help="Citations to calibrate and measure on. By default a tenth of the others is held out.",
)
@vocabulary_option
@_automated
@click.option(
    "--max-citations",
    default=60_000,
    show_default=True,
    type=click.IntRange(min=MIN_CITATIONS),
    help="Use a random sample of at most this many, which bounds the memory needed.",
)
def train(
    files: tuple[Path, ...],
    output: Path,
    validation_files: tuple[Path, ...],
    vocabulary_file: Path | None,
    include_automated: bool,
    max_citations: int,
) -> None:
    """Train a model of the built-in kind on citations that have headings."""
    from probmesh_indexer.builtin import folder, training
    from probmesh_indexer.builtin.model import BuiltinIndexer
    from probmesh_indexer.evaluation import run, tables

    folder.check_destination(output)
    vocabulary, reader = load_vocabulary(vocabulary_file), _Reader()
    for_checks, for_fitting = (Selection(vocabulary, include_automated) for _ in range(2))
    checks = for_checks.sample(reader.citations(validation_files), _MAX_VALIDATION)
    if validation_files and not checks:
        _note_left_out(for_checks.left_out)
        raise InputError("no validation citation has headings to calibrate on")
    examples = for_fitting.sample(reader.citations(files), max_citations, {check.id for check in checks})
    _note_left_out(for_checks.left_out + for_fitting.left_out)
    if len(examples) < MIN_CITATIONS:
        raise InputError(f"training needs {MIN_CITATIONS} citations with headings, and found {len(examples)}")
    if not checks:
        cut = min(int(len(examples) * _HELD_OUT_SHARE), _MAX_VALIDATION)
        checks, examples = examples[:cut], examples[cut:]
    note(f"Training on {len(examples):,} citations, and validating on {len(checks):,}.")

    steps = iter(range(1, training.STEPS + 1))
    stack = training.fit_stack(
        vocabulary, examples, checks, lambda name: note(f"[{next(steps)}/{training.STEPS}] {name}")
    )
    scoreboard = run.evaluate(BuiltinIndexer(stack, label="unsaved"), checks, vocabulary)
    provenance = folder.Provenance(
        mesh_year=vocabulary.year,
        vocabulary_fingerprint=vocabulary.fingerprint,
        training=folder.Corpus.of(files, len(examples), for_fitting.left_out),
        validation=folder.Corpus.of(validation_files or files, len(checks), for_checks.left_out),
        validation_figures=scoreboard.by_form(),
    )
    folder.save_model(output, stack, provenance, tables.term_table(scoreboard.by_term()))
    note(f"{tables.summary_table(provenance.validation_figures)}\nSaved the model in {output}.")
    reader.fail_if_any_rejected()


def _note_left_out(left_out: Counter[str]) -> None:
    if left_out:
        note("Left out: " + ", ".join(f"{count:,} {reason}" for reason, count in left_out.items()) + ".")
