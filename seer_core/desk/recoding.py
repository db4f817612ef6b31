"""Compute cases' codes again, from what the workspace keeps, when the encoders have changed."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from tqdm.auto import tqdm

from seer_core.desk.workspace import Entry, Workspace, coded
from seer_core.errors import InputError
from seer_core.evidence.signature import encoder_of
from seer_core.inputs.post import Post

if TYPE_CHECKING:
    from seer_core.analyzer import Analyzer

SAVED_AT_ONCE = 20


def recode(workspace: Workspace, analyzer: "Analyzer") -> None:
    """A run that is stopped goes on next time. Until then, hashes still find plain copies."""
    keys = workspace.keys_not_coded_by(encoder_of(analyzer.model.config.encoders))
    if not keys:
        return
    entries = _recoded(workspace, analyzer.without_caption(), keys)
    while batch := list(islice(entries, SAVED_AT_ONCE)):
        workspace.replace_codes(batch)


def _recoded(workspace: Workspace, analyzer: "Analyzer", keys: list[str]) -> Iterator[Entry]:
    for key in tqdm(keys, "Indexing earlier cases for this checkpoint", unit="case", disable=None):
        if entry := workspace.find(key):
            post = entry.case.post()
            try:
                yield coded(entry.case, analyzer.inspect(Post(post.text, post.image)))
            except InputError:
                # Its hashes are all that can be had.
                yield entry._replace(encoder=encoder_of(analyzer.model.config.encoders))
