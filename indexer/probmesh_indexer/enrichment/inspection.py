"""Reads a user's index: whether updates would damage it, and what its text fields can answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from probmesh.engine.connection import Connection, flavour_of
from probmesh.engine.flavours import Flavour
from probmesh.errors import EngineError, InputError
from probmesh.index import fields
from probmesh.index.catalog import check_name
from probmesh.index.fields import Words
from probmesh.index.profile import META_KEY, OwnField, Profile
from probmesh.iteration import listed

_TEXT_TYPES = ("text", "match_only_text", "keyword", "wildcard")
_HARMLESS_FILTERS = {"lowercase", "asciifolding"}
_USUAL_VALUE_GAP = 100
_SAMPLE = 500


@dataclass(frozen=True, slots=True)
class OwnIndex:
    name: str
    concrete_name: str
    flavour: Flavour
    mappings: dict[str, Any]
    settings: dict[str, Any]  # flat

    @classmethod
    def read(cls, connection: Connection, name: str) -> "OwnIndex":
        check_name(name)
        with connection.errors():
            response = connection.client.options(ignore_status=404).indices.get(
                index=name, flat_settings=True
            )
        if response.meta.status == 404:
            raise EngineError(f"{connection.place} has no index called {name}")
        if len(response.body) != 1:
            raise EngineError(f"{name} stands for {len(response.body)} indices: enrich each by its own name")
        [(concrete_name, found)] = response.body.items()
        return cls(name, concrete_name, flavour_of(response), found["mappings"], found["settings"])

    @property
    def meta(self) -> dict[str, Any]:
        return dict(self.mappings.get("_meta", {}))

    @property
    def profile(self) -> Profile | None:
        return Profile.from_meta(self.meta, self.name) if META_KEY in self.meta else None

    def refuse_if_unsafe(self, connection: Connection) -> None:
        if reason := next(self._dangers(connection), None):
            raise InputError(f"{self.name} cannot be enriched in place: {reason}. Nothing has been changed.")

    def own_fields(self, names: Mapping[Words, Sequence[str]]) -> tuple[OwnField, ...]:
        return tuple(self._own_field(role, name) for role, own in names.items() for name in own)

    def _dangers(self, connection: Connection) -> Iterator[str]:
        source, profile = self.mappings.get("_source", {}), self.profile
        mode = str(source.get("mode") or self.settings.get("index.mapping.source.mode", "stored")).lower()
        if profile and not profile.is_enriched:
            yield "mesh-ingest made it, so it has MeSH already"
        if source.get("enabled") is False or mode == "disabled":
            yield "it keeps no _source, from which an update rebuilds each document"
        if kept := source.get("includes"):
            yield f"its _source keeps only {', '.join(kept)}, and an update would erase the other fields"
        if left_out := source.get("excludes"):
            yield f"its _source leaves out {', '.join(left_out)}, which an update would erase"
        is_derived = self.settings.get("index.derived_source.enabled") == "true"
        if mode == "synthetic" or is_derived or self.settings.get("index.mode") in ("logsdb", "time_series"):
            yield "its _source is synthetic, so an update could store other values than were given"
        if self.mappings.get("_data_stream_timestamp", {}).get("enabled"):
            yield "it belongs to a data stream, whose documents are not meant to change"
        for block in ("write", "read_only", "read_only_allow_delete", "metadata"):
            if self.settings.get(f"index.blocks.{block}") == "true":
                yield f"index.blocks.{block} is set"
        if profile:
            # The rest would mistake an earlier run's own work for the user's.
            return
        if self._definition(fields.ENRICHMENT):
            yield f"it has a field called {fields.ENRICHMENT} of its own"
        with connection.errors():
            sample = connection.client.search(
                index=self.concrete_name,
                size=_SAMPLE,
                version=True,
                seq_no_primary_term=True,
                source_includes=fields.ENRICHMENT,
            )["hits"]["hits"]
        if any(hit.get("_source") for hit in sample):
            yield f"its documents have a field called {fields.ENRICHMENT} of their own"
        # The engine's own versions count a document's writes, which cannot outnumber its shard's.
        if any(hit["_version"] > hit["_seq_no"] + 1 for hit in sample):
            yield "it uses external versions, and after an update the engine would refuse your next one"

    def _own_field(self, role: Words, name: str) -> OwnField:
        definition = self._definition(name)
        if definition.get("type") not in _TEXT_TYPES:
            known = ", ".join(path for path, own in self._fields() if own.get("type") in _TEXT_TYPES)
            raise InputError(f"{self.name} has no text field called {name!r}. It has: {known or 'none'}")
        copied = [path for path, own in self._fields() if name in listed(own.get("copy_to", []))]
        if copied:
            raise InputError(
                f"{name} is filled by copy_to, so _source lacks its text: name {', '.join(copied)}"
            )
        if any(name.startswith(f"{path}.") and own.get("type") == "nested" for path, own in self._fields()):
            return OwnField(role.value, name, name, "lies in a nested object")
        ways = {name: definition} | {
            f"{name}.{sub}": own for sub, own in definition.get("fields", {}).items()
        }
        exact = next((path for path, own in ways.items() if not self._obstacle(own)), None)
        return OwnField(role.value, name, exact or name, "" if exact else self._obstacle(definition))

    def _obstacle(self, definition: Mapping[str, Any]) -> str:
        """From the analyzer's definition, since no sample of text would show every synonym."""
        if definition.get("type") != "text" or definition.get("index") is False:
            return "is not indexed word by word with positions"
        gap = int(definition.get("position_increment_gap", _USUAL_VALUE_GAP))
        if (
            definition.get("index_options", "positions") not in ("positions", "offsets")
            or gap < _USUAL_VALUE_GAP
        ):
            return "does not keep the words' positions"
        name = definition.get("analyzer", "default")
        prefix = f"index.analysis.analyzer.{name}."
        own = {
            key.removeprefix(prefix): value for key, value in self.settings.items() if key.startswith(prefix)
        }
        if not own:
            is_plain = name in ("default", "standard")
        elif own.get("type", "custom") == "custom":
            filters = set(listed(own.get("filter", [])))
            redefined = any(
                key.startswith(f"index.analysis.filter.{f}.") for key in self.settings for f in filters
            )
            is_plain = own.get("tokenizer") == "standard" and not own.get("char_filter") and not redefined
            is_plain = is_plain and {"lowercase"} <= filters <= _HARMLESS_FILTERS
        else:
            is_plain = own in ({"type": "standard"}, {"type": "standard", "stopwords": "_none_"})
        return "" if is_plain else f"has the analyzer {name}, which may change, drop or join words"

    def _definition(self, path: str) -> dict[str, Any]:
        return dict(self._fields()).get(path, {})

    def _fields(self) -> Iterator[tuple[str, dict[str, Any]]]:
        pending = list(self.mappings.get("properties", {}).items())
        for path, definition in pending:
            yield path, definition
            if path != fields.ENRICHMENT:
                pending += ((f"{path}.{name}", own) for name, own in definition.get("properties", {}).items())
