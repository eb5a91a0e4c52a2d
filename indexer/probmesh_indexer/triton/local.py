"""Runs NVIDIA's `tritonserver` without Docker, from its wheel and with a Python of its own."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from filelock import FileLock

from probmesh.conda import install_packages
from probmesh.errors import ModelError
from probmesh.files import home_folder

_WHEEL, _PYTHON = "0.7.0", "3.12"
_COMPLETE = "complete"


def serve(
    repository: Path, names: Sequence[str], options: Sequence[str], tell: Callable[[str], object]
) -> NoReturn:
    """Become the server, so that a signal to this process reaches it."""
    prefix = _installed(tell)
    packages = prefix / "lib" / f"python{_PYTHON}" / "site-packages"
    server = packages / "pytriton" / "tritonserver"
    own = {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "LD_LIBRARY_PATH": f"{prefix / 'lib'}{os.pathsep}{packages / 'nvidia_pytriton.libs'}",
        "PYTHONHOME": str(prefix),
        "PYTHONPATH": "",
        "PYTHONNOUSERSITE": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    # The indexers run in this Python, and must not see what is set for Triton's.
    restored = [f"{name}={os.environ[name]}" for name in own if name in os.environ]
    python = ["env", *(f"--unset={name}" for name in own), *restored, sys.executable]
    command = [
        str(server / "bin" / "tritonserver"),
        f"--model-repository={_plain_path(repository)}",
        f"--backend-directory={_plain_path(server / 'backends')}",
        "--model-control-mode=explicit",
        *(f"--load-model={name}" for name in names),
        "--disable-auto-complete-config",
        "--allow-http=false",
        "--allow-metrics=false",
        *options,
    ]
    os.execve(command[0], command, os.environ | own | {"PROBMESH_PYTHON": shlex.join(python)})


def _plain_path(folder: Path) -> str:
    """Triton puts paths into a shell command unquoted, so it is given ones without spaces or signs."""
    descriptor = os.open(folder, os.O_RDONLY)
    os.set_inheritable(descriptor, True)
    return f"/proc/{os.getpid()}/fd/{descriptor}"


def _installed(tell: Callable[[str], object]) -> Path:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise ModelError(
            "Triton runs without Docker only on Linux on x86-64: serve the repository in its container"
        )
    prefix = home_folder() / "triton" / f"server-{_WHEEL}"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_name("install.lock")):
        if not (prefix / _COMPLETE).exists():
            tell("Installing Triton from PyPI, and a Python for it from conda-forge (about 150 MB, once)...")
            _install(prefix)
            (prefix / _COMPLETE).touch()
    return prefix


def _install(prefix: Path) -> None:
    # With NumPy 2, this build of Triton dies at its first request.
    install_packages(prefix, [f"python={_PYTHON}", "numpy<2", "pip"], ModelError)
    pip = [
        str(prefix / "bin" / "python"),
        "-I",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-compile",
    ]
    result = subprocess.run([*pip, f"nvidia-pytriton=={_WHEEL}"], capture_output=True, text=True, check=False)
    if result.returncode:
        raise ModelError(
            f"cannot install Triton, which needs glibc 2.35 or later: {result.stderr.strip()[-500:]}"
        )
    [server] = prefix.glob(f"lib/python{_PYTHON}/site-packages/pytriton/tritonserver")
    stub = server / "python_backend_stubs" / _PYTHON / "triton_python_backend_stub"
    for program in (Path(shutil.copy(stub, server / "backends" / "python")), server / "bin" / "tritonserver"):
        program.chmod(0o755)
