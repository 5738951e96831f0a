from collections import Counter

from PySide6.QtWidgets import QLabel

from msnn_gui.explore.review.findings import COPIES, LEAKS, POOR, WRONG_LABELS
from msnn_gui.qt.features.tags.panel import TagPanel
from msnn_gui.qt.tabs.review.state import ReviewState


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.jpg")}


def test_a_training_set_is_cleaned_taught_and_exported_in_balance(user, steps, messy, tmp_path):
    before = contents(messy)
    user.open(messy)
    user.click(steps.review(COPIES).all_button)
    for kind in (LEAKS, POOR, WRONG_LABELS):
        steps.review(kind)
        user.press("Y")  # choosing a list selects its first finding
    steps.select("train/red/02.jpg")
    user.press("L")
    dialog = user.dialog()
    user.choose(dialog.labels, "blue")
    user.press("Return")
    user.activate()

    user.press("Ctrl+1")
    for name, files in {"Warm": ["red/04", "red/06", "red/08"], "Cold": ["blue/03", "blue/05", "blue/07"]}.items():
        steps.select(*(f"train/{file}.jpg" for file in files))
        steps.tag(f"Tone/{name}")
    steps.finish()
    user.click(user.window.findChild(TagPanel).ask)
    assert user.session.selection.tolist() == user.listed[:1]
    user.click(user.window.findChild(TagPanel).suggest)
    for _ in range(2):
        user.listing.sections[0].buttons[-1].act()
        steps.finish()
        if not user.listing.sections:
            break
    assert len(steps.tagged("Tone/Cold")) > 6 and not any("/red/0" in file for file in steps.tagged("Tone/Cold"))

    user.restart()
    user.open(messy)
    steps.select("train/red/stray.jpg")
    user.wait_for(lambda: user.browser.inspector.title.text() == "stray.jpg")
    assert "Label corrected to “blue”" in [
        each.text() for each in user.browser.inspector.findChildren(QLabel) if each.isVisible()
    ]
    steps.export("dataset", tmp_path / "clean")
    left_out = {"train/red/00 small.jpg", "train/blue/01.jpg", "train/red/soft.jpg"}
    moved = {"train/red/stray.jpg": "train/blue/stray.jpg", "train/red/02.jpg": "train/blue/02.jpg"}
    expected = {moved.get(file, file): data for file, data in before.items() if file not in left_out}
    assert contents(tmp_path / "clean") == expected

    steps.export("dataset", tmp_path / "even", pick="The most varied")
    smallest = min(Counter(file.split("/")[1] for file in expected).values())
    assert Counter(file.split("/")[1] for file in contents(tmp_path / "even")) == {"red": smallest, "blue": smallest}
    steps.export("dataset", tmp_path / "own", by="Tags under Tone", pick="The most typical")
    sizes = Counter(file.split("/")[1] for file in contents(tmp_path / "own"))
    assert sizes["Warm"] == sizes["Cold"] > 3 and contents(messy) == before


def test_a_clean_subset_follows_the_reviewed_columns(user, steps, photos, tmp_path):
    files = sorted(path.name for path in photos.glob("*.png"))
    rows = [f"{file},{file[0] * 3},{('test', 'train')[file[1] == '0']}" for file in files]
    (photos / "table.csv").write_text("\n".join(["file,sort,purpose", *rows]))
    user.open(photos)
    ReviewState.of(user.session).choose(labels="sort", splits="purpose")
    steps.export("dataset", tmp_path / "clean")
    made = Counter(path.parent.relative_to(tmp_path / "clean").as_posix() for path in tmp_path.glob("clean/*/*/*.png"))
    assert made == {f"{split}/{first * 3}": size for first in "aflo" for split, size in (("train", 10), ("test", 14))}


def test_an_image_in_no_cluster_can_be_set_aside(user, steps, photos):
    user.open(photos)
    user.session.choose(k_min=60, k_max=70)
    user.settle()
    loose = user.files(user.session.arrangement.unclustered[:1])
    steps.select(*loose)
    user.press("Del")
    assert loose and user.files(user.session.arrangement.set_aside) == loose
