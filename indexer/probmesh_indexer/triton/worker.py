"""Runs the indexer for one instance of a Triton model: a line of rows in, a line of answers out."""

import json
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from probmesh.errors import ProbmeshError
from probmesh.vocabulary import Vocabulary, packaged_vocabulary
from probmesh_indexer.completion import completed
from probmesh_indexer.indexer import Text, predict_each
from probmesh_indexer.models import BUILTIN, load_model
from probmesh_indexer.served.description import Description
from probmesh_indexer.triton.repository import VOCABULARY, WEIGHTS

Row = dict[str, Any]


class Worker:
    def __init__(self, folder: Path) -> None:
        has_own = (folder / VOCABULARY).exists()
        vocabulary = Vocabulary((folder / VOCABULARY).read_bytes()) if has_own else packaged_vocabulary()
        is_shipped = folder.parent.name == BUILTIN and not (folder / WEIGHTS).exists()
        model = load_model(BUILTIN if is_shipped else str(folder.resolve() / WEIGHTS), vocabulary)
        self._models = {False: model, True: completed(model, vocabulary)}
        self._descriptions = {
            complete: _json(Description(own.label, own.misses, vocabulary.fingerprint, vocabulary.label))
            for complete, own in self._models.items()
        }
        # Tables that are built at the first call would otherwise delay the first client.
        self._models[True].indexer.predict([Text("")])

    def answer(self, rows: Sequence[Row]) -> list[tuple[str, str, str]]:
        """For each row: its terms, or else why there are none, and the model's description."""
        answers = {}
        for complete, model in self._models.items():
            texts = {
                place: _text(row) for place, row in enumerate(rows) if row.get("complete", False) == complete
            }
            readable = {place: text for place, text in texts.items() if _is_unicode(text)}
            found = dict(zip(readable, predict_each(model.indexer, list(readable.values())), strict=True))
            for place in texts:
                terms = found.get(place, "the text is not UTF-8")
                own = ("{}", terms) if isinstance(terms, str) else (_json(terms), "")
                if rows[place].get("figures"):
                    own = (model.term_figures(), "")
                answers[place] = (*own, self._descriptions[complete])
        return [answers[place] for place in range(len(rows))]


def _text(row: Row) -> Text:
    years = (row.get(name) or None for name in ("year", "year_completed"))
    return Text(row["title"], row.get("abstract", ""), row.get("journal_id", ""), *years)


def _is_unicode(text: Text) -> bool:
    whole = text.title + text.abstract + text.journal_id
    return whole.encode(errors="replace").decode() == whole


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def main() -> None:
    # Triton ends this process, once its requests are answered.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a library prints must stay out of the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        worker = Worker(Path(sys.argv[1]))
    except ProbmeshError as error:
        sys.exit(f"Error: {error}")
    for line in sys.stdin.buffer:
        answers.write(msgspec.json.encode(worker.answer(json.loads(line))) + b"\n")
        answers.flush()


if __name__ == "__main__":
    main()
