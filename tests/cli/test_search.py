import json

import pytest

from msnn_gui.cli import main


@pytest.fixture
def run(themed, tmp_path, monkeypatch):
    monkeypatch.setenv("MSNN_SKIP_MODELS", "all")

    def run(*words):
        out = tmp_path / "found.json"
        status = main(["search", str(themed.collection.folder), *words, "--out", str(out)])
        return json.loads(out.read_bytes()) if status == 0 else status

    return run


def test_each_query_has_its_relevant_images_best_first(run, capsys):
    result = run("ocean -dusk", "zebra")
    oceans, zebras = result["searches"]
    assert (result["format"], zebras) == (1, {"query": "zebra", "results": []})
    assert [each["file"] for each in oceans["results"]] == [f"o{n:02}.png" for n in range(0, 20, 2)]
    assert "“zebra”: nothing found" in capsys.readouterr().err


def test_a_limit_gives_that_many_relevant_or_not(run):
    results = run("ocean", "--limit", "25")["searches"][0]["results"]
    scores = [each["score"] for each in results]
    assert scores == sorted(scores, reverse=True) and [score > 0 for score in scores] == [True] * 20 + [False] * 5


def test_where_narrows_before_the_limit(run, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("file,caption,kind\na00.png,fruit,wanted\nf00.png,fruit trees,other\nf01.png,trees,wanted\n")
    results = run("trees", "--captions", str(table), "--where", "kind=wanted", "--limit", "5")["searches"][0]["results"]
    assert [each["file"] for each in results] == ["f01.png", "a00.png"]
    assert len(run("wanted", "--captions", str(table))["searches"][0]["results"]) == 2


@pytest.mark.parametrize("words", [[" "], ["ocean", "--limit", "0"], []])
def test_bad_input_is_refused(run, words):
    assert run(*words) == 2
