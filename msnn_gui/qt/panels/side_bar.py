"""The panel on the left: what to group by, and then sections that share the height."""

from PySide6.QtWidgets import QFrame, QWidget

from msnn_gui.qt.platform.preferences import Preferences
from msnn_gui.qt.widgets.basic import column, rule
from msnn_gui.qt.widgets.disclosure import Disclosure


class SideBar(QFrame):
    def __init__(self, top: QWidget, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.sections: dict[str, Disclosure] = {}
        self._column = column(top, None, spacing=0)
        self.setLayout(self._column)

    def add_section(self, title: str, tip: str, body: QWidget, *beside: QWidget, is_open: bool = False) -> Disclosure:
        """Whether it is open is remembered. `beside` are small buttons in its heading."""
        key = f"side/{title}"
        section = Disclosure(title, tip, body, *beside, is_open=self._preferences.get(key, is_open))
        self.sections[title] = section
        for part in (rule(), section):
            self._column.insertWidget(self._column.count() - 1, part)
        section.button.clicked.connect(lambda: self._preferences.set(key, section.is_open))
        section.toggled.connect(self._share_height)
        self._share_height()
        return section

    def _share_height(self) -> None:
        for section in self.sections.values():
            self._column.setStretchFactor(section, int(section.is_open))
        self._column.setStretch(self._column.count() - 1, not any(each.is_open for each in self.sections.values()))
