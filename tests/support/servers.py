"""Real servers that a test may kill."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

MESH_MODEL, MESH_INGEST, MESH_SEARCH = (
    Path(sys.executable).with_name(f"mesh-{name}") for name in ("model", "ingest", "search")
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Triton:
    def __init__(self, folder, *arguments):
        self.port, self._log = free_port(), folder / "triton.log"
        self._command = list(map(str, [MESH_MODEL, "triton", "serve", *arguments, "--port", self.port]))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log, start_new_session=True)
        wait_until(lambda: self.process.poll() is not None or "Started GRPC" in self._log.read_text())
        assert self.process.poll() is None, self._log.read_text()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def gateway(*arguments, **environment):
    """The URL of a real `mesh-search serve`, which must stop cleanly and have printed no traceback."""
    command = list(map(str, [MESH_SEARCH, "serve", "--port", 0, *arguments]))
    with TemporaryFile("w+") as log:
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, text=True, env=os.environ | environment
        )
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
            process.communicate()
        log.seek(0)
        assert (process.returncode, "Traceback" in (errors := log.read())) == (0, False), errors
