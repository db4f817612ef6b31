"""Plotly figures of a checkpoint's metrics file."""

from typing import Any

import plotly.graph_objects as go
from plotly.graph_objects import Figure

from seer_core.ui.result.figures import FAKE, NEUTRAL, REAL, TONE, styled

Metrics = dict[str, Any]
LEGEND = {"showlegend": True, "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"}}
DASHES = ("solid", "dot", "dash")


def _axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 6}, "showgrid": True, **more}


def left_out(metrics: Metrics) -> Figure:
    sources = metrics["left_out"]["sources"]
    baseline = {name: row["tf_idf_auroc"] for name, row in sources.items()}
    return _by_source(
        sources, "auroc", {"TF-IDF baseline": baseline}, _axis("AUROC; 0.5 is chance")
    )


def accuracy(metrics: Metrics) -> Figure:
    sources = metrics["verdict"]
    others = {
        "TF-IDF baseline": {s: r["tf_idf"]["accuracy"] for s, r in sources.items() if r["tf_idf"]},
        "Published, on the authors' data": {
            source: max(figures.values())
            for source, figures in metrics.get("published", {}).items()
            if source in sources
        },
    }
    return _by_source(sources, "accuracy", others, _axis("accuracy", tickformat=".0%"))


def _by_source(
    sources: Metrics, measure: str, others: dict[str, dict[str, float]], x: dict[str, Any]
) -> Figure:
    ours = [row[measure] for row in sources.values()]
    lows, highs = zip(*(row[f"{measure}_interval"] for row in sources.values()), strict=True)
    traces = [
        go.Scatter(
            name="This model, with 95% interval",
            x=ours,
            y=list(sources),
            mode="markers+text",
            text=[f"{value:.3f}" for value in ours],
            textposition="top center",
            cliponaxis=False,
            marker={"size": 12, "color": TONE},
            error_x={
                "array": [high - value for high, value in zip(highs, ours, strict=True)],
                "arrayminus": [value - low for low, value in zip(lows, ours, strict=True)],
                "width": 0,
                "color": TONE,
            },
        )
    ]
    traces += [
        go.Scatter(
            name=name,
            x=list(found.values()),
            y=list(found),
            mode="markers",
            marker={"size": 9, "color": NEUTRAL, "symbol": symbol, "line": {"width": 1.5}},
        )
        for (name, found), symbol in zip(others.items(), ("square", "diamond-open"), strict=False)
    ]
    figure = styled(
        traces, 100 + 38 * len(sources), x, {"range": [len(sources) - 0.5, -0.8]}, **LEGEND
    )
    return figure.add_vline(0.5, line={"color": NEUTRAL, "dash": "dot", "width": 1})


def reliability(metrics: Metrics) -> Figure:
    bins = metrics["left_out"]["reliability"]
    largest = max(each["share"] for each in bins)
    ideal = go.Scatter(x=[0, 1], y=[0, 1], mode="lines", line={"color": NEUTRAL, "dash": "dot"})
    found = go.Scatter(
        x=[each["predicted"] for each in bins],
        y=[each["observed"] for each in bins],
        mode="lines+markers",
        line_color=TONE,
        marker_size=[6 + 14 * (each["share"] / largest) ** 0.5 for each in bins],
    )
    x, y = _axis("SEER's chance of fake", tickformat=".0%"), _axis("share fake", tickformat=".0%")
    return styled([ideal, found], 260, x, y)


def coverage(metrics: Metrics) -> Figure:
    def trace(points: list[Metrics], **look: Any) -> go.Scatter:
        decided = [point for point in points if point["decisive_right"] is not None]
        wrong = [1 - point["decisive_right"] for point in decided]
        return go.Scatter(x=[point["decisive"] for point in decided], y=wrong, **look)

    pooled = metrics["left_out"]
    curve = trace(pooled["coverage"], mode="lines", line_color=TONE)
    chosen = trace(
        [pooled],
        mode="markers+text",
        text="as set",
        textposition="top left",
        marker={"size": 12, "color": TONE},
    )
    x = _axis("posts given a verdict", tickformat=".0%")
    y = _axis("verdicts wrong", tickformat=".0%", rangemode="tozero")
    return styled([curve, chosen], 260, x, y)


def sweep(metrics: Metrics, setting: str, title: str) -> Figure:
    sweeps = {t: found[setting] for t, found in metrics["ablations"].items() if setting in found}
    traces = [
        go.Scatter(
            name=table,
            x=[float(value) for value in points],
            y=[point["accuracy"] for point in points.values()],
            error_y={"array": [p["spread"]["accuracy"] for p in points.values()], "width": 0},
            line={"color": colour, "dash": dash},
        )
        for (table, points), colour, dash in zip(
            sweeps.items(), (TONE, NEUTRAL), DASHES, strict=False
        )
    ]
    return styled(traces, 240, _axis(title), _axis("accuracy", tickformat=".0%"), **LEGEND)


def features(metrics: Metrics) -> Figure:
    """The t-SNE plots side by side, each scaled to its own unit square."""
    plot = metrics["table_one"]["weibo"]["features"]
    sides = (("real", REAL, "circle"), ("fake", FAKE, "triangle-up"))

    def unit(values: list[float], label: int) -> list[float]:
        low, span = min(values), (max(values) - min(values)) or 1
        return [
            (v - low) / span for v, fake in zip(values, plot["fake"], strict=True) if fake == label
        ]

    traces = [
        go.Scatter(
            name=name,
            x=[1.2 * place + x for x in unit(xs, label)],
            y=unit(ys, label),
            mode="markers",
            showlegend=place == 0,
            marker={"color": colour, "symbol": symbol, "size": 5, "opacity": 0.75},
        )
        for place, (xs, ys) in enumerate(plot["points"].values())
        for label, (name, colour, symbol) in enumerate(sides)
    ]
    names = [f"{name} features" for name in plot["points"]]
    x = {"tickvals": [1.2 * place + 0.5 for place in range(len(names))], "ticktext": names}
    return styled(traces, 260, x, {"visible": False}, **LEGEND)
