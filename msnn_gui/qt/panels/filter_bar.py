"""Says when less than everything is on show (a focus, search results, a filter), and leads back."""

from PySide6.QtWidgets import QWidget

from msnn_gui.qt.commands.selection import FEWEST_TO_CLUSTER
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import ElidedLabel, button, column, counted, framed, row
from msnn_gui.sources.catalogue import describe


class ScopeBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text = ElidedLabel(role="heading")
        self.back_button = button("Back", "Go back one step (Escape)", self.go_back, "flat", "left")
        self.cluster_button = button(
            "Cluster these", "Find clusters among these images alone", session.cluster_results, "link", "focus"
        )
        parts = row(self.back_button, self.text, None, self.cluster_button, margins=(8, 5, 10, 5))
        self.setLayout(column(framed(parts, "banner")))
        session.listing.changed.connect(self._show)
        session.grouper.changed.connect(self._show)
        self._show()

    def go_back(self) -> None:
        listing = self._session.listing
        if listing.results:
            self._session.finder.clear()
        elif listing.source_filter:
            listing.filter_by("")
        else:
            self._session.grouper.leave_focus()

    def _show(self) -> None:
        listing, grouper = self._session.listing, self._session.grouper
        results, parts = listing.results, []
        if results:
            parts.append(f"{results.title} · {counted(len(results.images), 'image')}")
        else:
            if grouper.focus:
                parts.append(f"Inside {grouper.focus_title} · {counted(len(grouper.focus.images), 'image')}")
            if listing.source_filter:
                source = describe(listing.source_filter)
                parts.append(f"{counted(len(listing.clusters), 'cluster')} held together by {source.title}")
        self.text.setText(" · ".join(parts))
        self.cluster_button.setVisible(results is not None and len(results.images) >= FEWEST_TO_CLUSTER)
        self.setVisible(bool(parts))
