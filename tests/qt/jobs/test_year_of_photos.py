from datetime import datetime, timedelta

from PIL import ExifTags, Image, ImageFilter

from msnn_gui.explore.review.findings import BURSTS
from msnn_gui.qt.features.fields.panel import FieldsPanel
from msnn_gui.qt.grid.geometry import Place

RED, BLUE, GREEN = (60, -70, -70), (-70, -70, 60), (-70, 60, -70)
LISBON, PARIS, ROME = (38.71, -9.14), (48.86, 2.35), (41.9, 12.5)


def save(picture, path, taken, place):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
    north, east = place
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (north, 0, 0), 3: "E" if east > 0 else "W", 4: (abs(east), 0, 0)}
    picture.save(path, quality=92, exif=exif)


def test_a_year_is_sorted_into_events_keyworded_and_added_to(user, steps, scene, tmp_path):
    (folder := tmp_path / "year").mkdir()
    trips = {"lisbon": (9, LISBON, RED, 16), "paris": (2, PARIS, BLUE, 10), "rome": (5, ROME, GREEN, 13)}
    for name, (month, place, tint, count) in trips.items():
        for number in range(count):
            taken = datetime(2024, month, 3, 10) + timedelta(minutes=9 * number)
            save(scene(20 * month + number, (160, 120), tint), folder / f"{name}{number:02}.jpg", taken, place)
    for number in range(3):
        frame = scene(42, (180, 130), RED).crop((4 * number, 3 * number, 160 + 4 * number, 120 + 3 * number))
        frame = frame.filter(ImageFilter.GaussianBlur(0 if number == 1 else 0.6))
        save(frame, folder / f"burst{number}.jpg", datetime(2024, 9, 3, 11, 5, number), LISBON)
    user.open(folder)

    user.choose(user.browser.sources.presets, "Events")
    steps.finish()
    assert [section.title.split(",")[0] for section in user.listing.sections] == ["Paris", "Rome", "Lisbon"]
    steps.review(BURSTS)
    user.press("Y", "Ctrl+1")
    user.click_header(2)
    steps.tag("Colours/Red")
    user.click_header(2)
    user.press("F2", "Ctrl+A")
    user.type("Honeymoon")
    user.press("Return")
    steps.select("burst1.jpg")
    user.press("Return", "Alt+4")
    assert user.window.viewer.marks.text() == "★★★★ · Colours › Red"
    user.press("Esc")

    steps.export("xmp")
    sidecar = (folder / "burst1.jpg.xmp").read_text("utf-8")
    assert all(text in sidecar for text in (">4<", "Colours/Red", "Colours|Red", "Honeymoon"))
    steps.export("folders", tmp_path / "for Lightroom", ticks=["embed"])
    with Image.open(tmp_path / "for Lightroom/Honeymoon/burst1.jpg") as copy:
        assert b"Colours|Red" in copy.info["xmp"]

    for number in range(12):  # their names come first, so every other image is numbered anew
        taken = datetime(2024, 12, 24, 10, 4 * number)
        save(scene(300 + number, (160, 120), (RED, BLUE)[number % 2]), folder / f"a{number:02}.jpg", taken, PARIS)
    user.press("F5")
    steps.finish()
    assert user.browser.notices.texts["new"].startswith("12 new images since last time, with suggested")
    badges = {
        user.files([image])[0]: user.listing.cell(Place(number, position)).badge
        for number, section in enumerate(user.listing.sections)
        for position, image in enumerate(section.members)
    }
    assert {file for file, badge in badges.items() if badge == "New"} == {f"a{number:02}.jpg" for number in range(12)}
    user.take_offer("Show suggestions")
    steps.finish()
    assert [section.key for section in user.listing.sections] == ["Colours/Red"]
    assert set(user.files(user.listed)) <= {f"a{number:02}.jpg" for number in range(0, 12, 2)}
    user.click_image(0, 0)
    accepted = user.files(user.session.selection)
    user.press("Y")
    assert steps.field("place") and "latitude" not in user.window.findChild(FieldsPanel).sections

    user.restart()
    user.open(folder)
    kept = ["burst1.jpg", *(f"lisbon{number:02}.jpg" for number in range(16))]
    assert sorted(user.files(user.named("Honeymoon").members)) == kept
    assert steps.tagged("Colours/Red") == [*accepted, *kept]
    assert user.files(user.session.edits.removed) == ["burst0.jpg", "burst2.jpg"]
    assert user.files(user.session.edits.notes["stars"]) == ["burst1.jpg"]
