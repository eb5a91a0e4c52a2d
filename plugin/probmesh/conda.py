"""Installs programs from conda-forge, with no conda."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from probmesh.errors import ProbmeshError


def install_packages(
    prefix: Path, wanted: Sequence[str], failure: type[ProbmeshError], advice: str = ""
) -> None:
    import rattler

    async def solve_and_install() -> None:
        packages = await rattler.solve(
            ["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(packages, prefix, show_progress=False)

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors have no common base
        raise failure(
            f"cannot install {wanted[0]} from conda-forge: {error}\nCheck the network connection{advice}."
        ) from error
