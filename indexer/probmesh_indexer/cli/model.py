"""`mesh-model`: train an indexer, run it, serve it, or measure it."""

import click

from probmesh.cli.base import Group
from probmesh_indexer.cli.evaluate import evaluate
from probmesh_indexer.cli.predict import predict
from probmesh_indexer.cli.train import train
from probmesh_indexer.cli.triton import triton


@click.group(cls=Group, commands=[train, predict, evaluate, triton])
@click.version_option(package_name="probmesh")
def main() -> None:
    """Train a MeSH indexer, run it, serve it, or measure it."""
