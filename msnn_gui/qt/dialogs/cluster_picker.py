"""Choosing a cluster by typing part of its name."""

from PySide6.QtCore import QEvent, QObject, QSortFilterProxyModel, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QListView, QWidget

from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import button, column, explained, row

LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class ClusterPicker(QDialog):
    """If it `may_create`, a name that no cluster has is offered for a new one."""

    picked = Signal(object)
    named = Signal(str)

    def __init__(self, session: Session, title: str, parent: QWidget, may_create: bool = False) -> None:
        super().__init__(parent)
        self._session, self._verb, self._may_create = session, title.split()[0], may_create
        groups = session.arrangement.groups if session.arrangement else ()
        self._groups = [group for group in groups if group is not session.current_group]
        self._matches = QSortFilterProxyModel(self, filterCaseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        self._matches.setSourceModel(QStringListModel([f"{g.name}  ({len(g.members):,})" for g in self._groups], self))
        hint = "Type part of a name, or a new one" if may_create else "Type part of a name"
        self.query = explained(QLineEdit(placeholderText=hint), "Filter", "Narrow the list by name")
        self.list = explained(QListView(uniformItemSizes=True, spacing=3), "Clusters", "Choose a cluster")
        self.list.setModel(self._matches)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._confirm = button(self._verb, f"{title} the chosen cluster", self._pick, "primary")
        self._confirm.setDefault(True)
        buttons = row(None, button("Cancel", "Change nothing", self.reject), self._confirm)
        self.setLayout(column(self.query, self.list, buttons, margins=(14, 14, 14, 14)))
        self.setWindowTitle(title)
        self.resize(360, 420)
        self.query.installEventFilter(self)
        self.query.textChanged.connect(self._narrow)
        self.list.doubleClicked.connect(self._pick)
        self._narrow("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in LIST_KEYS:
            return QApplication.sendEvent(self.list, event)
        return False

    def _narrow(self, text: str) -> None:
        self._matches.setFilterFixedString(text)
        self.list.setCurrentIndex(self._matches.index(0, 0))
        creating = self._may_create and bool(text.strip()) and not self._matches.rowCount()
        self._confirm.setText("Make a new cluster" if creating else self._verb)
        self._confirm.setEnabled(creating or self._matches.rowCount() > 0)

    def _pick(self) -> None:
        position = self._matches.mapToSource(self.list.currentIndex()).row()
        if position >= 0:
            self.accept()
            if group := self._session.successor(self._groups[position]):  # names may have been refined meanwhile
                self.picked.emit(group)
        elif self._confirm.isEnabled():
            self.accept()
            self.named.emit(self.query.text())
