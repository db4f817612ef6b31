"""Plotly figures. Text and grid colours come from the style sheet, so they suit light and dark."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image
from plotly.graph_objects import Figure

from seer_core.config import Spread
from seer_core.report import Emotion, Explanation, Report
from seer_core.ui.phrases import percent, signed, tone
from seer_core.ui.pictures import picture_url

# Orange against blue, which colour-blind readers can tell apart.
FAKE, REAL, NEUTRAL, TONE = "#e06a12", "#1f84c7", "#8792a5", "#7a68c9"
CLEAR = "rgba(0,0,0,0)"
# Per cell, in log-odds. A picture that hardly matters is not stretched to look as if it did.
FULL_HEAT = 0.06
MARKED_CELLS = 4
CLEAR_EMOTION = 0.4


def styled(
    traces: list[Any], height: int, x: dict[str, Any], y: dict[str, Any], **layout: Any
) -> Figure:
    axis = {"fixedrange": True, "showgrid": False, "zeroline": False, "automargin": True}
    return Figure(
        traces,
        {
            "template": "none",
            "height": height,
            "margin": {"l": 4, "r": 8, "t": 4, "b": 4},
            "paper_bgcolor": CLEAR,
            "plot_bgcolor": CLEAR,
            "font": {"family": "IBM Plex Sans, system-ui, sans-serif", "size": 12},
            "showlegend": False,
            "hovermode": False,
            "xaxis": axis | x,
            "yaxis": axis | y,
            **layout,
        },
    )


def _side(pull: float) -> str:
    return FAKE if pull > 0 else REAL


def sources(explanation: Explanation) -> Figure:
    pulls = {name.capitalize(): pull for name, pull in explanation.sources.items() if pull}
    reach = 1.5 * max([0.5, *map(abs, pulls.values())])
    bars = go.Bar(
        x=list(pulls.values()),
        y=list(pulls),
        orientation="h",
        width=0.55,
        marker={"color": [_side(pull) for pull in pulls.values()], "cornerradius": 3},
        text=[signed(pull) for pull in pulls.values()],
        textposition="outside",
    )
    x = {
        "range": [-reach, reach],
        "zeroline": True,
        "tickvals": [-reach / 2, reach / 2],
        "ticktext": ["← toward real", "toward fake →"],
    }
    return styled([bars], 40 + 28 * len(pulls), x, {"autorange": "reversed"})


def fit(report: Report, spread: Spread) -> Figure | None:
    """θ against the middle 50% and 90% of matching and of random pairs."""
    if report.theta is None or report.fit is None:
        return None
    bands = [
        go.Bar(
            base=[percentiles[low]],
            x=[percentiles[-1 - low] - percentiles[low]],
            y=[name],
            orientation="h",
            width=0.5,
            marker={"color": colour, "opacity": 0.35, "cornerradius": 3},
        )
        for name, percentiles, colour in (
            ("Random pairs", spread.random, NEUTRAL),
            ("Matching pairs", spread.matching, TONE),
        )
        for low in (1, 5)
    ]
    ends = (spread.random[1], spread.matching[-2], report.theta)
    x = {"range": [min(ends) - 0.07, max(ends) + 0.07]}
    figure = styled(bands, 96, x, {}, barmode="overlay")
    figure.update_layout(
        margin_t=18,
        shapes=[
            {
                "type": "line",
                "x0": report.theta,
                "x1": report.theta,
                "y0": 0,
                "y1": 1,
                "yref": "paper",
            }
        ],
        annotations=[
            {
                "x": report.theta,
                "y": 1,
                "yref": "paper",
                "yanchor": "bottom",
                "text": "this post",
                "showarrow": False,
            }
        ],
    )
    return figure


def _feeling(emotion: Emotion) -> str:
    name, score = max(emotion.categories.items(), key=lambda item: item[1])
    return f"{name} {score:.0%}" if score >= CLEAR_EMOTION else tone(emotion.positivity)


def emotion(report: Report) -> Figure:
    """Each part's positivity, labelled with its strongest emotion."""
    parts = report.emotion.by_part()
    names = [name.capitalize() for name, _ in parts]
    values = [part.positivity for _, part in parts]
    stems = go.Bar(
        base=0.5,
        x=[value - 0.5 for value in values],
        y=names,
        orientation="h",
        width=0.08,
        marker_color=TONE,
    )
    dots = go.Scatter(
        x=values,
        y=names,
        mode="markers+text",
        marker={"size": 13, "color": TONE},
        text=[_feeling(part) for _, part in parts],
        textposition="top center",
        cliponaxis=False,
    )
    x = {
        "range": [-0.14, 1.14],
        "showgrid": True,
        "tickvals": [0, 0.5, 1],
        "ticktext": ["negative", "neutral", "positive"],
    }
    return styled([stems, dots], 44 + 38 * len(parts), x, {"range": [len(parts) - 0.6, -0.7]})


