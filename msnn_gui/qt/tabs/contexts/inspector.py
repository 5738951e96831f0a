"""The picked region: its image, what it looks like, what it goes with, and where its feature appears."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from msnn_gui.qt.jobs import Job
from msnn_gui.qt.tabs.contexts.context_list import ROW, ContextList, Entry
from msnn_gui.qt.tabs.contexts.gallery import Gallery, Shelf
from msnn_gui.qt.tabs.contexts.outlined import OutlinedImage
from msnn_gui.qt.tabs.contexts.state import ContextsState
from msnn_gui.qt.widgets.basic import ElidedLabel, button, column, counted, explained, framed, label, row, rule
from msnn_gui.qt.widgets.segments import Segments

if TYPE_CHECKING:
    from msnn_gui.contexts.relations import Ranking

MATCHES = 30
MOST_ROWS = 4  # of contexts, before the list scrolls


class Inspector(QWidget):
    context_chosen = Signal(int)

    def __init__(self, state: ContextsState) -> None:
        super().__init__()
        self._state, self.job = state, Job(self)
        self.image = OutlinedImage(state)
        self.file, self.category, self.facts = (
            ElidedLabel(role="heading"),
            ElidedLabel(role="muted"),
            ElidedLabel(role="muted"),
        )
        self.jump = button("Show in Clusters", "Go to this image in the Clusters tab", self._jump, "link")
        self.switch = Segments(
            {
                "Region": "Regions that look like this one, and features found in the same contexts",
                "Feature": "The contexts in which this kind of region appears, and how often",
            }
        )
        self.matches, self.members = (Gallery(state, 72, rows, with_files=True) for rows in (1, 4))
        explained(self.matches, "Related regions", "Each has its cosine and its image's name. Enter goes to it.")
        explained(self.members, "Regions of this feature", "Enter goes to one.")
        self.appearances = ContextList(with_shares=True)
        explained(self.appearances, "Contexts of this feature", "How many of this feature's regions each context has")
        heading = row(label("Appears in", "heading"), margins=(16, 12, 16, 4))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.matches)
        self._pages.addWidget(framed(column(heading, self.appearances, self.members, spacing=0)))

        about = column(row(self.file, None, self.jump), self.category, spacing=0, margins=(16, 2, 10, 8))
        choice = row(self.switch, self.facts, None, spacing=10, margins=(16, 8, 12, 0))
        layout = column(row(self.image, margins=(12, 8, 12, 0)), about, rule(), choice, self._pages, spacing=0)
        layout.setStretch(0, 4)
        layout.setStretch(4, 5)
        self.setLayout(layout)
        self._pages.setMinimumHeight(200)

        self.switch.chosen.connect(lambda name: self._pages.setCurrentIndex(name == "Feature"))
        self.matches.picked.connect(state.pick)
        self.members.picked.connect(lambda region: state.pick(region, as_feature=True))
        self.appearances.chosen.connect(self.context_chosen)
        state.region_changed.connect(self._turn_page)
        state.exhibit_changed.connect(self._show_region)

    def _turn_page(self, as_feature: bool) -> None:
        self.switch.choose("Feature" if as_feature else "Region")
        self._show_region()

    def _show_region(self) -> None:
        exhibit, region = self._state.exhibit, self._state.region
        if not exhibit or region is None:
            self.job.cancel()
            self.matches.show_shelves([])
            self.members.show_shelves([])
            return
        picture, image, feature = exhibit.picture(region), exhibit.image(region), exhibit.feature(region)
        scenes, relations = exhibit.found.scenes, exhibit.relations
        verb = "Taught as" if scenes and scenes.taught[image] >= 0 else "Parsed as"
        category = f"{verb} {exhibit.found.category(image)}" if scenes else ""
        self.file.setText(picture.file)
        self.category.setText(" · ".join(filter(None, [category, picture.caption])))
        self.facts.setText(f"Feature {feature}, here in {exhibit.names[exhibit.context(region)]}")

        counts = relations.appearances[feature]
        contexts = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        self.appearances.show_entries([Entry(each, exhibit.names[each], int(counts[each])) for each in contexts])
        self.appearances.setFixedHeight(ROW * min(len(contexts), MOST_ROWS))
        members = relations.regions_of(feature)
        if not (self.members.shelves and np.array_equal(self.members.shelves[0].regions, members)):
            images = counted(len(np.unique(exhibit.regions.images[members])), "image")
            self.members.show_shelves([Shelf(counted(len(members), "region"), f"from {images}", members)])
        self.job.start(
            lambda _: (relations.lookalikes(region, MATCHES), relations.companions(region, MATCHES)), self._show_matches
        )

    def _show_matches(self, rankings: "tuple[Ranking, Ranking]") -> None:
        def shelf(title: str, ranking: "Ranking", kind: str) -> Shelf:
            return Shelf(title, "cosine", ranking.regions, kind, badge=lambda at: f"{ranking.cosines[at]:.2f}")

        self.matches.show_shelves(
            [shelf("Looks like it", rankings[0], "region"), shelf("In the same contexts", rankings[1], "feature")]
        )

    def _jump(self) -> None:
        if self._state.exhibit and self._state.region is not None:
            self._state.session.reveal_image(self._state.exhibit.image(self._state.region))
