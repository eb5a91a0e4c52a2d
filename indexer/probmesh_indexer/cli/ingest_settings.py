"""What the three jobs of `mesh-ingest` share."""

from dataclasses import dataclass
from pathlib import Path

from probmesh.cli.base import warn
from probmesh.engine.address import Address
from probmesh.errors import InputError
from probmesh.index.profile import Profile
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.indexer import Model
from probmesh_indexer.models import BUILTIN

# Of NLM's files, which makes about three million citations.
FILES_PER_SHARD = 100


@dataclass(frozen=True, slots=True)
class Settings:
    address: Address
    index: str
    model: str
    is_model_named: bool
    vocabulary: Vocabulary | None
    shards: int | None
    workers: int
    rejects: Path | None

    def replacing_model(self, profile: Profile, vocabulary: Vocabulary) -> Model:
        """The model whose terms replace all others. The default must not replace a better one unasked."""
        from probmesh_indexer.completion import load_completed

        model = load_completed(self.model, vocabulary, warn)
        others = [label for label, _ in profile.models if label != model.label]
        if others and not self.is_model_named:
            raise InputError(
                f"{self.index} has the terms of another model ({others[0]}), which this would replace: "
                f"name the one to use with --model, even if it is {BUILTIN}"
            )
        return model
