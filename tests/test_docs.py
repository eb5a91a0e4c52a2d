import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_example_runs(index, monkeypatch, capsys):
    index.ingest(ROOT / "examples" / "citations.jsonl")
    monkeypatch.setenv("PROBMESH_URL", index.url)
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "searching.md").read_text(), re.S)
    exec(code.replace('"demo"', repr(index.name)), {})
    output = capsys.readouterr().out
    assert "TY  - JOUR" in output
    assert "Loss(line=2" in output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / (path or page.name)).read_text(), re.M)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]
