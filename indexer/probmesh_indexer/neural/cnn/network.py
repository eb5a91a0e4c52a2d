"""The architecture that Rae et al.'s three networks share."""

import torch
from torch import nn
from torch.nn import functional

from probmesh_indexer.neural.cnn.inputs import Inputs
from probmesh_indexer.settings import Cnn

FILTER_WIDTHS = (2, 5, 8)
ABSTRACT_REGIONS = 5
_EMBEDDING_RANGE = 0.05


class _Filters(nn.Module):
    """Filters of one width. Title and abstract share them, and each has its own batch norm."""

    def __init__(self, embedding_size: int, count: int, width: int) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(embedding_size, count, (1, width), bias=False)
        self.title_norm, self.abstract_norm = nn.BatchNorm2d(count), nn.BatchNorm2d(count)

    def forward(self, titles: torch.Tensor, abstracts: torch.Tensor) -> torch.Tensor:
        title = _pooled(self.title_norm(self.convolution(titles)), 1)
        abstract = _pooled(self.abstract_norm(self.convolution(abstracts)), ABSTRACT_REGIONS)
        # ReLU after the maximum is the same as before it, and far less work.
        return functional.relu(torch.hstack([title, abstract]))


def _pooled(activations: torch.Tensor, regions: int) -> torch.Tensor:
    """Dynamic max pooling: the largest value in each of some equal regions, with the rest dropped."""
    return functional.max_pool2d(activations, (1, activations.shape[-1] // regions)).flatten(1)


class Network(nn.Module):
    """With `headings`, it answers for one heading of a citation at a time, as the subheading model does."""

    def __init__(
        self, inputs: Inputs, settings: Cnn, outputs: int, dropout: float, headings: int = 0
    ) -> None:
        super().__init__()
        per_width = round(settings.filters / len(FILTER_WIDTHS))
        text_size = per_width * len(FILTER_WIDTHS) * (1 + ABSTRACT_REGIONS)
        self.pieces = _embedding(len(inputs.pieces), settings.embedding_size)
        self.journals = _embedding(len(inputs.metadata.journals) + 1, settings.journal_size)
        self.filters = nn.ModuleList(_Filters(settings.embedding_size, per_width, w) for w in FILTER_WIDTHS)
        self.dropout = nn.Dropout(dropout)
        joined_size = text_size + settings.journal_size + inputs.metadata.year_codes
        self.hidden = nn.Linear(joined_size, settings.hidden_size, bias=False)
        # A one-hot heading joined before the hidden layer adds one row to its sums. So the text is
        # encoded once, however many headings it has.
        self.headings = _embedding(headings, settings.hidden_size) if headings else None
        self.hidden_norm = nn.BatchNorm1d(settings.hidden_size)
        self.output = nn.Linear(settings.hidden_size, outputs)

    def encode(
        self, titles: torch.Tensor, abstracts: torch.Tensor, journals: torch.Tensor, years: torch.Tensor
    ) -> torch.Tensor:
        # As images one pixel high, channels last, which is how the embeddings already lie in memory.
        images = [self.pieces(pieces)[:, None].permute(0, 3, 1, 2) for pieces in (titles, abstracts)]
        text = self.dropout(torch.hstack([filters(*images) for filters in self.filters]))
        sums: torch.Tensor = self.hidden(torch.hstack([text, self.journals(journals), years]))
        return sums

    def forward(
        self, owners: torch.Tensor | None = None, headings: torch.Tensor | None = None, **inputs: torch.Tensor
    ) -> torch.Tensor:
        """Logits for each citation, or for each of `headings`, which belong to the citations `owners`."""
        sums = self.encode(**inputs)
        if self.headings:
            sums = sums[owners] + self.headings(headings)
        logits: torch.Tensor = self.output(self.dropout(functional.relu(self.hidden_norm(sums))))
        return logits


def _embedding(size: int, width: int) -> nn.Embedding:
    embedding = nn.Embedding(size, width)
    nn.init.uniform_(embedding.weight, -_EMBEDDING_RANGE, _EMBEDDING_RANGE)
    return embedding
