"""The one rule for what the index holds when a record arrives for a citation that it may already have."""

from dataclasses import dataclass, field, fields, replace

from probmesh.errors import InputError
from probmesh.index.fields import Origin
from probmesh_indexer.citation import KEYWORDS, NLM_METHODS, Citation, Deletion
from probmesh_indexer.indexer import Text
from probmesh_indexer.ingest.likeness import is_same_study


@dataclass(frozen=True, slots=True)
class Entry:
    """All that is known of one version of a citation."""

    citation: Citation
    by_person: bool
    headings_ignored: bool = False
    predictions: dict[str, float] = field(default_factory=dict)
    model: str = ""

    @classmethod
    def of(cls, citation: Citation, *, headings_ignored: bool = False) -> "Entry":
        return cls(citation, bool(citation.mesh) and citation.indexed_by_person, headings_ignored)

    @property
    def version(self) -> int:
        return self.citation.version

    @property
    def origin(self) -> Origin:
        if self.headings_ignored or not self.citation.mesh:
            return Origin.PREDICTED
        return Origin.HUMAN if self.by_person else Origin.AUTOMATED

    @property
    def has_unknown_heading(self) -> bool:
        return not all(heading.id for heading in self.citation.mesh)

    @property
    def needs_model(self) -> bool:
        complete = self.origin is Origin.HUMAN and _detail(self) == 3 and self.citation.publication_types
        return self.citation.terms is None and (not complete or self.has_unknown_heading)

    def without_predictions(self) -> "Entry":
        return replace(self, predictions={}, model="")


State = Entry | Deletion
# A PMID's versions, the one that searches see first. Its document is derived from this alone.
Versions = tuple[State, ...]


class DifferentStudy(InputError):
    """Two records that have no PMID share an identifier, and are not of the same study."""


def merge(stored: Versions, incoming: State) -> Versions:
    """What to store. NLM revises and deletes each version by itself, and shows the highest that is left."""
    by_version = {state.version: state for state in stored}
    before = by_version.get(incoming.version)
    by_version[incoming.version] = _merge_version(before, incoming) if before else incoming
    shown, *others = sorted(by_version.values(), key=lambda s: (isinstance(s, Deletion), -s.version))
    return shown, *(state.without_predictions() if isinstance(state, Entry) else state for state in others)


def _merge_version(stored: State, incoming: State) -> State:
    """Predictions and the user's own terms stay as long as the text that they came from."""
    if isinstance(incoming, Deletion):
        return _delete(stored, incoming)
    if isinstance(stored, Deletion):
        return incoming if _is_reissued(incoming.citation, stored) else stored
    if not incoming.citation.pmid and not is_same_study(stored.citation, incoming.citation):
        raise DifferentStudy(f"another study has this identifier: {stored.citation.title[:80]!r}")
    merged = _revise(stored, incoming).without_predictions()
    if Text.of(merged.citation) != Text.of(stored.citation):
        return merged
    if merged.citation.terms is None:
        merged = replace(merged, citation=replace(merged.citation, terms=stored.citation.terms))
    return (
        replace(merged, predictions=stored.predictions, model=stored.model) if merged.needs_model else merged
    )


def _is_reissued(citation: Citation, deletion: Deletion) -> bool:
    if citation.nlm_file and deletion.nlm_file:
        return citation.nlm_file > deletion.nlm_file
    return bool(deletion.date) and citation.date_revised > deletion.date


def _delete(stored: State, deletion: Deletion) -> State:
    if isinstance(stored, Deletion):
        return replace(
            stored, date=max(stored.date, deletion.date), nlm_file=max(stored.nlm_file, deletion.nlm_file)
        )
    if _is_reissued(stored.citation, deletion):
        return stored
    return replace(deletion, date=deletion.date or stored.citation.date_revised)


def _revise(stored: Entry, incoming: Entry) -> Entry:
    old, new = stored.citation, incoming.citation
    if new.date_revised:
        incoming = replace(incoming, citation=replace(new, nlm_file=new.nlm_file or old.nlm_file))
        order = [(c.date_revised, c.nlm_file, bool(c.indexing_method)) for c in (old, incoming.citation)]
        if order[1] < order[0]:
            return _marked_like(stored, new)
        # A dated revision is NLM's whole record, unless it has lost some of the indexing.
        return _marked_like(incoming, old) if _detail(incoming) == 3 else _filled(incoming, stored)
    if not old.date_revised and (new.pmid or not old.pmid):
        return _filled(incoming, stored)
    kept = _filled(stored, incoming)
    terms = old.terms if new.terms is None else new.terms
    return replace(
        kept, citation=replace(kept.citation, terms=terms), headings_ignored=incoming.headings_ignored
    )


def _marked_like(entry: Entry, other: Citation) -> Entry:
    """Only XML says who indexed a citation. NLM's other formats leave a guess, which it overrules."""
    if entry.citation.indexing_method or not entry.citation.mesh or other.indexing_method not in NLM_METHODS:
        return entry
    citation = replace(entry.citation, indexing_method=other.indexing_method)
    return replace(entry, citation=citation, by_person=citation.indexed_by_person)


def _filled(primary: Entry, secondary: Entry) -> Entry:
    """The primary entry with its gaps filled from the other, and the better of their headings."""
    ours, theirs = primary.citation, secondary.citation
    gaps = [f.name for f in fields(Citation) if not getattr(ours, f.name) and f.name != "terms"]
    indexed = max(primary, secondary, key=_trust)
    values = {
        name: getattr(theirs, name) for name in gaps if not ours.date_revised or not theirs.date_revised
    }
    values |= {"mesh": indexed.citation.mesh, "indexing_method": indexed.citation.indexing_method}
    return replace(primary, citation=replace(ours, **values), by_person=indexed.by_person)


def _trust(entry: Entry) -> tuple[bool, bool, bool, int]:
    """A record that is marked as automated outweighs one that is only guessed to be a person's."""
    citation = entry.citation
    is_marked = bool(citation.mesh) and citation.indexing_method in NLM_METHODS
    is_indexing = bool(citation.mesh) and citation.indexing_method != KEYWORDS
    return (
        is_indexing,
        is_marked and bool(entry.by_person or citation.date_revised),
        entry.by_person,
        _detail(entry),
    )


def _detail(entry: Entry) -> int:
    """One point each for having headings, their subheadings and their stars."""
    mesh = entry.citation.mesh
    if not mesh:
        return 0
    return 1 + all(h.qualifiers is not None for h in mesh) + all(None not in h.stars for h in mesh)
