"""What a search returns."""

from dataclasses import dataclass, fields


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """`binary` says whether classic Boolean search finds it too, and `origin` who indexed it."""

    pmid: str = ""
    id: str
    probability: float
    binary: bool
    origin: str = ""
    title: str = ""
    original_title: str = ""
    abstract: str = ""
    authors: tuple[str, ...] = ()
    journal: str = ""
    journal_abbreviation: str = ""
    year: int | None = None
    volume: str = ""
    issue: str = ""
    pages: str = ""
    doi: str = ""
    issns: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    publication_types: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    mesh_headings: tuple[str, ...] = ()
    retracted: bool = False


HIT_FIELDS = tuple(field.name for field in fields(Hit))


@dataclass(frozen=True, slots=True)
class Tally:
    """Some citations: how many, how many binary search finds, and the sum of their probabilities."""

    citations: int = 0
    binary: int = 0
    expected: float = 0.0


@dataclass(frozen=True, slots=True)
class Counts:
    """`cut` is the lowest probability that was kept, if any was asked for."""

    kept: Tally
    below_cut: Tally
    excluded: int
    cut: float | None


@dataclass(frozen=True, slots=True)
class Gap:
    """A field that some lines search and some citations lack."""

    field: str
    lines: tuple[int, ...]
    lacking: int
    citations: int


@dataclass(frozen=True, slots=True)
class LineCounts:
    number: int
    text: str
    reading: str
    hits: Tally


@dataclass(frozen=True, slots=True)
class Verdict:
    """How one citation fares on a line or a term."""

    reading: str
    probability: float
    binary: bool


@dataclass(frozen=True, slots=True)
class LineVerdict:
    number: int
    text: str
    verdict: Verdict
    terms: tuple[Verdict, ...]


@dataclass(frozen=True, slots=True)
class Loss:
    """The line at which a citation drops out, and why."""

    line: int
    reason: str


@dataclass(frozen=True, slots=True)
class Explanation:
    id: str
    title: str
    origin: str
    lines: tuple[LineVerdict, ...]
    loss: Loss | None


@dataclass(frozen=True, slots=True)
class KnownStudy:
    """Where a study that is known to be relevant ended up. It has a rank if it is a hit, cut or not."""

    label: str
    in_index: bool
    rank: int | None = None
    probability: float = 0.0
    below_cut: bool = False
    excluded: bool = False
    loss: Loss | None = None


@dataclass(frozen=True, slots=True)
class Quality:
    f1: float = 0.0
    seen: int = 0  # validation citations that had the term


@dataclass(frozen=True, slots=True)
class WeakTerm:
    line: int
    term: str
    quality: Quality


def rounded(score: float) -> float:
    """Scores are single-precision, and further digits would be noise."""
    return float(f"{score:.6g}")
