"""A search's outcome in sentences, for the terminal and for the search record."""

import math

from probmesh.dsl.translator import Logic
from probmesh.index.fields import ENRICHMENT, ORIGIN, Dates, Words
from probmesh.search.recall import RecallCut
from probmesh.search.results import Explanation, Gap, KnownStudy, LineCounts, Quality
from probmesh.search.search import Search
from probmesh.strategy.statement import list_lines

ORIGINS = {
    "human": "indexed by a person",
    "automated": "indexed by NLM's software",
    "predicted": "indexed by prediction",
    "": "not indexed yet",
}

HISTORY_HEADER = f"{'Line':>4}  {'Binary':>10}  {'Expected':>12}  {'Possible':>10}  Search"

_FIELDS: dict[str, str] = {
    Words.ABSTRACT: "the abstract",
    Words.KEYWORDS: "author keywords",
    Words.SUBSTANCES: "substance names",
    Words.JOURNAL: "the journal",
    Dates.PUBLISHED: "the date of publication",
    Dates.ELECTRONIC: "the date of online publication",
    Dates.ENTERED: "PubMed's entry date",
    Dates.CREATED: "the date on which PubMed added the record",
    Dates.COMPLETED: "the date on which NLM completed the record",
    Dates.INDEXED: "the MeSH date",
    Dates.REVISED: "the date of NLM's last revision",
    "languages": "the language",
    "author_forms": "authors",
    "status": "NLM's status",
    f"{ENRICHMENT}.{ORIGIN}": "the MeSH terms that mesh-ingest --enrich adds",
}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def summary(search: Search) -> list[str]:
    counts = search.counts
    kept, below = counts.kept, counts.below_cut
    if search.logic is Logic.BINARY:
        sentences = [f"{plural(kept.citations, 'citation')} found by binary search."]
    else:
        found = plural(kept.citations, "citation")
        sentences = [
            f"{found} found: {plural(kept.binary, 'binary hit')}, {kept.expected:,.1f} expected to match."
        ]
    if counts.cut is not None:
        sentences.append(
            f"{plural(below.citations, 'citation')} below the cut at probability {counts.cut:.3g}: "
            f"{plural(below.binary, 'binary hit')}, {below.expected:,.1f} expected to match."
        )
    if search.recall and search.recall_cut:
        sentences.append(_recall_outcome(search.recall, search.recall_cut))
    if counts.excluded:
        sentences.append(f"{plural(counts.excluded, 'further hit')} left out as excluded.")
    return sentences


def _recall_outcome(wanted: float, found: RecallCut) -> str:
    asked = f"Recall {wanted * 100:g}%"
    outcome = (
        f"{asked} is out of this model's reach for this strategy, so nothing is cut."
        if found.cut is None
        else f"{asked}: a cut like this delivers that at least four times in five."
    )
    return (
        f"{outcome} The hits kept should hold about {math.floor(found.estimate * 100)}% of the matches, "
        f"allowing for {found.unseen:,.1f} whose terms the model missed altogether. Recall here means "
        "agreement with indexers, not finding relevant studies."
    )


def probability(value: float) -> str:
    """Rounding must not make a hit look impossible or certain."""
    return f"{value:.0e}" if 0 < value < 0.0005 else f"{min(value, 0.999) if value < 1 else 1:.3f}"


def outcome(explanation: Explanation) -> str:
    if explanation.loss:
        return f"Missed. It is lost at line {explanation.loss.line}: {explanation.loss.reason}."
    result = explanation.lines[-1].verdict
    binary = "finds it too" if result.binary else "misses it"
    return f"Found, with probability {probability(result.probability)}. Binary search {binary}."


def says_more(line: LineCounts) -> bool:
    """Whether the way that a line was read is worth showing beside it."""
    return line.reading.replace("#", "").lower() != line.text.replace("#", "").lower()


def history_columns(line: LineCounts) -> str:
    hits = line.hits
    return f"{line.number:>4}  {hits.binary:>10,}  {hits.expected:>12,.1f}  {hits.citations:>10,}  "


def gap_note(gap: Gap) -> str:
    field = _FIELDS.get(gap.field, gap.field.replace("_", " "))
    verb = "search" if len(gap.lines) > 1 else "searches"
    share = f"{gap.lacking:,} of {gap.citations:,} citations"
    return f"{list_lines(list(gap.lines))} {verb} {field}, which {share} lack"


def weakness(quality: Quality) -> str:
    if not quality.seen:
        return "untested: none of the model's validation citations had it"
    return f"poorly predicted: F1 {quality.f1:.2f} on {plural(quality.seen, 'validation citation')}"


def known_notes(studies: list[KnownStudy]) -> list[str]:
    found = sum(study.rank is not None and not study.below_cut for study in studies)
    ordered = sorted(studies, key=lambda study: (study.rank is None, study.rank or 0))
    return [
        f"Known studies: {found} of {len(studies)} found.",
        *(f"  {s.label}: {_known_outcome(s)}" for s in ordered),
    ]


def _known_outcome(study: KnownStudy) -> str:
    if study.rank is not None:
        return (
            f"rank {study.rank:,}, probability {study.probability:.3g}{', below the cut' * study.below_cut}"
        )
    if study.loss:
        return f"lost at line {study.loss.line}: {study.loss.reason}"
    return "a hit, but excluded" if study.excluded else "not found in the index"
