"""What can be set when a model is trained. The neural defaults are those of the papers."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

MIN_CITATIONS = 50

Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, lt=1)]
Rate = Annotated[float, Meta(gt=0, le=1)]
Citations = Annotated[int, Meta(ge=MIN_CITATIONS)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    max_citations: Citations = 60_000

    @property
    def rare_share(self) -> float:
        """A heading is up-sampled until it has this share of the citations that the average one has."""
        return 0.0

    @property
    def parts(self) -> tuple[str, ...]:
        """The trained models that this one is made of."""
        return ()

    def published(self) -> dict[str, Any]:
        """The settings for a manifest. Models get passed on, so they name folders without their paths."""
        return {name: _without_path(value) for name, value in structs.asdict(self).items()}


def _without_path(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_without_path, value))
    return Path(value).name if isinstance(value, str) and Path(value).is_dir() else value


class Builtin(Settings, frozen=True, kw_only=True):
    pass


class Stack(Settings, frozen=True, kw_only=True):
    base: str = "builtin"
    members: tuple[str, ...] = ()
    max_citations: Citations = 20_000

    @property
    def parts(self) -> tuple[str, ...]:
        return self.base, *self.members


class Neural(Settings, frozen=True, kw_only=True):
    epochs: Annotated[int, Meta(ge=0)]
    batch_size: Count
    learning_rate: Rate
    minutes: Annotated[float, Meta(gt=0)] | None = None  # the most that one network trains for
    checkpoint_minutes: Annotated[float, Meta(ge=0)] = 10.0


class Biobert(Neural, frozen=True, kw_only=True):
    base: str = "dmis-lab/biobert-base-cased-v1.2"
    max_citations: Citations = 500_000
    epochs: Annotated[int, Meta(ge=0)] = 3
    batch_size: Count = 8
    learning_rate: Rate = 1e-5
    output_learning_rate: Rate = 5e-4
    max_tokens: Annotated[int, Meta(ge=8)] = 512
    dropout: Share | None = None  # None keeps the encoder's own
    focal_gamma: Annotated[float, Meta(ge=0)] = 2.0
    focal_alpha: Annotated[float, Meta(gt=0, lt=1)] = 0.25
    up_sampling: Share = 0.1
    start_from_names: bool = True

    @property
    def rare_share(self) -> float:
        return self.up_sampling


class Cnn(Neural, frozen=True, kw_only=True):
    method: Literal["chained", "end-to-end"] = "chained"
    max_citations: Citations = 10_000_000
    epochs: Count = 500
    batch_size: Annotated[int, Meta(ge=4)] = 128
    learning_rate: Rate = 1e-3
    pieces: Annotated[int, Meta(ge=500)] = 64_000
    embedding_size: Count = 300
    title_pieces: Annotated[int, Meta(ge=16)] = 64
    abstract_pieces: Annotated[int, Meta(ge=32)] = 448
    filters: Annotated[int, Meta(ge=3)] = 350
    hidden_size: Count = 2048
    journal_size: Count = 50
    heading_dropout: Share = 0.05
    subheading_dropout: Share = 0.5
    end_to_end_dropout: Share = 0.25
    max_pairs: Count = 122_542  # the end-to-end network's outputs beside the headings
    hide_metadata: Share = 0.25  # of journals and years in training, so that it works without them
