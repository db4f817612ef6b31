"""What an image file says of where it came from. That it says nothing means nothing."""

import os
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import regex
from PIL.ExifTags import Base

from seer_core.evidence.credentials import State, credentials_in
from seer_core.evidence.labels import generator_labels, perhaps_generated
from seer_core.evidence.metadata import Metadata, metadata_of
from seer_core.inputs.picture import original

XMP_EXIF = "{http://ns.adobe.com/exif/1.0/}"
CREATOR_TOOL = "{http://ns.adobe.com/xap/1.0/}CreatorTool"
MOMENT = regex.compile(r"(\d{4})[:-](\d\d)[:-](\d\d)[ T](\d\d):(\d\d)(?::(\d\d))?")
LONGEST_NAME = 80
CREDENTIAL_WORDS: dict[State, str] = {
    "trusted": "Its Content Credentials are intact, and signed by {}, who is on your trust list.",
    "valid": "Its Content Credentials are intact. They name {} as the signer, which is unverified: "
    "anyone can sign under any name.",
    "invalid": "Its Content Credentials do not verify. An expired certificate or an ordinary edit "
    "can cause that.",
    "remote": "Its Content Credentials are held on a website, which SEER does not contact.",
}


@dataclass(frozen=True)
class Provenance:
    credentials: State
    signer: str | None
    invalid_part: bool  # whether a picture that it was made from has invalid credentials
    generated: bool
    labels: list[str]  # those that say that it was generated
    perhaps_generated: bool
    taken: str | None  # by the camera's own clock
    camera: str | None
    software: str | None
    has_location: bool  # the place itself could expose whoever took the picture

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def sentences(self) -> list[str]:
        said = []
        if self.generated:
            labels = "; ".join(self.labels)
            said.append(f"The file says that it was made or edited with AI ({labels}).")
        elif self.perhaps_generated:
            said.append("The file has China's label for what may have been made with AI.")
        if self.taken or self.camera:
            when = f" on {self.taken[:10]}" if self.taken else ""
            camera = f" with {self.camera}" if self.camera else ""
            said.append(f"The file says that it was taken{when}{camera}.")
        if words := CREDENTIAL_WORDS.get(self.credentials):
            said.append(words.format(f"“{self.signer}”" if self.signer else "an unnamed party"))
        if self.invalid_part and self.credentials != "invalid":
            said.append("Those of a picture that it was made from do not verify.")
        if self.software:
            said.append(f"The software that it names is {self.software}.")
        return said + ["It records a location, which is not shown."] * self.has_location


def provenance_of(path: str | os.PathLike[str]) -> Provenance:
    with original(path) as (content, image):
        found = metadata_of(content, image)
    credentials, labels = credentials_in(content), generator_labels(found)
    labels = ["Content Credentials"] * credentials.generated + labels
    return Provenance(
        credentials=credentials.state,
        signer=_name(credentials.signer),
        invalid_part=credentials.invalid_part,
        generated=bool(labels),
        labels=labels,
        perhaps_generated=perhaps_generated(found),
        taken=_taken(found),
        camera=_camera(found),
        software=_name(found.exif.get(Base.Software) or found.xmp_value(CREATOR_TOOL)),
        has_location=found.has_gps or bool(found.xmp_value(f"{XMP_EXIF}GPSLatitude")),
    )


def _taken(found: Metadata) -> str | None:
    """EXIF's plain DateTime is when the file was last saved, and is not read."""
    written = found.exif.get(Base.DateTimeOriginal) or found.xmp_value(
        f"{XMP_EXIF}DateTimeOriginal"
    )
    if not (match := MOMENT.match(written)):
        return None
    year, month, day, hour, minute, second = map(int, match.groups("0"))
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:
        # A camera whose clock was never set writes zeros.
        return None


def _camera(found: Metadata) -> str | None:
    make, model = (found.exif.get(tag, "") for tag in (Base.Make, Base.Model))
    # ComfyUI keeps its JSON in these two tags.
    if "{" in make + model:
        return None
    repeated = model.lower().startswith(make.lower().partition(" ")[0])
    return _name(model if repeated else f"{make} {model}")


def _name(written: str | None) -> str | None:
    """One short line, without the control characters that a terminal would obey."""
    return " ".join(regex.sub(r"\p{C}", " ", (written or "")[:LONGEST_NAME]).split()) or None
