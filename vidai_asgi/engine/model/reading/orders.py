"""Tells sentences that instruct the model from those that only say something."""

from ..cues import Cue, pattern, tokens

VERBS = frozenset(
    """
    act analyse analyze answer assess assign avoid be begin brainstorm build categorise categorize
    check choose classify come compare compose convert create critique decide define describe
    detect determine do draft enclose end ensure enumerate evaluate explain express extract fill
    find finish fix follow format generate give grade identify implement include indicate judge
    keep label limit list make name note outline output parse pick present print produce propose
    provide put rank rate read recommend refactor rephrase reply respond return rewrite route say
    score select send share show sort start state structure suggest summarise summarize tag tell
    think translate use wrap write
    """.split()  # noqa: SIM905
)
_VERB = rf"(?:{'|'.join(sorted(VERBS))})\b(?!:|['’]s)"
_ADVERBS = r"(?:(?:\w{2,12}ly|please|now|then|just|always|first|next|also|and|so),? ){0,3}"
_SIGNS_OF_AN_ORDER = (
    rf"(?:^[\W\d]{{0,8}}|[,:;] ){_ADVERBS}(?:{_VERB}|never\b|don['’]t\b)",
    r"^\W{0,8}(?:you\b|true or false|yes or no|(?:output|response|answer|format)(?: format)?:)",
    r"^(?:keys|fields|columns|headers|categories|labels|options|word limit):",
    r"^(?:first|second|last) line:",
    r"^tl;?dr\b|^(?:valid|allowed|possible) \w+(?: are|:)|\bexactly one\b",
    r"^(?:after|before|on|at|based|using|given) [^,]{0,60} (?:provide|give|output|return)\b",
    r"\b(?:please|you (?:must|should|will|shall|need|are to|have to)|(?:can|could|would) you)\b",
    r"\b(?:provide|give|include|explain|put|write|state) your\b",
    r"\bi(?: want| need| would like|['’]d like)\b",
    r"\byour (?:\w+ )?(?:answer|response|reply|output|task|job|goal)",
    r"\b(?:answers?|responses?|repl(?:y|ies)|outputs?|result|score|it|object|json)"
    r" (?:must|should|has to|needs)\b",
    r"请|回答|回复|输出|返回|列出|列举|给出|给我|生成|判断|选择|总结|概括|提取|打分|评分|分类|你是",
    r"^[用写以从把将只]",
)
_ORDER = pattern("|".join(_SIGNS_OF_AN_ORDER))

_OF_THE_REPLY = frozenset(
    """
    answer respond response output format formatted template json xml markdown context above below
    following words sentence sentences paragraph paragraphs bullet bullets summarise summarize tl
    classify extract categories categorise categorize labels sentiment explanation yes
    """.split()  # noqa: SIM905
)
_PHRASES_OF_THE_REPLY = pattern(
    r"^\W*(?:rate|score|label|keys|fields|columns|headers)\b|(?:one|single)[ -]word|word limit"
    r"|a score|scale of|choose (?:between|from|one)|the question|> tags?\b| line:"
    r"|(?:with|the) (?:keys|fields|columns)|category"
    r"|nothing else|one of|reply (?:with|in|only)|return only|only return"
    r"|回答|回复|输出|返回|格式|总结|概括|分类|判断|提取|打分|评分|以下|下面|上面"
)
_OF_A_STATEMENT = tokens("i we us my our he she they is are was were has have had 我他她了")
_STARTS_WITH_A_SUBJECT = pattern(
    r"(?i)\W*(?:(?:the|this|that|it|an?|all|some|most|there)\b|\w+(?:[^s]s|ing)\b|\w+ \w+[^s]s\b)"
)
_OF_AN_ORDER = tokens(
    "you your reply replies return say write generate give select choose route list table query"
    " title exactly only must <"
)
_LINK_OR_CODE = pattern(r"\]\(|://|^\s*+(?:>>>|```|\.\. )|^ {4}.*\w\(| = ")
_FRAGMENT_WORDS = 8
_READ_CHARS = 400

FORMAT = Cue(
    "format formatted template structure structured structures schema shape layout form pattern"
    " follows like fill lines fields respond reply answer output return 式 板",
    r"(?i)\b(?:format(?:ted)?|template|structure[ds]?|schema|shape|layout|form|pattern|as follows"
    r"|like (?:this|so)|look like|(?:respond|reply|answer) using|"
    r"fill (?:in|out)|(?:these|following|two|three|four) (?:lines|fields)"
    r"|(?:respond|reply|answer|output|return)(?: only| exactly)?(?: with| as| like| in|(?=:)))\b"
    r"|格式|模板",
)
"""Words that bring in a template."""

GAP = pattern(
    r"\{\{[^{}\n]{1,200}\}\}|\{[^{}\n\"]{1,200}\}|<(?![/!]|\w+ \w+=)[^<>\n]{1,200}>"
    r"|\[(?!\[)[^\[\]\n]{1,200}\]|\.\.\.|…|_{3,40}"
)
"""A place in a template for a value."""

_AFTER_A_GAP = pattern(r"$|\.| ++[#(]")

SENTENCE_BREAK = pattern(
    r" (?:(?<=[.?!] )|(?<=[.?!][\"'”] ))(?<!e\.g\. )(?<!i\.e\. )(?<!\.\. ) *|\n|(?<=[。？！])"
)


def is_order(sentence: str) -> bool:
    return _ORDER.search(sentence[:_READ_CHARS].lower()) is not None


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'”’»). ").endswith(("?", "？"))


def is_request(sentence: str) -> bool:
    """An order, a question, or anything else that does not read as a statement: `JSON only.`"""
    if is_question(sentence) or is_order(sentence):
        return True
    is_brief = len(sentence.split()) <= _FRAGMENT_WORDS
    may_ask = is_brief or not _STARTS_WITH_A_SUBJECT.match(sentence)
    return may_ask and tokens(sentence).isdisjoint(_OF_A_STATEMENT)


def is_plainly_a_request(sentence: str) -> bool:
    """For the middle of a long message, which is likely to hold documents, links and code."""
    if _LINK_OR_CODE.search(sentence):
        return False
    words = tokens(sentence)
    if is_order(sentence):
        return not words.isdisjoint(_OF_AN_ORDER) or is_about_the_reply(sentence)
    return len(words) <= _FRAGMENT_WORDS and "only" in words


def is_about_the_reply(sentence: str) -> bool:
    """`Answer in one word` is. `Return the parcel by Friday`, in a document, is not."""
    start = sentence[:_READ_CHARS].lower()
    may_be = not tokens(start).isdisjoint(_OF_THE_REPLY) or _PHRASES_OF_THE_REPLY.search(start)
    return bool(may_be) and is_order(start)


def is_gap(text: str) -> bool:
    """Whether it is only a gap, perhaps with a comment."""
    gap = GAP.match(text := text.strip())
    return gap is not None and _AFTER_A_GAP.match(text, gap.end()) is not None
