"""An answer to the question whether a citation has a term, and which of a citation's answers count."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from probmesh.index.terms import Term, parse_key


class Verdict(StrEnum):
    YES = "yes"
    NO = "no"
    UNSURE = "unsure"  # changes nothing, but the question is not asked again
    UNDONE = "undone"  # withdraws the answers that came before it


def now() -> str:
    return timestamp(datetime.now(UTC))


def timestamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass(frozen=True, slots=True)
class Answer:
    term: str
    verdict: Verdict
    reviewer: str
    time: str = field(default_factory=now)

    @property
    def heading(self) -> str:
        """Only answers on one heading can bear on each other."""
        return self.term.lstrip("*").partition("/")[0]


def implies(narrow: Term, wide: Term) -> bool:
    return narrow[0] == wide[0] and narrow[1].implies(wide[1])


def contradict(one: Answer, other: Answer) -> bool:
    """Whether one says yes to a term, and the other no to it or to something that it implies."""
    by_verdict = {answer.verdict: parse_key(answer.term) for answer in (one, other)}
    yes, no = by_verdict.get(Verdict.YES), by_verdict.get(Verdict.NO)
    return bool(yes and no and implies(yes, no))


def standing(history: Sequence[Answer]) -> list[Answer]:
    """The last answer on each term, unless it is undone or a later one contradicts it. Oldest first."""
    kept: list[Answer] = []
    later: dict[str, list[Answer]] = defaultdict(list)
    seen: set[str] = set()
    for answer in reversed(history):
        is_void = answer.term in seen or answer.verdict is Verdict.UNDONE
        if not is_void and not any(contradict(answer, other) for other in later[answer.heading]):
            kept.append(answer)
            later[answer.heading].append(answer)
        seen.add(answer.term)
    return kept[::-1]


def verdicts(history: Sequence[Answer]) -> dict[str, str]:
    """What a citation's document must reflect."""
    return {answer.term: answer.verdict.value for answer in standing(history)}
