"""The errors that probmesh raises, named for what the user must fix."""


class ProbmeshError(Exception):
    """Anything that a user can put right. Commands print these without a traceback."""


class InputError(ProbmeshError, ValueError):
    """A file or an argument cannot be used as it is."""


class EngineError(ProbmeshError):
    """The engine is out of reach, refused a request, or answered only in part."""


class SignInError(EngineError):
    """The engine wants credentials, or other ones."""


class Outage(ProbmeshError):
    """A service is out of reach or too busy. The same request may succeed later."""


class EngineOutage(EngineError, Outage):
    pass


class ModelError(ProbmeshError):
    """An indexer cannot be loaded or trained."""


class StrategyWarning(UserWarning):
    """A strategy runs, but something in it deserves a look."""


class StrategyError(InputError):
    """A search strategy cannot be run. Where the place is known, the message points at it."""

    EXCERPT_MARGIN = 60

    def __init__(
        self,
        problem: str,
        line: int | None = None,
        text: str = "",
        column: int = 0,
        suggestions: tuple[str, ...] = (),
    ) -> None:
        super().__init__(problem, line, text, column, suggestions)
        self.problem = problem
        self.line = line
        self.text = text
        self.column = column
        self.suggestions = suggestions
        self.advice = ""
        self.unknown_name = ""  # if that is the problem

    def __str__(self) -> str:
        parts = [self.problem if self.line is None else f"line {self.line}: {self.problem}"]
        if self.text:
            start, end = max(0, self.column - self.EXCERPT_MARGIN), self.column + self.EXCERPT_MARGIN
            before = ("..." if start else "") + self.text[start : self.column]
            after = self.text[self.column : end] + ("..." if end < len(self.text) else "")
            parts += [f"    {before}{after}", f"    {' ' * len(before)}^"]
        if self.suggestions:
            parts.append("Did you mean: " + "; ".join(self.suggestions))
        remedy = "With --ignore-unknown, such a name matches nothing." * bool(self.unknown_name)
        return "\n".join(filter(None, [*parts, self.advice, remedy]))
