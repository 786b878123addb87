"""How well a description fits a text: by the words that they share, and by words of one family."""

from collections import Counter
from collections.abc import Sequence

from ....core.budget import spend
from ....core.tool_names import name_words
from ... import language

_FAMILIES = (
    "billing bill invoice charge payment pay refund subscription price fee card receipt money"
    " 账单 退款 付款 扣费 发票",
    "technical tech bug crash error broken freeze install fail glitch outage troubleshoot"
    " 技术 故障 崩溃 报错",
    "account login password username profile locked sign log 账户 密码 登录",
    "shipping delivery deliver parcel package tracking courier arrive shipment 物流 快递 发货",
    "sales buy purchase quote discount demo pricing upgrade 销售 购买",
    "feature suggestion wish idea improvement enhancement 建议",
    "complaint complain unacceptable rude angry disappointed 投诉",
    "spam prize winner won lottery click free offer claim 垃圾 中奖",
    "urgent high critical emergency immediately asap outage 紧急",
    "weather forecast rain snow sunny temperature wind umbrella storm 天气 下雨 气温",
    "travel flight hotel trip airport holiday vacation booking 旅游 机票 酒店",
    "math maths mathematics arithmetic calculate calculator sum multiply divide plus minus"
    " equation algebra integral 数学 计算",
    "code coding coder programming python javascript function software developer 编程 代码",
    "sport football soccer tennis basketball match goal championship league player coach"
    " 体育 足球 篮球 比赛",
    "politics political election government senate parliament president vote minister 政治 选举",
    "business finance financial economy stock market bank profit earnings investor inflation"
    " 财经 股票 经济",
    "technology computer smartphone chip ai internet gadget laptop software 科技 手机 芯片",
    "science physics chemistry biology experiment quantum planet scientist 科学",
    "health medical doctor medicine symptom hospital disease pain vaccine 健康 医生",
    "entertainment movie film music actor concert album celebrity 娱乐 电影 音乐",
    "food recipe cooking restaurant meal dinner bake pasta pizza 美食",
    "history historical war empire ancient century revolution 历史",
    "legal law contract lawyer court lawsuit 法律",
    "joy happy happiness glad delighted thrilled excited 开心 高兴",
    "anger angry furious annoyed outraged hate 生气 愤怒",
    "sadness sad unhappy cry lonely miss 难过 伤心",
    "fear afraid scared terrified worried anxious 害怕",
    "greeting greet hello hi hey 问候 你好",
    "farewell goodbye bye 再见",
)


def _families_by_stem() -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for number, family in enumerate(_FAMILIES):
        for word in family.split():
            for stem in language.stems(word) if word.isascii() else [word]:
                found.setdefault(stem, []).append(number)
    return found


_FAMILIES_OF = _families_by_stem()


def stems(text: str) -> set[str]:
    spend("weighing the words in it", 2 + len(text) // (6 if text.isascii() else 2))
    return language.stems(text)


def stems_of_name(name: str) -> set[str]:
    return stems(" ".join(name_words(name)))


class Fit:
    """Scores names and descriptions against one text."""

    def __init__(self, text: str) -> None:
        self.stems = stems(text)
        self._families = Counter(f for stem in self.stems for f in _FAMILIES_OF.get(stem, ()))

    def of(self, name: set[str], description: str = "") -> float:
        """A word of the name counts for more than one of the description."""
        return 3 * self._shared(name) + (self._shared(stems(description)) if description else 0)

    def _shared(self, other: set[str]) -> float:
        families = {family for stem in other for family in _FAMILIES_OF.get(stem, ())}
        kin = sum(min(self._families[family], 3) for family in families)
        return len(self.stems & other) + kin / 4


def relevance(question: str, passages: Sequence[str]) -> list[float]:
    """For each passage, from 0 to 1. A word that few of them have counts for more."""
    fit, bags = Fit(question), [stems(passage) for passage in passages]
    spread = Counter(stem for bag in bags for stem in bag & fit.stems)
    whole = sum(1 / spread[stem] if stem in spread else 0.2 for stem in fit.stems) or 1
    return [
        min(
            1,
            (sum(1 / spread[stem] for stem in sorted(bag & fit.stems)) + fit.of(bag) / 100) / whole,
        )
        for bag in bags
    ]


def by_relevance(question: str, items: dict[str, str]) -> list[tuple[str, float]]:
    """Each item's key and score, best first."""
    scores = relevance(question, list(items.values()))
    return sorted(zip(items, scores, strict=True), key=lambda pair: -pair[1])
