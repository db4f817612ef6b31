"""Which lines of a screenshot are the post, and which the name, time and counters around it."""

import regex

NUMBER = r"\d[\d.,]*\s?[KM万亿]?\+?"
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
TIME = rf"""
      \d{{1,2}}:\d\d(?:\s?[AP]M)? | \d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{1,4}} | \d\d?-\d\d(?=\s?\d\d?:)
    | {MONTH}\s?\d{{1,2}}(?:,?\s?\d{{4}})? | \d{{1,2}}\s?{MONTH}(?:\s?\d{{4}})?
    | \d{{1,2}}\s?(?:[smhdw]|mins?|hrs?)\b | \d+\s?(?:minute|hour|day|week)s?\s?ago | just\snow
    | (?:yesterday|today)(?=\sat) | \d+\s?(?:分钟|小时|天)前 | 刚刚 | [昨今]天(?=\s?\d)
    | (?:\d{{4}}年)?\d+月\d+日"""
DEVICE = r"at | edited | Twitter\s(?:for\s\w+|Web\sApp) | 来自.{1,24} | 发布于.{1,8}"
COUNTED = r"""(?:re(?:post|tweet)|quote(?:\stweet)?|like|view|comment|share|bookmark|reaction)s?
    | repl(?:y|ies) | 转发 | 评论 | 点?赞 | 阅读"""
BUTTON = r"follow(?:ing)? | subscribe | translate\s(?:post|tweet) | s(?:ee|how)\smore | 关注"
GAP = r"(?:(?!@)[\s\p{P}\p{S}])*+"
# No platform's line is longer, and the patterns need not search one that is.
LONGEST_LINE, LONGEST_NAME, HEADER_WITHIN = 120, 50, 8


def _whole_line(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(f"{GAP}(?:{pattern}){GAP}", regex.VERBOSE | regex.IGNORECASE)


COUNTER = rf"(?>{NUMBER}\s?(?:{COUNTED}) | (?:{COUNTED})\s?{NUMBER})"
STAMP = _whole_line(rf"(?>{TIME})(?:{GAP}(?>{TIME}|{DEVICE}|{COUNTER}))*")
HANDLE = _whole_line(rf"@\w+(?:{GAP}(?>{TIME}|{BUTTON}))*")
NAME_AND_HANDLE = _whole_line(rf"[^@]{{1,{LONGEST_NAME}}}@\w+\s?[·•.\-]\s?(?:{TIME})")
COUNTERS = _whole_line(rf"(?:{COUNTER}{GAP})+ | (?:(?>{COUNTED}){GAP}){{2,}}")
# These are part of the frame only in a picture that has one: a poster may say "Share" or "2024".
TRIMMING = _whole_line(rf"(?:(?>{NUMBER}|{COUNTED}|{BUTTON}|{DEVICE}){GAP})+")


def post_in(found: str) -> str:
    lines = found.splitlines()
    return "\n".join(lines[place] for place in post_lines(lines))


def post_lines(lines: list[str]) -> list[int]:
    """Their places. Text that is not framed as a post is kept whole."""

    def places(*patterns: "regex.Pattern[str]") -> list[int]:
        short = (n for n, line in enumerate(lines) if len(line) <= LONGEST_LINE)
        return [n for n in short if any(pattern.fullmatch(lines[n]) for pattern in patterns)]

    bylines, counters = places(HANDLE, NAME_AND_HANDLE), places(COUNTERS)
    stamps, trimming = places(STAMP), places(TRIMMING)
    if not bylines and not counters:
        return list(range(len(lines)))
    frame = {*bylines, *counters, *stamps, *trimming}
    words = [n for n in range(len(lines)) if n not in frame]
    # A name stands above a handle, or else above a time; so may a phone's status bar.
    headers = [
        n
        for n in bylines or [n for n in stamps if words and n > words[0]]
        if n < HEADER_WITHIN
        and all(_could_be_a_name(line) for line in lines[:n])
        and any(
            n < place < min((c for c in counters if c > n), default=len(lines)) for place in words
        )
    ]
    words = [n for n in words if n > min(headers, default=-1)]
    if not words:
        return list(range(len(lines)))
    # Below the counters come other people's replies.
    end = min((n for n in counters if n > words[0]), default=len(lines))
    last = max(n for n in words if n < end)
    return [n for n in range(words[0], last + 1) if n not in bylines]


def _could_be_a_name(line: str) -> bool:
    return len(line) <= LONGEST_NAME and len(line.split()) <= 5 and line[-1:] not in "!?。！？，,"
