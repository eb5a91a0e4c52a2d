"""Stores answers, and then brings the citations' documents into line with them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from probmesh.errors import EngineError
from probmesh.index import fields
from probmesh.index.patching import Place, patch
from probmesh.iteration import batches
from probmesh.review.answers import Answer, Verdict, standing, verdicts
from probmesh.review.effects import TERM_FIELDS, Effects
from probmesh.review.log import AnswerLog
from probmesh.search.index import Index
from probmesh.search.snapshot import Snapshot

_BATCH = 500
_PATIENCE_S = 30


@dataclass(slots=True)
class Recorded:
    new: int = 0
    unchanged: int = 0
    unknown: list[str] = field(default_factory=list)  # citations that the index lacks


def record(index: Index, answers: Mapping[str, Sequence[Answer]]) -> Recorded:
    """`answers` are by citation. The next search reflects them, and giving them again changes nothing."""
    index.follow_rebuild()
    log, recorded = AnswerLog(index.connection, index.stored.profile), Recorded()
    for identifiers in batches(answers, _BATCH):
        places = _places(index, identifiers)
        histories = log.read(identifiers)
        new: dict[str, list[Answer]] = {}
        for identifier in identifiers:
            # An answer can be undone even if its citation has been deleted since.
            if identifier not in places and any(a.verdict is not Verdict.UNDONE for a in answers[identifier]):
                recorded.unknown.append(identifier)
                continue
            history = histories.get(identifier, [])
            for answer in answers[identifier]:
                if _is_news(answer, [earlier for earlier in history if earlier.heading == answer.heading]):
                    history = [*history, answer]
                    new.setdefault(identifier, []).append(answer)
                else:
                    recorded.unchanged += 1
        log.append(new)
        recorded.new += sum(map(len, new.values()))
        # Also with nothing new: an earlier run may have stopped between the two steps.
        _apply(index, log, list(places.values()))
    return recorded


def undo(index: Index, is_meant: Callable[[str, Answer], bool], reviewer: str) -> int:
    """Withdraw the last answer to each question that `is_meant` picks by citation and answer."""
    undoings: dict[str, list[Answer]] = {}
    for identifier, history in AnswerLog(index.connection, index.stored.profile).everything():
        for answer in {answer.term: answer for answer in history}.values():
            if is_meant(identifier, answer):
                undoings.setdefault(identifier, []).append(Answer(answer.term, Verdict.UNDONE, reviewer))
    return record(index, undoings).new


def _is_news(answer: Answer, history: Sequence[Answer]) -> bool:
    if answer.verdict is Verdict.UNDONE:
        return {a.term: a.verdict for a in history}.get(answer.term, Verdict.UNDONE) is not Verdict.UNDONE
    return all((a.term, a.verdict) != (answer.term, answer.verdict) for a in standing(history))


def _places(index: Index, identifiers: Sequence[str]) -> dict[str, Place]:
    with Snapshot(index.connection, index.stored) as snapshot:
        hits = snapshot.documents(identifiers, [fields.DELETED])
    is_standard = not index.stored.profile.is_enriched
    return {
        h["_id"]: Place.of(h) for h in hits if not (is_standard and h.get("_source", {}).get(fields.DELETED))
    }


def _apply(index: Index, log: AnswerLog, places: Sequence[Place]) -> None:
    profile, effects = index.stored.profile, Effects(index.vocabulary)
    ours = [fields.ENRICHMENT] if profile.is_enriched else [*TERM_FIELDS, fields.REVIEW]

    def change(sources: dict[Place, dict[str, Any]]) -> dict[Place, dict[str, Any]]:
        # Read after the documents, so that whoever writes one last has seen every answer.
        histories, changes = log.read([place.id for place in sources]), {}
        for place, source in sources.items():
            before = profile.part_of(source)
            after = effects.reviewed(before, verdicts(histories.get(place.id, ())))
            # A tombstone, or a document that is not enriched yet, gets its answers with its terms.
            if before.get(fields.ORIGIN) and after != before:
                changed = {fields.ENRICHMENT: after} if profile.is_enriched else after
                changes[place] = {name: changed.get(name) for name in ours}
        return changes

    name, read = index.stored.own_alias, [*ours, profile.field(fields.ORIGIN)]
    outcome = patch(index.connection, name, places, read, change, refresh=True, patience=_PATIENCE_S)
    for place, reason in outcome.refused.items():
        raise EngineError(
            f"the answers on {place.id} are stored, but the engine refused their effect: {reason}"
        )
