"""Suggestions and questions in the main grid, and accepting or rejecting them."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress
from msnn_gui.project.edits import Edits, united, without
from msnn_gui.project.tags import operations
from msnn_gui.project.tags.paths import name_of, parent_of, title_of
from msnn_gui.qt.commands.actions import command
from msnn_gui.qt.grid.geometry import Place
from msnn_gui.qt.grid.listing import Cell, Section
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.widgets.banners import Offer
from msnn_gui.qt.widgets.basic import counted
from msnn_gui.workspace.filter import Filter, Matches
from msnn_gui.workspace.terms.clusters import Inside
from msnn_gui.workspace.terms.fields import NewImages
from msnn_gui.workspace.terms.tags import Questions, Suggested, Tagged

if TYPE_CHECKING:
    from msnn_gui.project.tags.suggestions import Suggestion
    from msnn_gui.qt.window import MainWindow

Answers = dict[str, Indices]  # images by path
NOTICE = "new"  # it takes the place of the plain notice of new images


class Suggestions(QObject):
    changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._session, self._listing = window, window.session, window.listing
        self.waiting: dict[str, Suggestion] = {}  # for every tag, while they are `wanted`
        self.wanted, self.job = False, Job(self)
        self._asked: object = None
        self._announced: object = None
        self._answered_in: Matches | None = None
        self._next: tuple[object, int, int] | None = None  # after an answer: a section's key, a position, an image
        session, add = window.session, partial(command, window)
        self.accept = add("Accept suggestion", "Give the selected images their suggested tag", self._accept, "Y")
        self.accept_down = add(
            "Accept down to here", "Accept this suggestion and all the surer ones", self._accept_down, "Shift+Y"
        )
        self.reject = add("Reject suggestion", "Never suggest this tag for the selected images", self._reject, "N")
        window.commands.add(self.accept, "images", self._selected)
        window.commands.add(self.accept_down, "images", self._down_to_cursor)
        window.commands.add(self.reject, "images", self._selected)
        self._listing.presenters[Suggested] = self._suggested
        self._listing.presenters[Questions] = self._questions
        self._listing.changed.connect(self._go_on)
        session.changed.connect(self.learn)
        self.job.failed.connect(session.notified)

    def show(self, term: Suggested | Questions) -> None:
        self._window.browser.tabs.setCurrentIndex(0)
        self._next = (None, 0, -1) if isinstance(term, Questions) else None  # the first question awaits Y or N
        self._answered_in = self._session.matches
        self._session.select_groups([])
        others = (t for t in self._session.filter if isinstance(term, Suggested) and not isinstance(t, Tagged))
        self._session.set_filter(Filter(tuple(others)).with_term(term))
        self._window.browser.grid.setFocus()

    def answer(self, answers: Answers, accepted: bool) -> None:
        def change(edits: Edits) -> Edits:
            for path, images in answers.items():
                edits = operations.add(edits, {path: images}) if accepted else operations.reject(edits, path, images)
            return edits

        if not answers:
            self._session.notified.emit("Select some suggested images first.")
            return
        images, verb = united(*answers.values()), "Accept" if accepted else "Reject"
        self.move_past(images)
        self._session.edit(verb, change, f"{verb}ed {counted(len(images), 'suggestion')}")

    def move_past(self, images: Indices) -> None:
        """The next image takes over at once, and keeps that place though the others are ranked anew."""
        place = self._listing.cursor()
        if place and self._term() and self._session.current_image in images:
            section = self._listing.sections[place.section]
            position = len(without(section.members[: max(place.position, 0)], images))
            left = without(section.members, images)
            self._answered_in = self._session.matches
            self._next = section.key, position, int(left[position]) if position < len(left) else -1
            if position < len(left):
                self._listing.pick(Place(place.section, int(np.argmax(section.members == left[position]))))
            else:
                self._session.select_groups([])

    def learn(self) -> None:
        """Keep `waiting` up to date while someone is looking at it, or there are new images to announce."""
        session, analysis, edits = self._session, self._session.analysis, self._session.edits
        new = session.project.new_images if session.project else ()
        unannounced = len(new) > 0 and self._announced is not session.project
        needed = analysis and analysis.complete and edits.tags and (self.wanted or unannounced)
        asked = (analysis, edits.tags, edits.removed.tobytes()) if needed else None
        if asked == self._asked:
            return
        if not (asked and self._asked and analysis is self._asked[0]):  # type: ignore[index]
            self.job.cancel()
            self.waiting = {}
        self._asked = asked

        def work(progress: Progress) -> dict[str, "Suggestion"]:
            from msnn_gui.project.tags.suggestions import suggester_of

            assert analysis
            return suggester_of(analysis, progress).suggest(edits, progress)

        if asked:
            self.job.follow(work, self._take)
        self.changed.emit()

    def _take(self, waiting: dict[str, "Suggestion"]) -> None:
        self.waiting, project = waiting, self._session.project
        self.changed.emit()
        if project and self._announced is not project:
            self._announced = project
            if count := int(np.isin(project.new_images, united(*(each.images for each in waiting.values()))).sum()):
                offers = (
                    Offer("Show", "See only the new images", partial(self._session.add_term, NewImages())),
                    Offer("Show suggestions", "See the suggestions for the new images", self._show_new),
                )
                new = counted(len(project.new_images), "new image")
                text = f"{new} since last time, with suggested tags for {count:,}."
                self._window.browser.notices.post(NOTICE, text, *offers)

    def _show_new(self) -> None:
        self._session.set_filter(Filter((*(t for t in self._session.filter if isinstance(t, Inside)), NewImages())))
        self.show(Suggested())

    def _term(self) -> Suggested | Questions | None:
        term = self._session.matches.ranked_by if self._session.matches else None
        on_show = self._window.browser.tabs.currentIndex() == 0
        return term if on_show and isinstance(term, Suggested | Questions) else None

    def _suggested(self, term: Suggested, matches: Matches) -> list[Section]:
        found: dict[str, Suggestion] = matches.ranking.detail if matches.ranking else {}
        shown = {path: each for path, each in found.items() if matches.mask[each.images].any()}
        sections = []
        for path, each in shown.items():
            order = np.flatnonzero(matches.mask[each.images])
            order = order[self._steady(path, each.images[order])]
            images = each.images[order]
            buttons = (
                Offer("Reject", "Reject the selected images (N)", partial(self._reject, path)),
                Offer("Accept to here", "Accept up to the selected image (Shift+Y)", partial(self._accept_down, path)),
                Offer("Accept all", f"Tag all of these “{title_of(path)}”", partial(self.answer, {path: images}, True)),
            )
            section = partial(Section, name_of(path), images, facts=f"{len(images):,} suggested", chips=each.modalities)
            cell = partial(_suggested_cell, each.confidence[order])
            parent = title_of(parent_of(path))
            sections.append(section(parent=parent, buttons=buttons, cell=cell, foldable=len(shown) > 1, key=path))
        return sections

    def _questions(self, term: Questions, matches: Matches) -> list[Section]:
        guesses = matches.ranking.detail if matches.ranking else {}
        images = matches.images
        buttons = (
            Offer("No", "The selected images do not have the guessed tag (N)", self._reject),
            Offer("Yes", "The selected images have the guessed tag (Y)", self._accept),
        )

        def cell(position: int) -> Cell:
            return Cell((f"{name_of(guesses[images[position]])}?",), suggested=True)

        facts = "Answer Y or N, or give the right tag"
        return [Section("These teach the most", images, facts=facts, buttons=buttons, cell=cell, key=term)]

    def _steady(self, key: object, images: Indices) -> Indices:
        """Positions that put the image which took over where the person last saw it."""
        order = np.arange(len(images), dtype=np.int32)
        if self._next and self._next[0] == key and len(found := np.flatnonzero(images == self._next[2])):
            return np.insert(np.delete(order, found), min(self._next[1], len(images) - 1), found)
        return order

    def _go_on(self) -> None:
        session, sections = self._session, self._listing.sections
        if not self._term():
            self._next = None
        elif self._next and session.matches is not self._answered_in and sections:
            key, position, image = self._next
            number = next((number for number, section in enumerate(sections) if section.key == key), None)
            if session.current_image not in (None, image):
                self._next = None
            elif number is None or image not in sections[number].members:
                number, position = number or 0, 0 if number is None or isinstance(key, Questions) else position
                place = Place(number, min(position, len(sections[number].members) - 1))
                self._next = None
                self._listing.pick(place)

    def _selected(self) -> Answers:
        """An image that is in several sections counts for the one with the cursor."""
        term, place, matches = self._term(), self._listing.cursor(), self._session.matches
        if not (term and place and matches and matches.ranking):
            return {}
        answers, left, sections = {}, self._session.selection, self._listing.sections
        if isinstance(term, Questions):
            guesses = np.array([matches.ranking.detail.get(image, "") for image in left.tolist()])
            return {path: left[guesses == path] for path in set(guesses.tolist()) - {""}}
        for section in (sections[place.section], *sections):
            if len(images := left[np.isin(left, section.members)]):
                answers[str(section.key)], left = images, without(left, images)
        return answers

    def _down_to_cursor(self) -> Answers:
        place = self._listing.cursor()
        if not (isinstance(self._term(), Suggested) and place and place.position >= 0):
            return {}
        section = self._listing.sections[place.section]
        return {str(section.key): section.members[: place.position + 1]}

    def _accept(self) -> None:
        self.answer(self._selected(), True)

    def _accept_down(self, path: str = "") -> None:
        self.answer(_only(self._down_to_cursor(), path), True)

    def _reject(self, path: str = "") -> None:
        self.answer(_only(self._selected(), path), False)


def _only(answers: Answers, path: str) -> Answers:
    """A section's buttons are about that section alone."""
    return {each: images for each, images in answers.items() if path in ("", each)}


def _suggested_cell(confidence: np.ndarray, position: int) -> Cell:
    return Cell((f"{confidence[position]:.0%}",), suggested=True)
