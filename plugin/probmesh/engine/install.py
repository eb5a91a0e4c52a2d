"""Installs OpenSearch and its JDK."""

import os
from pathlib import Path

from probmesh.conda import install_packages
from probmesh.errors import EngineError

JDK_FOR_OPENSEARCH = {"3.5.0": "25", "2.19.1": "21"}
_COMPLETE = "complete"


def opensearch_folder(prefix: Path) -> Path:
    return prefix / "libexec" / "opensearch"


def is_installed(prefix: Path) -> bool:
    return (prefix / _COMPLETE).exists()


def install(prefix: Path, version: str) -> None:
    wanted = [f"opensearch={version}", f"openjdk={JDK_FOR_OPENSEARCH[version]}"]
    # When root installs, the engine runs as another user, who has to read all this.
    umask = os.umask(0o022)
    try:
        install_packages(prefix, wanted, EngineError, ", or name an existing cluster with --url")
        (opensearch_folder(prefix) / "plugins").mkdir(exist_ok=True)
        (prefix / _COMPLETE).touch()
    finally:
        os.umask(umask)
