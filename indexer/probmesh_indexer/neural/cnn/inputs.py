"""A citation as the networks see it: word pieces, a journal and two years."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import torch
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from probmesh_indexer.indexer import Text
from probmesh_indexer.settings import Cnn

PADDING = UNKNOWN_JOURNAL = 0
# Of publication and of indexing.
FIRST_YEARS = (1902, 1965)
_LATEST_YEAR = 2100
_MOST_TEXTS_FOR_PIECES = 300_000
_LEAST_JOURNAL_CITATIONS = 2
_LONGEST_PASSAGE_BYTES = 80_000


@dataclass(frozen=True, slots=True)
class Metadata:
    """The journals and years that training met."""

    journals: list[str]
    last_year: int

    @classmethod
    def of(cls, texts: Iterable[Text]) -> "Metadata":
        journals, last_year = Counter[str](), max(FIRST_YEARS)
        for text in texts:
            journals[text.journal_id] += 1
            last_year = max(last_year, text.year or 0, text.year_completed or 0)
        known = (name for name, count in journals.items() if name and count >= _LEAST_JOURNAL_CITATIONS)
        return cls(sorted(known), min(last_year, _LATEST_YEAR))

    @property
    def year_codes(self) -> int:
        return sum(self.last_year + 1 - first for first in FIRST_YEARS)


def learn_pieces(texts: Iterable[Text], size: int) -> bytes:
    """A SentencePiece model. A small sample gives fewer pieces than `size`."""
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=(p for text in islice(texts, _MOST_TEXTS_FOR_PIECES) for p in text.passages if p),
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        normalization_rule_name="nfkc_cf",
        character_coverage=1.0,
        max_sentence_length=_LONGEST_PASSAGE_BYTES,
        pad_id=PADDING,
        unk_id=1,
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
    )
    return model.getvalue()


class Inputs:
    def __init__(self, pieces: bytes, metadata: Metadata, settings: Cnn) -> None:
        self.pieces = SentencePieceProcessor(model_proto=pieces)
        self.metadata = metadata
        self._settings = settings
        self._journals = {journal: place for place, journal in enumerate(metadata.journals, start=1)}

    def of(self, texts: Sequence[Text]) -> dict[str, torch.Tensor]:
        titles, abstracts = zip(*(text.passages for text in texts), strict=True)
        years = ([text.year for text in texts], [text.year_completed for text in texts])
        return {
            "titles": self._padded(titles, self._settings.title_pieces),
            "abstracts": self._padded(abstracts, self._settings.abstract_pieces),
            "journals": torch.tensor(
                [self._journals.get(text.journal_id, UNKNOWN_JOURNAL) for text in texts]
            ),
            "years": torch.hstack(list(map(self._thermometer, years, FIRST_YEARS))),
        }

    def _padded(self, passages: Sequence[str], length: int) -> torch.Tensor:
        rows = torch.full((len(passages), length), PADDING)
        for row, pieces in zip(rows.numpy(), self.pieces.encode(list(passages), num_threads=1), strict=True):
            row[: len(pieces)] = pieces[:length]
        return rows

    def _thermometer(self, years: Sequence[int | None], first: int) -> torch.Tensor:
        """On for the year and all before it. An unknown year is all off."""
        levels = torch.tensor([min(max(year, first), _LATEST_YEAR) if year else 0 for year in years])
        return (torch.arange(first, self.metadata.last_year + 1) <= levels[:, None]).float()
