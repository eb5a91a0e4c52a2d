"""Runs the gateway until it is interrupted."""

import asyncio
import signal
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aiohttp import web
from yarl import URL

from probmesh.errors import InputError

# Kibana's requests have long lists of indices, and long tokens.
_LONGEST_LINE = 1 << 16
_SHUTDOWN_S = 5


def tls_context(certificate: Path, key: Path) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key)
    except ssl.SSLError as error:
        raise InputError(f"{certificate} and {key} are not a PEM certificate and its key ({error})") from None
    return context


def run(
    app: web.Application, host: str, port: int, tls: ssl.SSLContext | None, on_ready: Callable[[str], object]
) -> None:
    async def serve() -> None:
        runner = web.AppRunner(
            app,
            access_log=None,
            auto_decompress=False,
            # The engine stops a search once its connection closes.
            handler_cancellation=True,
            max_line_size=_LONGEST_LINE,
            max_field_size=_LONGEST_LINE,
            shutdown_timeout=_SHUTDOWN_S,
        )
        await runner.setup()
        stopped, loop = asyncio.Event(), asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(stopped.set))
        try:
            try:
                await web.TCPSite(runner, host, port, ssl_context=tls).start()
            except OSError as error:
                raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
            on_ready(
                str(URL.build(scheme="https" if tls else "http", host=host, port=runner.addresses[0][1]))
            )
            await stopped.wait()
        finally:
            await runner.cleanup()

    with suppress(KeyboardInterrupt):
        if sys.platform == "win32":
            asyncio.run(serve())
        else:
            import uvloop

            uvloop.run(serve())
