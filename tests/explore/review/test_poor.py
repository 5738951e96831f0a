import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.explore.review.poor import poor_pictures
from msnn_gui.explore.review.sketches import TILES, sketch_all, tile_energies
from msnn_gui.progress import Progress
from msnn_gui.resources import sample_folder


def poor_in(folder):
    collection = open_collection(folder, cache := Cache(), Progress())
    poor = poor_pictures(collection, sketch_all(collection, cache, Progress()))
    return {collection.pictures[image].file: reason for image, reason in poor.items()}


def test_each_fault_is_named_and_nothing_else_is_one(tmp_path, scene):
    for seed in range(6):
        scene(seed).save(tmp_path / f"{seed}.jpg")
    photo = scene(9)
    faults = {
        "blurred": photo.filter(ImageFilter.GaussianBlur(4)),
        "dark": ImageEnhance.Brightness(photo).enhance(0.15),
        "blown out": ImageEnhance.Brightness(photo).enhance(2.3),
        "blank": Image.new("RGB", photo.size, "teal"),
        "tiny": photo.resize((40, 30)),
        "cut short": photo,
    }
    for reason, picture in faults.items():
        picture.save(tmp_path / f"{reason}.jpg")
    (cut := tmp_path / "cut short.jpg").write_bytes(cut.read_bytes()[:12_000])

    shallow = photo.filter(ImageFilter.GaussianBlur(8))
    shallow.paste(photo.crop((150, 100, 260, 200)), (150, 100))
    drawing, product, stars = (Image.new("RGB", photo.size, colour) for colour in ("white", "white", "black"))
    ImageDraw.Draw(drawing).ellipse((80, 60, 300, 240), "yellow", "black", 2)
    product.paste(photo.crop((0, 0, 150, 150)), (120, 70))
    for x, y in np.random.default_rng(0).integers(0, 300, (60, 2)).tolist():
        ImageDraw.Draw(stars).ellipse((x, y, x + 2, y + 2), "white")
    grey_bar = photo.copy()
    ImageDraw.Draw(grey_bar).rectangle((0, 260, 400, 300), "#808080")
    for number, picture in enumerate((shallow, drawing, product, stars, grey_bar)):
        picture.save(tmp_path / f"fine {number}.jpg")
    assert poor_in(tmp_path) == {f"{reason}.jpg": reason for reason in faults}


def test_small_pictures_among_their_like_are_not_tiny(tmp_path, scene):
    for seed in range(4):
        scene(seed).resize((32, 32)).save(tmp_path / f"{seed}.png")
    assert poor_in(tmp_path) == {}


def test_pale_drawings_among_their_like_are_not_blown_out():
    assert poor_in(sample_folder()) == {}


def test_tile_energies_are_mean_squared_differences():
    grey = np.random.default_rng(0).integers(0, 256, (6 + 4 * TILES, 6 + 5 * TILES), np.uint8)
    for direction, step in enumerate(((0, 1), (1, 0), (1, 1), (1, -1))):
        before, middle, after = (np.roll(grey, np.multiply(step, n), (0, 1))[3:-3, 3:-3] * 1.0 for n in (1, 0, -1))
        squares = np.square([before - after, before + after - 2 * middle]).reshape(2, TILES, 4, TILES, 5)
        assert np.allclose(tile_energies(grey)[:, direction], squares.mean(axis=(2, 4)), rtol=1e-4)
