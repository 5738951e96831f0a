import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageEnhance, ImageFilter

FORMATS = pytest.mark.parametrize("suffix", ["png", "jpg"])


def words(random, count):
    return "".join(random.choice(list("etaoinshrdlucmw   "), count))


def screenshot(lines):
    screen = Image.new("RGB", (1920, 1080), "white")
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 0, 1920, 60), "#2b3a55")
    draw.rectangle((0, 60, 300, 1080), "#e4e6eb")
    for number, line in enumerate(lines):
        draw.text((340, 90 + 40 * number), line, "#444444", font_size=14)
    return screen


def from_camera(width=None):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Canon"
    if width:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ExifImageWidth] = width
    return exif


def test_saved_again_or_resized_is_a_copy_and_changed_is_not(tmp_path, scene, found):
    for seed in range(6):
        scene(seed).save(tmp_path / f"{seed}.png")
    shutil.copy(tmp_path / "0.png", tmp_path / "0 (copy).png")
    scene(1).resize((133, 100)).save(tmp_path / "1 small.jpg")
    scene(1).save(tmp_path / "1 again.jpg", quality=30)
    scene(1).save(tmp_path / "1 again.webp")
    ImageDraw.Draw(blink := scene(2)).ellipse((100, 100, 106, 104), "black")
    blink.save(tmp_path / "2 blink.jpg")
    scene(3).resize((400, 200)).save(tmp_path / "3 squeezed.png")
    copies = found().copies
    assert [each[0] for each in copies] == ["1.png", "0.png"]
    assert [{*each[1:]} for each in copies] == [{"1 again.jpg", "1 again.webp", "1 small.jpg"}, {"0 (copy).png"}]
    assert found().copies == copies  # from the cache


@FORMATS
def test_screenshots_that_differ_in_all_their_text_or_in_one_digit(tmp_path, found, suffix):
    random = np.random.default_rng(0)
    for number in range(4):
        lines = [words(random, 90) for _ in range(12)]
        screenshot([*lines, "Total 1830"]).save(tmp_path / f"{number}.{suffix}")
    screenshot([*lines, "Total 1880"]).save(tmp_path / f"other total.{suffix}")
    Image.open(tmp_path / f"0.{suffix}").resize((960, 540), Image.Resampling.LANCZOS).save(tmp_path / "0 small.jpg")
    repeats = found()
    assert repeats.copies == [[f"0.{suffix}", "0 small.jpg"]]
    assert repeats.variants == repeats.bursts == []


@FORMATS
def test_one_form_filled_in_by_several_people(tmp_path, found, suffix):
    random = np.random.default_rng(1)
    for number in range(5):
        draw = ImageDraw.Draw(form := Image.new("RGB", (850, 1100), "white"))
        for row in range(10):
            draw.text((60, 100 + 90 * row), f"Question {row} of the form", "black", font_size=22)
            draw.rectangle((400, 90 + 90 * row, 790, 130 + 90 * row), outline="black", width=2)
            draw.text((410, 102 + 90 * row), words(random, 9) if row % 3 == 0 else "", "navy", font_size=14)
        form.save(tmp_path / f"{number}.{suffix}")
    assert found().related == []


@FORMATS
def test_star_fields(tmp_path, found, suffix):
    random = np.random.default_rng(2)
    for number in range(8):
        sky = np.full((600, 900), 6, np.uint8)
        sky.flat[random.choice(sky.size, 120)] = random.integers(120, 255, 120)
        Image.fromarray(sky).filter(ImageFilter.GaussianBlur(0.6)).save(tmp_path / f"{number}.{suffix}")
    assert found().related == []


