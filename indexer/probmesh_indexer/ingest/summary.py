"""What became of the records of a run."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from probmesh.index.fields import Origin
from probmesh_indexer.citation import Deletion, Reject
from probmesh_indexer.ingest.merge import Entry, State, Versions


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    KEPT = "left as they were, since the index has a newer or fuller record"
    DELETED = "deleted"
    LEFT_DELETED = "not loaded, since NLM has deleted them"
    REPEATED = "merged with another record of the same citation"
    NO_TEXT = "given no predictions, since they have no text"
    REJECTED = "rejected"


@dataclass(slots=True)
class Summary:
    """`origins` counts the citations that were written, by who indexed them."""

    outcomes: Counter[Outcome] = field(default_factory=Counter)
    origins: Counter[Origin] = field(default_factory=Counter)
    unplaced_headings: set[str] = field(default_factory=set)
    unknown_headings: set[str] = field(default_factory=set)
    rejects: list[Reject] = field(default_factory=list)

    def add(self, other: "Summary") -> None:
        """Add another's counts. Rejects are reported as they occur, and not kept."""
        self.outcomes += other.outcomes
        self.origins += other.origins
        self.unplaced_headings |= other.unplaced_headings
        self.unknown_headings |= other.unknown_headings

    def reject(self, reject: Reject) -> None:
        self.outcomes[Outcome.REJECTED] += 1
        self.rejects.append(reject)


def outcome_of(incoming: State, before: Versions, after: Versions) -> Outcome:
    old, new = (
        next((s for s in versions if s.version == incoming.version), None) for versions in (before, after)
    )
    if not isinstance(new, Entry):
        return Outcome.DELETED if isinstance(incoming, Deletion) and new != old else _left_deleted(incoming)
    if new is not after[0]:
        return Outcome.KEPT
    if not isinstance(old, Entry):
        return Outcome.UPDATED if before and isinstance(before[0], Entry) else Outcome.ADDED
    if new != old:
        return Outcome.UPDATED
    is_same = isinstance(incoming, Entry) and incoming.citation == old.citation
    return Outcome.UNCHANGED if is_same else Outcome.KEPT


def _left_deleted(incoming: State) -> Outcome:
    return Outcome.UNCHANGED if isinstance(incoming, Deletion) else Outcome.LEFT_DELETED
