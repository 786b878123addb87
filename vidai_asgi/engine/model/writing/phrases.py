"""The parts that sentences are put together from.

The lengths of a language's lists are different primes, so every combination comes round in turn.
No part holds a word that parsers look for, such as yes, no, true or false.
"""

from msgspec import Struct


class Phrases(Struct, frozen=True):
    openings: list[str]
    """Whole sentences, with a gap for the topic."""
    links: list[str]
    subjects: list[str]
    predicates: list[str]
    endings: list[str]
    qualities: list[str]
    things: list[str]
    questions: list[str]
    brief: list[str]
    """A sentence of each length in words, from one up."""
    no_topic: str
    space: str
    full_stop: str
    small_talk: dict[str, str]
    found: str
    found_nothing: str


def _list(text: str) -> list[str]:
    return [item.strip() for item in text.split("|")]


ENGLISH = Phrases(
    openings=_list(
        """There is a good deal to say about {}. | A few simple ideas go a long way with {}. |
        Much has been written about {}. | Here is one way to think about {}. |
        People often start from the basics with {}."""
    ),
    links=_list(
        "| In practice, | | Even so, | | Over time, | | As a rule, | | Meanwhile, | | Above all, |"
    ),
    subjects=_list(
        """a clear plan | the simplest approach | careful observation | a small first step |
        steady practice | an honest comparison | a good example | close attention to detail |
        a second opinion | a short experiment | patient reading | the wider picture |
        a written record | early feedback | a fresh perspective | past experience |
        a shared vocabulary"""
    ),
    predicates=_list(
        """shows what matters most | saves a great deal of effort | makes the next choice easier |
        brings hidden costs to light | keeps the work on course | turns a guess into evidence |
        leaves room for change | settles many doubts | opens up new options |
        puts the details in order | builds lasting confidence | reveals the underlying pattern |
        prevents common mistakes | sharpens the main idea | sets a sensible pace |
        links causes to effects | invites better questions | narrows the field |
        rewards a closer look"""
    ),
    endings=_list(
        """| when time is short | for beginners and experts alike | | before anything is fixed |
        in most everyday cases | | as conditions change | without much fuss | |
        once the basics are in place"""
    ),
    qualities=_list(
        """clear | steady | practical | simple | early | careful | shared | flexible | lasting |
        modest | balanced | fresh | open"""
    ),
    things=_list(
        """goals | habits | examples | plans | methods | notes | reviews | routines | choices |
        records | checks | priorities | results | skills | sources | trials | lessons"""
    ),
    questions=_list(
        """What matters most about {}? | What is the background to {}? |
        Where should a beginner start with {}? | What is often misunderstood about {}? |
        Which examples best illustrate {}? | What has changed lately about {}? |
        What do experts advise about {}?"""
    ),
    brief=_list(
        """Indeed. | Details matter. | Small steps help. | The rest follows naturally. |
        That is a sound start. | Each case has its own lessons. |
        Good habits make the hard parts easier. | A little patience goes a very long way."""
    ),
    no_topic="this",
    space=" ",
    full_stop=".",
    small_talk={
        "greeting": "Hello! How can I help you today?",
        "thanks": "You are welcome. I am glad that I could help.",
        "farewell": "Goodbye, and take care. Come back at any time.",
    },
    found="Here is what I found: {}.",
    found_nothing="The tool has run, and gave no text.",
)

CHINESE = Phrases(
    openings=_list("关于{}，有几点值得留意。|谈到{}，可以先从基础说起。|下面简要谈谈{}。"),
    links=_list("|一般来说，||与此同时，||从长远看，|"),
    subjects=_list(
        """清晰的计划|最简单的办法|细致的观察|持续的练习|客观的比较|恰当的例子|及时的反馈|
        以往的经验|全新的视角|完整的记录|小规模的试验"""
    ),
    predicates=_list(
        """能够突出重点|可以节省不少精力|让下一步更容易|有助于发现隐藏的成本|能让工作保持方向|
        为调整留出余地|可以消除许多疑虑|会带来新的选择|能把细节理顺|有助于建立信心|
        可以揭示其中的规律|能减少常见的失误|值得进一步了解"""
    ),
    endings=_list("|，时间紧迫时尤其如此||，新手也容易上手|"),
    qualities=_list("清晰的|稳定的|实用的|简单的|灵活的|长期的|共同的|全新的|细致的|均衡的|开放的"),
    things=_list("目标|习惯|例子|计划|方法|笔记|流程|选择|记录|成果|技能|资料|经验"),
    questions=_list(
        "{}的关键在哪里？|{}有什么背景？|如何入门{}？|{}有哪些常见误解？|{}有哪些例子？"
    ),
    brief=_list("好。|很好。|很重要。|细节重要。|细节很重要。|细节同样重要。|打好基础最重要。"),
    no_topic="这个话题",
    space="",
    full_stop="。",
    small_talk={
        "greeting": "你好！有什么可以帮你的吗？",
        "thanks": "不客气，很高兴能帮上忙。",
        "farewell": "再见，欢迎随时再来。",
    },
    found="查询结果如下：{}。",
    found_nothing="工具已运行完毕。",
)