@FORMATS
def test_no_frame_of_a_pan_or_a_fade_is_a_copy(tmp_path, scene, found, suffix):
    wide, start, end = (
        scene(0, (240, 120)).filter(ImageFilter.GaussianBlur(2)),
        scene(1, (160, 120)),
        scene(2, (160, 120)),
    )
    for frame in range(12):
        wide.crop((frame, 0, frame + 160, 120)).save(tmp_path / f"pan {frame}.{suffix}")
        ImageEnhance.Brightness(start).enhance(1 - frame / 40).save(tmp_path / f"fade {frame}.{suffix}")
        Image.blend(end, wide.crop((80, 0, 240, 120)), frame / 30).save(tmp_path / f"blend {frame}.{suffix}")
    assert found().copies == []


def test_each_copy_is_compared_with_the_one_to_keep(tmp_path, scene, found):
    for step in range(8):
        ImageDraw.Draw(picture := scene(0)).rectangle((100, 100, 104, 104), (100 + 2 * step,) * 3)
        picture.save(tmp_path / f"{step}.png")
    copies = found().copies
    assert copies and all(abs(int(file[0]) - int(each[0][0])) <= 1 for each in copies for file in each)


@pytest.mark.parametrize("exif", [from_camera(), from_camera(400)], ids=["make", "make and size"])
@pytest.mark.parametrize(
    ("name", "scale", "keeps_exif"),
    [
        ("a.png", 1, False),
        ("a.tif", 1, True),
        ("a.jpg", 1, False),
        ("a.jpg", 1, True),
        ("a.jpg", 2, False),
        ("a.jpg", 1.5, True),
    ],
)
def test_the_cameras_file_is_kept_over_a_larger_one(tmp_path, scene, found, exif, name, scale, keeps_exif):
    scene(0).save(tmp_path / "IMG_0001.jpg", quality=85, exif=exif)
    larger = Image.open(tmp_path / "IMG_0001.jpg").resize(
        (int(400 * scale), int(300 * scale)), Image.Resampling.LANCZOS
    )
    quality = {"quality": 100} if name == "a.jpg" else {}
    larger.save(tmp_path / name, **quality, exif=exif.tobytes() if keeps_exif else b"")
    assert found().copies == [["IMG_0001.jpg", name]]


def test_a_source_is_kept_whether_it_is_the_jpeg_or_the_png(tmp_path, scene, found):
    scene(0).save(tmp_path / "first.jpg")
    Image.open(tmp_path / "first.jpg").save(tmp_path / "first.png")
    scene(1).save(tmp_path / "second.png")
    scene(1).save(tmp_path / "second.jpg")
    scene(2).save(tmp_path / "third.jpg", quality=92, exif=from_camera())
    scene(2).resize((300, 225)).save(tmp_path / "third small.jpg", exif=from_camera())
    assert sorted(each[0] for each in found().copies) == ["first.jpg", "second.png", "third.jpg"]


def test_animations_that_begin_alike_are_not_copies(tmp_path, scene, found):
    for seed in (1, 2):
        scene(0, (80, 60)).save(tmp_path / f"{seed}.gif", append_images=[scene(seed, (80, 60))])
    assert found().copies == []


def test_one_tiny_image_and_blank_ones(tmp_path, found):
    Image.new("RGB", (1, 1), "red").save(tmp_path / "red.png")
    assert found().related == []
    Image.new("RGB", (9, 9), "red").save(tmp_path / "more red.png")
    Image.new("RGB", (9, 9), "#008200").save(tmp_path / "green.png")  # as bright as red
    assert found().copies == [["more red.png", "red.png"]]


@pytest.mark.parametrize("copy", ["Backup/IMG_1.png", "a/IMG_1 (2).png", "a/IMG_1-edit.png"])
def test_the_original_is_kept_though_its_path_is_longer(tmp_path, scene, found, copy):
    for file in ("DCIM/100APPLE/IMG_1.png", copy):
        (tmp_path / file).parent.mkdir(parents=True)
        scene(0, (80, 60)).save(tmp_path / file)
    assert found().copies == [["DCIM/100APPLE/IMG_1.png", copy]]
