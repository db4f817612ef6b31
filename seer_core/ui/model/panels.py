"""The HTML of the Model tab. Names in a metrics file are escaped like any other text."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from seer_core.pipeline.model import Model
from seer_core.ui.model.figures import Metrics


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def cells(tag: str, values: Sequence[Any]) -> str:
        return "".join(f"<{tag}>{escape(str(value))}</{tag}>" for value in values)

    body = "".join(f"<tr>{cells('td', row)}</tr>" for row in rows)
    top = f"<tr>{cells('th', header)}</tr>"
    return f'<div class="figures" tabindex="0"><table>{top}{body}</table></div>'


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.1%}"


def _seeded(figures: Metrics | None, measure: str = "accuracy") -> str:
    if figures is None:
        return ""
    spread = f" ± {figures['spread'][measure]:.3f}" if "spread" in figures else ""
    return f"{figures[measure]:.3f}{spread}"


def headline(metrics: Metrics) -> str:
    pooled = metrics["pooled"]
    tiles = [
        (_share(pooled["decisive"]), "of posts get a verdict; the rest are unclear"),
        (_share(pooled["decisive_right"]), "of those verdicts are right"),
        (f"{pooled['calibration_error']:.1%}", "is the mean gap between stated and true chances"),
    ]
    shown = "".join(f"<li><b>{value}</b>{label}</li>" for value, label in tiles)
    source = escape(
        f"{pooled['posts']:,} {metrics['split']} posts of {', '.join(pooled['tables'])}"
    )
    return (
        f'<section class="headline"><ul>{shown}</ul><p class="note">On {source}: sets that the '
        "model learned from. On posts from elsewhere, expect “unclear”.</p></section>"
    )


def decisions(metrics: Metrics) -> str:
    names = ("decisive", "decisive_right", "decisive_and_wrong")
    return table(
        ["Table", "Posts", "Given a verdict", "Of those, right", "Wrong verdict"],
        (
            [name, f"{row['posts']:,}", *(_share(row[key]) for key in names)]
            for name, row in metrics["verdict"].items()
        ),
    )


def left_out(metrics: Metrics) -> str:
    return table(
        ["Left out", "Wrong verdict", "Without the familiarity check"],
        (
            [name, *(_share(row[key]["decisive_and_wrong"]) for key in ("tempered", "untempered"))]
            for name, row in metrics["left_out"].items()
        ),
    )


def stability(metrics: Metrics) -> str:
    return table(
        ["Change", "Posts", "Mean shift", "Verdict reversed"],
        (
            [name, row["posts"], _share(row["mean_shift"]), row["reversed"]]
            for name, row in metrics["stability"].items()
        ),
    )


def table_one(metrics: Metrics) -> str:
    rows = []
    for name, found in metrics["table_one"].items():
        rows.append([name, "As published", f"{metrics['published'][name]['SEER']:.3f}", "", ""])
        for model, figures in found.items():
            if "accuracy" in figures:
                f1 = (f"{figures[key]:.3f}" for key in ("fake_f1", "real_f1"))
                rows.append(["", f"{model}, epoch chosen on validation", _seeded(figures), *f1])
            if best := figures.get("best_epoch_on_test"):
                rows.append(
                    ["", f"{model}, best epoch on test (the authors' way)", f"{best:.3f}", "", ""]
                )
    return table(["Table", "Model", "Accuracy", "F1 fake", "F1 real"], rows)


def ablations(metrics: Metrics) -> str:
    columns: dict[str, dict[str, str]] = {}
    for name, found in metrics["ablations"].items():
        columns[name] = {
            variant: _seeded(figures) for variant, figures in found["variants"].items()
        }
        if "SEER" in (published := metrics["published"].get(name, {})):
            columns[f"{name}, published"] = {
                key: f"{value:.3f}" for key, value in published.items()
            }
    variants = next(iter(columns.values()))
    return table(
        ["Variant", *columns], ([v, *(column[v] for column in columns.values())] for v in variants)
    )


def dual_emotion(metrics: Metrics) -> str:
    features = ("no emotion", "dual emotion", "multimodal dual emotion")
    return table(
        ["Table", "Detector", *(name.capitalize() for name in features)],
        (
            [name, detector, *(_seeded(found.get(feature), "macro_f1") for feature in features)]
            for name, study in metrics["dual_emotion"].items()
            for detector, found in study["detectors"].items()
        ),
    )


def diagram(model: Model) -> str:
    config, encoders = model.config, model.config.encoders

    def short(*names: str | None) -> str:
        return ", ".join(name.replace("\\", "/").rpartition("/")[2] for name in names if name)

    steps = {
        "Read": [
            ("Text and comments", short(encoders.text, encoders.chinese)),
            ("Image", short(encoders.regions, encoders.clip, encoders.objects)),
            ("Caption", short(encoders.captioner) or "no pretrained captioner"),
            ("Same topic? θ", short(model.theta_model)),
        ],
        "Relate": [
            ("Co-attention", "text, image and caption read each other; θ gates the result"),
            ("Self-attention", "text and image, each by itself"),
            (
                f"{config.network.experts} emotion experts",
                "tone of text and caption; Bayesian prior",
            ),
            ("Dual emotion", "the publisher's emotion against the readers'"),
        ],
        "Judge": [
            ("SEER detector", "one log-odds from all of these"),
            ("Linear opinions", "wording and style of text and comments, look of the picture"),
        ],
        "Temper": [
            ("Calibration", "weighs the opinions as validation posts bear out"),
            ("Familiarity", "pulls an unfamiliar post toward the base rate"),
            ("Verdict", f"unclear below {config.fitted.decisive:.0%} confidence"),
        ],
    }
    if hasattr(model, "mismatch"):
        steps["Temper"].insert(2, ("Mismatch", "a picture that does not belong pushes toward fake"))
    columns = (
        f"<li><h4>{step}</h4>"
        + "".join(f"<p><b>{name}</b><small>{escape(detail)}</small></p>" for name, detail in parts)
        + "</li>"
        for step, parts in steps.items()
    )
    return f'<ol class="diagram">{"".join(columns)}</ol>'
