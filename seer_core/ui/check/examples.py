"""One-click examples: invented posts, with public-domain pictures that scikit-image installs."""

from typing import NamedTuple

from seer_core.encoders.pixels import sample_path


class Example(NamedTuple):
    label: str
    text: str
    image: str | None = None
    comments: str = ""


def _picture(name: str) -> str:
    return str(sample_path(name))


EXAMPLES = (
    Example(
        "Hoax claim",
        "SHOCKING: this rocket exploded on the launch pad and the photo of the lift-off was "
        "faked. Share before they delete it!",
        _picture("rocket.jpg"),
        "This is a hoax\nSource? I don't believe it",
    ),
    Example(
        "Local news",
        "Police say the cafe has reopened and all staff are safe. "
        "Thank you to everyone who sent support.",
        _picture("coffee.png"),
        "Great news\nSo glad they are safe",
    ),
    Example(
        "Wrong picture",
        "Flood water has covered the main street and cars are floating past the shops",
        _picture("chelsea.png"),
    ),
    Example(
        "Chinese rumour",
        "紧急通知！咖啡里查出致命病毒，已有多人死亡，千万别喝！赶快转发给你的家人朋友！",
        _picture("coffee.png"),
        "真的假的？太可怕了\n这是谣言，别传了",
    ),
    Example(
        "Chinese news",
        "【运载火箭今晚发射】记者从发射中心获悉，火箭已完成加注，"
        "将于今晚8时发射，把一颗气象卫星送入预定轨道。",
        _picture("rocket.jpg"),
        "期待！\n祝发射顺利",
    ),
    Example(
        "Plain news",
        "The central bank left interest rates unchanged on Thursday and said inflation was easing.",
    ),
    Example(
        "Spanish, same topic",
        "Esta astronauta viajará al espacio el próximo mes al mando del transbordador",
        _picture("astronaut.png"),
    ),
    Example("Image alone", "", _picture("camera.png")),
)
