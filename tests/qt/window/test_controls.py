import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from msnn_gui import pipeline
from msnn_gui.clustering.methods import METHODS
from msnn_gui.qt.grid.geometry import Place


def test_the_size_handles_regroup_while_held_and_cannot_cross(browsing):
    user, sliders = browsing, browsing.browser.sliders
    scores, defaults = user.session.scores, user.session.controls
    user.drag_handle(sliders.sizes, 1, 0)
    controls = user.session.controls
    assert controls.k_max == controls.k_min == defaults.k_min == sliders.largest_box.value()
    assert all(len(group.members) <= controls.k_max for group in user.groups)
    user.drag_handle(sliders.sizes, 1, 1)
    assert user.session.controls.k_max == scores.limits[1] and user.session.scores is scores


def test_theta_follows_the_mouse_the_keys_and_its_box(browsing):
    user, sliders = browsing, browsing.browser.sliders
    low, high = METHODS["refined"].theta_limits
    defaults = user.session.controls
    user.drag_handle(sliders.theta, 0, 1)
    assert user.session.controls.theta == sliders.theta_box.value() == high
    sliders.theta.setFocus()
    user.press("Home", "Right")
    assert low < user.session.controls.theta < 2 * low
    sliders.theta_box.setFocus()
    sliders.theta_box.selectAll()
    user.type("0.2")
    user.press("Return")
    assert user.session.controls.theta == sliders.theta.values[0] == 0.2
    user.click(sliders.reset_button)
    assert user.session.controls == defaults and not sliders.reset_button.isEnabled()


def test_tab_reaches_both_size_handles(browsing):
    sizes, before = browsing.browser.sliders.sizes, browsing.session.controls
    sizes.setFocus()
    browsing.press("Left", "Tab", "Left")
    after = browsing.session.controls
    assert after.k_min < before.k_min and after.k_max < before.k_max


def test_a_typed_size_pushes_the_other_end(browsing):
    box = browsing.browser.sliders.largest_box
    box.setFocus()
    box.selectAll()
    browsing.type("3")
    browsing.press("Return")
    assert (browsing.session.controls.k_min, browsing.session.controls.k_max) == (3, 3)


def test_presets_and_checkboxes_choose_the_sources(browsing):
    user, panel = browsing, browsing.browser.sources
    assert panel.presets.currentText() == "Everything" and not panel.boxes["hsv"].isVisible()
    assert not panel.presets.model().item(panel.presets.findText("Subject")).isEnabled()
    user.click(panel.more)
    user.choose(panel.presets, "Look")
    assert user.session.scores.sources == ("hsv", "edges") and not panel.boxes["words"].isChecked()
    user.click(panel.boxes["edges"])
    assert {group.sources for group in user.groups} == {("hsv",)} and panel.presets.currentIndex() == -1
    user.click(panel.boxes["hsv"])
    assert panel.boxes["hsv"].isChecked() and "at least one" in user.window.status.message.text()


def test_the_method_and_the_sources_are_kept_with_the_folder(browsing, photos):
    user = browsing
    user.click(user.browser.sources.more)
    user.browser.sources.method.setFocus()
    user.press("Down")
    user.click(user.browser.sources.boxes["words"])
    assert user.session.scores.method == "paper"
    assert user.browser.sliders.theta.limits == METHODS["paper"].theta_limits
    user.restart()
    user.open(photos)
    assert (user.session.scores.method, user.session.scores.sources) == ("paper", ("hsv", "edges"))


def test_regions_are_computed_only_when_ticked(user, photos):
    for path in photos.glob("?[12]?.png"):
        path.unlink()
    user.open(photos)
    user.click(user.browser.sources.more)
    assert "regions" not in user.session.analysis.sources
    user.click(user.browser.sources.boxes["regions"])
    assert "regions" in user.session.scores.sources


