"""The one rule for what the index holds when a record arrives for a citation that it may already have."""

from dataclasses import dataclass, field, fields, replace

from rapidfuzz import fuzz

from probmesh.errors import InputError
from probmesh.index.fields import Origin
from probmesh_indexer.citation import Citation, Deletion
from probmesh_indexer.indexer import Text

# How alike, in per cent, a corrected title is to the original.
_SAME_TITLE = 80


@dataclass(frozen=True, slots=True)
class Entry:
    """All that is known of a citation. Its document is derived from this alone."""

    citation: Citation
    by_person: bool
    headings_ignored: bool = False
    predictions: dict[str, float] = field(default_factory=dict)
    model: str = ""

    @classmethod
    def of(cls, citation: Citation, *, headings_ignored: bool = False) -> "Entry":
        return cls(citation, bool(citation.mesh) and citation.indexed_by_person, headings_ignored)

    @property
    def origin(self) -> Origin:
        if self.headings_ignored or not self.citation.mesh:
            return Origin.PREDICTED
        return Origin.HUMAN if self.by_person else Origin.AUTOMATED

    @property
    def needs_model(self) -> bool:
        complete = self.origin is Origin.HUMAN and _detail(self) == 3 and self.citation.publication_types
        return self.citation.terms is None and not complete


State = Entry | Deletion


class DifferentStudy(InputError):
    """Two records that have no PMID share an identifier, and are not of the same study."""


def merge(stored: State | None, incoming: State) -> State:
    """What to store. Predictions and the user's own terms stay as long as the text that they came from."""
    if stored is None:
        return incoming
    if isinstance(incoming, Deletion):
        return _delete(stored, incoming)
    if isinstance(stored, Deletion):
        citation = incoming.citation
        reissued = citation.version > stored.version or (stored.date and citation.date_revised > stored.date)
        return incoming if reissued else stored
    _refuse_other_study(stored.citation, incoming.citation)
    merged = replace(_revise(stored, incoming), predictions={}, model="")
    if Text.of(merged.citation) != Text.of(stored.citation):
        return merged
    if merged.citation.terms is None:
        merged = replace(merged, citation=replace(merged.citation, terms=stored.citation.terms))
    return (
        replace(merged, predictions=stored.predictions, model=stored.model) if merged.needs_model else merged
    )


def _refuse_other_study(old: Citation, new: Citation) -> None:
    if new.pmid or not (old.title and new.title):
        return
    has_other_doi = old.doi and new.doi and old.doi.lower() != new.doi.lower()
    if fuzz.ratio(old.title.lower(), new.title.lower()) < (100 if has_other_doi else _SAME_TITLE):
        raise DifferentStudy(f"another study has this identifier: {old.title[:80]!r}")


def _delete(stored: State, deletion: Deletion) -> State:
    if isinstance(stored, Deletion):
        return Deletion(stored.id, max(stored.version, deletion.version), max(stored.date, deletion.date))
    citation = stored.citation
    if citation.version > deletion.version or (deletion.date and citation.date_revised > deletion.date):
        return stored
    return replace(deletion, date=deletion.date or citation.date_revised)


def _revise(stored: Entry, incoming: Entry) -> Entry:
    old, new = stored.citation, incoming.citation
    if (new.version, new.date_revised) >= (old.version, old.date_revised):
        # A dated revision is NLM's whole record. An undated export may just leave things out.
        return incoming if new.date_revised and new.mesh else _filled(incoming, stored)
    if new.date_revised:
        return stored
    kept = _filled(stored, incoming)
    terms = old.terms if new.terms is None else new.terms
    return replace(
        kept, citation=replace(kept.citation, terms=terms), headings_ignored=incoming.headings_ignored
    )


def _filled(primary: Entry, secondary: Entry) -> Entry:
    """The primary entry with its gaps filled from the other, and the better of their headings."""
    ours, theirs = primary.citation, secondary.citation
    gaps = [f.name for f in fields(Citation) if not getattr(ours, f.name) and f.name != "terms"]
    indexed = max(primary, secondary, key=lambda entry: (entry.by_person, _detail(entry)))
    values = {
        name: getattr(theirs, name) for name in gaps if not ours.date_revised or not theirs.date_revised
    }
    values |= {"mesh": indexed.citation.mesh, "indexing_method": indexed.citation.indexing_method}
    return replace(primary, citation=replace(ours, **values), by_person=indexed.by_person)


def _detail(entry: Entry) -> int:
    """One point each for having headings, their subheadings and their stars."""
    mesh = entry.citation.mesh
    if not mesh:
        return 0
    return 1 + all(h.qualifiers is not None for h in mesh) + all(None not in h.stars for h in mesh)
