import numpy as np
import pytest

from msnn_gui.models import weights
from msnn_gui.sources import extractor


@pytest.fixture
def fetched(user, monkeypatch, tmp_path):
    """A computer without the models. Lists the files that the window downloads."""
    files = []

    def encode(model, images, progress):
        weights.locate(model, progress)
        return np.array([np.tile(pixels.mean(axis=(0, 1)) - 100, 256) for pixels in images])

    monkeypatch.setattr(weights, "_on_disk", lambda _, file: tmp_path if file in files else None)
    monkeypatch.setattr(weights, "_is_intact", lambda *_: True)
    monkeypatch.setattr(weights, "_download", lambda _, file, __: files.append(file))
    monkeypatch.setattr(extractor, "encode_images", encode)
    monkeypatch.setattr("msnn_gui.models.inference._run", unavailable)
    user.session.runner.default_sources = ("hsv", "concept")
    return files


def unavailable(*_):
    raise weights.Unavailable("not in this test")


def test_clusters_come_first_and_the_download_only_after_a_yes(user, photos, fetched):
    user.open(photos)
    assert user.groups and not fetched
    assert list(user.browser.notices.texts) == ["download"] and "1.5 GB" in user.browser.notices.texts["download"]
    user.take_offer("Download")
    assert fetched and "concept" in user.session.scores.sources
    assert "download" not in user.browser.notices.texts


def test_a_no_is_remembered_and_the_menu_asks_again(user, photos, fetched):
    user.open(photos)
    user.take_offer("No thanks")
    user.restart()
    user.session.runner.default_sources = ("hsv", "concept")
    user.open(photos)
    assert user.groups and not fetched and not user.browser.notices.texts
    next(action for action in user.window.menus["File"].actions() if "Download" in action.text()).trigger()
    user.take_offer("Download")
    assert "concept" in user.session.scores.sources
