"""Every command, option, import path and JSON key that the first release documented still works."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from msnn_gui.cli import main

EXAMPLES = Path(__file__).with_name("first_release.md").read_text("utf-8")


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", EXAMPLES, re.DOTALL)


@pytest.fixture(autouse=True)
def photos(themed, tmp_path, monkeypatch):
    shutil.copytree(themed.collection.folder, tmp_path / "photos", ignore=shutil.ignore_patterns("?1[2-9].*"))
    labels = [f"{letter}{number:02}.png,{letter}" for letter in "afo" for number in range(6)]
    (tmp_path / "labels.csv").write_text("\n".join(["file,label", *labels]))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MSNN_SKIP_MODELS", "all")


def test_commands_and_what_they_write():
    for line in examples("sh")[0].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    result, contexts = (json.loads(Path(name).read_bytes()) for name in ("result.json", "contexts.json"))
    assert (result["format"], result["skipped"], contexts["format"], contexts["skipped"]) == (1, [], 1, [])
    with Path("clusters.csv").open(encoding="utf-8-sig") as table:
        headings = next(csv.reader(table))
    assert headings[:7] == ["file", "cluster", "name", "score", "sources", "other_clusters", "caption"]
    for found, keys in (
        (result["images"][0], "file caption width height cluster"),
        (result["clusters"][0], "id name score sources members"),
        (result["settings"], "method sources theta k_min k_max"),
        (contexts["images"][0], "file caption width height category"),
        (contexts["images"][0]["regions"][0], "context area feature"),
        (contexts["contexts"][0], "id name"),
        (contexts["settings"], "dimensions nonzeros contexts seed descriptor"),
        (contexts["measures"], "cs precision recall f"),
    ):
        assert set(keys.split()) <= set(found)
    assert len(list(Path("masks").glob("*.png.png"))) == len(list(Path("sorted").rglob("*.png"))) == 36


def test_python(capsys):
    for example in examples("python"):
        exec(example, {})
    assert capsys.readouterr().out.count(".png") == 3
