"""Drawn screenshots, logos and blanks: pictures that depict nothing, and so cannot be off topic."""

import random
import textwrap
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, ...]


def plain_pictures(texts: Sequence[str], count: int, seed: int) -> list[Image.Image]:
    chance, kinds = random.Random(seed), (screenshot, logo, logo, blank)
    return [kinds[n % len(kinds)](chance.choice(texts), chance) for n in range(count)]


def screenshot(text: str, chance: random.Random) -> Image.Image:
    paper, ink = _colours(chance)
    size, left = chance.randint(18, 40), chance.randint(10, 90)
    image = Image.new("RGB", (640, chance.choice([240, 360, 640, 1000])), paper)
    draw, top = ImageDraw.Draw(image), chance.randint(10, image.height // 3)
    if chance.random() < 0.5:
        draw.ellipse((left, top, left + 50, top + 50), _any_colour(chance))
        top += 60
    lines = textwrap.fill(text, round(1.9 * (630 - left) / size))
    draw.multiline_text((left, top), lines, ink, ImageFont.load_default(size), spacing=size // 3)
    return image


def logo(text: str, chance: random.Random) -> Image.Image:
    paper, ink = _colours(chance)
    image = Image.new("RGB", (chance.choice([400, 640]), 400), paper)
    draw, middle = ImageDraw.Draw(image), image.width // 2
    for radius in sorted(chance.sample(range(30, 130), chance.randint(1, 3)), reverse=True):
        corners = chance.choice([3, 4, 5, 6, 60])
        draw.regular_polygon(
            (middle, 170, radius), corners, chance.choice([0, 45]), _any_colour(chance)
        )
    name = chance.choice(["", "NEWS", "BREAKING NEWS", *text.upper().split()[:3]])[:14]
    font = ImageFont.load_default(chance.randint(36, 70))
    draw.text((middle, chance.choice([170, 345])), name, ink, font, "mm", stroke_width=1)
    return image


def blank(text: str, chance: random.Random) -> Image.Image:
    first = chance.choice([(255, 255, 255), (0, 0, 0), (128, 128, 128), *[_any_colour(chance)] * 3])
    ends = Image.new("RGB", (1, 2), first)
    if chance.random() < 0.3:
        ends.putpixel((0, 1), _any_colour(chance))
    return ends.resize((400, 300), Image.Resampling.BILINEAR)


def _colours(chance: random.Random) -> tuple[Colour, Colour]:
    paper = chance.choice([(255, 255, 255), (255, 255, 255), (20, 24, 32), _any_colour(chance)])
    return paper, (10, 10, 10) if sum(paper) > 380 else (250, 250, 250)


def _any_colour(chance: random.Random) -> Colour:
    return tuple(chance.randrange(256) for _ in "rgb")
