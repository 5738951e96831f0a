import csv
import json

import numpy as np
import pytest

from msnn_gui.cli import main
from msnn_gui.project import operations
from msnn_gui.project.project import Project
from msnn_gui.project.settings import Settings
from msnn_gui.workspace.api import Workspace


@pytest.fixture
def export(themed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(themed.collection)
    project.apply("New", operations.create(themed.arrangement, [0, 20, 40], "Firsts"))
    project.remember(Settings(method="paper", sources=("hsv",), theta=0.02, k_min=5, k_max=8))
    project.save_as(tmp_path / "saved.msnn")
    project.apply("New", operations.create(themed.arranger.arrange(themed.clustering, project.edits), [1], "Later"))
    project.flush()
    return lambda *options: main(["export", str(themed.collection.folder), *options])


def clusters(path):
    return {cluster["name"]: cluster for cluster in json.loads(path.read_bytes())["clusters"]}


def test_it_applies_the_windows_edits_and_settings(export, tmp_path):
    assert export("--out", "out.json") == 0
    found = clusters(tmp_path / "out.json")
    assert found["Firsts"]["members"] == ["a00.png", "f00.png", "o00.png"]
    assert len(found) > 2
    assert all(len(each["members"]) <= 8 and set(each["sources"]) <= {"hsv"} for each in found.values())


def test_it_takes_a_project_file_or_no_edits(export, tmp_path):
    export("--out", "saved.json", "--project", "saved.msnn")
    export("--out", "plain.json", "--no-edits", "--sources", "hsv")
    assert {"Firsts", "Later"} & set(clusters(tmp_path / "saved.json")) == {"Firsts"}
    assert not {"Firsts", "Later"} & set(clusters(tmp_path / "plain.json"))


def test_it_exports_chosen_clusters_and_overwrites_only_when_told(export, tmp_path, capsys):
    options = ("--format", "folders", "--out", "out", "--cluster", "later")
    assert export(*options) == 0
    (copy,) = (tmp_path / "out").glob("*/*.png")
    copy.write_text("changed")
    assert (export(*options), export(*options, "--skip-existing"), copy.read_text()) == (2, 0, "changed")
    assert "already exists" in capsys.readouterr().err
    assert export(*options, "--overwrite") == 0
    assert copy.read_bytes().startswith(b"\x89PNG")


def test_it_obeys_the_filter_and_python_writes_the_same(export, themed, tmp_path):
    where = f"file size=..{np.median(themed.collection.fields['file size'].numbers):.0f}"
    assert export("--out", "command.csv", "--where", where) == 0
    workspace = Workspace(themed.collection.folder, where=where)
    (written,) = workspace.export("python.csv")
    assert written.read_bytes() == (tmp_path / "command.csv").read_bytes()
    files = [row["file"] for row in csv.DictReader(written.read_text("utf-8-sig").splitlines())]
    assert files == list(workspace.files(workspace.images())) and 0 < len(files) < 60


def test_the_json_has_the_tree(export, tmp_path):
    export("--out", "out.json", "--no-edits", "--sources", "hsv,words")
    data = json.loads((tmp_path / "out.json").read_bytes())
    parents = {node["id"]: node["parent"] for node in data["tree"]}
    leaves = {image["file"]: image["leaf"] for image in data["images"]}

    def ancestors(node):
        return [] if node is None else [node, *ancestors(parents[node])]

    assert 0 < len(parents) <= 20 and data["clusters"]
    assert all(each["node"] in ancestors(leaves[each["members"][0]]) for each in data["clusters"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out out.txt", "Choose a --format"),
        ("--format csv", "needs --out"),
        ("--format csv --out .", "is not a file"),
        ("--format folders --out saved.msnn/x", "is a file"),
        ("--out out.csv --project gone.msnn", "gone.msnn does not exist"),
        ("--out out.csv --embed", "embed is for folders, not for csv"),
        ("--format dataset --out out --splits 80", "two or three shares"),
        ("--format dataset --out out --per-class 0", "at least 1"),
        ("--format dataset --out out --per-class 2 --sources words", "compares the pictures"),
        ("--format folders --out out --by tags", "No image has a tag"),
        ("--out out.csv --cluster Nope", "no cluster “Nope”"),
    ],
)
def test_bad_input_gets_one_line(export, capsys, options, cause):
    assert export(*options.split()) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
