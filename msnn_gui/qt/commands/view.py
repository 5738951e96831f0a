"""The View menu, and remembering what was chosen in it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from msnn_gui.qt import theme
from msnn_gui.qt.browser import TABS, Browser
from msnn_gui.qt.commands.actions import Keys, command, fill
from msnn_gui.qt.grid.canvas import DEFAULT_ZOOM
from msnn_gui.qt.platform.preferences import Preferences

Standard = QKeySequence.StandardKey
ZOOM_STEP = 1.25


class ViewCommands(QObject):
    def __init__(self, window: QWidget, browser: Browser, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        add, grid = partial(command, window), browser.grid
        grid.set_zoom(preferences.get("zoom", DEFAULT_ZOOM))
        self.for_folder = [
            *(add(tab.title, tab.tip, partial(browser.page, tab.title), f"Ctrl+{n}") for n, tab in enumerate(TABS, 1)),
            None,
            add(
                "Zoom &in",
                "Larger thumbnails",
                lambda: grid.set_zoom(round(grid.zoom * ZOOM_STEP)),
                Standard.ZoomIn,
                "Ctrl+=",
            ),
            add(
                "Zoom &out", "Smaller thumbnails", lambda: grid.set_zoom(round(grid.zoom / ZOOM_STEP)), Standard.ZoomOut
            ),
            add("&Usual size", "Thumbnails of the usual size", partial(grid.set_zoom, DEFAULT_ZOOM), "Ctrl+0"),
            self._switch(
                "whole",
                "Show &whole images",
                "Fit each picture in its square instead of filling it",
                lambda on: grid.set_crop(not on),
                False,
            ),
            None,
            add("&Expand all clusters", "Show every image of every cluster", partial(grid.unfold_all, True), "Ctrl+]"),
            add("&Fold all clusters", "Show only the most typical images", partial(grid.unfold_all, False), "Ctrl+["),
            self._switch(
                "details", "&Details panel", "The panel on the right", browser.inspector.setVisible, True, "Ctrl+I"
            ),
        ]
        group = QActionGroup(self)
        self.themes = {
            mode: add(mode.capitalize(), f"Use the {mode} theme", partial(self._use_theme, mode))
            for mode in theme.MODES
        }
        for mode, action in self.themes.items():
            action.setCheckable(True)
            action.setChecked(mode == preferences.get("theme", "system"))
            group.addAction(action)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        self.entries = [*self.for_folder, None, fill(QMenu("&Theme", window), list(self.themes.values()))]

    def _switch(
        self, key: str, text: str, tip: str, show: Callable[[bool], None], default: bool, *keys: Keys
    ) -> QAction:
        action = command(self._window, text, tip, lambda: self._preferences.set(key, action.isChecked()), *keys)
        action.setCheckable(True)
        action.setChecked(default)
        action.toggled.connect(show)
        action.setChecked(self._preferences.get(key, default))
        return action

    def _use_theme(self, mode: str) -> None:
        self._preferences.set("theme", mode)
        theme.apply(mode)

    def _follow_system(self) -> None:
        theme.apply(self._preferences.get("theme", "system"))
