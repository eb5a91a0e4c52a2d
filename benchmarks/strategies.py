"""Finds the strategies that a benchmark runs."""

import csv
import json
from pathlib import Path
from typing import Any


def published(folder: Path, status: str | None = "ok") -> dict[str, str]:
    """The strategies in a folder whose `index.tsv` has the columns `file` and `status`."""
    with (folder / "index.tsv").open(encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    return {r["file"]: (folder / r["file"]).read_text("utf-8") for r in rows if status in (None, r["status"])}


def mesh_only(path: Path) -> list[dict[str, Any]]:
    """JSON Lines with a `name`, a `strategy` and its `tree` of headings on each line."""
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
