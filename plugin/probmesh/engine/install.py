"""Installs OpenSearch and its JDK from conda-forge, with no conda."""

import asyncio
import os
from pathlib import Path

from probmesh.errors import EngineError

JDK_FOR_OPENSEARCH = {"3.5.0": "25", "2.19.1": "21"}
_COMPLETE = "complete"


def opensearch_folder(prefix: Path) -> Path:
    return prefix / "libexec" / "opensearch"


def is_installed(prefix: Path) -> bool:
    return (prefix / _COMPLETE).exists()


def install(prefix: Path, version: str) -> None:
    import rattler

    async def solve_and_install() -> None:
        wanted = [f"opensearch={version}", f"openjdk={JDK_FOR_OPENSEARCH[version]}"]
        packages = await rattler.solve(
            ["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(packages, prefix, show_progress=False)

    # When root installs, the engine runs as another user, who has to read all this.
    umask = os.umask(0o022)
    try:
        asyncio.run(solve_and_install())
        (opensearch_folder(prefix) / "plugins").mkdir(exist_ok=True)
        (prefix / _COMPLETE).touch()
    except Exception as error:  # rattler's errors have no common base
        raise EngineError(
            f"cannot install OpenSearch {version} from conda-forge: {error}\n"
            "Check the network connection, or name an existing cluster with --url."
        ) from error
    finally:
        os.umask(umask)
