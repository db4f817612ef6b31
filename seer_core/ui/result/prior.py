"""The prior's card, with sliders that show what λ, α and β do to it."""

from dataclasses import replace

import gradio as gr
import torch

from seer_core.config import ModelConfig
from seer_core.network.prior import emotion_prior, emotion_weights, overall_positivity
from seer_core.report import Prior, Report
from seer_core.ui.parts import Card, Updates
from seer_core.ui.result import figures, panels


def with_prior(report: Report, text_share: float, alpha: float, beta: float) -> Report:
    """Eq. 7 and 8 under other settings. They are no term of the verdict, which stays as it is."""
    parts = (report.emotion.text, report.emotion.caption)
    present = torch.tensor([[float(part is not None)] for part in parts])
    tones = torch.tensor([[part.positivity if part else 0.5] for part in parts])
    overall = float(overall_positivity(emotion_weights(text_share, *present), *tones))
    return replace(
        report, prior=Prior(emotion_prior(overall, alpha, beta), alpha, beta, text_share)
    )


class PriorCard(Card):
    def __init__(self, name: str, config: ModelConfig) -> None:
        super().__init__(name)
        settings = {
            "λ, the text's share of the tone": (config.network.text_share, 0, 1),
            "α, how positive real posts are": (config.fitted.alpha, 0.01, 0.99),
            "β, how positive fakes are": (config.fitted.beta, 0.01, 0.99),
        }
        with self.column, gr.Accordion("Try other λ, α and β", open=False, elem_classes="more"):
            self.sliders = [
                gr.Slider(low, high, round(value, 3), step=0.001, label=label, container=False)
                for label, (value, low, high) in settings.items()
            ]
            gr.HTML(panels.note("These move the prior only. The verdict is the trained model's."))

    def draw(self, report: Report, text_share: float, alpha: float, beta: float) -> Updates:
        changed = with_prior(report, text_share, alpha, beta)
        return self.show(panels.prior(report), figures.prior(changed))
