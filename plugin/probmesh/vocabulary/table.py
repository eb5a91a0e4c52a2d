"""Look-ups in one edition of MeSH."""

import heapq
import io
import json
import zipfile
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain
from typing import Any

from probmesh.errors import InputError
from probmesh.vocabulary.archive import FORMAT_VERSION, MANIFEST
from probmesh.vocabulary.names import name_key

_PUBLICATION_TYPES = "V"
_STUDY_DESIGNS = "V03"
_SUGGESTIONS = 4
_SEARCH_COLUMNS = ("by_entry_term", "by_tree_number", "tree_numbers", "by_name", "names", "by_breadth", "ids")
_OUTSIDE_THE_TREES = {"D005260", "D008297"}  # Female and Male


class Vocabulary:
    """Headings by identifier. An identifier that it lacks has no entry terms, trees or subheadings."""

    def __init__(self, archive: bytes) -> None:
        self.archive = archive
        self._zip = zipfile.ZipFile(io.BytesIO(archive))
        self._columns: dict[str, list[str]] = {}
        self._ancestors: dict[str, tuple[str, ...]] = {}
        manifest = json.loads(self._zip.read(MANIFEST))
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError("this vocabulary was stored by a later release: upgrade probmesh")
        self.fingerprint: str = manifest["fingerprint"]
        self.year: int | None = manifest["year"]
        self.source: str = manifest["source"]

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.archive,)

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, heading: str) -> bool:
        return heading in self.positions

    @property
    def label(self) -> str:
        return f"MeSH {self.year}" if self.year else f"MeSH from {self.source}"

    @property
    def ids(self) -> list[str]:
        return self._column("ids")

    @property
    def names(self) -> list[str]:
        """The preferred names, in the order of `ids`."""
        return self._column("names")

    @property
    def ids_by_breadth(self) -> list[str]:
        """The identifiers, from those with nothing narrower to those with the most."""
        return self._column("by_breadth")

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each identifier's place in `ids`."""
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    def name(self, heading: str) -> str:
        return self.names[self.positions[heading]] if heading in self else heading

    def entry_terms(self, heading: str) -> list[str]:
        return self._cell("entry_terms", heading)

    def tree_numbers(self, heading: str) -> list[str]:
        return self._cell("tree_numbers", heading)

    def qualifiers(self, heading: str) -> list[str]:
        """The subheadings that NLM allows with this heading."""
        return self._cell("qualifiers", heading)

    def is_publication_type(self, heading: str) -> bool:
        return any(number.startswith(_PUBLICATION_TYPES) for number in self.tree_numbers(heading))

    def is_study_design(self, heading: str) -> bool:
        """Whether this is a publication type such as Randomized Controlled Trial or Case Reports."""
        return any(number.startswith(_STUDY_DESIGNS) for number in self.tree_numbers(heading))

    def find(self, name: str) -> list[str]:
        """The headings with this identifier, else name, else entry term: more than one if it is ambiguous."""
        if name.upper() in self:
            return [name.upper()]
        key = name_key(name) + "\t"
        found = self._starting("by_name", key) or self._starting("by_entry_term", key)
        if len(found) > 1:
            # Punctuation alone tells a few names apart.
            exact = [h for h in found if name.lower() in map(str.lower, [self.name(h), *self.entry_terms(h)])]
            return exact or found
        return found

    def find_publication_type(self, name: str) -> str | None:
        """The publication type of this name, which older citations and strategies give in the plural."""
        key = name_key(name)
        singulars = (key.removesuffix("s"), key.removesuffix("es"), key.replace("studies", "study"))
        found = (heading for form in (key, *singulars, key + "s") for heading in self.find(form))
        return next(filter(self.is_publication_type, found), None)

    def find_by_prefix(self, prefix: str) -> list[str]:
        """The headings whose name starts like this."""
        return self._starting("by_name", name_key(prefix))

    def completions(self, prefix: str, most: int) -> list[str]:
        """The names that start like this, shortest first, and then those whose entry terms do."""
        key = name_key(prefix) + " " * prefix.endswith((" ", ","))
        found = (self._starting(column, key.lstrip()) for column in ("by_name", "by_entry_term"))
        shortest = (
            heapq.nsmallest(most, set(map(self.name, own)), key=lambda n: (len(n), n)) for own in found
        )
        return list(dict.fromkeys(chain.from_iterable(shortest)))[:most]

    def nearest_names(
        self, name: str, among: Callable[[str], bool] = lambda heading: True
    ) -> tuple[str, ...]:
        """The names of the few headings that a mistyped name is most likely to mean."""
        from rapidfuzz import fuzz, process

        rows = [line.split("\t") for line in self._column("by_name") + self._column("by_entry_term")]
        keys = [row[0] for row in rows]
        close = process.extract(name_key(name), keys, scorer=fuzz.ratio, limit=200, score_cutoff=60)
        alike = [rows[position][-1] for _, _, position in close]
        # There is no Clavicle Fractures, but there is Clavicle.
        of_its_words = [heading for word in name_key(name).split()[:10] for heading in self.find(word)]
        headings = dict.fromkeys([*alike[:2], *of_its_words, *alike])
        return tuple(self.name(heading) for heading in filter(among, headings))[:_SUGGESTIONS]

    def with_action(self, action: str) -> list[str]:
        """The substances that have this pharmacological action. Only NLM's own file lists them."""
        return self._starting("by_action", action + "\t") if "by_action" in self._zip.namelist() else []

    def subtree(self, heading: str) -> set[str]:
        """What exploding a heading finds: itself, and all that lies under any of its tree numbers."""
        numbers = self.tree_numbers(heading)
        return {heading}.union(*(self._starting("by_tree_number", number + ".") for number in numbers))

    def has_narrower(self, heading: str) -> bool:
        lines = self._column("by_tree_number")
        prefixes = (number + "." for number in self.tree_numbers(heading))
        return any(lines[bisect_left(lines, prefix) % len(lines)].startswith(prefix) for prefix in prefixes)

    def unplaced(self, headings: Iterable[str]) -> set[str]:
        """Those headings that should be in a tree and are not, because they are newer than the trees."""
        return {heading for heading in headings if not self.tree_numbers(heading)} - _OUTSIDE_THE_TREES

    def ancestors(self, heading: str) -> tuple[str, ...]:
        """The other headings whose subtree holds this one."""
        if heading not in self._ancestors:
            paths = [number.split(".") for number in self.tree_numbers(heading)]
            above = {".".join(path[:depth]) for path in paths for depth in range(1, len(path))}
            self._ancestors[heading] = tuple(sorted(self._owners(above) - {heading}))
        return self._ancestors[heading]

    def preload(self) -> None:
        """Inflate all that reading a strategy may need."""
        for column in _SEARCH_COLUMNS:
            self._column(column)

    def _owners(self, tree_numbers: set[str]) -> set[str]:
        return {owner for number in tree_numbers for owner in self._starting("by_tree_number", number + "\t")}

    def _starting(self, column: str, prefix: str) -> list[str]:
        lines = self._column(column)
        first, last = bisect_left(lines, prefix), bisect_left(lines, prefix + "\U0010ffff")
        return [line.rpartition("\t")[2] for line in lines[first:last]]

    def _cell(self, column: str, heading: str) -> list[str]:
        cell = self._column(column)[self.positions[heading]] if heading in self else ""
        return cell.split("\t") if cell else []

    def _column(self, name: str) -> list[str]:
        if name not in self._columns:
            self._columns[name] = self._zip.read(name).decode().split("\n")
        return self._columns[name]
