"""`mesh-model evaluate`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, cast

import click
import msgspec

from probmesh.cli.base import Command, note, warn
from probmesh.cli.options import EXISTING_FILE
from probmesh.errors import InputError
from probmesh.files import writing
from probmesh.vocabulary import Vocabulary, load_vocabulary
from probmesh_indexer.cli.options import (
    MODEL_HELP,
    SOURCE,
    automated_option,
    load_noting,
    read_settings,
    set_option,
    sources_argument,
    sources_of,
    vocabulary_option,
)
from probmesh_indexer.cli.reading import Reader
from probmesh_indexer.indexer import Model
from probmesh_indexer.kinds import KINDS
from probmesh_indexer.labelled.examples import Selection, left_out_note
from probmesh_indexer.models import BUILTIN
from probmesh_indexer.settings import Biobert

if TYPE_CHECKING:
    from probmesh_indexer.labelled.sample import Sample


@click.command(cls=Command)
@sources_argument
@click.option(
    "--model",
    "names",
    multiple=True,
    default=[BUILTIN],
    metavar="NAME|DIR",
    help=f"{MODEL_HELP} Repeat to compare.",
)
@click.option(
    "--strategies",
    "--queries",
    multiple=True,
    type=EXISTING_FILE,
    help="A MeSH-only strategy, or JSON Lines with a name and a strategy on each line.",
)
@click.option("--validation", multiple=True, type=SOURCE, help="Citations to choose thresholds on.")
@click.option("--baselines", multiple=True, type=SOURCE, help="Citations to fit the papers' baselines to.")
@click.option(
    "--baseline-encoder", metavar="NAME|DIR", help="Also train this encoder on the strategies' hits."
)
@set_option("Change one of biobert's settings, for --baseline-encoder.")
@click.option(
    "--least-relevant",
    default=5,
    show_default=True,
    type=click.IntRange(min=1),
    help="Leave out strategies with fewer matches.",
)
@click.option(
    "--target",
    default=0.95,
    show_default=True,
    type=click.FloatRange(0, 1),
    help="Name the terms' F1 below which people must index, for searches to reach this precision and recall.",
)
@click.option(
    "--max-citations",
    default=200_000,
    show_default=True,
    type=click.IntRange(min=1),
    help="Use a random sample of this many from each set.",
)
@vocabulary_option
@automated_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@click.option(
    "--report", "page_path", type=click.Path(path_type=Path, dir_okay=False), help="Write an HTML report."
)
@click.option("--by-term", is_flag=True, help="Give each term's own figures instead, for one model.")
def evaluate(
    arguments: tuple[str, ...],
    names: tuple[str, ...],
    strategies: tuple[Path, ...],
    validation: tuple[str, ...],
    baselines: tuple[str, ...],
    baseline_encoder: str | None,
    assignments: tuple[str, ...],
    least_relevant: int,
    target: float,
    max_citations: int,
    vocabulary_file: Path | None,
    include_automated: bool,
    as_json: bool,
    page_path: Path | None,
    by_term: bool,
) -> None:
    """Compare indexers' terms, and searches on them, with the terms that the citations were given."""
    from probmesh_indexer.evaluation.queries import read_queries
    from probmesh_indexer.evaluation.report_tables import introduction, main_tables
    from probmesh_indexer.evaluation.study import Study

    if by_term and (len(names) > 1 or strategies or validation or baselines or page_path):
        raise click.UsageError(
            "--by-term takes one model, and no strategies, validation, baselines or report."
        )
    if (assignments and not baseline_encoder) or (baseline_encoder and not (baselines and strategies)):
        raise click.UsageError("--set needs --baseline-encoder, which needs --baselines and --strategies.")
    inputs = [*map(Path, arguments + validation + baselines), *strategies, *filter(None, [vocabulary_file])]
    if page_path and page_path.resolve() in map(Path.resolve, inputs):
        raise InputError(f"{page_path} is one of the inputs: name another file for the report")
    encoder = cast(Biobert, read_settings(KINDS["biobert"], assignments, {"base": baseline_encoder}))
    vocabulary = load_vocabulary(vocabulary_file)
    queries = read_queries(strategies, vocabulary, warn)
    models = dict(zip(_short(names), (load_noting(name, vocabulary) for name in names), strict=True))
    with ExitStack() as stack:
        page_file = stack.enter_context(writing(page_path)) if page_path else None
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="probmesh-")))
        sets = _Sets(scratch, vocabulary, include_automated, max_citations, Reader(vocabulary))
        test = sets.draw(arguments, "to compare with")
        _warn_of_trained(test, names)
        if by_term:
            _print_terms(next(iter(models.values())), test, vocabulary, as_json)
        else:
            checks = sets.draw(validation, "to choose thresholds on") if validation else None
            study = Study(vocabulary, test, checks, queries, least_relevant, note, target)
            if left_out := study.report.queries_left_out:
                note(f"Left out for too few matches: {left_out:,} of {len(queries):,} strategies.")
            for name, model in models.items():
                study.add_model(name, model)
            if baselines:
                training = sets.draw(baselines, "to fit the baselines to")
                study.add_baselines(training, encoder if baseline_encoder else None, scratch)
            report = study.finish()
            click.echo(
                _json(report)
                if as_json
                else "\n\n".join(map(str, [introduction(report), *main_tables(report)]))
            )
            if page_file:
                from probmesh_indexer.evaluation.page import page

                page_file.write(page(report).encode())
    sets.reader.fail_if_any_rejected()


@dataclass(frozen=True, slots=True)
class _Sets:
    """Draws the sets of citations. None shares a citation with an earlier one."""

    folder: Path
    vocabulary: Vocabulary
    include_automated: bool
    limit: int
    reader: Reader
    taken: set[int] = field(default_factory=set)

    def draw(self, arguments: Sequence[str], purpose: str) -> "Sample":
        from probmesh_indexer.labelled.sample import draw_sample

        selection = Selection(self.vocabulary, self.include_automated)
        path = self.folder / f"{purpose}.sqlite"
        reserved = {"also in another set": self.taken}
        sample = draw_sample(
            path, self.reader.records(sources_of(arguments)), selection, self.limit, reserved=reserved
        )
        if selection.left_out:
            note(left_out_note(selection.left_out))
        if not len(sample):
            raise InputError(f"no citation has headings {purpose}")
        self.taken.update(sample.lots.tolist())
        return sample


def _short(names: Sequence[str]) -> Sequence[str]:
    """Folders' own names, unless two are alike."""
    if len(set(names)) < len(names):
        raise click.UsageError("A --model is given twice.")
    short = [Path(name).resolve().name for name in names]
    return short if len(set(short)) == len(names) else names


def _warn_of_trained(test: "Sample", names: Sequence[str]) -> None:
    from probmesh_indexer.folder import SEEN
    from probmesh_indexer.labelled.sample import Seen
    from probmesh_indexer.models import folder_of

    for name in names:
        seen = Seen(folder_of(name).rglob(SEEN))
        # A few in a thousand may be a chance of the hashes.
        if (count := sum(lot in seen for lot in test.lots.tolist())) > len(test) / 100:
            warn(f"{name} was trained on {count:,} of these citations, which flatters its figures")


def _print_terms(model: Model, test: "Sample", vocabulary: Vocabulary, as_json: bool) -> None:
    from probmesh_indexer.labelled.figures import score_terms
    from probmesh_indexer.labelled.tables import term_table

    terms = score_terms(model.indexer, test, vocabulary).by_term()
    click.echo(_json({"model": model.label, "figures": terms}) if as_json else term_table(terms).rstrip("\n"))


def _json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode()
