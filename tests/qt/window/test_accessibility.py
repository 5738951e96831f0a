from collections import Counter

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QScrollBar,
    QWidget,
)

from msnn_gui.qt.browser import TABS
from msnn_gui.qt.widgets.log_slider import LogSlider

CONTROLS = (QAbstractButton, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit, LogSlider)


def controls(window):
    """Those on show, without the parts that Qt puts inside its own controls."""
    visible = (each for each in window.findChildren(QWidget) if each.isVisible() and isinstance(each, CONTROLS))
    return [each for each in visible if not isinstance(each, QScrollBar) and not isinstance(each.parent(), CONTROLS)]


def test_every_control_explains_itself_and_fits_a_small_screen(user, photos):
    def check():
        unexplained = [each for each in controls(user.window) if not (each.accessibleName() and each.toolTip())]
        assert not unexplained
        needed = user.window.minimumSizeHint()
        assert needed.width() <= 1280 and needed.height() <= 680

    check()
    user.open(photos)
    user.click_header(0)
    check()
    user.click_image(0, 0)
    for number, tab in enumerate(TABS, 1):
        user.press(f"Ctrl+{number}")
        assert user.browser.pages[tab.title].isVisible()
        check()


def test_tab_reaches_every_control(browsing):
    browsing.click_image(0, 0)
    reached = set()
    for _ in range(80):
        browsing.qtbot.keySequence(QApplication.focusWidget(), "Tab")
        reached.add(QApplication.focusWidget())
    assert {browsing.grid, browsing.browser.cluster_list} <= reached
    assert not [each.accessibleName() for each in controls(browsing.window) if each.isEnabled() and each not in reached]


def test_no_shortcut_has_two_meanings_and_help_lists_them(user):
    actions = [action for action in user.window.findChildren(QAction) if action.shortcuts()]
    uses = Counter(keys.toString() for action in actions for keys in action.shortcuts())
    shared = {keys for keys, count in uses.items() if count > 1}
    assert shared == {"Y", "N"}  # they answer findings in the Review tab, and suggestions in the Clusters tab
    user.press("Ctrl+/")
    listed = user.dialog().pages.currentWidget().toPlainText()
    assert all(action.iconText() in listed for action in actions)


def test_every_menu_fits_a_small_screen(user):
    for menu in user.window.menus.values():
        assert sum(menu.actionGeometry(action).height() for action in menu.actions()) <= 660, menu.title()


def test_the_side_sections_and_the_dialogs_name_their_controls(browsing):
    def unnamed(window):
        return [each for each in controls(window) if not each.accessibleName()]

    for section in browsing.browser.side.sections.values():
        section.set_open(True)
    browsing.click_image(0, 0)
    assert not unnamed(browsing.window)
    for keys in ("T", "E", "Ctrl+Shift+H", "Ctrl+Shift+M", "Ctrl+E"):
        browsing.press(keys)
        assert not unnamed(dialog := browsing.dialog()), keys
        dialog.reject()
        browsing.activate()
