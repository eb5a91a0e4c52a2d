"""`mesh-model triton`."""

from pathlib import Path

import click

from probmesh.cli.base import Group, note
from probmesh.cli.options import EXISTING_FILE
from probmesh.errors import InputError
from probmesh.files import home_folder
from probmesh.vocabulary import load_vocabulary, packaged_vocabulary
from probmesh_indexer.cli.options import load_noting, vocabulary_option
from probmesh_indexer.models import BUILTIN, folder_of
from probmesh_indexer.triton import repository
from probmesh_indexer.workers import usable_cores


@click.group(cls=Group)
def triton() -> None:
    """Serve indexers on NVIDIA Triton."""


@triton.command()
@click.option(
    "--output",
    default="triton_repository",
    show_default=True,
    type=click.Path(path_type=Path, file_okay=False),
)
@click.option(
    "--model",
    "given",
    multiple=True,
    metavar="[NAME=]DIR",
    help="A trained model, served under its kind's name unless given another. builtin is always served.",
)
@vocabulary_option
@click.option(
    "--instances", type=click.IntRange(min=1), help="Of each built-in model. [default: one per core]"
)
def build(output: Path, given: tuple[str, ...], vocabulary_file: Path | None, instances: int | None) -> None:
    """Write a model repository, with copies of the weights."""
    vocabulary, models = load_vocabulary(vocabulary_file), dict[str, str]()
    for argument in given:
        name, sign, folder = argument.partition("=")
        name, folder = (name, folder) if sign and repository.NAME.fullmatch(name) else ("", argument)
        if not folder_of(folder).is_dir():
            raise InputError(
                f"{folder} is not a model's folder: train a model, or download one, and give that"
            )
        if output.resolve().is_relative_to(folder_of(folder).resolve()):
            raise InputError(f"{output} lies inside the model {folder}: choose another --output")
        kind = load_noting(folder, vocabulary).label.partition(" ")[0].replace("classifier", "biobert")
        if (name := name or kind) in models:
            raise InputError(f"two models would be called {name}: give one as NAME=DIR")
        models[name] = folder
    models.setdefault(BUILTIN, BUILTIN)
    repository.build(output, models, vocabulary, instances or usable_cores())
    note(f"Wrote {', '.join(models)} to {output}. Serve them with: mesh-model triton serve {output}")


@triton.command()
@click.argument(
    "folder",
    metavar="[REPOSITORY]",
    required=False,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--port", default=8001, show_default=True, type=click.IntRange(1, 65535), help="For gRPC.")
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Triton asks its clients for no password."
)
@click.option("--tls-cert", type=EXISTING_FILE, help="With --tls-key, serve over TLS.")
@click.option("--tls-key", type=EXISTING_FILE)
def serve(folder: Path | None, port: int, host: str, tls_cert: Path | None, tls_key: Path | None) -> None:
    """Run Triton on a repository, or on the shipped model, until interrupted."""
    from probmesh_indexer.triton import local

    if bool(tls_cert) != bool(tls_key):
        raise click.UsageError("--tls-cert and --tls-key go together.")
    if not folder:
        folder = home_folder() / "triton" / f"repository-{port}"
        repository.build(folder, {BUILTIN: BUILTIN}, packaged_vocabulary(), usable_cores())
    if not (names := repository.model_names(folder)):
        raise InputError(f"{folder} holds no model: make a repository with `mesh-model triton build`")
    options = [f"--grpc-address={host}", f"--grpc-port={port}"]
    if tls_cert:
        options += ["--grpc-use-ssl=true", f"--grpc-server-cert={tls_cert}", f"--grpc-server-key={tls_key}"]
    for name in names:
        note(f"Starting triton{'s' * bool(tls_cert)}://{host}:{port}/{name}")
    local.serve(folder, names, options, note)
