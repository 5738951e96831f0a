import json
import shutil
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from msnn_gui.errors import UserError
from msnn_gui.project.exports.subset import apportioned, new_splits


@pytest.fixture
def made(export, tree, tmp_path):
    """Images 0 to 3 are test/{bus,train}, two each, and 4 to 19 are train/{bus,train}, eight each."""
    folder, random = tmp_path / "set", np.random.default_rng(0)
    for split, size in (("test", 2), ("train", 8)):
        for label in ("bus", "train"):
            (folder / split / label).mkdir(parents=True)
            for number in range(size):
                pixels = Image.fromarray(random.integers(0, 255, (6, 8, 3), np.uint8)).resize((128, 96))
                pixels.save(folder / split / label / f"{split[1]}{label[0]}{number}.png")

    def made(**given):
        clusters = {"sets": (range(10), range(9, 19)), "names": ("Road", "Rail")}
        done = export("dataset", tmp_path / "out", folder=folder, overwrite=True, **clusters, **given)
        files = [file for file in tree(tmp_path / "out") if not file.endswith(".jsonl")]
        return SimpleNamespace(files=files, sizes=Counter(f.rpartition("/")[0] for f in files), summary=done.summary)

    return made


def test_splits_are_kept_labels_corrected_and_what_was_set_aside_left_out(made, tmp_path):
    result = made(aside=[19], notes={"label:folder": {0: "train"}})
    assert result.sizes == {"test/bus": 1, "test/(train)": 3, "train/bus": 8, "train/(train)": 7}
    assert "Left out 1 set aside." in result.summary
    first = json.loads((tmp_path / "out/test/metadata.jsonl").read_text().splitlines()[0])
    assert first == {"file_name": "(train)/eb0.png", "label": "train"}


def test_an_image_has_one_class_or_is_left_out(made):
    assert made(by="clusters").sizes == {"test/Road": 4, "train/Road": 5, "train/Rail": 10}
    result = made(by="tags", tags={"Animals/Cats": [4, 5], "Animals/Dogs": [5, 6]})
    assert result.files == ["train/Cats/rb0.png", "train/Dogs/rb2.png"]
    assert "17 in no class, 1 in several classes" in result.summary
    with pytest.raises(UserError, match="No image has a field 'colour'"):
        made(by="colour")


@pytest.mark.parametrize(("pick", "has_odd_one"), [("typical", False), ("varied", True)])
def test_some_are_picked_from_each_class(made, pick, has_odd_one):
    is_bus = np.isin(np.arange(20), [0, 1, *range(4, 12)])
    rows = np.float32(np.c_[is_bus, ~is_bus, np.arange(20) == 7] + np.random.default_rng(0).normal(0, 0.02, (20, 3)))
    analysis = SimpleNamespace(sources=["subject"], estimated=(), view=lambda name: SimpleNamespace(rows=rows))
    result = made(per_class=5, pick=pick, analysis=analysis)
    assert result.sizes == {"test/bus": 1, "test/(train)": 1, "train/bus": 4, "train/(train)": 4}
    assert ("train/bus/rb3.png" in result.files) == has_odd_one


def test_new_splits_keep_copies_together_and_other_formats_become_jpegs(made, tmp_path):
    buses = tmp_path / "set/train/bus"
    shutil.copy(buses / "rb0.png", buses / "rb1.png")
    with Image.open(buses / "rb0.png") as image:
        image.save(buses / "rb2.ppm")
    (buses / "rb2.png").unlink()
    result = made(splits=(50, 50))
    assert set(result.sizes.values()) == {5}
    copies = [file for file in result.files if file.endswith(("rb0.png", "rb1.png", "rb2.jpg"))]
    assert len(copies) == 3 and len({file.partition("/")[0] for file in copies}) == 1


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 69), min_size=2, max_size=3), max_size=12))
def test_new_splits_never_part_a_set_and_keep_each_class_near_its_shares(together):
    labels = {image: "abc"[image % 3] for image in range(60)}
    splits = new_splits(labels, together, (8, 1, 1))
    assert splits.keys() == labels.keys()
    assert all(len({splits[image] for image in images if image in labels}) <= 1 for images in together)
    assert all(sum(splits[image] == 0 for image in range(start, 60, 3)) in range(14, 19) for start in range(3))


def test_a_number_is_shared_out_in_proportion():
    assert [apportioned(5, [8, 2]), apportioned(4, [1, 1, 1]), apportioned(2, [3, 3, 4])] == [
        [4, 1],
        [1] * 3,
        [1, 0, 1],
    ]
