"""Whom the local engine runs as. OpenSearch refuses root, so root hands it to `nobody`."""

import os
import pwd
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

SYSTEM_FOLDER = Path("/var/lib/probmesh")


def process_options() -> dict[str, Any]:
    """The arguments that make `subprocess` run a program as the engine's user."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def hand_over(path: Path) -> None:
    if options := process_options():
        os.chown(path, options["user"], options["group"], follow_symlinks=False)


def make_reachable_folder(folder: Path, on_progress: Callable[[str], object]) -> None:
    """Create the engine's folder. Rather than open up a private home to `nobody`, link to a system folder."""
    if folder.exists():
        return
    folder.unlink(missing_ok=True)
    options = process_options()
    if options and subprocess.run(["test", "-x", folder.parent], check=False, **options).returncode:
        SYSTEM_FOLDER.mkdir(exist_ok=True)
        SYSTEM_FOLDER.chmod(0o755)
        folder.symlink_to(tempfile.mkdtemp(prefix="engine-", dir=SYSTEM_FOLDER))
        on_progress(
            f"The engine runs as nobody, who cannot enter {folder.parent}: its files go in {folder.resolve()}"
        )
    else:
        folder.mkdir()
    folder.chmod(0o755)
