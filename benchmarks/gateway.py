"""What the gateway adds to a search, and whether it stands up to many clients at once.

python -m benchmarks.gateway --index NAME
"""

import asyncio
import time
from collections import Counter
from itertools import cycle

import aiohttp
import click
import numpy as np
import urllib3

from benchmarks.search import describe, milliseconds
from probmesh.cli.base import Command
from probmesh.cli.options import engine_options
from probmesh.cli.strategy_input import open_index
from tests.support.servers import gateway

STRATEGY = """1. exp Neoplasms/
2. Antineoplastic Agents/ or chemotherap$.tw.
3. (1 and 2) not (exp Animals/ not Humans/)"""
PLAIN = {"query": {"match": {"title": "cancer"}}, "_source": ["title"]}
MESH = PLAIN | {"query": {"mesh": {"query": STRATEGY}}}


def compare(label, requests, rounds):
    """The direct request and the one through the gateway take turns, each on a connection that stays open."""
    pool = urllib3.PoolManager()

    def send(url, body):
        if pool.request("POST", url, json=body).status != 200:
            raise click.ClickException(f"{url} refused a search")

    times = [[milliseconds(lambda own=own: send(*own)) for own in requests] for _ in range(2 * rounds)]
    direct, through = np.array(times[rounds:]).T
    click.echo(label)
    for name, values in {"direct": direct, "through the gateway": through, "added": through - direct}.items():
        describe(name, values)


async def crowd(url, clients, seconds):
    outcomes, times, deadline = Counter(), [], time.monotonic() + seconds

    async def client(bodies):
        async with aiohttp.ClientSession() as session:
            while (started := time.monotonic()) < deadline:
                try:
                    async with session.post(url, json=next(bodies)) as reply:
                        outcomes[
                            "right" if (await reply.json()).get("hits", {}).get("hits") else reply.status
                        ] += 1
                except aiohttp.ClientError as error:
                    outcomes[type(error).__name__] += 1
                times.append((time.monotonic() - started) * 1000)

    await asyncio.gather(*(client(cycle([PLAIN, MESH][:: 1 if n % 2 else -1])) for n in range(clients)))
    click.echo(f"{clients} clients for {seconds} s, every other search with a strategy: {dict(outcomes)}")
    describe("a search", times)


@click.command(cls=Command)
@click.option("--rounds", default=1000, show_default=True)
@click.option("--clients", default=50, show_default=True)
@click.option("--seconds", default=60, show_default=True)
@engine_options
def main(rounds, clients, seconds, address, index):
    opened = open_index(address, index)
    engine, translated = opened.connection.address.url, PLAIN | {"query": opened.translate(STRATEGY)}
    with gateway("--url", engine) as served:
        direct, through = (f"{url}/{index}/_search" for url in (engine, served))
        compare("A search that passes through", [(direct, PLAIN), (through, PLAIN)], rounds)
        compare("A strategy, against its translation", [(direct, translated), (through, MESH)], rounds // 4)
        asyncio.run(crowd(through, clients, seconds))


if __name__ == "__main__":
    main()
