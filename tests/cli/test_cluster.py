import json

import numpy as np
import pytest
from PIL import Image

from msnn_gui.cli import main


@pytest.fixture
def run(themed, tmp_path):
    def run(*options, folder=themed.collection.folder):
        out = tmp_path / "out.json"
        status = main(["cluster", str(folder), "--sources", "hsv,words", "--out", str(out), *options])
        return json.loads(out.read_bytes()) if status == 0 else status

    return run


@pytest.mark.parametrize("method", ["refined", "paper"])
def test_the_result_follows_the_contract(run, method):
    result = run("--method", method)
    assert (result["format"], result["skipped"], result["settings"]["method"]) == (1, [], method)
    assert sorted(cluster["name"].split(",")[0] for cluster in result["clusters"]) == ["Apple", "Forest", "Ocean"]
    by_id = {cluster["id"]: cluster for cluster in result["clusters"]}
    for image in result["images"]:
        assert image["file"] in by_id[image["cluster"]]["members"]
        assert by_id[image["cluster"]]["name"][0].lower() == image["file"][0]
    assert all(set(cluster["sources"]) <= {"hsv", "words"} for cluster in result["clusters"])


def test_the_k_range_bounds_the_sizes(run):
    assert {len(cluster["members"]) for cluster in run("--k-min", "4", "--k-max", "12")["clusters"]} <= set(
        range(4, 13)
    )


@pytest.mark.parametrize("method", ["refined", "paper"])
def test_one_image_gives_no_cluster_and_says_so(run, tmp_path, capsys, method):
    (tmp_path / "one").mkdir()
    Image.new("RGB", (9, 9)).save(tmp_path / "one" / "a.png")
    assert run("--method", method, folder=tmp_path / "one")["images"][0]["cluster"] is None
    assert "stands out from chance" in capsys.readouterr().err


@pytest.mark.parametrize("widths", [[40] * 12, range(40, 52)], ids=["identical", "blank"])
def test_images_that_nothing_tells_apart_give_no_cluster(run, tmp_path, widths):
    (tmp_path / "same").mkdir()
    for number, width in enumerate(widths):
        Image.new("RGB", (width, 30), "white").save(tmp_path / "same" / f"{number}.png")
    assert run("--sources", "hsv,rgb,hough,edges,fourier", folder=tmp_path / "same")["clusters"] == []


@pytest.mark.parametrize("name", ["place", "time", "concept"])
def test_a_file_of_vectors_answers_to_its_name(run, tmp_path, capsys, name):
    np.save(tmp_path / name, np.random.default_rng(0).normal(size=(60, 3)) + 30 * (np.arange(60) % 2)[:, None])
    result = run("--sources", name, "--vectors", str(tmp_path / f"{name}.npy"))
    assert result["settings"]["sources"] == [f"{name}+"]
    assert [len(cluster["members"]) for cluster in result["clusters"]] == [30, 30]
    assert "without" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--sources", "smell"], "smell"),
        (["--sources", ""], "none was chosen"),
        (["--sources", "place"], "no image has a place"),
        (["--theta", "7"], "theta"),
        (["--theta", "much"], "much"),
        (["--k-min", "30", "--k-max", "5"], "k_max"),
        (["--vectors", "absent.npy"], "absent.npy"),
        (["--weights", "absent"], "none of the models"),
    ],
)
def test_bad_options_give_one_line(run, capsys, monkeypatch, options, cause):
    monkeypatch.setattr("msnn_gui.cli.PATIENCE", 600)
    assert run(*options) == 2
    errors = capsys.readouterr().err.splitlines()
    assert len(errors) == 1 and cause in errors[0]
