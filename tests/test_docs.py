"""The docs' examples run, and their links lead somewhere."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from probmesh.cli.main import main as search_command
from probmesh_indexer.cli.ingest import main as ingest_command
from probmesh_indexer.cli.model import main as model_command
from tests.support.records import indexed
from tests.support.servers import gateway

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = {"mesh-search": search_command, "mesh-ingest": ingest_command, "mesh-model": model_command}
TOPICS = [("Clavicle", "Fractures, Bone"), ("Asthma", "Child"), ("Sepsis", "Infant, Newborn")]


def blocks(page, *languages):
    return re.findall(rf"```({'|'.join(languages)})\n(.*?)```", page.read_text(), re.S)


def pages_with(*languages):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, *languages)], ids=lambda page: page.name
    )


@pytest.fixture(scope="module")
def demo(new_index):
    index = new_index()
    index.ingest(ROOT / "examples" / "citations.jsonl")
    return index


@pytest.fixture
def users_files(working_folder):
    """What the examples take a reader to have."""
    Path("examples").symlink_to(ROOT / "examples")
    Path("search.ris").write_text("TY  - JOUR\nTI  - Invented trial of sepsis in newborn infants\nER  - \n")
    for first, name in enumerate(("indexed", "validation", "test"), 1):
        topics = enumerate(TOPICS * 25, first * 1000)
        records = (
            indexed(number, *own, "Humans", title=f"{' and '.join(own)} {number}") for number, own in topics
        )
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))


@pages_with("sh", "python")
def test_the_examples_run(page, demo, own_index, users_files):
    articles = own_index({}, {"a": {"title": "Asthma in children", "body": "Wheezing was common."}}).name
    environment = {"PROBMESH_URL": demo.url, "PROBMESH_INDEX": demo.name}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with gateway(*demo.options) as served:
        names = {
            "http://127.0.0.1:9280": served,
            "demo": demo.name,
            "articles": articles,
        }
        for language, code in blocks(page, "sh", "python"):
            code = re.sub("|".join(names), lambda found: names[found[0]], code)
            interpreter = ["sh", "-e"] if language == "sh" else [sys.executable]
            result = subprocess.run(
                [*interpreter, "-c", code], env=os.environ | environment, capture_output=True, text=True
            )
            assert result.returncode == 0, result.stderr


@pages_with("bash")
def test_examples_that_need_more_use_options_that_exist(page):
    text = "".join(code for _, code in blocks(page, "bash")).replace("\\\n", "")
    for name, rest in re.findall(rf"({'|'.join(COMMANDS)})(.*)", text):
        command, words = COMMANDS[name], shlex.split(rest, comments=True)
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        assert {word for word in words if word.startswith("-")} <= {
            own for p in command.params for own in p.opts
        }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]
