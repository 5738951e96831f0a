"""In a cluster's inspector, the parts that set it apart."""

from typing import TYPE_CHECKING

from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.contexts.model import ContextsModel
from msnn_gui.qt.widgets.basic import button, column, explained, label, row
from msnn_gui.qt.widgets.charts import Bar, Bars
from msnn_gui.qt.widgets.panel import Panel

if TYPE_CHECKING:
    from msnn_gui.qt.window import MainWindow

MOST = 5
COMMONER = 1.5  # than in the whole folder


def install(window: "MainWindow") -> None:
    window.browser.inspector.add_section("cluster", TellingParts(window.session), last=True)


class TellingParts(Panel):
    def __init__(self, session: Session) -> None:
        self._model = model = ContextsModel.of(session)
        super().__init__(session, session.selection_changed, session.arrangement_changed, model.found_changed)
        self.bars = explained(
            Bars(), "Parts that set it apart", "Parts that are commoner here than in the whole folder"
        )
        self.start = button("Find its parts", "Cut the folder's images into named parts", self._start, "link")
        self.note = label(role="muted", wrap=True)
        self.setLayout(
            column(
                8, label("Parts that set it apart", "heading"), self.bars, self.note, row(self.start, None), spacing=4
            )
        )

    def forget(self) -> None:
        self.bars.set_bars([])

    def refresh(self) -> None:
        found, group = self._model.found, self.session.current_group
        self.start.setVisible(not self._model.runner.wanted)
        self.forget()
        if found and group and found.regions.collection is self.session.collection:
            tip = "{0.inside:.0%} of these images have it, and {0.overall:.0%} of all images."
            telling = [
                each for each in found.parts.telling(group.members, 2 * MOST) if each.inside >= COMMONER * each.overall
            ]
            self.bars.set_bars(
                [
                    Bar(found.parts.names[t.part], t.inside, f"{t.inside:.0%}", "regions", tip.format(t))
                    for t in telling[:MOST]
                ]
            )
        self.note.setText("None stands out." if found else "Finding regions. The Contexts tab shows how far that is.")
        self.note.setVisible(self.start.isHidden() and not self.bars.bars)

    def _start(self) -> None:
        self._model.want("found")
        self.refresh()
