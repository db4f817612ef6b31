"""In format 2, words for a religion, nationality or gender are read as neutral ones.

The training sets tie some groups to fakes. Once every such word reads the same, swapping one for
another cannot move a result.
"""

import regex

from seer_core.inputs.text import CleanText

FAITHFUL = """muslim moslem christian hindu buddhist sikh catholic protestant mormon atheist sunni
    shiite islamist evangelical"""
# These also name a person, and so have a plural.
NATIONALS = """afghan african albanian algerian american arab argentine argentinian armenian asian
    australian austrian bangladeshi belarusian belgian bolivian bosnian brazilian bulgarian
    cambodian canadian chilean colombian croatian cuban czech ecuadorian egyptian eritrean estonian
    ethiopian european filipino georgian german ghanaian greek guatemalan haitian honduran hungarian
    indian indonesian iranian iraqi israeli italian jamaican jordanian kazakh kenyan korean kuwaiti
    latvian libyan lithuanian malaysian mexican mongolian moroccan nepali nigerian norwegian
    pakistani palestinian peruvian qatari romanian russian rwandan salvadoran saudi serbian
    singaporean slovak somali syrian thai tibetan tunisian ugandan ukrainian uyghur uzbek venezuelan
    yemeni zimbabwean"""
NATIONAL_ADJECTIVES = """british burmese chinese congolese danish dutch english finnish french
    icelandic irish japanese kurdish lebanese nepalese polish portuguese scottish spanish sudanese
    swedish swiss taiwanese turkish vietnamese welsh"""
COUNTRIES_IN_CHINESE = """中国 美国 英国 法国 德国 韩国 泰国 俄国 日本 朝鲜 印度 越南 缅甸 老挝 蒙古
    俄罗斯 乌克兰 菲律宾 柬埔寨 新加坡 马来西亚 印度尼西亚 印尼 尼泊尔 巴基斯坦 阿富汗 伊朗 伊拉克
    叙利亚 以色列 巴勒斯坦 沙特 土耳其 埃及 利比亚 南非 尼日利亚 肯尼亚 意大利 西班牙 葡萄牙 荷兰
    比利时 瑞士 瑞典 挪威 丹麦 芬兰 波兰 希腊 奥地利 加拿大 墨西哥 巴西 阿根廷 古巴 澳大利亚 澳洲
    新西兰"""


def _plural(words: str) -> str:
    return " ".join(f"{word}s" for word in words.split())


STAND_INS = {
    "religious": f"{FAITHFUL} jew jewish islamic shia",
    "believers": f"{_plural(FAITHFUL)} jews",
    "religion": "islam christianity judaism hinduism buddhism sikhism catholicism atheism",
    "national": f"{NATIONALS} {NATIONAL_ADJECTIVES}",
    "nationals": f"{_plural(NATIONALS)} brits britons danes finns kurds swedes turks",
    "they": "he she",
    "their": "him his her hers",
    "themselves": "himself herself",
    "person": "man woman guy gal lady gentleman male female",
    "people": "men women guys gals ladies gentlemen males females",
    "child": "boy girl son daughter",
    "children": "boys girls sons daughters",
    "parent": "father mother dad mom mum",
    "parents": "fathers mothers dads moms mums",
    "grandparent": "grandfather grandmother grandpa grandma",
    "partner": "husband wife boyfriend girlfriend",
    "sibling": "brother sister",
    "siblings": "brothers sisters",
    "教徒": "穆斯林 基督徒 天主教徒 佛教徒 印度教徒 犹太教徒 伊斯兰教徒 基督教徒 犹太人 回民",
    "宗教": "伊斯兰教 伊斯兰 基督教 天主教 佛教 道教 印度教 犹太教",
    "某国": COUNTRIES_IN_CHINESE,
    "他": "她",
    "某人": "男子 女子 男人 女人 男士 女士 男性 女性",
    "孩子": "男孩 女孩 男孩子 女孩子 男童 女童 儿子 女儿",
    "学生": "男生 女生",
    "家长": "父亲 母亲 爸爸 妈妈",
    "伴侣": "丈夫 妻子 老公 老婆 男友 女友 男朋友 女朋友",
}
NEUTRAL = {word: stand_in for stand_in, words in STAND_INS.items() for word in words.split()}
# Chinese has no spaces, so only a Latin word needs its edges checked.
IDENTITY = regex.compile(
    r"(?<!\p{Latin})\L<latin>(?!\p{Latin})|\L<chinese>",
    regex.IGNORECASE,
    latin=[word for word in NEUTRAL if word.isascii()],
    chinese=[word for word in NEUTRAL if not word.isascii()],
)


def neutralise(reading: CleanText) -> CleanText:
    """Every character of a stand-in maps back to the whole word that it replaces."""
    parts: list[str] = []
    spans: list[tuple[int, int]] = []
    done = 0
    for match in IDENTITY.finditer(reading.text):
        stand_in = NEUTRAL.get(match[0].lower(), match[0])
        stand_in = stand_in.upper() if match[0].isupper() else stand_in
        parts += [reading.text[done : match.start()], stand_in]
        spans += reading.spans[done : match.start()]
        spans += [reading.original_span(*match.span())] * len(stand_in)
        done = match.end()
    return CleanText("".join(parts) + reading.text[done:], (*spans, *reading.spans[done:]))
