"""Lets the user say which of a table's columns to read."""

from collections.abc import Sequence

import gradio as gr

from seer_core.tables.columns import Choices
from seer_core.ui.parts import Updates

ROLES = ("text", "image", "comments", "id")
Picked = list[str] | None


class ColumnPicker:
    def __init__(self) -> None:
        with gr.Accordion(
            "Columns", open=False, visible=False, elem_id="queue-columns"
        ) as self.box:
            self.pickers = [
                gr.Dropdown(
                    [],
                    label=f"{role.capitalize()} from",
                    multiselect=True,
                    max_choices=None if role in ("text", "comments") else 1,
                    elem_id=f"queue-column-{role}",
                )
                for role in ROLES
            ]
            self.again = gr.Button("Score with these columns", size="sm", elem_id="queue-rescore")
        self.parts = [self.box, *self.pickers]

    def show(self, header: Sequence[str], chosen: Choices, ask: bool) -> Updates:
        names = [name for name in dict.fromkeys(header) if name.strip()]
        return {self.box: gr.update(visible=bool(names), open=ask)} | {
            picker: gr.update(choices=names, value=list(chosen.get(role, ())))
            for role, picker in zip(ROLES, self.pickers, strict=True)
        }


def choices_of(picked: Sequence[Picked]) -> Choices:
    """Without any pickers' values, the table's own names decide."""
    return {role: names or [] for role, names in zip(ROLES, picked, strict=False)}
