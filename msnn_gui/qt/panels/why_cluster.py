"""The evidence for the current cluster."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from msnn_gui.progress import Progress
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import column, explained, framed, label
from msnn_gui.qt.widgets.charts import Bar, Bars, PaletteStrip, ScoreCurve
from msnn_gui.qt.widgets.panel import Panel
from msnn_gui.sources.catalogue import describe

if TYPE_CHECKING:
    from msnn_gui.explore.evidence import ClusterStory


class WhyCluster(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.selection_changed)
        self.story: ClusterStory | None = None
        self.summary = label(role="muted", wrap=True)
        self.sources = explained(Bars(), "Cohesion under each source", "Ticks mark the sources that were selected")
        self.curve = explained(ScoreCurve(), "Score by size", "The score if the cluster were smaller or larger")
        self.colours = explained(PaletteStrip(), "Shared colours", "The main colours of these images")
        self.words = explained(Bars(), "Shared words", "Words that are commoner in these captions than in the rest")
        titled = {"Shared words": self.words, "Shared colours": self.colours, "Score by size": self.curve}
        self._sections = {
            chart: framed(column(8, label(title, "heading"), chart, spacing=4)) for title, chart in titled.items()
        }
        parts = (label("Why this cluster?", "heading"), self.summary, self.sources, *self._sections.values())
        self._body: QWidget = framed(column(*parts, spacing=6))
        self.setLayout(column(self._body))
        self.forget()

    def forget(self) -> None:
        self.story = None
        self._body.hide()

    def refresh(self) -> None:
        session = self.session
        analysis, scores, cache, group = session.analysis, session.scores, session.cache, session.current_group
        if analysis is None or scores is None or cache is None or group is None:
            self.job.cancel()
            self.forget()
            return

        def explain(progress: Progress) -> "ClusterStory":
            from msnn_gui.explore.evidence import explain_cluster

            return explain_cluster(analysis, scores, cache, group.members, group.sources, progress)

        self.job.start(explain, self._show)

    def _show(self, story: "ClusterStory") -> None:
        self.story = story
        self.summary.setText(story.summary)
        sources = [(describe(verdict.source), verdict) for verdict in story.verdicts]
        self.sources.set_bars(
            [Bar(s.title, v.cohesion, v.strength, s.modality, v.sentence, v.selected) for s, v in sources]
        )
        tip = "“{0.word}” is in {0.inside:.0%} of these captions, and in {0.outside:.0%} of all captions."
        self.words.set_bars([Bar(t.word, t.inside, f"{t.inside:.0%}", "text", tip.format(t)) for t in story.terms])
        self.colours.set_swatches([(swatch.name, QColor(*swatch.rgb), swatch.share) for swatch in story.palette])
        if len(story.sizes) > 1:
            self.curve.set_curve(story.sizes, story.curve, story.size)
        for chart, shown in ((self.words, story.terms), (self.colours, story.palette), (self.curve, story.sizes[1:])):
            self._sections[chart].setVisible(len(shown) > 0)
        self._body.show()
