"""The HTML of what a person can verify, and of where to look further."""

from html import escape
from urllib.parse import quote

from seer_core.evidence.findings import Findings
from seer_core.inputs.post import Post
from seer_core.inputs.text import read
from seer_core.ui.result.panels import heading

FACT_CHECKS = "https://toolbox.google.com/factcheck/explorer/search/"
IMAGE_SEARCHES = {"Google Images": "https://images.google.com/", "TinEye": "https://tineye.com/"}
LONGEST_QUERY = 120


def findings(found: Findings) -> str:
    rows = (("Picture", " ".join(found.of_picture())), ("Links", " ".join(found.of_links())))
    items = "".join(f"<dt>{name}</dt><dd>{escape(said)}</dd>" for name, said in rows if said)
    title = heading("Evidence", "it does not change the verdict")
    return f'<section class="card findings">{title}<dl>{items}</dl></section>' if items else ""


def further(post: Post) -> str:
    offers = []
    # The longer start leaves room for the links that reading removes.
    if query := read((post.text or "")[: 4 * LONGEST_QUERY]).text[:LONGEST_QUERY]:
        search = _link("Fact Check Explorer", FACT_CHECKS + quote(query, safe=""))
        offers.append(f"send the text to {search}")
    if post.image is not None:
        sites = (_link(name, address) for name, address in IMAGE_SEARCHES.items())
        offers.append(f"upload the image to {' or '.join(sites)}")
    return f'<p class="note further">To look further, {", or ".join(offers)}.</p>' if offers else ""


def _link(name: str, address: str) -> str:
    return f'<a href="{address}" target="_blank" rel="noopener noreferrer">{name}</a>'
