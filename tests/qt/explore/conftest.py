import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QHeaderView, QLineEdit

from msnn_gui.qt.session import Session
from msnn_gui.workspace.outline import Outline
from msnn_gui.workspace.result import Result


@pytest.fixture
def session(themed):
    session = Session()
    arrangement, scores = themed.arrangement, themed.scores
    parts = (
        themed.analysis,
        scores,
        scores.defaults,
        arrangement,
        Outline(arrangement, lambda sets, *_: [""] * len(sets)),
    )
    session.show(Result(themed.collection, themed.cache, None, arrangement.edits, *parts))
    return session


@pytest.fixture
def settle(qtbot, session):
    def settle(widget):
        qtbot.waitUntil(lambda: not widget.job.busy, timeout=60_000)  # the first run compiles the kernels
        widget.grab()
        qtbot.waitUntil(lambda: not session.thumbnails.busy)
        return widget

    return settle


@pytest.fixture
def shown(qtbot, settle):
    """Shows a widget, waits for its work, and checks that its controls explain themselves."""

    def show(widget, width=700):
        qtbot.addWidget(widget)
        widget.resize(width, 540)
        widget.show()
        for kind in (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit):
            for control in settle(widget).findChildren(kind):
                if control.isVisible() and not isinstance(control, QHeaderView):
                    assert control.toolTip() and control.accessibleName(), control
        return widget

    return show
