"""The `mesh-search` command."""

import click

from probmesh.cli.base import Group
from probmesh.cli.engine import engine
from probmesh.cli.explain import explain
from probmesh.cli.kibana import kibana
from probmesh.cli.query import query
from probmesh.cli.serve import serve
from probmesh.cli.translate import translate


@click.group(cls=Group, commands=[query, explain, translate, serve, kibana, engine])
@click.version_option(package_name="probmesh")
def main() -> None:
    """Run Ovid and PubMed strategies, ranked by the probability that a citation's indexing satisfies them."""
