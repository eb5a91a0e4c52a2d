"""A vocabulary as bytes: a zip of text columns, so that a search inflates only those it needs."""

import hashlib
import io
import json
import zipfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from probmesh.vocabulary.names import name_key

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True, slots=True)
class Descriptor:
    id: str
    name: str
    entry_terms: tuple[str, ...] = ()
    tree_numbers: tuple[str, ...] = ()
    qualifiers: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()


def pack(descriptors: Iterable[Descriptor], *, year: int | None, source: str) -> bytes:
    """Lay descriptors out as a `Vocabulary` reads them: a line each, with tabs inside a line."""
    rows = sorted(descriptors, key=lambda descriptor: descriptor.id)
    columns = {
        "ids": [row.id for row in rows],
        "names": [row.name for row in rows],
        "entry_terms": ["\t".join(row.entry_terms) for row in rows],
        "tree_numbers": ["\t".join(row.tree_numbers) for row in rows],
        "qualifiers": ["\t".join(sorted(row.qualifiers)) for row in rows],
        "by_tree_number": sorted(f"{number}\t{row.id}" for row in rows for number in row.tree_numbers),
        "by_breadth": _by_breadth(rows),
        "by_name": sorted(f"{name_key(row.name)}\t{row.id}" for row in rows),
        "by_entry_term": sorted({f"{name_key(term)}\t{row.id}" for row in rows for term in row.entry_terms}),
    }
    if by_action := sorted(f"{action}\t{row.id}" for row in rows for action in row.actions):
        columns["by_action"] = by_action
    members = {name: "\n".join(lines).encode() for name, lines in columns.items()}
    fingerprint = hashlib.sha256(b"\0".join(members.values())).hexdigest()[:16]
    manifest = {"format_version": FORMAT_VERSION, "fingerprint": fingerprint, "year": year, "source": source}
    members[MANIFEST] = json.dumps(manifest).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so the same descriptors give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _by_breadth(rows: list[Descriptor]) -> list[str]:
    paths = [number.split(".") for row in rows for number in row.tree_numbers]
    below = Counter(".".join(path[:depth]) for path in paths for depth in range(1, len(path)))
    return [row.id for row in sorted(rows, key=lambda row: sum(below[number] for number in row.tree_numbers))]
