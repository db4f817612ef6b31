"""Assembles the page and starts it with private defaults."""

import webbrowser
from pathlib import Path
from threading import Thread

import gradio as gr
from starlette.middleware import Middleware

from seer_core.analyzer import Analyzer
from seer_core.desk.recoding import recode
from seer_core.errors import SeerError
from seer_core.inputs.post import Post
from seer_core.ui.check.examples import EXAMPLES
from seer_core.ui.check.page import CheckPage
from seer_core.ui.live import connect
from seer_core.ui.model.page import add_model_tab
from seer_core.ui.parts import ASSETS, QUIET, script
from seer_core.ui.queue.page import QueuePage
from seer_core.ui.result.panels import MASTHEAD, note
from seer_core.ui.serving.guard import MAX_UPLOAD_MEGABYTES, Guard
from seer_core.ui.serving.housekeeping import Housekeeping
from seer_core.ui.serving.pulse import Pulse
from seer_core.ui.serving.secret import PARAMETER, Admission
from seer_core.ui.serving.uploads import PrivateUploads, Uploads
from seer_core.ui.serving.visitors import MOST_VISITORS, Visitors, login

SCRIPTS = ("connection", "paste", "keys", "clicks")
QUEUE_LENGTH = 64

THEME = gr.themes.Base(
    primary_hue="slate",
    neutral_hue="slate",
    radius_size="md",
    # Served by Gradio itself: the page makes no request to a font host.
    font=[gr.themes.LocalFont("IBM Plex Sans", (400, 700)), "system-ui", "sans-serif"],
    font_mono=["ui-monospace", "monospace"],
).set(
    body_background_fill="#f4f5f7",
    body_background_fill_dark="#0d1320",
    block_background_fill_dark="#161e2e",
    body_text_color_subdued="#5b6678",
    body_text_color_subdued_dark="#9aa6b8",
    button_primary_background_fill="#16213a",
    button_primary_background_fill_hover="#2a3a5f",
    button_primary_background_fill_dark="#e6ebf4",
    button_primary_background_fill_hover_dark="#ffffff",
    button_primary_text_color="#ffffff",
    button_primary_text_color_dark="#0d1320",
)


def launch(
    analyzer: Analyzer,
    captioner: str,
    theta: str,
    port: int | None,
    workspace: Path,
    open_browser: bool = False,
) -> tuple[gr.Blocks, str]:
    """Start serving, and return the address to open.

    Gradio listens on loopback unless GRADIO_SERVER_NAME is set.
    """
    visitors = Visitors(workspace)
    examples = [example.image for example in EXAMPLES if example.image]
    uploads = Uploads(examples)
    with gr.Blocks(title="SEER", analytics_enabled=False, fill_width=True) as blocks:
        gr.HTML(MASTHEAD, elem_id="masthead")
        greeting = gr.HTML(elem_id="greeting")
        courier = gr.HTML(js_on_load="seer.connect(element, trigger);", elem_id="connection")
        with gr.Tabs(elem_id="desk"):
            with gr.Tab("Check", elem_id="check-tab"):
                check = CheckPage(analyzer, captioner, theta, visitors, uploads)
            with gr.Tab("Queue", elem_id="queue-tab"):
                queue = QueuePage(check.default_analyzer(), visitors, uploads, check.base_rate)
            with gr.Tab("Model", elem_id="model") as tab:
                add_model_tab(analyzer, tab)

        def greet(request: gr.Request) -> str:
            return note(said) if (said := visitors.greeting(request)) else ""

        blocks.load(greet, None, greeting, **QUIET)
        blocks.load(queue.restore, None, queue.columns.parts, **QUIET)
        blocks.load(None, None, check.draft, js="() => seer.takeDraft()")
        connect(courier, visitors, {"check": check, "queue": queue})
    default = check.default_analyzer()
    default.captioner()
    middleware = [
        Middleware(Guard),
        Middleware(Admission, visitors.secret),
        Middleware(PrivateUploads, uploads),
        Middleware(Pulse, visitors),
    ]
    try:
        blocks.queue(max_size=QUEUE_LENGTH).launch(
            server_port=port,
            prevent_thread_lock=True,
            share=False,
            allowed_paths=examples,
            state_session_capacity=MOST_VISITORS,
            auth=login(),
            app_kwargs={
                "middleware": middleware,
                "lifespan": Housekeeping(visitors, uploads, analyzer).lifespan,
            },
            theme=THEME,
            css_paths=[ASSETS / "page.css", ASSETS / "queue.css"],
            head=f"<script>{''.join(map(script, SCRIPTS))}</script>",
            favicon_path=ASSETS / "icon.svg",
            max_file_size=MAX_UPLOAD_MEGABYTES * 2**20,
            footer_links=["api"],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
        )
    except OSError as error:
        raise SeerError(
            f"Cannot listen on port {port or 7860}. Choose another with --port."
        ) from error
    # The first explanation is the slowest, and should not be a visitor's.
    Thread(target=default.explain, args=[Post(EXAMPLES[0].text, EXAMPLES[0].image)]).start()
    if visitors.kept:
        Thread(target=recode, args=[visitors.kept, analyzer], daemon=True).start()
    query = f"?{PARAMETER}={visitors.secret.value}" if visitors.secret else ""
    address = f"{blocks.local_url}{query}"
    if query:
        print(f"* To work in your workspace, open {address}", flush=True)
    if open_browser:
        webbrowser.open(address)
    return blocks, address
