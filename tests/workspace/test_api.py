import shutil
from collections import Counter

import pytest

from msnn_gui import Workspace, pipeline
from msnn_gui.collection import opening
from msnn_gui.errors import UserError
from msnn_gui.project import operations

QUICK = ("hsv", "words")


@pytest.fixture
def photos(themed, tmp_path):
    return shutil.copytree(themed.collection.folder, tmp_path / "photos")


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def count(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *arguments: counts.update([name]) or real(*arguments))

    for module, name in ((opening, "read_folder"), (pipeline, "analyse"), (pipeline, "score")):
        count(module, name)
    return counts


def rename(workspace, letter, name):
    seen = workspace.result().arrangement
    group = next(group for group in seen.groups if workspace.files(group.members)[0][0] == letter)
    workspace.edit("Rename", lambda _: operations.rename(seen, group, name))


def test_a_folder_gives_named_clusters_and_records(photos):
    workspace = Workspace(photos, sources=QUICK)
    clusters = workspace.clusters()
    assert sorted(cluster.name.split(",")[0] for cluster in clusters) == ["Apple", "Forest", "Ocean"]
    assert all({file[0] for file in each.files} == {each.name[0].lower()} and each.modalities for each in clusters)
    names = {file: cluster.name for cluster in clusters for file in cluster.files}
    records = workspace.records()
    assert len(records) == 60 and all(record["cluster_name"] == names.get(record["file"]) for record in records)


def test_a_change_redoes_only_the_stages_that_it_touches(photos, calls):
    workspace = Workspace(photos, sources=QUICK)
    workspace.result("collection")
    assert calls == {"read_folder": 1}
    workspace.clusters()
    workspace.choose(theta=0.3, k_min=4)
    rename(workspace, "a", "Mine")
    workspace.where("folder=")
    workspace.clusters()
    assert calls == {"read_folder": 1, "analyse": 1, "score": 1}
    workspace.choose(method="paper")
    assert workspace.result().controls.theta != 0.3
    assert calls == {"read_folder": 1, "analyse": 1, "score": 2}


def test_edits_and_saved_settings_apply_unless_refused(photos):
    first = Workspace(photos, sources=QUICK)
    rename(first, "o", "Seaside")
    first.result().project.remember(first.runner.settings)
    assert first.result().project.flush()
    later = Workspace(photos)
    assert "Seaside" in [cluster.name for cluster in later.clusters()] and later.result().scores.sources == QUICK
    plain = Workspace(photos, sources=["hsv"], edits=False)
    assert "Seaside" not in [cluster.name for cluster in plain.clusters()]
    with pytest.raises(UserError, match="without the folder's edits"):
        rename(plain, "a", "Lost")


def test_ids_stay_with_clusters_when_files_come_and_go(photos):
    workspace = Workspace(photos, sources=QUICK)
    before = {cluster.files[0][0]: cluster.id for cluster in workspace.clusters()}
    for path in photos.glob("a0[0-4].*"):
        path.unlink()
    workspace.refresh()
    assert len(workspace.images()) == 55
    assert {cluster.files[0][0]: cluster.id for cluster in workspace.clusters()} == before


def test_a_filter_narrows_the_clusters_or_is_clustered_alone(photos):
    (photos / "kept").mkdir()
    for path in photos.glob("[af]0?.*"):
        path.rename(photos / "kept" / path.name)
    workspace = Workspace(photos, sources=QUICK, where="folder=kept")
    assert sorted(len(cluster.files) for cluster in workspace.clusters()) == [10, 10]
    assert len(workspace.result().arrangement.groups) == 3
    workspace.look_inside()
    inside = {image for group in workspace.result().arrangement.groups for image in group.members}
    assert inside and inside <= set(workspace.images())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"theta": 3}, "theta"),
        ({"method": "best"}, "best"),
        ({"sources": ["smell"]}, "smell"),
        ({"where": "mood=glad"}, "mood"),
        ({"captions": "absent.csv"}, "absent.csv"),
    ],
)
def test_bad_input_names_its_cause(photos, options, cause):
    with pytest.raises(ValueError, match=cause):
        Workspace(photos, **{"sources": QUICK} | options).clusters()


@pytest.mark.parametrize(
    ("in_table", "expected"), [(None, ["a01.png"]), (5, ["a00.png", "a01.png"]), (80, ["a00.png", "a02.png"])]
)
def test_stars_count_as_the_rating_unless_that_is_on_another_scale(photos, tmp_path, in_table, expected):
    if in_table:
        (photos / "table.csv").write_text(f"file,rating\na00.png,4\na02.png,4\na03.png,{in_table}\n")
    workspace = Workspace(photos, sources=QUICK)
    workspace.tags.set_stars(["a02.png", "a03.png"], 1)
    workspace.where("rating=4..5")
    workspace.images()
    workspace.tags.set_stars("a01.png", 4)
    assert [(record["file"], record["rating"]) for record in workspace.records()] == [(file, 4) for file in expected]
    workspace.export(tmp_path / "out", "folders", by="rating")
    assert sorted(path.name for path in (tmp_path / "out" / "4").glob("*.png")) == expected
