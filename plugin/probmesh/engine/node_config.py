"""The configuration of the local OpenSearch node."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

import psutil

from probmesh.engine.account import hand_over

_HEAP_RANGE_MB = (512, 4096)


def write_config(node: Path, distribution: Path, changes: Mapping[str, object]) -> None:
    """Lay out the node's own folders, which only its user can read."""
    config = node / "config"
    node.mkdir(exist_ok=True)
    node.chmod(0o755)
    for folder in (config, node / "data", node / "logs", node / "tmp"):
        folder.mkdir(mode=0o700, exist_ok=True)
        hand_over(folder)
    settings = {
        "cluster.name": "probmesh",
        "node.name": "local",
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": "9250-9349",
        "transport.port": "9350-9449",
        "node.portsfile": True,
        "path.data": str(node / "data"),
        "path.logs": str(node / "logs"),
        # By default a disk that is 90% full takes no new index, however large the rest of it is.
        "cluster.routing.allocation.disk.watermark.low": "1gb",
        "cluster.routing.allocation.disk.watermark.high": "750mb",
        "cluster.routing.allocation.disk.watermark.flood_stage": "500mb",
        **changes,
    }
    contents = {
        "opensearch.yml": json.dumps(settings, indent=1),
        "jvm.options": _jvm_options(distribution),
        "log4j2.properties": (distribution / "config" / "log4j2.properties").read_text(),
    }
    for name, content in contents.items():
        # The folder belongs to the engine's user, so root must not follow a link left in it.
        (config / name).unlink(missing_ok=True)
        with (config / name).open("x") as file:
            file.write(content)
        hand_over(config / name)
    if (fips := distribution / "config" / "fips_java.security").exists() and not (
        config / fips.name
    ).exists():
        hand_over(Path(shutil.copy(fips, config)))


def _jvm_options(distribution: Path) -> str:
    """The distribution's options, less those that write into the installation or fix the heap."""
    lines = (distribution / "config" / "jvm.options").read_text().splitlines()
    kept = [line for line in lines if not any(word in line for word in ("logs/", "HeapDump", "-Xm"))]
    least, most = _HEAP_RANGE_MB
    heap = min(most, max(least, psutil.virtual_memory().total // 4 // 2**20))
    return "\n".join([*kept, f"-Xms{least}m", f"-Xmx{heap}m", ""])
