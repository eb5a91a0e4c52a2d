"""What is at hand while one statement is given its meaning."""

from dataclasses import dataclass, field

from probmesh.errors import StrategyError
from probmesh.logic.nodes import FALSE
from probmesh.strategy.part import Part
from probmesh.strategy.statement import Statement
from probmesh.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Unknown:
    """A name that the vocabulary lacks. `kind` says what it should be, such as heading or subheading."""

    statement: Statement
    kind: str
    name: str
    column: int


@dataclass(frozen=True, slots=True)
class Scope:
    statement: Statement
    vocabulary: Vocabulary
    earlier: dict[int, Part] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    unknowns: list[Unknown] = field(default_factory=list)

    def error(self, problem: str, column: int, suggestions: tuple[str, ...] = ()) -> StrategyError:
        return self.statement.error(problem, column, suggestions)

    def warn(self, message: str) -> None:
        self.warnings.append(self.statement.remark(message))

    def unknown(self, kind: str, name: str, column: int) -> Part:
        """Note the name and go on, so that one error can list every unknown name."""
        self.unknowns.append(Unknown(self.statement, kind, name, column))
        return Part(FALSE, f"nothing (unknown {kind} {name})")
