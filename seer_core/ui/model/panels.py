"""The HTML of the Model tab. Names in a metrics file are escaped like any other text."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from seer_core.pipeline.model import Model
from seer_core.report import SIGNAL_WORDS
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
    found = metrics["left_out"]
    tiles = [
        (f"{found['auroc']:.0%}", "of the time it ranks a fake above a real post; chance is 50%"),
        (_share(found["decisive"]), "of posts get a verdict; the rest are unclear"),
        (_share(found["decisive_right"]), "of those verdicts are right"),
    ]
    shown = "".join(f"<li><b>{value}</b>{label}</li>" for value, label in tiles)
    source = escape(f"{found['posts']:,} posts of {', '.join(found['sources'])}")
    return (
        f'<section class="headline"><ul>{shown}</ul><p class="note">On {source}: sources that '
        "the model never learned from, with real and fake posts counting equally.</p></section>"
    )


def left_out(metrics: Metrics) -> str:
    found, names = metrics["left_out"], ("decisive", "likely_real_right", "likely_fake_right")
    return table(
        ["Source", "Posts", "Given a verdict", "“Likely real” right", "“Likely fake” right"],
        (
            [name, f"{row['posts']:,}", *(_share(row[key]) for key in names)]
            for name, row in (found["sources"] | {"together": found}).items()
        ),
    )


def stability(metrics: Metrics) -> str:
    return table(
        ["Change", "Mean shift", "Largest shift"],
        (
            [name, _share(row["mean_shift"]), _share(row["largest_shift"])]
            for name, row in metrics["stability"].items()
        ),
    )


def signals(metrics: Metrics) -> str:
    return table(
        ["Signal", "Shown", "Of those, right", "Share found"],
        (
            [SIGNAL_WORDS.get(name, name), row["shown"], _share(row["right"]), _share(row["found"])]
            for name, row in metrics["signals"].items()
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
        if name == "weibo" and (alone := metrics.get("weibo_text")):
            rows.append(["", "Chinese BERT, tuned, without images", _seeded(alone), "", ""])
    return table(["Source", "Model", "Accuracy", "F1 fake", "F1 real"], rows)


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
        ["Source", "Detector", *(name.capitalize() for name in features)],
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
            ("Text and comments", short(encoders.text)),
            ("Image", short(encoders.regions, encoders.clip, encoders.objects)),
            ("Caption", short(encoders.captioner) or "no pretrained captioner"),
            ("Same topic? θ", model.theta_model),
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
        "Judge": [("SEER network", "one log-odds from all of these")],
        "Temper": [
            ("Calibration", "scales it as held-out posts bear out"),
            ("Verdict", f"unclear below {config.fitted.decisive:.0%} confidence"),
        ],
    }
    if model.text_wording:
        steps["Judge"].append(("Linear opinions", "wording, style and the look of the picture"))
    if model.FORMAT == Model.FORMAT:
        steps["Judge"].append(("Mismatch", "a picture that does not belong pushes toward fake"))
        steps["Temper"][1:1] = [
            ("Image and comments", "can nudge the chance, by under 20 and 15 points"),
            ("Language", "one that it has not proved itself in stays unclear"),
        ]
    columns = (
        f"<li><h4>{step}</h4>"
        + "".join(f"<p><b>{name}</b><small>{escape(detail)}</small></p>" for name, detail in parts)
        + "</li>"
        for step, parts in steps.items()
    )
    return f'<ol class="diagram">{"".join(columns)}</ol>'
