import json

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


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--sources", "smell"], "smell"),
        (["--sources", ""], "source"),
        (["--theta", "7"], "theta"),
        (["--theta", "much"], "much"),
        (["--k-min", "30", "--k-max", "5"], "k_max"),
        (["--vectors", "absent.npy"], "absent.npy"),
        (["--weights", "absent"], "none of the models"),
    ],
)
def test_bad_options_give_one_line(run, capsys, options, cause):
    assert run(*options) == 2
    errors = [line for line in capsys.readouterr().err.splitlines() if line.startswith("msnn:")]
    assert len(errors) == 1 and cause in errors[0]
