"""The side list and the branch commands, on vectors with a known tree."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt

from msnn_gui.workspace import steps

FAMILIES, CLASSES, KINDS, EACH = 4, 5, 2, 12


@pytest.fixture
def nested(user, tmp_path):
    random, count = np.random.default_rng(0), FAMILIES * CLASSES * KINDS * EACH
    (tmp_path / "photos").mkdir()
    for number in range(count):
        Image.fromarray(random.integers(0, 255, (4, 4, 3), np.uint8)).save(tmp_path / "photos" / f"{number:03}.png")
    levels = ((CLASSES * KINDS * EACH, 1.5), (KINDS * EACH, 1.5), (EACH, 0.35), (1, 0.5))
    vectors = sum(spread * random.normal(size=(count, 64))[np.arange(count) // size] for size, spread in levels)
    np.save(tmp_path / "own.npy", vectors)
    user.session.runner.default_sources = ()
    user.window.files.open(tmp_path / "photos")
    user.session.choose(vector_files=(tmp_path / "own.npy",), k_min=5)
    user.settle()
    assert len(user.groups) == FAMILIES * CLASSES
    return user


def click_row(user, position, on_arrow=False):
    side = user.browser.cluster_list
    side.scrollTo(index := side.model().index(position))
    box = side.visualRect(index)
    point = QPoint(14 + 12 * side.rows[position].depth, box.center().y()) if on_arrow else box.center()
    user.qtbot.mouseClick(side.viewport(), Qt.MouseButton.LeftButton, pos=point)
    user.settle()


def test_parents_fold_and_a_cluster_opens_into_its_kinds_without_recomputing(nested):
    user, side, arrangement = nested, nested.browser.cluster_list, nested.session.arrangement
    parent = next(position for position, row in enumerate(side.rows) if row.heading.children)
    before, children = len(side.rows), side.rows[parent].heading.children
    click_row(user, parent, on_arrow=True)
    assert len(side.rows) == before - len(children)
    click_row(user, parent)
    assert set(user.session.selected_groups) == {child.group for child in children}
    user.press("Right")
    click_row(user, parent + 1, on_arrow=True)
    kind = side.rows[parent + 2]
    assert kind.within is children[0].group and 0 < len(kind.members) < len(kind.within.members)
    click_row(user, parent + 2)
    assert user.listed == kind.members.tolist() and user.session.arrangement is arrangement


def test_one_branch_is_made_finer_and_the_rest_stay(nested):
    user = nested
    whole, *others = ({*group.members} for group in user.groups)
    user.session.select_groups(user.groups[:1])
    user.press("Ctrl+.")
    now = [{*group.members} for group in user.groups]
    assert whole not in now and all(members in now for members in others)
    assert len(user.session.selected_groups) > 1
    user.click(user.browser.sliders.reset_button)
    assert whole in [{*group.members} for group in user.groups]


def test_many_new_clusters_are_shown_first_and_named_after(user, photos, monkeypatch):
    monkeypatch.setattr(steps, "MOST_NAMED_AT_ONCE", 2)
    monkeypatch.setattr(steps, "NAMED_FIRST", 1)
    seen = []

    def note():
        if user.session.arrangement:
            seen.append((sum(group.named for group in user.groups), user.window.files.export.isEnabled()))

    user.session.arrangement_changed.connect(note)
    user.open(photos)
    assert seen[0] == (1, False) and seen[-1] == (len(user.groups), True)
