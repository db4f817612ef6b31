"""What a person can verify about a post without any model. None of it moves the verdict."""

import os
from dataclasses import asdict, dataclass
from typing import Any

from seer_core.evidence.links import LinkWarning, link_warnings
from seer_core.evidence.provenance import Provenance, provenance_of
from seer_core.inputs.post import Post


@dataclass(frozen=True)
class Findings:
    provenance: Provenance | None  # None without an image file
    links: list[LinkWarning]

    def of_picture(self) -> list[str]:
        return self.provenance.sentences() if self.provenance else []

    def of_links(self) -> list[str]:
        return [link.sentence() for link in self.links]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def findings_on(post: Post) -> Findings:
    provenance = provenance_of(post.image) if isinstance(post.image, str | os.PathLike) else None
    return Findings(provenance, link_warnings(post.text or ""))
