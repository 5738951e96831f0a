"""Asks once before a large model is downloaded."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from msnn_gui.models import weights
from msnn_gui.qt.commands.actions import command
from msnn_gui.qt.widgets.banners import Offer

if TYPE_CHECKING:
    from msnn_gui.qt.window import MainWindow

TOPIC = "download"


class Downloads(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._session, self._notices = window.session, window.browser.notices
        self._asked: set[str] = set()
        self.action = command(window, "Download mode&ls…", "Get the large models that you did without", self._ask_again)
        self._session.analysis_changed.connect(self._review)
        self._session.folder_changed.connect(self._asked.clear)
        self._review()

    @property
    def _withheld(self) -> tuple[str, ...]:
        return self._session.analysis.withheld if self._session.analysis else ()

    def _review(self) -> None:
        self.action.setEnabled(bool(self._withheld))
        unanswered = [name for name in self._withheld if weights.answer(name) is None]
        if not self._withheld:
            self._notices.withdraw(TOPIC)
        elif set(unanswered) - self._asked:
            self._ask(unanswered)

    def _ask_again(self) -> None:
        self._ask(list(self._withheld))

    def _ask(self, names: list[str]) -> None:
        self._asked.update(names)
        models = (weights.MODELS[name] for name in names)
        text = " ".join(f"With a {model.size_text} download you can {model.purpose}." for model in models)
        titles = " and ".join(weights.MODELS[name].title for name in names)
        yes = Offer("Download", f"Get {titles} from huggingface.co, once", lambda: self._answer(names, True))
        no = Offer(
            "No thanks", "Work without it. File → Download models asks again.", lambda: self._answer(names, False)
        )
        self._notices.post(TOPIC, f"{text} Your pictures stay on this computer.", yes, no)

    def _answer(self, names: list[str], allowed: bool) -> None:
        for name in names:
            weights.set_answer(name, allowed)
        if allowed:
            self._session.resume("analysis")


def install(window: "MainWindow") -> None:
    weights.ask_first = True
    menu = window.menus["File"]
    menu.insertAction(window.files.use_models, Downloads(window).action)
