import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QHeaderView, QLineEdit

from msnn_gui.qt.workspace import Workspace


@pytest.fixture
def workspace(themed):
    workspace = Workspace()
    workspace.set_collection(themed.collection, themed.cache)
    workspace.set_analysis(themed.analysis)
    workspace.set_clusters(themed.scores, themed.scores.defaults, themed.arrangement)
    return workspace


@pytest.fixture
def settle(qtbot, workspace):
    def settle(widget):
        qtbot.waitUntil(lambda: not widget.job.busy, timeout=60_000)  # the first run compiles the kernels
        widget.grab()
        qtbot.waitUntil(lambda: not workspace.thumbnails.busy)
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
