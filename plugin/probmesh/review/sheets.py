"""Questions as a spreadsheet, and answers from one."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, combinations
from pathlib import Path
from typing import TextIO

from probmesh.errors import InputError
from probmesh.files import read_text, reading
from probmesh.index.term_names import term_name, term_named
from probmesh.index.terms import parse_key
from probmesh.references.identifiers import pmid_of, unformatted
from probmesh.references.table import Row, find_header, read_rows
from probmesh.review.answers import Answer, Verdict, contradict, now, timestamp
from probmesh.review.queues import Question
from probmesh.search.exports import write_table
from probmesh.vocabulary import Vocabulary

_REQUIRED = ("pmid", "term", "answer")
_COLUMNS = {name: name for name in (*_REQUIRED, "reviewer", "time")} | {
    "pubmedid": "pmid",
    "answeryesno": "answer",
}
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SPELLINGS = {
    Verdict.YES: "yes y 1 true t ja oui si sí wahr vrai verdadero ✓ ✔",
    Verdict.NO: "no n 0 false f nein non nee falsch faux falso ✗ ✘",
    Verdict.UNSURE: "unsure ? maybe skip",
    Verdict.UNDONE: "undone undo",
}
_VERDICTS = {spelling: verdict for verdict, listed in _SPELLINGS.items() for spelling in listed.split()}


@dataclass(slots=True)
class Sheet:
    answers: dict[str, list[Answer]] = field(default_factory=dict)  # by citation
    blank: int = 0
    problems: list[str] = field(default_factory=list)


def write_questions(questions: Iterable[Question], stream: TextIO) -> int:
    """Returns their number."""
    columns = ("pmid", "term", "answer", "name", "probability", "value", "title", "abstract")
    rows = ((q.id, q.term, "", q.name, q.probability, q.value, q.title, q.abstract) for q in questions)
    return write_table(columns, rows, stream)


def write_answers(answers: Iterable[tuple[str, Answer]], vocabulary: Vocabulary, stream: TextIO) -> None:
    def name(answer: Answer) -> str:
        return term_name(term, vocabulary) if (term := parse_key(answer.term)) else ""

    rows = ((key, a.term, a.verdict.value, name(a), a.reviewer, a.time) for key, a in answers)
    write_table(("pmid", "term", "answer", "name", "reviewer", "time"), rows, stream)


def read_sheet(path: Path, vocabulary: Vocabulary, reviewer: str, *, exact_ids: bool = False) -> Sheet:
    """`reviewer` and the present time stand in where the sheet has no such column."""
    sheet = Sheet()
    # By citation and heading, each distinct answer with its line.
    groups: dict[tuple[str, str], dict[tuple[str, Verdict], tuple[int, Answer]]] = defaultdict(dict)
    for row in _rows(path):
        try:
            if row.problem:
                raise InputError(row.problem)
            if not row.first("answer"):
                sheet.blank += 1
                continue
            identifier, answer = _identifier(row.first("pmid"), exact_ids), _answer(row, vocabulary, reviewer)
            groups[identifier, answer.heading][answer.term, answer.verdict] = row.line, answer
        except InputError as error:
            sheet.problems.append(f"line {row.line}: {error}")
    for (identifier, _), group in groups.items():
        answers = dict(sorted(group.values(), key=lambda own: own[0]))
        clashes = [
            lines for lines in combinations(answers, 2) if contradict(*map(answers.__getitem__, lines))
        ]
        sheet.problems += (f"lines {one} and {other} contradict each other" for one, other in clashes)
        for line in sorted(answers.keys() - set(chain(*clashes))):
            sheet.answers.setdefault(identifier, []).append(answers[line])
    return sheet


def _rows(path: Path) -> Iterator[Row]:
    # Excel saves CSV in the computer's own code page, which garbles only columns that are not read.
    text = _workbook_as_csv(path) if path.suffix.lower() in _WORKBOOKS else read_text(path, errors="replace")
    lines = [line + "\n" for line in text.split("\n")]
    header = find_header(lines, _COLUMNS)
    if not header or (lacking := [name for name in _REQUIRED if name not in header.columns]):
        raise InputError(
            f"{path}: it has no column called {lacking[0] if header else 'pmid, term or answer'}"
        )
    if header.columns.count("answer") > 1:
        raise InputError(f"{path}: it has several columns called answer; keep the one that counts")
    return read_rows(lines, header)


def _workbook_as_csv(path: Path) -> str:
    from python_calamine import CalamineError, CalamineWorkbook

    text = io.StringIO()
    with reading(path):
        try:
            rows = (
                CalamineWorkbook.from_path(path)
                .get_sheet_by_index(0, load_merged_cells=False)
                .to_python(skip_empty_area=False)
            )
        except CalamineError as error:
            raise InputError(f"cannot be read as a workbook ({error})") from None
    csv.writer(text, lineterminator="\n").writerows([" ".join(str(c).split()) for c in row] for row in rows)
    return text.getvalue()


def _identifier(cell: str, is_exact: bool) -> str:
    identifier = cell.removeprefix("'") if is_exact else unformatted(cell)
    if not identifier:
        raise InputError("it has an answer but no pmid")
    return re.sub(r"^(\d+)\.0$", r"\1", identifier) if is_exact else pmid_of(identifier) or identifier


def _answer(row: Row, vocabulary: Vocabulary, reviewer: str) -> Answer:
    written = row.first("answer")
    if not (verdict := _VERDICTS.get(re.sub(r"[.,]0*$|!$", "", written.lower().strip("'")))):
        raise InputError(f"the answer {written[:40]!r} is not yes, no or unsure")
    heading, aspect = term_named(row.first("term"), vocabulary)
    reviewer = row.first("reviewer").removeprefix("'") or reviewer
    if "\ufffd" in reviewer:
        raise InputError(
            "the reviewer's name is not UTF-8 text: save the sheet as CSV UTF-8, or as a workbook"
        )
    return Answer(aspect.key(heading), verdict, reviewer, _time(row.first("time")))


def _time(cell: str) -> str:
    try:
        return timestamp(datetime.fromisoformat(cell)) if cell else now()
    except (ValueError, OverflowError):
        raise InputError(f"the time {cell[:40]!r} must have the year first, as in 2026-03-14T09:30") from None
