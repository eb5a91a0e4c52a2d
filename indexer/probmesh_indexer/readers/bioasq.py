"""Reads the JSON of BioASQ's task A. Its files hold millions of articles in one object, so it streams."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from probmesh.errors import InputError
from probmesh.references.identifiers import pmid_of
from probmesh_indexer.citation import Citation, Heading, Record, Reject
from probmesh_indexer.readers.dates import free_form_date
from probmesh_indexer.readers.exported import finished

START = re.compile(r'\{\s*"(articles|documents)"\s*:\s*\[')


class _Article(msgspec.Struct, rename="camel"):
    pmid: int | str = ""
    title: str | None = None
    abstract_text: str | None = None
    journal: str | None = None
    year: int | str | None = None
    mesh_major: list[str] = []  # despite its name, all the headings


def read_bioasq(stream: io.BufferedReader, start: str) -> Iterator[Record]:
    import ijson

    if stream.peek().startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    articles = ijson.items(stream, f"{START.findall(start)[0]}.item", use_float=True)
    try:
        for number, given in enumerate(articles, start=1):
            try:
                yield _citation(given)
            except ValueError as error:
                yield Reject(f"article {number}", str(error), msgspec.json.encode(given).decode())
    except ijson.JSONError as error:
        if "UTF8" in str(error):
            raise UnicodeError from error
        raise InputError("the JSON is damaged or cut short") from error


def _citation(given: Any) -> Citation:
    article = msgspec.convert(given, _Article)
    citation = Citation(
        id="",
        pmid=pmid_of(str(article.pmid)),
        title=article.title or "",
        abstract=article.abstract_text or "",
        journal=article.journal or "",
        date_published=free_form_date(str(article.year)),
        mesh=tuple(Heading("", name=name) for name in article.mesh_major),
    )
    return finished(citation)
