"""The examples in docs/reference.md run as written, and the docs' links lead somewhere."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from msnn_gui.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "reference.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture
def photos(themed, tmp_path, monkeypatch):
    shutil.copytree(themed.collection.folder, tmp_path / "photos")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("line", "".join(examples("sh")).splitlines())
def test_commands(photos, line):
    words = shlex.split(line)
    assert main(words[1:]) == 0
    assert len(json.loads(Path(words[-1]).read_bytes())["images"]) == 60


def test_python(photos, capsys):
    for example in examples("python"):
        exec(example, {})
    assert capsys.readouterr().out.count(".png") == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
