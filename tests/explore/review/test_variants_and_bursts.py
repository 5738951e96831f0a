import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps


def marked(picture):
    ImageDraw.Draw(picture).text((120, 200), "© Somebody", "white", font_size=30, stroke_width=2, stroke_fill="black")
    return picture


EDITS = {
    "mirrored": ImageOps.mirror,
    "turned": lambda picture: picture.rotate(90, expand=True),
    "tilted": lambda picture: picture.rotate(5, Image.Resampling.BICUBIC),
    "cropped": lambda picture: picture.crop((70, 10, 390, 235)),
    "darker": lambda picture: ImageEnhance.Brightness(picture).enhance(0.5),
    "greyscale": lambda picture: picture.convert("L"),
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(3)),
    "bordered": lambda picture: ImageOps.expand(picture, 20, "white"),
    "marked": marked,
}


def taken(second):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = (
        f"2024:05:01 10:{second // 60:02}:{second % 60:02}"
    )
    return exif


def frame(wide, number, blur):
    left, top = 3 * number, (5, 0, 8, 2, 6)[number]
    return wide.crop((left, top, left + 380, top + 285)).filter(ImageFilter.GaussianBlur(blur))


def test_each_edit_is_found_and_named(tmp_path, scene, found):
    for seed, (name, edit) in enumerate(EDITS.items()):
        scene(seed).save(tmp_path / f"{seed}.jpg", quality=90, exif=taken(100 * seed))
        edit(scene(seed)).save(tmp_path / f"{name}.jpg", quality=90, exif=taken(100 * seed))
    repeats = found()
    assert sorted(repeats.variants) == [[f"{seed}.jpg", f"{name}.jpg"] for seed, name in enumerate(EDITS)]
    assert repeats.changes == {f"{name}.jpg": name for name in EDITS}
    assert repeats.copies == repeats.bursts == []


def test_many_edits_of_one_picture_are_one_set_behind_it(tmp_path, scene, found):
    scene(0).save(tmp_path / "the original.jpg", quality=90)
    for name, edit in EDITS.items():
        edit(scene(0)).save(tmp_path / f"{name}.jpg", quality=90)
    repeats = found()
    assert [(each[0], len(each)) for each in repeats.variants] == [("the original.jpg", 1 + len(EDITS))]
    assert repeats.bursts == []


def test_bursts_stay_whole_and_apart_with_the_sharp_frame_first(tmp_path, scene, found):
    for seed, sharp in enumerate((2, 4, 0)):
        for number in range(5):
            picture = frame(scene(seed), number, 0 if number == sharp else 0.8 + number)
            picture.save(tmp_path / f"{seed}-{number}.jpg", quality=90, exif=taken(3 * seed + number // 2))
    frame(scene(0), 1, 0.4).save(tmp_path / "0 much later.jpg", exif=taken(1800))
    bursts = found().bursts
    assert [each[0] for each in bursts] == ["0-2.jpg", "1-4.jpg", "2-0.jpg"]
    assert [sorted(each) for each in bursts] == [[f"{seed}-{number}.jpg" for number in range(5)] for seed in range(3)]


def test_without_times_a_moved_camera_makes_a_burst(tmp_path, scene, found):
    for number in range(4):
        frame(scene(0), number, 0 if number == 3 else 1.5).save(tmp_path / f"{number}.jpg", quality=90)
    repeats = found()
    assert [(each[0], len(each)) for each in repeats.bursts] == [("3.jpg", 4)] and repeats.variants == []


def test_frames_from_a_tripod_are_not_copies_and_the_well_exposed_one_is_best(tmp_path, scene, found):
    random = np.random.default_rng(0)
    for second, gain in enumerate((0.25, 1, 1, 2.4)):
        pixels = np.asarray(scene(0)) * gain + random.normal(0, 1, (300, 400, 3))
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(tmp_path / f"{second}.jpg", exif=taken(second))
    repeats = found()
    assert repeats.copies == repeats.variants == []
    assert [({*each[:2]}, len(each)) for each in repeats.bursts] == [({"1.jpg", "2.jpg"}, 4)]


def test_only_new_pairs_are_compared_when_the_folder_grows(tmp_path, scene, found, monkeypatch):
    scene(0).save(tmp_path / "b.jpg", quality=90)
    EDITS["cropped"](scene(0)).save(tmp_path / "c.jpg", quality=90)
    before = found()
    scene(1).save(tmp_path / "a.jpg", quality=90)
    monkeypatch.delattr("msnn_gui.explore.review.repeats.difference")
    after = found()
    assert (
        (after.variants, after.changes)
        == (before.variants, before.changes)
        == ([["b.jpg", "c.jpg"]], {"c.jpg": "cropped"})
    )
