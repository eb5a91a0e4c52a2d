"""Holds a strategy against a user's own index, which has fewer fields and its own analyzers."""

from dataclasses import replace

from probmesh.dsl.own_text import searched_fields
from probmesh.errors import StrategyError
from probmesh.index.fields import Words
from probmesh.index.profile import Profile
from probmesh.logic.nodes import StoredKey, Text
from probmesh.strategy.part import Part
from probmesh.strategy.reading import Line, Strategy
from probmesh.strategy.statement import list_lines
from probmesh.words import words

_ADVICE = "Leave it out of the strategy, and ask for it with a query of your own beside the translated one."


def fitted(strategy: Strategy, profile: Profile) -> Strategy:
    """Refuses what the index cannot answer exactly, and warns of fields that are searched in vain."""
    if not profile.is_enriched:
        return strategy
    lacking: dict[Words, list[int]] = {}
    for line in strategy.lines:
        for leaf in (leaf for leaf in line.part.leaves() if leaf.line is None):
            for atom in leaf.node.atoms:
                if problem := _problem(atom, profile):
                    raise _refusal(line, leaf, problem)
                for field in atom.fields if isinstance(atom, Text) else ():
                    if not searched_fields(profile, frozenset([field])):
                        lacking.setdefault(field, []).append(line.number)
    warnings = (
        f"{list_lines(lacking[field])}: this index has no field for {field.replace('_', ' ')}, "
        "so only the others are searched"
        for field in sorted(lacking)
    )
    return replace(strategy, warnings=tuple(dict.fromkeys((*strategy.warnings, *warnings))))


def _problem(atom: object, profile: Profile) -> str:
    if isinstance(atom, StoredKey):
        return ""
    if not isinstance(atom, Text) or not (searched := searched_fields(profile, atom.fields)):
        return "it has no field for that"
    unfit = (own for own in profile.own_fields if own.searched in searched and own.obstacle)
    return next((f"its field {own.name} {own.obstacle}" for own in unfit), "")


def _refusal(line: Line, leaf: Part, problem: str) -> StrategyError:
    places = (line.text.lower().find(word) for word in words(leaf.wording) if len(word) > 2)
    error = StrategyError(
        f"this index cannot answer {leaf.reading} exactly: {problem}",
        line.number,
        line.text,
        next((place for place in places if place >= 0), 0),
    )
    error.advice = _ADVICE
    return error
