"""The unsigned labels that image generators write. Anyone can add or remove one."""

import regex
from PIL.ExifTags import Base

from seer_core.evidence.metadata import Metadata

SOURCE_TYPE = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}DigitalSourceType"
CHINESE_LABEL = "{http://www.tc260.org.cn/ns/AIGC/1.0/}AIGC"
# IPTC's other types, `algorithmicMedia` among them, do not mean generative AI.
GENERATIVE = (
    "trainedAlgorithmicMedia",
    "compositeWithTrainedAlgorithmicMedia",
    "compositeSynthetic",
)
DIFFUSION_SETTINGS = regex.compile(r"Steps: \d+, .{0,200}?(?:Sampler|CFG scale|Seed): ")
MIDJOURNEY_JOB = regex.compile(r"Job ID: [0-9a-f]{8}-[0-9a-f-]{27}")
COMFY_NODE = regex.compile(r'"(?:class_type|last_node_id)"\s*:')
# GB 45438-2025. Its JSON may be flat, wrapped, or wrapped as a string.
CHINESE_VALUE = regex.compile(r'"Label\\?"\s*:\s*\\?"?([^",}\\]+)')
PERHAPS = ("2", "3")


def is_generative(source_type: str) -> bool:
    return source_type.rpartition("/")[2] in GENERATIVE


def generator_labels(found: Metadata) -> list[str]:
    """The names of those that say that AI made or edited the picture."""
    texts, exif = found.texts, found.exif
    settings = texts.get("parameters"), texts.get("comment"), exif.get(Base.UserComment)
    graphs = texts.get("prompt"), texts.get("workflow"), exif.get(Base.Model), exif.get(Base.Make)
    labels = {
        "IPTC label": any(map(is_generative, found.xmp.get(SOURCE_TYPE, ()))),
        "Stable Diffusion settings": any(DIFFUSION_SETTINGS.search(x or "") for x in settings),
        "ComfyUI workflow": any(COMFY_NODE.search(each or "") for each in graphs),
        "Midjourney job": MIDJOURNEY_JOB.search(texts.get("Description", "")),
        "China's AIGC label": _chinese_label(found) not in (None, *PERHAPS),
    }
    return [name for name, present in labels.items() if present]


def perhaps_generated(found: Metadata) -> bool:
    return _chinese_label(found) in PERHAPS


def _chinese_label(found: Metadata) -> str | None:
    comment = found.exif.get(Base.UserComment, "")
    places = [found.xmp_value(CHINESE_LABEL), found.texts.get("AIGC", "")]
    places += [comment] * ("AIGC" in comment or "ContentProducer" in comment)
    return next((match[1] for match in map(CHINESE_VALUE.search, places) if match), None)
