"""A classifier's speed and heading micro-F1 in probmesh, and in plain `transformers` on the same weights.

    python -m benchmarks.transformer CITATIONS --model DIR

Plain means fp32, in batches of 32 in the file's order, each padded to its longest text.
"""

import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import click
import torch

from probmesh.cli.base import Command
from probmesh.cli.options import EXISTING_FILE
from probmesh.iteration import batches
from probmesh.vocabulary import packaged_vocabulary
from probmesh_indexer.cli.options import sources_of
from probmesh_indexer.cli.reading import Reader
from probmesh_indexer.indexer import FLOOR, Text
from probmesh_indexer.labelled.examples import Selection
from probmesh_indexer.labelled.figures import Scoreboard
from probmesh_indexer.labelled.truth import Form
from probmesh_indexer.neural.biobert.classifier import open_classifier, open_encoder
from probmesh_indexer.neural.biobert.model import OUTPUTS, EncoderIndexer
from probmesh_indexer.neural.hardware import best_device
from probmesh_indexer.neural.outputs import Outputs

PLAIN_BATCH = 32
# The two take turns, so that a change in the machine's speed hits both.
TURN = 256


@click.command(cls=Command)
@click.argument("source", type=EXISTING_FILE)
@click.option("--model", required=True, help="A biobert model's folder.")
@click.option(
    "--untrained", is_flag=True, help="The model is a bare encoder: time it under a random last layer."
)
@click.option("--citations", default=1024, help="Of the file's, repeated if it has fewer.")
@click.option("--only-on-gpu", is_flag=True)
def main(source: Path, model: str, untrained: bool, citations: int, only_on_gpu: bool) -> None:
    device, vocabulary = best_device(), packaged_vocabulary()
    if only_on_gpu and device.type != "cuda":
        click.echo("Skipped: there is no GPU.")
        return
    if untrained:
        outputs = Outputs.of(vocabulary.ids, Counter(), vocabulary)
        plain = open_encoder(model, vocabulary.ids, None)
    else:
        outputs, plain = Outputs.read(Path(model, OUTPUTS)), open_classifier(model)
    ours = EncoderIndexer(plain.copy(), outputs)
    plain.network.to(device)

    def plain_logits(texts: list[Text]) -> list[torch.Tensor]:
        joined = batches((" ".join(text.passages) for text in texts), PLAIN_BATCH)
        inputs = (
            plain.tokenizer(some, truncation=True, padding=True, return_tensors="pt") for some in joined
        )
        with torch.inference_mode():
            return [plain.network(**batch.to(device)).logits.cpu() for batch in inputs]

    examples = Selection(vocabulary, with_automated=True).stream(
        Reader().citations(sources_of([str(source)]), quiet=True)
    )
    examples = list(islice(cycle(examples), citations))
    for run in (plain_logits, ours.predict):
        run([example.text for example in examples[:4]])
    seconds, boards = Counter(), {name: Scoreboard(vocabulary) for name in ("plain", "probmesh")}
    for turn in batches(examples, TURN):
        for name, run in (("plain", plain_logits), ("probmesh", ours.predict)):
            started = time.perf_counter()
            found = run([example.text for example in turn])
            seconds[name] += time.perf_counter() - started
            # Only probmesh is timed for turning logits into terms.
            predictions = outputs.terms(torch.cat(found), FLOOR) if name == "plain" else found
            for example, terms in zip(turn, predictions, strict=True):
                boards[name].add(terms, example.truth)

    place = torch.cuda.get_device_name() if device.type == "cuda" else f"{torch.get_num_threads()} threads"
    click.echo(f"{len(examples):,} citations, up to {plain.tokenizer.model_max_length} tokens, on {place}")
    for name, board in boards.items():
        quality = "" if untrained else f", best micro-F1 {board.forms[Form.HEADING].figures().best_f1:.3f}"
        click.echo(f"{name:<10}{len(examples) / seconds[name]:8.1f} citations a second{quality}")
    click.echo(f"{seconds['plain'] / seconds['probmesh']:.2f} times as fast")


if __name__ == "__main__":
    main()
