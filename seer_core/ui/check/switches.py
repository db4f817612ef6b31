"""The switches for other models. A download has a thread of its own, and holds nobody up."""

import sys
import threading
from concurrent.futures import Future
from typing import Any, NamedTuple

import gradio as gr

from seer_core.analyzer import Analyzer
from seer_core.errors import DownloadError
from seer_core.runtime.catalogue import (
    BUILT_IN,
    CAPTIONERS,
    NO_CAPTIONER,
    THETA_MODELS,
    Listing,
    title_of,
)
from seer_core.ui.live import Turn, redraws
from seer_core.ui.parts import Updates
from seer_core.ui.result import panels
from seer_core.ui.result.checking import at_hand

SETTINGS = ("captioner", "theta")
OWNER_ONLY = "Only this server's owner can download another model."
Names = tuple[str, ...]  # one for each of SETTINGS


class Models(NamedTuple):
    """One page's choice."""

    names: Names
    analyzer: Future[Analyzer]
    status: str
    refused: Names | None = None  # what the switches show until they are set back


class Switches:
    def __init__(self, analyzer: Analyzer, captioner: str, theta: str) -> None:
        self.analyzer, self._lock = analyzer, threading.Lock()
        self._free = {("captioner", BUILT_IN), ("captioner", NO_CAPTIONER), ("theta", BUILT_IN)}
        self._opening: dict[Names, Future[Analyzer]] = {}
        found = [self._available(*each) for each in zip(SETTINGS, (captioner, theta), strict=True)]
        self.default, problems = zip(*found, strict=True)
        problem = " ".join(problems).strip()
        if problem:
            print(problem, file=sys.stderr)
        self._problem = panels.problem(problem)
        self._opening[self.default] = at_hand(analyzer.using(*self.default))
        own = analyzer.model.config.encoders
        with gr.Group(elem_id="models"):
            captioners = _choices(CAPTIONERS, own.captioner) | {NO_CAPTIONER: "None · fastest"}
            self.radios = [
                _switch("Caption written by", captioners, self.default[0]),
                _switch("θ measured by", _choices(THETA_MODELS, own.clip), self.default[1]),
            ]
        self.status = gr.HTML(self._problem, elem_id="model-status")
        self.outputs: list[Any] = [*self.radios, self.status]
        redraws(*(radio.change for radio in self.radios))

    def start(self) -> Models:
        return Models(self.default, self._open(self.default), self._problem)

    def follow(self, models: Models, turn: Turn) -> Models:
        """The switches say what is wanted. They are set back only if that cannot be had."""
        names = tuple(_listed(radio, turn.values[radio]) for radio in self.radios)
        if names not in (models.names, models.refused):
            # A model can be 15 GB, so a stranger gets only those that are already open.
            if not turn.visit.trusted and names != self._usable(names):
                return self._set_back(names, OWNER_ONLY)
            models = Models(names, self._open(names), panels.note("Ready for the next check."))
            models.analyzer.add_done_callback(lambda _: turn.visit.changed())
        if models.analyzer.done() and (error := models.analyzer.exception()):
            return self._set_back(names, f"{error} SEER carries on without it.")
        return models._replace(refused=None) if names == models.names else models

    def draw(self, models: Models) -> Updates:
        loading = panels.working("Loading the model. Its first download can take minutes.")
        status = models.status if models.analyzer.done() else loading
        return dict(zip(self.outputs, (*models.names, status), strict=True))

    def _set_back(self, names: Names, problem: str) -> Models:
        usable = self._usable(names)
        usable = self.default if usable == names else usable
        return Models(usable, self._open(usable), panels.problem(problem), names)

    def _usable(self, names: Names) -> Names:
        return tuple(
            name if (setting, name) in self._free else default
            for setting, name, default in zip(SETTINGS, names, self.default, strict=True)
        )

    def _open(self, names: Names) -> Future[Analyzer]:
        """Visitors share a download, and one that failed is tried again."""
        with self._lock:
            future = self._opening.get(names)
            if future is None or (future.done() and future.exception()):
                future = self._opening[names] = Future()
                threading.Thread(target=self._load, args=[names, future], daemon=True).start()
            return future

    def _load(self, names: Names, future: Future[Analyzer]) -> None:
        try:
            analyzer = self.analyzer.using(*names)
            analyzer.captioner()
        except Exception as error:
            future.set_exception(error)
        else:
            self._free.update(zip(SETTINGS, names, strict=True))
            future.set_result(analyzer)

    def _available(self, setting: str, choice: str) -> tuple[str, str]:
        """`choice` once its model is loaded, or else the built-in model and the reason."""
        try:
            self.analyzer.using(**{setting: choice})
        except DownloadError as error:
            return BUILT_IN, f"{error} SEER carries on with its built-in model."
        self._free.add((setting, choice))
        return choice, ""


def _listed(radio: gr.Radio, sent: object) -> str:
    """Any other name would be opened as a folder or a hub id."""
    return str(sent if sent in [name for _, name in radio.choices] else radio.value)


def _choices(listed: dict[str, Listing], own: str | None) -> dict[str, str]:
    """Titles by name. The checkpoint's own model is not offered twice."""
    others = {n: f"{m.title} · {m.download} download" for n, m in listed.items() if m.model != own}
    return {BUILT_IN: f"Built-in · {title_of(own)}" if own else "Built-in", **others}


def _switch(label: str, titles: dict[str, str], chosen: str) -> gr.Radio:
    titles.setdefault(chosen, chosen)
    choices = [(title, name) for name, title in titles.items()]
    return gr.Radio(choices, value=chosen, label=label, visible=len(choices) > 1)
