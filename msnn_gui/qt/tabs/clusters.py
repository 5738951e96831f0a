"""The grid, or the reason that it has nothing to show."""

from PySide6.QtWidgets import QStackedWidget

from msnn_gui.qt.grid.bookmark import Bookmark
from msnn_gui.qt.grid.view import GridView
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import EmptyState, column, counted, framed, label, row
from msnn_gui.sources.catalogue import describe


class GridPage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.grid = GridView(session.workspace, session.listing)
        Bookmark(self.grid, session)
        self.empty = EmptyState()
        self._advice = label(role="muted", wrap=True)
        self._advice_strip = framed(row(self._advice, margins=(16, 8, 16, 8)), "strip")
        self.addWidget(framed(column(self._advice_strip, self.grid, spacing=0)))
        self.addWidget(framed(column(self.empty), "canvas"))
        self.grid.dropped.connect(session.editor.drop_on)
        self.grid.renamed.connect(session.editor.rename)
        session.listing.changed.connect(self._show)
        session.opener.reading.busy_changed.connect(self._show)
        self._show()

    @property
    def advice(self) -> str:
        return self._advice.text()

    def _show(self) -> None:
        listing, arrangement = self._session.listing, self._session.workspace.arrangement
        self.setCurrentIndex(0 if listing.sections else 1)
        self._advice.setText(
            self._why_no_clusters() if arrangement and not arrangement.groups and listing.shows_clusters else ""
        )
        self._advice_strip.setVisible(bool(self.advice))
        if listing.sections:
            return
        if listing.results:
            captioned = self._session.workspace.collection and self._session.workspace.collection.captions.origins
            advice = (
                "Try fewer words, or other ones."
                if captioned
                else "These images have no captions, so only the names of clusters and files are searched."
            )
            self.empty.say("Nothing found", f"{advice} To search by picture, drop one here.", "search")
        elif listing.source_filter:
            title = describe(listing.source_filter).title
            self.empty.say(f"No cluster is held together by {title}", "Move the sliders, or show all clusters again.")
        elif self._session.opener.reading.busy:
            self.empty.say("Looking for images…", "They appear here as they are read.", "folder")
        else:
            self.empty.say("No images have been read yet", "Choose Resume to carry on.", "folder")

    def _why_no_clusters(self) -> str:
        workspace = self._session.workspace
        count = len(workspace.arrangement.unclustered) if workspace.arrangement else 0
        if workspace.controls and count < 3 * workspace.controls.k_min:
            return f"No clusters: {counted(count, 'image')} may be too few. You can select some and group them."
        return "No group stands out from chance at these settings. Try a wider size range, another θ or more sources."
