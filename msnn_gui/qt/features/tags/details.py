"""The selection's stars, tags and suggestions, in the inspector."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QPushButton, QWidget

from msnn_gui.errors import UserError
from msnn_gui.project.tags.paths import title_of
from msnn_gui.project.tags.stars import MOST_STARS, stars_at
from msnn_gui.qt.features.tags.commands import TagCommands
from msnn_gui.qt.features.tags.dialogs import HOW_TO_TYPE, TagEntry
from msnn_gui.qt.features.tags.suggestions import Suggestions
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import button, clear, column, counted, explained, framed, icon_button, label, row
from msnn_gui.qt.widgets.panel import Panel
from msnn_gui.workspace.terms.tags import Suggested, Tagged

MOST_LISTED = 8
WIDEST_NAME = 170


class TagDetails(Panel):
    def __init__(self, session: Session, commands: TagCommands, suggestions: Suggestions, for_images: bool) -> None:
        super().__init__(session, session.selection_changed, session.edits_changed, suggestions.changed)
        self._commands, self._suggestions = commands, suggestions
        self.entry = TagEntry(session, "Add a tag", f"Type a tag, and press Enter. {HOW_TO_TYPE}")
        self.entry.setPlaceholderText("Add a tag…" if for_images else "Tag its images…")
        self.stars = [self._star(count) for count in range(1, MOST_STARS + 1)] if for_images else []
        self._rows = column(spacing=0)
        self.setLayout(column(row(self.entry, row(*self.stars, spacing=0)), self._rows, spacing=2))
        self.entry.returnPressed.connect(self._add)

    def forget(self) -> None:
        self.entry.clear()

    def refresh(self) -> None:
        session, images = self.session, self.session.chosen_images()
        clear(self._rows)
        if session.collection is None or not len(images):
            return
        for count, star in enumerate(self.stars, 1):
            star.setText("★" if count <= self._stars() else "☆")
        chosen = np.zeros(len(session.collection.pictures), bool)
        chosen[images] = True
        counts = {path: int(chosen[tag.images].sum()) for path, tag in session.edits.tags.items()}
        given = sorted((path for path in counts if counts[path]), key=lambda path: (-counts[path], path))
        for path in given[:MOST_LISTED]:
            take = partial(self._commands.take, path, images)
            remove = icon_button("close", f"Remove {title_of(path)}", "Take this tag from the selection", take)
            share = label(f"{counts[path]:,} of {len(images):,}" if counts[path] < len(images) else "", "hint")
            self._add_row("Tagged", self._link(Tagged(path)), share, remove)
        if len(given) > MOST_LISTED:
            self._rows.addWidget(label(f"and {counted(len(given) - MOST_LISTED, 'other tag')}", "muted"))
        proposed = {path: each.images[chosen[each.images]] for path, each in self._suggestions.waiting.items()}
        for path in sorted(proposed, key=lambda path: -len(proposed[path]))[:2]:
            if count := len(proposed[path]):
                answer, whom = partial(self._suggestions.answer, {path: proposed[path]}), counted(count, "image")
                yes = icon_button("plus", f"Accept {title_of(path)}", f"Accept for {whom}", partial(answer, True))
                no = icon_button("close", f"Reject {title_of(path)}", f"Reject for {whom}", partial(answer, False))
                self._add_row(
                    "Maybe", self._link(Suggested(path)), label(f"{count:,}" * (len(images) > 1), "hint"), yes, no
                )

    def _add_row(self, kind: str, link: QWidget, note: QWidget, *buttons: QWidget) -> None:
        self._rows.addWidget(framed(row(label(kind, "muted"), link, note, None, *buttons, spacing=0)))

    def _link(self, term: Tagged | Suggested) -> QPushButton:
        name = self.fontMetrics().elidedText(title_of(term.path), Qt.TextElideMode.ElideLeft, WIDEST_NAME)
        show = (
            partial(self._suggestions.show, term)
            if isinstance(term, Suggested)
            else partial(self.session.add_term, term)
        )
        return button(name, f"Show all: {term.title}", show, "link")

    def _stars(self) -> int:
        collection, image = self.session.collection, self.session.current_image
        return stars_at(collection, self.session.edits, image) if collection and image is not None else 0

    def _star(self, count: int) -> QPushButton:
        star = button("☆", "", lambda: self._commands.set_stars(0 if count == self._stars() else count), "link")
        star.setStyleSheet("padding: 2px; font-size: 15px")
        return explained(star, counted(count, "star"), f"{counted(count, 'star')} (Alt+{count}). Click again for none.")

    def _add(self) -> None:
        try:
            self._commands.give_typed(self.entry.text(), self.session.chosen_images())
        except UserError as error:
            self.session.notified.emit(str(error))
        else:
            QTimer.singleShot(0, self.entry, self.entry.clear)  # after the completer has had its say