def test_an_own_source_joins_and_a_bad_one_is_refused(browsing, photos, tmp_path, monkeypatch):
    user, path = browsing, tmp_path / "spot.npy"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    user.click(user.browser.sources.more)
    np.save(path, np.zeros((5, 2)))
    user.click(user.browser.sources.add_button)
    assert "5 rows" in user.browser.notices.texts["error"] and user.session.settings.vector_files == ()
    np.save(path, np.arange(96)[:, None] // 24 * 10 + np.random.default_rng(0).random((96, 2)))
    user.click(user.browser.sources.add_button)
    assert user.browser.sources.boxes["spot"].isChecked() and "spot" in user.session.scores.sources
    assert "error" not in user.browser.notices.texts

    user.click(user.browser.sources.boxes["spot"])
    user.restart()
    user.open(photos)
    assert not user.browser.sources.boxes["spot"].isChecked()
    path.unlink()
    user.press("F5")
    assert user.groups and "left out" in user.browser.notices.texts["models"]


def test_regrouping_keeps_the_selected_image_where_it_is(browsing):
    user = browsing
    user.click(user.browser.sources.more)
    user.grid.unfold_all(True)
    user.click_image(2, 3)
    image, y = user.session.current_image, user.grid.box(Place(2, 3)).top()
    user.choose(user.browser.sources.presets, "Look")
    user.click(user.browser.sources.boxes["hsv"])
    bar = user.grid.verticalScrollBar()
    assert user.session.current_image == image
    assert user.grid.box(user.listing.cursor()).top() == y or bar.value() in (0, bar.maximum())


@pytest.fixture
def slow_source(monkeypatch):
    """Words arrive after the other sources, once this is set."""
    arrived, analyse = threading.Event(), pipeline.analyse

    def in_two_steps(collection, cache, progress, *others):
        *_, whole = analyse(collection, cache, progress, *others)
        yield replace(whole, sources=("hsv", "edges"), complete=False)
        while not arrived.wait(0.01):
            progress.check()
        yield whole

    monkeypatch.setattr(pipeline, "analyse", in_two_steps)
    return arrived


def test_quick_clusters_give_way_to_better_ones(user, photos, slow_source):
    user.window.files.open(photos)
    user.wait_for(lambda: user.session.arrangement)
    assert "words" not in user.session.scores.sources and "first look" in user.browser.notices.texts["better"]
    slow_source.set()
    user.settle()
    assert "words" in user.session.scores.sources and not user.browser.notices.texts


def test_better_clusters_wait_for_someone_who_is_busy(user, photos, slow_source):
    user.window.files.open(photos)
    user.wait_for(lambda: user.session.arrangement)
    user.session.select_images([5])
    quick = user.session.scores
    slow_source.set()
    user.settle()
    assert user.session.scores is quick
    user.take_offer("Show them")
    assert "words" in user.session.scores.sources and user.session.current_image == 5


def test_offline_the_other_sources_go_on_and_a_notice_says_so(user, photos, tmp_path, monkeypatch):
    from msnn_gui.models import weights

    def offline(*_):
        raise weights.Unavailable("there is no network")

    monkeypatch.setattr(weights, "_on_disk", lambda *_: None)
    monkeypatch.setattr(weights, "_download", offline)
    user.session.runner.default_sources = ("hsv", "subject")
    user.open(photos)
    assert user.groups and "Subject" in user.browser.notices.texts["models"]
    assert not user.browser.sources.boxes["subject"].isEnabled()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    user.take_offer("Use a folder…")
    assert "none of the models" in user.dialog().text()


def test_a_notice_says_when_the_captions_are_left_out(user, photos):
    files = sorted(path.name for path in photos.glob("*.png"))
    rows = [f"{file},{['train', 'horse', 'piano'][number % 3]}" for number, file in enumerate(files)]
    (photos / "captions.csv").write_text("\n".join(["file,caption", *rows]))
    user.open(photos)
    assert "left out" in user.browser.notices.texts["scores"]


def test_only_what_was_moved_is_saved_so_that_clusters_grow_with_the_folder(user, photos, tmp_path):
    later = [
        path.rename(tmp_path / path.name) for path in list(photos.glob("?[12]?.png")) + list(photos.glob("?0[5-9].png"))
    ]
    user.open(photos)
    user.drag_handle(user.browser.sliders.theta, 0, 0.45)
    for path in later:
        path.rename(photos / path.name)
    user.restart()
    user.open(photos)
    assert user.session.settings.theta and user.session.settings.k_max is None
    assert max(len(group.members) for group in user.groups) > 20


def test_a_limit_that_cuts_clusters_apart_is_lifted_with_one_click(browsing):
    user, sizes = browsing, [len(group.members) for group in browsing.groups]
    user.session.choose(k_max=10)
    user.take_offer("Lift the limit")
    assert [len(group.members) for group in user.groups] == sizes and "capped" not in user.browser.notices.texts
