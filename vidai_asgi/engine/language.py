"""Words and sentences, in scripts with spaces and without."""

import re
from functools import lru_cache

_HAN = r"\u3400-\u9fff\uf900-\ufaff"
# Kana, Hangul, and common characters that only Japanese writes in these forms
_NOT_CHINESE = r"\u3041-\u30fa\uff66-\uff9d\uac00-\ud7a3気駅図円売読発対実験経済関広県価訳楽歳様"
# Combining marks are not \w, yet belong to the word in Indic, Thai and other scripts.
_LETTER = rf"(?:[^\W_{_HAN}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0e7f])"
_WORD = rf"[{_HAN}]+|{_LETTER}+(?:'{_LETTER}+)?"  # slow to compile, so left until it is needed
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)?")
_CLOSERS = "\"'”’」』）)"
# ASCII marks end a sentence only before a space or another script: not within `a?b=c` or `x != y`.
# A long row of them is tried from its start alone, or the time would be the square of its length.
_SENTENCE = re.compile(
    rf".+?(?:[。！？；]+[{_CLOSERS}]*|(?<![!?;]{{2}})[!?;]++[{_CLOSERS}]*(?![!-~])"
    rf"|\.[{_CLOSERS}]*(?=\s)|$)"
)
_ENDING = re.compile(r"(?<=\w{3})(?:'s|ing|ies|ied|ed|es|[ey]|(?<!s)s)$")
_ABBREVIATION = re.compile(r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Inc|Ltd|vs|e\.g|i\.e|[A-Z])|^\d+)\.$")

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being between both
    can't couldn't didn't doesn't isn't
    but by can could did do does doing don't during each for from had has have he her here him his
    how i i'm if in into is it it's its just let me more most much my no nor not now of off on once
    only or other our out over own please same she should so some such than that that's the their
    them then there these they this those through to too under up us very was we were what what's
    when where which while who whom why will with would you your
    一个 一些 一下 一种 不是 不过 为了 为什么 也是 什么 他们 以及 但是 你们 例如 其中 可以 可能
    因为 因此 如何 如果 她们 它们 对于 就是 已经 并且 怎么 怎么样 我们 或者 所以 所有 没有 然后
    能够 自己 虽然 请问 还是 还有 这个 这些 这样 这是 这种 进行 通过 那个 那些 那么 需要 非常
    """.split()  # noqa: SIM905
)


def is_chinese(text: str) -> bool:
    """Japanese and Korean use Han characters too, but among signs of their own."""
    if (start := text[:400]).isascii():
        return False
    han = len(re.findall(f"[{_HAN}]", start))
    return han * 5 > len(start) and len(re.findall(f"[{_NOT_CHINESE}]", start)) * 20 < han


def words(text: str) -> list[str]:
    """Lower-case words that carry meaning, in order."""
    if text.isascii():
        found: list[str] = _ASCII_WORD.findall(text.lower())
    else:
        found = [
            word
            for run in re.findall(_WORD, text.lower().replace("’", "'"))
            for word in _segment(run)
        ]
    return [word for word in found if len(word) > 1 and word not in STOP_WORDS]


def stems(text: str) -> set[str]:
    """Crude enough that `flights` meets `flight`, and `calculation` meets `calculate`."""
    found = {_stem(word[:20]) for word in words(text)}
    if not text.isascii():  # a long Chinese word is mostly short ones, which others may split
        compounds = [word for word in found if len(word) > 2 and re.match(f"[{_HAN}]", word)]
        found.update(half for word in compounds for half in (word[:2], word[-2:]))
    return found


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)[:7]
    is_doubled = len(stem) > 3 and stem[-1] == stem[-2] and "a" <= stem[-1] <= "z"
    return stem[:-1] if is_doubled else stem  # `shipping` has two, and `ship` one


def _segment(run: str) -> list[str]:
    if not re.match(f"[{_HAN}]", run):
        return [run]
    import rjieba  # loads a dictionary, so only once Chinese is seen

    segments: list[str] = rjieba.cut(run)
    return segments


def keywords(text: str, count: int) -> list[str]:
    """The most frequent words; ties go to the earlier one."""
    counts: dict[str, int] = {}
    for word in words(text):
        if not word.isdigit():
            counts[word] = counts.get(word, 0) + 1
    return sorted(counts, key=counts.__getitem__, reverse=True)[:count]


def sentences(text: str) -> list[str]:
    found: list[str] = []
    for line in text.splitlines():
        pending = ""
        for piece in _SENTENCE.findall(line):
            pending += piece
            if not _ABBREVIATION.search(piece[-8:].lstrip()):
                found.append(pending)
                pending = ""
        found.append(pending)
    return [" ".join(sentence.split()) for sentence in found if any(map(str.isalnum, sentence))]


def join(pieces: list[str]) -> str:
    """Sentences as a paragraph: with spaces, except after Chinese punctuation."""
    return "".join(
        p if p.rstrip(_CLOSERS).endswith(tuple("。！？；")) else f"{p} " for p in pieces
    ).rstrip()


def clip(text: str, limit: int) -> str:
    """At most `limit` code points, ending at a word with an ellipsis if anything was lost."""
    if len(text) <= limit or limit == 1:
        return text[:limit]
    head = text[: limit - 1]
    if text[limit - 1] != " " and (space := head.rfind(" ")) > limit // 2:
        head = head[:space]
    return head.rstrip(" ,，、") + "…"
