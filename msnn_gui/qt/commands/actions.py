"""Commands that appear in menus, answer to shortcuts and stand behind buttons."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from msnn_gui.qt import theme
from msnn_gui.qt.widgets.basic import button, tooltip

Keys = str | QKeySequence.StandardKey


def command(window: QWidget, text: str, tip: str, act: Callable[[], object], *keys: Keys, icon: str = "") -> QAction:
    action = QAction(text, window)
    sequences = [
        sequence
        for key in keys
        for sequence in ([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key))
    ]
    # A shortcut that is listed twice counts as ambiguous, and does nothing.
    action.setShortcuts(list({sequence.toString(): sequence for sequence in sequences}.values()))
    action.setData(tip)
    action.setToolTip(tooltip(_with_shortcut(action)))
    if icon:
        action.setIcon(theme.icon(icon))
    action.triggered.connect(lambda: act())
    window.addAction(action)
    return action


def button_for(action: QAction, text: str, role: str = "") -> QPushButton:
    """A button that does what the action does, and is enabled when it is."""
    result = button(text, _with_shortcut(action), action.trigger, role)
    result.setIcon(action.icon())
    result.setEnabled(action.isEnabled())
    action.enabledChanged.connect(result.setEnabled)
    return result


def fill(menu: QMenu, entries: Sequence[QAction | QMenu | None]) -> QMenu:
    """None is a separator."""
    menu.setToolTipsVisible(True)
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, QMenu):
            menu.addMenu(entry)
        else:
            menu.addAction(entry)
    return menu


def keys_of(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)


def _with_shortcut(action: QAction) -> str:
    return f"{action.data()} ({keys_of(action)})" if keys_of(action) else action.data()
