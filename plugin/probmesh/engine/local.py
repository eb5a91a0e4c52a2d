"""A private OpenSearch node on loopback, installed and started on first use."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from probmesh.errors import EngineError
from probmesh.files import home_folder, writing

if TYPE_CHECKING:
    from filelock import BaseFileLock

OPENSEARCH_VERSION = "3.5.0"
_START_TIMEOUT_S = 300
_STOP_TIMEOUT_S = 60


class LocalEngine:
    """The node outlives the command that starts it. Starting and stopping hold a lock."""

    def __init__(
        self,
        home: Path | None = None,
        version: str = OPENSEARCH_VERSION,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        self.home = home or home_folder()
        self.version, self._settings = version, settings or {}
        self._state_file = self.home / "engine.json"

    @property
    def folder(self) -> Path:
        return (self.home / "engine").resolve()

    def url(self) -> str | None:
        """The node's address, if it is running and ready."""
        state = self._state()
        return state.get("url") if _process(state) else None

    def start(self, on_progress: Callable[[str], object] = lambda message: None) -> str:
        if url := self.url():
            return url
        with self._lock():
            if url := self.url():
                return url
            # An interrupted command may have left a node that is still starting.
            process = _process(self._state()) or self._launch(on_progress)
            url = self._await_ready(process)
            self._remember(process, url)
            return url

    def stop(self) -> bool:
        """Stop the node. False if it was not running."""
        with self._lock():
            process = _process(self._state())
            if process:
                with suppress(psutil.NoSuchProcess):
                    process.terminate()
                deadline = time.monotonic() + _STOP_TIMEOUT_S
                while _is_alive(process):
                    if time.monotonic() > deadline:
                        raise EngineError(f"the local engine (process {process.pid}) has not stopped yet")
                    time.sleep(0.1)
            self._state_file.unlink(missing_ok=True)
            return process is not None

    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        self.home.mkdir(parents=True, exist_ok=True)
        return FileLock(self.home / "engine.lock")

    def _state(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._state_file.read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}

    def _remember(self, process: psutil.Process, url: str | None = None) -> None:
        with writing(self._state_file) as file:
            file.write(json.dumps({"pid": process.pid, "started": _start_time(process), "url": url}).encode())

    def _launch(self, on_progress: Callable[[str], object]) -> psutil.Process:
        if os.name != "posix":
            raise EngineError("the local engine needs Linux, macOS or WSL; name a cluster with --url")
        from probmesh.engine import account, install, node_config

        account.make_reachable_folder(self.home / "engine", on_progress)
        prefix, node = self.folder / f"opensearch-{self.version}", self.folder / "node"
        if not install.is_installed(prefix):
            on_progress(f"Installing OpenSearch {self.version} from conda-forge (about 350 MB, once)...")
            install.install(prefix, self.version)
        distribution = install.opensearch_folder(prefix)
        node_config.write_config(node, distribution, self._settings)
        (node / "logs" / "http.ports").unlink(missing_ok=True)
        # The node gets none of the caller's other variables, which may hold secrets.
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "LANG": "C.UTF-8",
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(node / "config"),
            "OPENSEARCH_TMPDIR": str(node / "tmp"),
            "OPENSEARCH_JAVA_OPTS": os.environ.get("OPENSEARCH_JAVA_OPTS", ""),
        }
        on_progress("Starting the local engine...")
        with (self.folder / "console.log").open("wb") as log:
            process = psutil.Popen(
                [distribution / "bin" / "opensearch"],
                cwd=distribution,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **account.process_options(),
            )
        self._remember(process)
        return process

    def _await_ready(self, process: psutil.Process) -> str:
        import urllib3

        deadline = time.monotonic() + _START_TIMEOUT_S
        while _is_alive(process) and time.monotonic() < deadline:
            with suppress(FileNotFoundError, IndexError, urllib3.exceptions.HTTPError):
                url = "http://" + (self.folder / "node" / "logs" / "http.ports").read_text().split()[0]
                # Yellow means that the stored indices have been opened.
                health = f"{url}/_cluster/health?wait_for_status=yellow&timeout=5s"
                if urllib3.request("GET", health, timeout=30, retries=False).status == 200:
                    return url
            time.sleep(0.1)
        log = self.folder / "console.log"
        last_lines = [line for line in log.read_text(errors="replace").splitlines() if line[:1] != "\t"][-5:]
        raise EngineError("\n".join([f"the local engine did not start. The end of {log}:", *last_lines]))


def _process(state: dict[str, Any]) -> psutil.Process | None:
    """The recorded process, unless it has ended or its number now belongs to another."""
    with suppress(KeyError, psutil.Error):
        process = psutil.Process(state["pid"])
        if abs(_start_time(process) - state["started"]) < 0.5 and _is_alive(process):
            return process
    return None


def _start_time(process: psutil.Process) -> float:
    # Linux derives the creation time from the boot time, which moves whenever the clock is set.
    return float(process.create_time() - (psutil.boot_time() if psutil.LINUX else 0))


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
