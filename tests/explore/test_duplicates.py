import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.explore.duplicates import find_duplicates
from msnn_gui.progress import Progress


def scene(seed):
    blotches = np.random.default_rng(seed).integers(40, 220, (6, 8, 3), np.uint8)
    return Image.fromarray(blotches).resize((400, 300), Image.Resampling.BICUBIC)


def found_in(folder):
    collection = open_collection(folder, cache := Cache(), Progress())
    found = find_duplicates(collection, cache, Progress())
    kinds = (found.identical, found.near, found.similar)
    return [[[collection.pictures[image].file for image in each] for each in sets] for sets in kinds]


def test_copies_are_told_apart_from_similar_shots(tmp_path):
    for seed in range(12):
        scene(seed).save(tmp_path / f"{seed}.png")
    shutil.copy(tmp_path / "0.png", tmp_path / "0 (copy).png")
    scene(1).resize((133, 100)).save(tmp_path / "1 small.jpg")
    scene(1).save(tmp_path / "1 again.jpg", quality=30)
    ImageDraw.Draw(blink := scene(2)).ellipse((100, 100, 118, 112), "black")
    blink.save(tmp_path / "2 blink.png")
    scene(3).resize((400, 200)).save(tmp_path / "3 squeezed.png")
    identical, near, similar = found_in(tmp_path)
    assert identical == [["0.png", "0 (copy).png"]]
    assert near == [["1.png", "1 again.jpg", "1 small.jpg"]]
    assert sorted(similar) == [["2.png", "2 blink.png"], ["3.png", "3 squeezed.png"]]


@pytest.mark.parametrize("ink", ["black", "grey"])
def test_pages_of_different_text_are_not_copies(tmp_path, ink):
    random = np.random.default_rng(0)
    for number in range(4):
        page = Image.new("RGB", (1240, 1754), "white")
        for line in range(55):
            text = "".join(random.choice(list("etaoinshrdlucmw   "), 110))
            ImageDraw.Draw(page).text((100, 100 + 28 * line), text, ink, font_size=19)
        page.save(tmp_path / f"{number}.jpg")
    page.resize((620, 877), Image.Resampling.LANCZOS).save(tmp_path / "3 small.jpg")
    assert found_in(tmp_path)[1] == [["3.jpg", "3 small.jpg"]]


def test_one_tiny_image_and_blank_ones(tmp_path):
    Image.new("RGB", (1, 1), "red").save(tmp_path / "red.png")
    assert found_in(tmp_path) == [[], [], []]
    Image.new("RGB", (9, 9), "red").save(tmp_path / "more red.png")
    Image.new("RGB", (9, 9), "blue").save(tmp_path / "blue.png")
    assert found_in(tmp_path) == [[], [["more red.png", "red.png"]], []]


@pytest.mark.parametrize("copy", ["Backup/IMG_1.png", "a/IMG_1 (2).png", "a/IMG_1-edit.png"])
def test_the_original_is_kept_though_its_path_is_longer(tmp_path, copy):
    for file in ("DCIM/100APPLE/IMG_1.png", copy):
        (tmp_path / file).parent.mkdir(parents=True)
        scene(0).save(tmp_path / file)
    assert found_in(tmp_path)[0] == [["DCIM/100APPLE/IMG_1.png", copy]]
