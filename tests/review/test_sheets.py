import openpyxl
import pytest

from probmesh.errors import InputError
from probmesh.review.sheets import read_sheet

CLEAN = "pmid,term,answer,title\n12345678,D018805,yes,Ménière\n7,*D001249/Q000188,no,b\n8,D018805,,c\n"
EXPECTED = {"12345678": [("D018805", "yes")], "7": [("*D001249/Q000188", "no")]}


@pytest.fixture
def read(tmp_path, vocabulary):
    def read(content, name="answers.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_sheet(tmp_path / name, vocabulary, "Ada")

    return read


def answers(sheet):
    return {key: [(answer.term, answer.verdict) for answer in own] for key, own in sheet.answers.items()}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.rstrip(),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r").encode("utf-8-sig"),
        "sep=,\nSecond round,,,\n\n" + CLEAN.upper().replace("\n7", "\n,,,\n7"),
        CLEAN.replace("12345678", '"12,345,678"').replace("yes", " Y ").replace("no", "FALSE"),
        CLEAN.replace("12345678", "1.2345678E+07")
        .replace("7,*", "7.0,*")
        .replace("yes", "1")
        .replace("no", "0"),
        CLEAN.replace("D018805", "sepsis").replace("*D001249/Q000188", "Asthma/*drug therapy"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(read, content):
    sheet = read(content)
    assert (answers(sheet), sheet.blank, sheet.problems) == (EXPECTED, 1, [])


def test_a_workbook_reads_the_same(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Round 2"],
        [],
        ["PMID", "Term", "Answer"],
        [12345678, "D018805", True],
        [7, "*D001249/Q000188", 0],
    ):
        book.active.append(row)
    book.save(tmp_path / "saved.xlsx")
    assert answers(read((tmp_path / "saved.xlsx").read_bytes(), "answers.xlsx")) == EXPECTED


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("9,D018805,x", "line 5: the answer 'x'"),
        ("9,Sepsiss,yes", "names no heading"),
        ("9,D999999999,yes", "has no term"),
        (",D018805,yes", "no pmid"),
        ("1.23E+07,D018805,yes", "rounded a PMID"),
        ("9,D018805,no\n9,D018805/Q000188,yes", "lines 5 and 6 contradict"),
    ],
)
def test_a_doubtful_row_is_named_and_the_others_are_kept(read, rows, problem):
    sheet = read(CLEAN + rows)
    assert answers(sheet) == EXPECTED
    assert problem in " ".join(sheet.problems)


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("pmid,term\n1,D018805\n", "a.csv", "no column called answer"),
        (CLEAN.encode("utf-16"), "a.txt", "UTF-8"),
        (CLEAN, "a.xlsx", "workbook"),
    ],
)
def test_an_unreadable_sheet_is_refused_with_the_cause(read, content, name, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)