def prior(report: Report) -> Figure:
    chances = [report.base_rate, report.p_fake_by_tone, report.p_fake]
    final = NEUTRAL if report.verdict == "unclear" else _side(report.p_fake - 0.5)
    path = go.Scatter(
        x=["Base rate", "Tone alone", "All evidence"],
        y=chances,
        mode="lines+markers+text",
        line={"color": NEUTRAL, "width": 2},
        marker={"size": [10, 12, 16], "color": [NEUTRAL, TONE, final], "opacity": 1},
        text=[
            f"<b>{label}</b>"
            for label in (f"{chances[0]:.0%}", f"{chances[1]:.1%}", percent(report.p_fake))
        ],
        textposition="top center",
        cliponaxis=False,
    )
    y = {
        "range": [-0.08, 1.2],
        "showgrid": True,
        "tickvals": [0, 0.5, 1],
        "ticktext": ["real", "", "fake"],
    }
    return styled([path], 160, {"range": [-0.35, 2.35]}, y)


def heat_map(image: Image.Image, grid: list[list[float]]) -> Figure:
    """The grid over the picture, in the picture's own pixel coordinates."""
    scores = np.array(grid)
    full = max(FULL_HEAT, np.abs(scores).max())
    width, height = image.size
    rows, columns = scores.shape
    xs, ys = (np.arange(columns) + 0.5) * width / columns, (np.arange(rows) + 0.5) * height / rows
    scale = [
        "rgba(31,132,199,.8)",
        "rgba(31,132,199,0)",
        "rgba(255,122,20,0)",
        "rgba(255,122,20,.8)",
    ]
    heat = go.Heatmap(
        z=grid,
        x=xs.tolist(),
        y=ys.tolist(),
        zmin=-full,
        zmax=full,
        zsmooth="best",
        colorscale=list(zip([0, 0.47, 0.53, 1], scale, strict=True)),
        showscale=False,
    )
    strongest = np.argsort(-np.abs(scores), axis=None)[:MARKED_CELLS]
    marked = [divmod(cell, columns) for cell in strongest if abs(scores.flat[cell]) >= full / 2]
    marks = go.Scatter(
        x=[xs[column] for _, column in marked],
        y=[ys[row] for row, _ in marked],
        mode="markers",
        marker={
            "symbol": ["triangle-up" if scores[cell] > 0 else "triangle-down" for cell in marked],
            "color": [_side(scores[cell]) for cell in marked],
            "size": 12,
            "line": {"color": "white", "width": 1.5},
        },
    )
    backdrop = {
        # In grey, so that the only colours are the attributions.
        "source": picture_url(image.convert("L"), 640),
        **{"xref": "x", "yref": "y", "x": 0, "y": 0, "sizex": width, "sizey": height},
        "sizing": "stretch",
        "layer": "below",
    }
    hidden = {"visible": False, "constrain": "domain"}
    x, y = {"range": [0, width]}, {"range": [height, 0], "scaleanchor": "x"}
    return styled([heat, marks], 210, hidden | x, hidden | y, images=[backdrop])
