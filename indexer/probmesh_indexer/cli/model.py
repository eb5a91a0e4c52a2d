"""`mesh-model`: train an indexer, run it, serve it, measure it, or review its terms."""

import click

from probmesh.cli.base import Group
from probmesh_indexer.cli.evaluate import evaluate
from probmesh_indexer.cli.predict import predict
from probmesh_indexer.cli.review import review
from probmesh_indexer.cli.train import train
from probmesh_indexer.cli.triton import triton


@click.group(cls=Group, commands=[train, predict, evaluate, review, triton])
@click.version_option(package_name="probmesh")
def main() -> None:
    """Train a MeSH indexer, run it, serve it, measure it, or review its terms."""
