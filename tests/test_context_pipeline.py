import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from msnn_gui.collection.model import Collection, Picture
from msnn_gui.context_pipeline import discover, refining, regroup, subfolder_labels
from msnn_gui.contexts.measures import cs_curve
from msnn_gui.contexts.relations import Relations
from msnn_gui.contexts.scenes import parse_scenes
from msnn_gui.contexts.settings import Settings
from msnn_gui.errors import UserError
from msnn_gui.explore.parts.folding import Parts
from msnn_gui.progress import Progress
from tests.contexts.scenery import (
    SCENES,
    WORDS,
    count_segmentations,
    make_folder,
    opened,
    some_labels,
    truth,
    use_model,
)


@pytest.fixture
def landscapes(tmp_path, monkeypatch):
    use_model(monkeypatch)
    return opened(make_folder(tmp_path / "photos"))


@pytest.mark.parametrize(("online", "parser"), [(True, "subject"), (True, "pyramid"), (False, "subject")])
def test_contexts_follow_the_scenes_from_a_few_labels(landscapes, monkeypatch, online, parser):
    use_model(monkeypatch, online)
    collection, cache = landscapes
    found = discover(collection, cache, some_labels(collection), parser=parser)
    assert found.regions.descriptor == ("subject" if online else "look")
    assert [found.category(image) for image in range(len(collection.pictures))] == truth(collection)
    assert sorted(found.names) == sorted(SCENES)
    named = np.array(found.names)[found.contexts.of_regions]
    assert (named == np.array(truth(collection))[found.regions.images]).mean() > 0.95
    assert found.agreement().f > 0.9


def test_the_same_sky_takes_the_context_of_its_company(landscapes):
    found = discover(*landscapes, some_labels(landscapes[0]))
    regions, relations = found.regions, Relations(found.regions, found.contexts)
    pictures = regions.collection.pictures
    skies = [regions.of(image)[regions.store.mask(picture)[2, 2]] for image, picture in enumerate(pictures)]
    assert np.count_nonzero(relations.appearances[regions.features[skies]], axis=1).max() > 1
    alike = relations.lookalikes(skies[0], 10)
    assert set(alike.regions) <= set(skies[1:]) and len(alike.regions) == 10 and (np.diff(alike.cosines) <= 0).all()
    sand = regions.of(0)[0]
    company = relations.companions(sand, 3)
    assert regions.features[sand] not in regions.features[company.regions]
    assert {found.names[context] for context in found.contexts.of_regions[company.regions]} == {"beach"}
    for context, members in enumerate(found.members):
        assert sorted(members) == np.flatnonzero(found.contexts.of_regions == context).tolist()


@pytest.mark.parametrize("count", [1, 2, 7, 1000])
def test_any_number_of_contexts_gives_distinct_names_and_none_empty(landscapes, count):
    found = discover(*landscapes, truth(landscapes[0]), settings=Settings(100, 4, count))
    assert min(count, 4) <= len(set(found.names)) == len(found.contexts) <= count
    assert np.bincount(found.contexts.of_regions, minlength=len(found.contexts)).all()


def test_without_labels_a_context_reads_as_its_parts(landscapes):
    found = discover(*landscapes, [""] * 36, settings=Settings(contexts=3))
    assert found.category(0) is None and found.agreement() is None
    assert {frozenset(name.split(" · ")) for name in found.names} == {
        frozenset({*pair, "sky"}) for pair in WORDS.values()
    }
    assert all(name.endswith("sky") for name in found.names)  # it tells least
    curve = cs_curve(found.regions, None, found.settings, Progress())
    assert list(curve) == [100, 200, 300, 400, 500, 600] and all(cs > 0 for cs in curve.values())


@pytest.mark.parametrize("descriptor", ["subject", "look"])
@pytest.mark.parametrize("labels", [[""], ["a", "", "b"]])
def test_blank_and_tiny_images_have_one_region_each(tmp_path, monkeypatch, descriptor, labels):
    use_model(monkeypatch)
    for number, size in zip(range(len(labels)), [(64, 64), (1, 1), (900, 2)], strict=False):
        Image.new("RGB", size, "white").save(tmp_path / f"{number}.png")
    found = discover(*opened(tmp_path), labels, descriptor=descriptor)
    assert found.regions.areas.tolist() == [1] * len(labels)
    assert len(Relations(found.regions, found.contexts).lookalikes(0, 5).regions) == len(labels) - 1


def test_a_spread_comes_first_and_changes_nothing_in_the_end(landscapes, monkeypatch):
    monkeypatch.setattr("msnn_gui.context_pipeline.FIRST_SPREAD", 9)
    calls, steps = count_segmentations(monkeypatch), refining(*landscapes, Progress(), "")
    first = next(steps)
    assert len(calls) == len(first.regions.covered) == 9 and "sky" in first.names
    scenes = parse_scenes(first.regions, truth(landscapes[0]), Progress())
    early = regroup(first.regions, scenes, Settings(), Progress(), Parts(first))
    assert sum(early.category(image) is not None for image in range(36)) == 9 and np.isfinite(early.oddness()).all()
    (last,) = steps
    assert len(calls) == 36 and last.names == discover(*landscapes, [""] * 36).parts.naming.names


def test_wrong_arguments_are_named(landscapes):
    with pytest.raises(UserError, match="2 labels for 36 images"):
        discover(*landscapes, ["a", "b"])
    with pytest.raises(UserError, match="'sift'"):
        discover(*landscapes, truth(landscapes[0]), descriptor="sift")


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        (["train/cat/1", "test/cat/2", "test/dog/3", "4"], ["cat", "cat", "dog", ""]),
        (["cat/raw/1", "cat/raw/2", "dog/raw/3"], ["cat/raw", "cat/raw", "dog/raw"]),
        (["all/1", "all/2", "3"], None),
        (["a/1", "b/2", "c/3"], None),
    ],
)
def test_subfolders_as_labels(files, labels):
    assert subfolder_labels(Collection(Path(), tuple(Picture(file, file, 1, 1) for file in files))) == labels


def test_the_documented_examples_run(landscapes, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = zip(landscapes[0].pictures, some_labels(landscapes[0]), strict=True)
    Path("labels.csv").write_text("file,label\n" + "".join(f"{p.file},{label}\n" for p, label in rows if label))
    page = (Path(__file__).parents[1] / "docs" / "contexts.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert "beach" in capsys.readouterr().out and names["vectors"].shape == (4, 300)
