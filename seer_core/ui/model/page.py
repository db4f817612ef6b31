"""The Model tab: a checkpoint's metrics file, for someone deciding whether to trust it."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import gradio as gr
from plotly.graph_objects import Figure

from seer_core.analyzer import Analyzer
from seer_core.pipeline import checkpoint
from seer_core.ui.model import figures
from seer_core.ui.model import panels as tables
from seer_core.ui.model.figures import Metrics
from seer_core.ui.parts import QUIET, Card, Updates
from seer_core.ui.result.panels import heading, note


class Exhibit(NamedTuple):
    needs: str  # its section of the metrics file
    title: str
    method: str
    draw: Callable[[Metrics], Figure | str]


SEEDS = "Small networks on frozen features; mean ± standard deviation over seeds."
ROWS = (
    (
        Exhibit(
            "left_out",
            "On sources that it never saw",
            "AUROC: how often a fake is ranked above a real post.",
            figures.left_out,
        ),
        Exhibit(
            "left_out",
            "Verdicts on those sources",
            "Real and fake posts count equally.",
            tables.left_out,
        ),
    ),
    (
        Exhibit(
            "left_out",
            "Does 80% mean 80%?",
            "On the dotted line, it does. Larger dots hold more posts.",
            figures.reliability,
        ),
        Exhibit(
            "left_out",
            "Coverage against error",
            "Fewer verdicts are more often right.",
            figures.coverage,
        ),
    ),
    (
        Exhibit(
            "verdict",
            "Accuracy on other sources",
            "Of the side that the chance of fake is on, even where the verdict is unclear. Posts "
            "from a source that it learned from flatter it.",
            figures.accuracy,
        ),
        Exhibit(
            "stability",
            "What should not matter",
            "The shift in the chance of fake. Training swapped none of these words.",
            tables.stability,
        ),
    ),
    (
        Exhibit(
            "signals",
            "Named signals",
            "On model-written posts, written apart from the training ones.",
            tables.signals,
        ),
        Exhibit(
            "table_one",
            "The SEER paper's main result",
            "Each model is trained on that source alone.",
            tables.table_one,
        ),
    ),
    (
        Exhibit(
            "ablations",
            "Ablations",
            "Accuracy with one part removed: fusion (MSEM), alignment (CLIP), co-attention (CA), "
            "self-attention (SA), emotion experts (EERM). SEER_I reads emotion from the image, "
            f"not its caption. {SEEDS}",
            tables.ablations,
        ),
    ),
    (
        Exhibit(
            "ablations",
            "Text's share of the emotion",
            SEEDS,
            partial(figures.sweep, setting="text_share", title="λ"),
        ),
        Exhibit(
            "ablations",
            "Number of experts",
            SEEDS,
            partial(figures.sweep, setting="experts", title="k"),
        ),
    ),
    (
        Exhibit(
            "dual_emotion", "Does dual emotion help?", f"Macro F1. {SEEDS}", tables.dual_emotion
        ),
        Exhibit(
            "features", "What the network separates", "t-SNE of Weibo test posts.", figures.features
        ),
    ),
)
EARLIER = " Measured on the encoders of an earlier checkpoint."
UNMEASURED = (
    "This checkpoint has no figures on left-out sources. To measure it, run python -m "
    "training.evaluate with --checkpoint FOLDER and -o FOLDER/metrics.json."
)


def add_model_tab(analyzer: Analyzer, tab: gr.Tab) -> None:
    own, studies = (
        checkpoint.load_metrics(analyzer.folder),
        checkpoint.load_studies(analyzer.folder),
    )
    # An earlier release wrote a section of this name with another meaning.
    own, studies = (
        {k: v for k, v in each.items() if k != "left_out" or "sources" in v}
        for each in (own, studies)
    )
    metrics = studies | own
    dated = studies.get("checkpoint") != checkpoint.fingerprint(analyzer.folder)
    available = {name for name, section in metrics.items() if section}
    available |= {"features"} if "weibo" in metrics.get("table_one", {}) else set()
    gr.HTML(tables.headline(metrics) if "left_out" in available else note(UNMEASURED))
    with gr.Column(elem_classes="card"):
        gr.HTML(heading("How a post becomes a verdict") + tables.diagram(analyzer.model))
    cards: dict[Exhibit, Card] = {}
    for row in ROWS:
        with gr.Row(equal_height=True):
            for exhibit in (each for each in row if each.needs in available):
                cards[exhibit] = Card(f"model-{len(cards)}")

    @cache
    def drawn() -> list[Figure | str]:
        return [exhibit.draw(metrics) for exhibit in cards]

    def show() -> Updates:
        updates: Updates = {}
        for (exhibit, card), content in zip(cards.items(), drawn(), strict=True):
            earlier = dated and exhibit.needs.replace("features", "table_one") not in own
            top = heading(exhibit.title) + note(exhibit.method + EARLIER * earlier)
            updates |= (
                card.show(top + content) if isinstance(content, str) else card.show(top, content)
            )
        return updates

    if cards:
        # Drawn when first opened, so that the Check tab starts no later for it.
        tab.select(show, None, [part for card in cards.values() for part in card.parts], **QUIET)
