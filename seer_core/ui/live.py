"""The one event by which the page acts and is drawn.

The browser sends its controls and the actions since its last turn, and waits for the answer
before it sends again. So actions keep their order, and no answer can arrive late. Slow work runs
in the background and changes only the state, after which the page asks for another turn.
"""

import json
import traceback
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import gradio as gr

from seer_core.errors import SeerError
from seer_core.ui.parts import QUIET, Updates, shown_as_error
from seer_core.ui.serving.visit import Page, Visit
from seer_core.ui.serving.visitors import Visitors

Action = Mapping[str, str]  # `tab`, `action` and the clicked element's other data attributes
UNEXPECTED = "SEER met an error of its own here, which the server's log shows. Try again."


class Turn(NamedTuple):
    request: gr.Request
    visit: Visit
    page: Page
    values: dict[Any, Any]  # of the controls, unchecked

    def number(self, slider: gr.Slider) -> float:
        return slider_value(slider, self.values[slider])


class Tab(Protocol):
    controls: list[Any]
    outputs: list[Any]

    def act(self, turn: Turn, action: Action) -> None: ...

    def draw(self, turn: Turn) -> Updates: ...


def slider_value(slider: gr.Slider, sent: object) -> float:
    """Its box can be empty or out of range while a number is being typed."""
    if not isinstance(sent, int | float):
        return float(slider.value)
    return float(min(max(sent, slider.minimum), slider.maximum))


def sends(trigger: Callable[..., Any], tab: str, action: str) -> None:
    trigger(None, js=f"() => seer.send({json.dumps({'tab': tab, 'action': action})})")


def redraws(*triggers: Any) -> None:
    gr.on(list(triggers), None, js="() => seer.send()")


def attempt(visit: Visit, work: Callable[[], None], failed: Callable[[str], None]) -> None:
    """For work that no request waits for, whose failure would otherwise leave the page waiting."""
    try:
        work()
    except SeerError as error:
        failed(str(error))
    except Exception:
        traceback.print_exc()
        failed(UNEXPECTED)
    visit.changed()


def connect(courier: gr.HTML, visitors: Visitors, tabs: Mapping[str, Tab]) -> None:
    controls = list(dict.fromkeys(part for tab in tabs.values() for part in tab.controls))
    outputs = [part for tab in tabs.values() for part in tab.outputs]

    places = {part: place for place, part in enumerate(outputs)}
    # Gradio builds every output anew on every event, changed or not. So the changes travel as
    # one value, which the browser hands out.
    changes = gr.JSON(visible=False)

    def take_turn(request: gr.Request, event: gr.EventData, *sent: Any) -> list[Any]:
        with shown_as_error():
            visit, values = visitors.visit(request), dict(zip(controls, sent, strict=True))
            with visit.lock:
                turn = Turn(
                    request, visit, visit.pages.setdefault(request.session_hash, Page()), values
                )
                for action in event.actions:
                    tabs[action["tab"]].act(turn, action)
                if event.afresh:
                    turn.page.drawn.clear()
                wanted = {
                    part: new for tab in tabs.values() for part, new in tab.draw(turn).items()
                }
                return [(places[part], _encoded(part, new)) for part, new in _changes(turn, wanted)]

    answer = courier.click(
        take_turn,
        controls,
        changes,
        queue=False,
        # A control that Gradio found invalid would stop every turn.
        preprocess=False,
        trigger_mode="multiple",
        show_progress_on=courier,
        **QUIET,
    )
    drawn = answer.success(None, changes, outputs, js="(changes) => seer.handOut(changes)")
    drawn.success(None, js="() => seer.answered(true)")
    for step in (answer, drawn):
        step.failure(None, js="() => seer.answered(false)")


def _changes(turn: Turn, wanted: Updates) -> list[tuple[Any, Any]]:
    known = turn.page.drawn | turn.values
    changes = {part: new for part, new in wanted.items() if part not in known or known[part] != new}
    turn.page.drawn |= changes
    return list(changes.items())


def _encoded(part: Any, new: Any) -> Any:
    if isinstance(part, gr.Plot) and (plot := part.postprocess(new["value"])):
        return new | {"value": plot.model_dump()}
    return new
