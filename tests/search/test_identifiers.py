import pytest

from probmesh import InputError, read_listed


@pytest.fixture
def labels(tmp_path):
    def labels(text):
        (tmp_path / "list").write_bytes(text.encode())
        return [listed.label for listed in read_listed(tmp_path / "list")]

    return labels


@pytest.mark.parametrize(
    "text",
    [
        "11\n22\n",
        "\ufeff11\r\n\r\n22\r\n11",
        "11, 22",
        "1\t11\n2\t22",
        "TY  - JOUR\nDB  - PubMed\nID  - 5\nUR  - https://pubmed.ncbi.nlm.nih.gov/11/\nER  -\n"
        "TY  - JOUR\nPM  - 22",
        "Included studies\nPMID: 11\nhttps://pubmed.ncbi.nlm.nih.gov/22/",
        "PMID\n11.0\n22.0",
        'Our studies\n\n"Title";"PubMed ID"\n"A; b";11\n;\n"C";"22"',
        "id\tpmid\n1\t11\n2\t22",
        '{"pmid": 11}\n\n{"PMID": "22", "title": "x"}',
        "PMID- 11\nTI  - A\n\nPMID- 22\nTI  - B",
        "1.\nTY  - JOUR\nDB  - Ovid MEDLINE(R)\nID  - 11\nER  -\n2.\nTY  - JOUR\nAN  - 22\nDP  - NLM\nER  -",
    ],
)
def test_lists_as_people_keep_them(labels, text):
    assert labels(text) == ["11", "22"]


@pytest.mark.parametrize("cell", ["12,345,678", "12\u00a0345\u00a0678", "1.2345678E+07", "１２３４５６７８"])
def test_a_pmid_that_a_spreadsheet_formatted(labels, cell):
    assert labels(f'title,pmid\nA,"{cell}"\nTotal,99\n') == ["12345678"]


def test_a_record_without_an_identifier_is_kept_in_view(labels):
    assert labels("title,pmid\nA,11\nB,\n") == ["11", "record 2, which has neither a PMID nor a DOI"]


def test_another_databases_number_is_no_pmid(labels):
    assert labels("TY  - JOUR\nDB  - Embase\nAN  - 11\nDO  - 10.1000/x\nER  - ") == ["10.1000/x"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("11\nsee the appendix\n22", "line 2 is not a PMID"),
        ("title,year\nA study,2020\n", "no column called pmid"),
        ("title,pmid\nA,\nB,\n", "none of its records"),
        ("pmid\n1.23E+07\n", "1.23E"),
        ('{"pmid": 11}\n[', "line 2"),
    ],
)
def test_what_cannot_be_read_is_named(labels, text, problem):
    with pytest.raises(InputError, match=problem):
        labels(text)
