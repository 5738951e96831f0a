"""The filter's terms, each as a pill that removes it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from msnn_gui.qt.commands.selection import FEWEST_TO_CLUSTER
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import ElidedLabel, button, clear, column, counted, explained, framed, row
from msnn_gui.workspace.filter import Filter
from msnn_gui.workspace.terms.clusters import Inside

ROOM = 420  # pixels that the pills' texts share


class FilterBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pills: list[QPushButton] = []
        self._titles: list[str] = []
        self._pills = row(spacing=4)
        self.count = ElidedLabel(role="muted")
        self.clear_button = button("Clear", "Show all the images again", lambda: session.set_filter(Filter()), "link")
        self.cluster_button = button(
            "Look inside", "Find clusters among these images alone", self._cluster, "link", "focus"
        )
        self._added = row(spacing=4)
        parts = row(
            self._pills, self.count, self._added, None, self.cluster_button, self.clear_button, margins=(14, 5, 10, 5)
        )
        self.setLayout(column(framed(parts, "strip")))
        for changed in (session.request_changed, session.matches_changed):
            changed.connect(self._show)
        self._show()

    def add_button(self, added: QPushButton) -> None:
        """Beside the count."""
        self._added.addWidget(added)

    def _show(self) -> None:
        terms, matches = self._session.filter.terms, self._session.matches
        if (titles := [term.title for term in terms]) != self._titles:
            self._titles, self.pills = titles, []
            clear(self._pills)
            for term in terms:
                text = self.fontMetrics().elidedText(term.title, Qt.TextElideMode.ElideRight, ROOM // len(terms) + 30)
                pill = button(
                    " ".join(text.split()), "", partial(self._session.remove_terms, term.slot), "pill", "close"
                )
                pill.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # puts the cross after the text
                pill.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
                pill.setMinimumWidth(40)
                self.pills.append(explained(pill, f"Remove {term.title}", f"{term.title}\nClick to remove this."))
                self._pills.addWidget(pill)
        found = len(matches.images) if matches else 0
        self.count.setText(counted(found, "image") if matches else "")
        already = len(terms) == 1 and isinstance(terms[0], Inside)
        self.cluster_button.setVisible(found >= FEWEST_TO_CLUSTER and not already)
        self.clear_button.setVisible(len(terms) > 1)
        self.setVisible(bool(terms))

    def _cluster(self) -> None:
        if matches := self._session.matches:
            titles = [term.name if isinstance(term, Inside) else term.title for term in matches.filter]
            self._session.look_inside(", ".join(titles), matches.images)
