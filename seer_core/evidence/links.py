"""Links whose address misleads or hides where they lead. None is fetched."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal

import regex
from publicsuffixlist import PublicSuffixList

from seer_core.evidence.domains import IMITATED, OPEN_ENDINGS, ORDINARY, SHORTENERS
from seer_core.inputs.text import MOST_MARKS

LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}0-9-]"
# Scams often leave the scheme out. In https://a.com@b.com, the site is b.com.
ADDRESS = regex.compile(
    rf"(?:(?P<scheme>https?://)(?:(?P<user>[\w.:-]{{1,100}})@)?|(?<!{LETTER}|{LETTER}\.))"
    rf"(?P<host>(?:{LETTER}++\.)+{LETTER}++)(?P<path>/[!-~]*+)?",
    regex.IGNORECASE,
)
UNSEEN = regex.compile(r"\p{Default_Ignorable_Code_Point}")
EXCESS_MARKS = regex.compile(rf"\p{{M}}{{{MOST_MARKS},}}")
LONGEST_HOST, MOST_WARNINGS = 253, 10
# Cyrillic and Greek letters, and digits, that pass for Latin letters.
LOOKS = str.maketrans(
    "\u0430\u0441\u0501\u0435\u04bb\u0456\u0458\u043a\u04cf\u043e\u0440\u0455\u0445\u0443"
    "\u03b1\u03b9\u03bd\u03bf\u03c1\u0131i0135",
    "acdehljklopsxyalvoplloles",
)
# A shorter name with a letter more or less is often another word.
SHORTEST_MISSPELT = 6
OWN = tuple(f".{domain}" for domains in IMITATED.values() for domain in domains)


@dataclass(frozen=True)
class LinkWarning:
    host: str
    kind: Literal["look_alike", "shortened"]
    resembles: str | None = None

    def sentence(self) -> str:
        if self.kind == "shortened":
            return f"{self.host} is a shortened link, which hides where it leads."
        return f"{self.host} looks like {self.resembles}, but is another address."


def link_warnings(text: str) -> list[LinkWarning]:
    seen = unicodedata.normalize("NFKC", EXCESS_MARKS.sub("", UNSEEN.sub("", text)))
    found = filter(None, map(_warning, ADDRESS.finditer(seen)))
    return list(dict.fromkeys(found))[:MOST_WARNINGS]


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False, only_icann=True)


def _warning(address: regex.Match[str]) -> LinkWarning | None:
    host, ending = address["host"].lower(), address["host"].rpartition(".")[2]
    # "I use Google.It works" is two sentences.
    prose = not (address["scheme"] or address["path"]) and ending.istitle()
    if prose or len(host) > LONGEST_HOST or not (site := _suffixes().privatesuffix(host)):
        return None
    if site in SHORTENERS:
        return LinkWarning(site, "shortened")
    shown = host
    # The other of an international name's two spellings.
    with suppress(UnicodeError):
        shown = host.encode("idna").decode()
        host, site = (each.encode("idna").decode("idna") for each in (host, site))
    name = _imitated(host, site, (address["user"] or "").lower())
    return LinkWarning(shown, "look_alike", IMITATED[name][0]) if name else None


def _imitated(host: str, site: str, user: str) -> str | None:
    label, _, suffix = site.partition(".")
    country = suffix.rpartition(".")[2]
    local = label in IMITATED and len(country) == 2 and country not in OPEN_ENDINGS
    if local or f".{host}".endswith(OWN):
        return None
    whole, looks = _skeleton(f".{user}.{host}."), _skeleton(label)
    words = set(regex.split(r"[.-]", _skeleton(f"{user}.{host.removesuffix(suffix)}")))
    for name, (name_looks, domain_looks) in _skeletons().items():
        if name in ORDINARY:
            borrowed = looks == name_looks and label != name
        else:
            borrowed = name_looks in words or _a_letter_apart(label, name)
        if borrowed or domain_looks in whole:
            return name
    return None


def _a_letter_apart(label: str, name: str) -> bool:
    short, long = sorted((label, name), key=len)
    if len(name) < SHORTEST_MISSPELT or len(long) != len(short) + 1:
        return False
    return any(long[:place] + long[place + 1 :] == short for place in range(len(long)))


@cache
def _skeletons() -> dict[str, tuple[str, str]]:
    return {name: (_skeleton(name), _skeleton(f".{own[0]}.")) for name, own in IMITATED.items()}


def _skeleton(name: str) -> str:
    """The same for names that read the same at a glance."""
    plain = regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", name))
    return plain.translate(LOOKS).replace("rn", "m").replace("vv", "w")
