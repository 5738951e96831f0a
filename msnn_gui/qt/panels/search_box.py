"""The search box, whose words are a term of the filter."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from msnn_gui.qt import theme
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import explained
from msnn_gui.workspace.terms.search import Search

TYPING_MILLISECONDS = 300
TIP = """Describe what you are looking for, in any language, or give words from captions, file names or fields.
-word leaves something out. Drop a picture on the window to find its like."""


class SearchBox(QLineEdit):
    def __init__(self, session: Session) -> None:
        super().__init__(clearButtonEnabled=True, placeholderText="Describe a picture")
        self._session = session
        explained(self, "Search", TIP)
        self.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.setAcceptDrops(False)  # a dropped picture goes on to the window, which searches by it
        self.setMinimumWidth(160)
        self.setMaximumWidth(320)
        self._typing = QTimer(self, singleShot=True, interval=TYPING_MILLISECONDS)
        self._typing.timeout.connect(self._search)
        self.textEdited.connect(lambda: self._typing.start())
        self.returnPressed.connect(self._search)
        session.request_changed.connect(self._follow_filter)

    def abandon(self) -> None:
        self.clear()
        self._search()

    def _search(self) -> None:
        self._typing.stop()
        query, term = self.text().strip(), self._session.filter.find(Search)
        if term and not query:
            self._session.remove_terms(term.slot)
        elif query and not (term and term.query == query):
            self._session.add_term(Search(query))

    def _follow_filter(self) -> None:
        term = self._session.filter.find(Search)
        if not self._typing.isActive() and self.text().strip() != (query := term.query if term else ""):
            self.setText(query)
