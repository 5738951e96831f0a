"""The grid, or the reason that it has nothing to show."""

from PySide6.QtWidgets import QStackedWidget

from msnn_gui.qt.grid.main_listing import MainListing
from msnn_gui.qt.grid.view import GridView
from msnn_gui.qt.widgets.basic import EmptyState, column, counted, framed, label, row


class GridPage(QStackedWidget):
    def __init__(self, listing: MainListing) -> None:
        super().__init__()
        self._session, self._listing = listing.session, listing
        self.grid = GridView(listing)
        self.empty = EmptyState()
        self._advice = label(role="muted", wrap=True)
        self._advice_strip = framed(row(self._advice, margins=(16, 8, 16, 8)), "strip")
        self.addWidget(framed(column(self._advice_strip, self.grid, spacing=0)))
        self.addWidget(framed(column(self.empty), "canvas"))
        listing.changed.connect(self._show)
        self._session.jobs["opened"].busy_changed.connect(self._show)
        self._show()

    @property
    def advice(self) -> str:
        return self._advice.text()

    def _show(self) -> None:
        listing, arrangement = self._listing, self._session.arrangement
        self.setCurrentIndex(0 if listing.sections else 1)
        self._advice.setText(
            self._why_no_clusters() if arrangement and not arrangement.groups and listing.shows_clusters else ""
        )
        self._advice_strip.setVisible(bool(self.advice))
        if listing.sections:
            return
        if matches := self._session.matches:
            titles = " and ".join(term.title for term in matches.filter)
            self.empty.say("Nothing found", f"No image here matches {titles}.", "search")
        elif self._session.jobs["opened"].busy:
            self.empty.say("Looking for images…", "They appear here as they are read.", "folder")
        else:
            self.empty.say("No images have been read yet", "Choose Resume to carry on.", "folder")

    def _why_no_clusters(self) -> str:
        session = self._session
        count = len(session.arrangement.unclustered) if session.arrangement else 0
        if session.controls and count < 3 * session.controls.k_min:
            return f"No clusters: {counted(count, 'image')} may be too few. You can select some and group them."
        return "No group stands out from chance at these settings. Try a wider size range, another θ or more sources."
