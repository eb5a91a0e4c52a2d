"""The time and memory of an export, for a tenth of an index and for all of it.

python -m benchmarks.exports --index NAME
"""

import os
import time

import click

from probmesh.cli.base import Command
from probmesh.cli.options import engine_options
from probmesh.cli.strategy_input import open_index
from tests.support.servers import MESH_SEARCH


@click.command(cls=Command)
@engine_options
def main(address, index):
    connection = open_index(address, index).connection
    total = connection.client.count(index=index)["count"]
    command = [
        MESH_SEARCH,
        "query",
        "all[sb]",
        "--url",
        connection.address.url,
        "--index",
        index,
        "-o",
        os.devnull,
    ]
    for form, limit in ((form, limit) for form in ("pmids", "ris") for limit in (total // 10, total)):
        arguments, started = (
            list(map(str, [*command, "--format", form, "--limit", limit])),
            time.perf_counter(),
        )
        _, status, usage = os.wait4(os.posix_spawn(MESH_SEARCH, arguments, os.environ), 0)
        if status:
            raise click.ClickException("the export failed")
        click.echo(
            f"{form:<6}{limit:>10,}{time.perf_counter() - started:8.1f} s{usage.ru_maxrss // 1024:6} MB"
        )


if __name__ == "__main__":
    main()
