"""Headings, subheadings and publication types, from their names."""

import re
from collections.abc import Sequence

from probmesh.index.terms import PLAIN, Aspect
from probmesh.logic.heading_sets import heading_sets
from probmesh.logic.nodes import FALSE, StoredKey, Terms
from probmesh.logic.simplify import disjunction
from probmesh.strategy.meaning.former_names import FORMER_NAMES
from probmesh.strategy.meaning.scope import Scope
from probmesh.strategy.part import Part
from probmesh.vocabulary.names import name_key
from probmesh.vocabulary.qualifiers import Qualifier, find_qualifier, find_successor, qualifier_subtree

_PUBLICATION_TYPE_NOTE = re.compile(r"\[publication type\]", re.I)
_TRUNCATION = ("*", "$")
_NAMES_SHOWN = 3


def find_headings(scope: Scope, name: str, column: int) -> list[str]:
    """The heading of this name, or those that a truncated name starts. Empty if there is none."""
    vocabulary = scope.vocabulary
    name = _PUBLICATION_TYPE_NOTE.sub("", name).strip()
    if name.endswith(_TRUNCATION):
        return vocabulary.find_by_prefix(name) if name_key(name) else []
    if found := vocabulary.find(name):
        if len(found) > 1:
            raise scope.error(f"{name!r} names several headings", column, tuple(map(vocabulary.name, found)))
        return found
    key = name_key(name)
    found = vocabulary.find(FORMER_NAMES.get(key, f"{key} as topic"))
    if found:
        scope.warn(f"{name!r} was read as the heading {vocabulary.name(found[0])!r}")
    return found


def heading(
    scope: Scope,
    name: str,
    column: int,
    *,
    explode: bool = False,
    major: bool = False,
    qualifiers: Sequence[str] = (),
    explode_qualifiers: bool = False,
) -> Part:
    name = " ".join(name.replace("_", " ").split())
    found = find_headings(scope, name, column)
    attached = [_qualifier(scope, qualifier, column) for qualifier in qualifiers]
    if not found:
        return scope.unknown("heading", name, column)
    known = [qualifier for qualifier in attached if qualifier]
    ids = [q.id for root in known for q in (qualifier_subtree(root) if explode_qualifiers else [root])]
    aspects = [Aspect(major, qualifier) for qualifier in ids] if qualifiers else [Aspect(major)]
    names = ", ".join(f"{'exp ' * explode_qualifiers}{qualifier.name}" for qualifier in known)
    return of_headings(scope, found, explode, aspects, f"{'*' * major}{{}}/{names}")


def of_headings(
    scope: Scope, found: list[str], explode: bool, aspects: Sequence[Aspect] = (PLAIN,), wording: str = "{}/"
) -> Part:
    sets = heading_sets(scope.vocabulary)
    mask = sets.of(found)
    for identifier in found if explode else ():
        mask |= sets.exploded(identifier)
    if explode and (unplaced := scope.vocabulary.unplaced(found)):
        name = scope.vocabulary.name(min(unplaced))
        scope.warn(
            f"{name!r} has no place in the trees of {scope.vocabulary.label}, so nothing narrower is searched"
        )
    names = " | ".join(map(scope.vocabulary.name, found[:_NAMES_SHOWN]))
    more = f" | {len(found) - _NAMES_SHOWN} more" if len(found) > _NAMES_SHOWN else ""
    node = disjunction(Terms(aspect, mask) for aspect in aspects) if mask else FALSE
    return Part(node, "exp " * explode + wording.format(names + more))


def publication_type(scope: Scope, name: str, column: int, *, explode: bool) -> Part:
    vocabulary = scope.vocabulary
    if name.endswith(_TRUNCATION):
        found = list(filter(vocabulary.is_publication_type, find_headings(scope, name, column)))
    else:
        found = list(filter(None, [vocabulary.find_publication_type(FORMER_NAMES.get(name_key(name), name))]))
    if not found:
        return scope.unknown("publication type", name, column)
    return of_headings(scope, found, explode, wording="{} (publication type)")


def floating_subheading(scope: Scope, name: str, column: int, *, explode: bool) -> Part:
    """A subheading, on whichever heading."""
    root = _qualifier(scope, name, column)
    if root is None:
        return Part(FALSE, f"nothing (unknown subheading {name})")
    node = disjunction(
        StoredKey(qualifier.id) for qualifier in (qualifier_subtree(root) if explode else [root])
    )
    return Part(node, f"{'exp ' * explode}{root.name} (subheading)")


def _qualifier(scope: Scope, name: str, column: int) -> Qualifier | None:
    qualifier = find_qualifier(name)
    if qualifier is None and (qualifier := find_successor(name)):
        scope.warn(f"NLM has retired the subheading {name!r}; its successor {qualifier.name!r} is searched")
    if qualifier is None:
        scope.unknown("subheading", name, column)
    return qualifier
