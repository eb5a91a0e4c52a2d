"""`mesh-search serve`."""

from dataclasses import replace
from pathlib import Path

import click

from probmesh.cli.base import Command, allow_aiohttp, note, warn
from probmesh.cli.options import EXISTING_FILE, engine_options_without_credentials
from probmesh.engine.address import Address

_LOOPBACK = ("127.0.0.1", "::1", "localhost")


@click.command(cls=Command)
@click.option("--port", type=click.IntRange(0, 65535), default=9280, show_default=True, metavar="N")
@click.option("--host", default=_LOOPBACK[0], show_default=True, help="The address to listen on.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A name by which clients reach the gateway."
)
@click.option("--allow-origin", multiple=True, metavar="URL", help="Another site whose pages may use it.")
@click.option("--tls-cert", type=EXISTING_FILE, help="Serve HTTPS with this PEM certificate.")
@click.option("--tls-key", type=EXISTING_FILE, help="Its key, unless that is in the same file.")
@click.option(
    "--max-body",
    type=click.IntRange(min=1),
    default=16,
    show_default=True,
    metavar="MB",
    help="The largest search to read. Bulk loads and documents stream through at any size.",
)
@engine_options_without_credentials
def serve(
    port: int,
    host: str,
    allow_host: tuple[str, ...],
    allow_origin: tuple[str, ...],
    tls_cert: Path | None,
    tls_key: Path | None,
    max_body: int,
    address: Address,
    index: str,
) -> None:
    """Serve the search page, and an Elasticsearch endpoint that understands MeSH strategies.

    Each caller signs in to the engine with their own credentials. The page searches --index.
    """
    allow_aiohttp()
    from probmesh.engine.connection import Connection
    from probmesh.gateway import server
    from probmesh.gateway.app import PAGE, gateway
    from probmesh.gateway.guards import Guards
    from probmesh.logic.heading_sets import heading_sets
    from probmesh.vocabulary import packaged_vocabulary

    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert.")
    tls = server.tls_context(tls_cert, tls_key or tls_cert) if tls_cert else None
    plain = replace(address, api_key=None, username=None, password=None).checked()
    if plain.username or address.api_key or address.username:
        note("The gateway does not use the credentials that it was given: each caller needs their own.")
    first_url, *other_urls = (plain.url or "").split(",")
    if other_urls:
        note(f"The gateway uses one node: {first_url}.")
    if host not in _LOOPBACK and (address.is_local or not tls):
        warn(
            f"whoever can reach {host} can read and change the local engine, which has no password"
            if address.is_local
            else "callers' passwords cross the network unencrypted; see --tls-cert"
        )
    connection = Connection(
        Address(url=first_url or None, cloud_id=plain.cloud_id, ca_file=plain.ca_file), note
    )
    guards = Guards(
        frozenset(map(str.lower, (host, *allow_host))), frozenset(o.lower().rstrip("/") for o in allow_origin)
    )
    packaged_vocabulary().preload()
    heading_sets(packaged_vocabulary())

    def announce(url: str) -> None:
        click.echo(url)
        note(f"The search page is at {url}{PAGE}. The engine is {connection.place}. Ctrl+C stops.")

    server.run(gateway(connection, index, guards, max_body << 20), host, port, tls, announce)
