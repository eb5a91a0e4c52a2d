"""What the search page asks for. Each function is one route, and runs in a thread as its caller."""

import io
from collections.abc import Callable
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Annotated, Any, Literal

import msgspec

from probmesh.errors import InputError
from probmesh.gateway.rewriter import understood
from probmesh.index.term_names import term_named
from probmesh.review import queues, recording
from probmesh.review.answers import Answer, Verdict
from probmesh.review.quality import weak_terms
from probmesh.search import wording
from probmesh.search.exports import export as write_export
from probmesh.search.index import Index
from probmesh.search.reasons import reasons
from probmesh.search.report import search_record
from probmesh.search.search import Search
from probmesh.strategy.reading import Strategy

_PAGE = 20
_COMPLETIONS = 8

Short = Annotated[str, msgspec.Meta(max_length=512)]


class Asked(msgspec.Struct, forbid_unknown_fields=True):
    index: Short = ""
    strategy: str = ""
    ignore_unknown: bool = False
    cut: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    skip: Annotated[int, msgspec.Meta(ge=0, le=10_000)] = 0
    prefix: Short = ""
    form: Literal["ris", "csv", "jsonl", "pmids", "record"] = "ris"
    id: Short = ""
    term: Short = ""
    verdict: Verdict = Verdict.UNSURE
    reviewer: Short = ""


def check(index: Index, asked: Asked) -> dict[str, Any]:
    strategy = _strategy(index, asked)
    count = wording.plural(len(strategy.lines), "line")
    return {
        "read": f"{count} of {strategy.syntax.label}, with {index.vocabulary.label}",
        "warnings": strategy.warnings,
    }


def about(index: Index, asked: Asked) -> dict[str, Any]:
    with index.connection.errors():
        count = index.connection.client.count(index=index.stored.name)["count"]
    return {"about": f"{index.stored.name}: {wording.plural(count, 'citation')}"}


def complete(index: Index, asked: Asked) -> list[str]:
    return index.vocabulary.completions(asked.prefix, _COMPLETIONS)


def hits(index: Index, asked: Asked) -> dict[str, Any]:
    with _search(index, asked) as search:
        page = list(islice(search.hits(asked.skip + _PAGE), asked.skip, None))
        found = reasons(search, [hit.id for hit in page])
        return {
            "hits": [
                msgspec.to_builtins(hit) | {"reasons": found[hit.id], "origin": wording.ORIGINS[hit.origin]}
                for hit in page
            ],
            "total": search.counts.kept.citations,
            "summary": wording.summary(search),
        }


def curve(index: Index, asked: Asked) -> dict[str, Any]:
    with _search(index, asked) as search:
        return {"points": search.recall_curve(), "notes": list(map(wording.gap_note, search.gaps()))}


def lines(index: Index, asked: Asked) -> list[dict[str, Any]]:
    with _search(index, asked) as search:
        weak = weak_terms(search)
        return [
            msgspec.to_builtins(line)
            | {
                "reading": line.reading if wording.says_more(line) else "",
                "weak": [f"{w.term} is {wording.weakness(w.quality)}" for w in weak if w.line == line.number],
            }
            for line in search.history()
        ]


def explain(index: Index, asked: Asked) -> dict[str, Any]:
    with _search(index, asked) as search:
        explanation = search.explain(asked.id)
    return {"title": explanation.title, "lines": explanation.lines, "outcome": wording.outcome(explanation)}


def export(index: Index, asked: Asked) -> IO[bytes]:
    """Into a file first, so that a failure is an error and never a shorter download."""
    file = TemporaryFile()  # noqa: SIM115
    stream = io.TextIOWrapper(file, "utf-8-sig" if asked.form == "csv" else "utf-8", "replace", newline="")
    with _search(index, asked) as search:
        if asked.form == "record":
            stream.write(search_record(search))
        else:
            write_export(search, asked.form, stream)
    stream.detach().seek(0)
    return file


def question(index: Index, asked: Asked) -> queues.Question | None:
    return next(iter(queues.by_value(index, [_strategy(index, asked)], 1)), None)


def answer(index: Index, asked: Asked) -> dict[str, Any]:
    if not asked.reviewer.strip():
        raise InputError("give your name, which is kept with your answers")
    heading, aspect = term_named(asked.term, index.vocabulary)
    given = Answer(aspect.key(heading), asked.verdict, asked.reviewer.strip())
    if recording.record(index, {asked.id: [given]}).unknown:
        raise InputError(f"the index {index.stored.name} has no citation {asked.id}")
    return {}


ROUTES: dict[str, Callable[[Index, Asked], Any]] = {
    route.__name__: route
    for route in (about, check, complete, hits, curve, lines, explain, export, question, answer)
}


def _strategy(index: Index, asked: Asked) -> Strategy:
    return understood(index.translator, asked.strategy, None, asked.ignore_unknown)


def _search(index: Index, asked: Asked) -> Search:
    return index.search(_strategy(index, asked), min_probability=asked.cut)
