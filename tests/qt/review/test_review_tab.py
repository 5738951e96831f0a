import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from msnn_gui.explore.review.findings import BURSTS, COPIES, LEAKS, POOR, VARIANTS, WRONG_LABELS
from msnn_gui.qt.tabs.review.compare import Comparison
from msnn_gui.qt.tabs.review.state import ReviewState
from msnn_gui.workspace.terms.fields import Where


def finish(user):
    user.wait_for(lambda: not (ReviewState.of(user.session).busy or user.session.busy))
    user.settle()


@pytest.fixture
def panel(user, messy):
    user.open(messy)
    panel = user.browser.page("Review")
    user.grid, user.listing = panel.grid, panel.listing
    finish(user)
    return panel


def aside(user):
    return user.files(user.session.arrangement.set_aside)


def test_one_key_accepts_or_dismisses_and_the_summary_counts_down(user, panel, messy, tmp_path):
    assert panel.kind is COPIES and panel.summary.text() == "6 left to review"
    user.click(panel.all_button)
    assert aside(user) == ["train/red/00 small.jpg"]

    user.click(panel.tabs[WRONG_LABELS])
    user.click_image(0, 1)  # a look-alike is not what is corrected
    user.press("Y")
    corrected = user.session.edits.notes["label:folder"]
    assert user.files(corrected) == ["train/red/stray.jpg"] and [*corrected.values()] == ["blue"]
    user.press("Ctrl+Z")
    assert panel.listing.sections[0].title == "red → blue"

    user.click(panel.tabs[POOR])
    user.click_image(0, 0)
    user.press("N")
    user.click(panel.tabs[LEAKS])
    user.click_image(0, 0)
    user.press("Y")
    assert "train/blue/01.jpg" in aside(user) and not panel.tabs[VARIANTS].isVisible()
    panel.save(tmp_path / "page.html")
    user.wait_for(lambda: not panel.saving.busy)
    assert "1 burst · 1 wrong label<" in (tmp_path / "page.html").read_text("utf-8")

    user.restart()
    user.open(messy)
    panel = user.browser.page("Review")
    finish(user)
    assert panel.summary.text() == "2 left to review"
    user.session.add_term(Where("folder=test"))
    finish(user)
    assert panel.summary.text() == "Nothing left to review"


def test_a_burst_in_the_viewer_and_compared_with_one_zoom(user, panel):
    user.click(panel.tabs[BURSTS])
    frames = user.listed
    user.click_image(0, 0)
    user.press("Return", "Right", "Right", "Right", "Right")
    assert user.window.viewer.isVisible() and user.session.current_image == frames[-1]
    user.press("Esc", "C")
    comparison = QApplication.activeModalWidget()
    assert isinstance(comparison, Comparison)
    first, _, last = comparison.panes
    user.wait_for(lambda: all(pane.levels for pane in comparison.panes))
    whole = last.box()
    user.qtbot.mouseDClick(first, Qt.MouseButton.LeftButton, pos=first.rect().center() + QPoint(40, 0))
    assert last.box().width() == pytest.approx(2 * whole.width()) and last.box().center().x() < whole.center().x()
    user.click(comparison.keep_buttons[2])
    assert aside(user) == sorted(user.files(frames[:2])) and not panel.listing.sections


def test_bursts_fold_into_stacks(user, messy):
    def frames():
        return sorted(file[-5] for file in user.files(user.listed) if "frame" in file)

    user.open(messy)
    user.press("Ctrl+B")
    finish(user)
    assert frames() == ["1"]
    best = next(image for image in user.listed if "frame" in user.files([image])[0])
    assert user.listing.cell(place := user.listing.locate(best)).badge == "3 frames"
    user.listing.pick(place)
    user.press("S")
    assert frames() == ["0", "1", "2"]
    user.press("S")
    assert frames() == ["1"]
    user.press("Ctrl+B")
    assert frames() == ["0", "1", "2"]
