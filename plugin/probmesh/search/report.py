"""The record of a search that PRISMA-S asks a review to publish."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from importlib.metadata import version

from probmesh.search import wording
from probmesh.search.exports import one_line
from probmesh.search.search import Search


def search_record(search: Search, notes: Sequence[str] = ()) -> str:
    """The record as Markdown that also reads as plain text. What users wrote stands in code blocks."""
    contents, strategy = search.index_contents(), search.strategy
    origins = (f"{count:,} {wording.ORIGINS[origin]}" for origin, count in contents["origin"].items())
    models = (f"{model} ({wording.plural(count, 'citation')})" for model, count in contents["model"].items())
    cut = "none" if search.cut is None else f"probability {search.cut:.3g}"
    facts = {
        "Date": datetime.now().astimezone().isoformat(" ", "minutes"),
        "Software": f"probmesh {version('probmesh')} on {search.index.flavour}",
        "Index": f"{search.index.name}, {wording.plural(sum(contents['origin'].values()), 'citation')}",
        "Indexing": "; ".join(origins) or "none",
        "Model": "; ".join(models) or "none",
        "Vocabulary": f"{search.index.vocabulary.label} ({search.index.vocabulary.fingerprint})",
        "Syntax": strategy.syntax.label,
        "Logic": search.logic,
        "Cut": cut + (f", when asked for a recall of {search.recall:g}" if search.recall else ""),
    }
    history = (wording.history_columns(line) + line.text for line in search.history())
    sections = {
        "Search": [f"{name + ':':<12}{value}" for name, value in facts.items()],
        "Results": wording.summary(search),
        "Strategy as given": strategy.text.splitlines(),
        "Hits by line": [wording.HISTORY_HEADER, *history],
        "Notes": [*strategy.warnings, *map(wording.gap_note, search.gaps()), *notes],
    }
    body = (f"## {title}\n\n{_block(lines)}" for title, lines in sections.items() if lines)
    return "\n".join(["# Search record (PRISMA-S)\n", *body])


def _block(lines: Iterable[str]) -> str:
    return "".join(f"    {one_line(line)}\n" for line in lines)
