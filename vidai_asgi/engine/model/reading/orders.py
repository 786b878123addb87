"""Tells sentences that instruct the model from those that only say something."""

import re

VERBS = frozenset(
    """
    act analyse analyze answer assess assign avoid be begin brainstorm build categorise categorize
    check choose classify come compare compose convert create critique decide define describe
    detect determine do draft enclose end ensure enumerate evaluate explain express extract fill
    find finish follow format generate give grade identify implement include indicate judge keep
    label limit list make name outline output parse pick present print produce propose provide put
    rank rate read recommend rephrase reply respond return rewrite route say score select send
    share show sort start state structure suggest summarise summarize tag tell think translate use
    wrap write
    """.split()  # noqa: SIM905
)
_VERB = rf"(?:{'|'.join(sorted(VERBS))})\b(?!:|['’]s)"
_ADVERBS = r"(?:(?:\w{2,12}ly|please|now|then|just|always|first|next|also|and|so),? ){0,3}"
_ORDER = re.compile(
    rf"(?i)(?:^[\W\d]{{0,8}}|[,:;] ){_ADVERBS}(?:{_VERB}|never\b|don['’]t\b)"
    r"|^\W{0,8}(?:you\b|true or false|yes or no|(?:output|response|answer|format)(?: format)?:)|\bplease\b"
    r"|\b(?:you (?:must|should|will|shall|need|are to|have to)|(?:can|could|would|will) you)\b"
    r"|\b(?:provide|give|include|explain|put|write|state) your\b"
    r"|^(?:after|before|on|at|based|using|given) [^,]{0,60} (?:provide|give|output|return|respond)\b"
    r"|\bI(?: want| need| would like|['’]d like)\b"
    r"|\byour (?:\w+ )?(?:answer|response|reply|output|task|job|goal)"
    r"|\b(?:answers?|responses?|repl(?:y|ies)|outputs?|result|score|it) (?:must|should|has to)\b"
    r"|请|回答|回复|输出|返回|列出|列举|给出|给我|生成|判断|选择|总结|概括|提取|打分|评分|分类|你是"
    r"|^[用写以从把将只]"
)
_ABOUT_THE_REPLY = re.compile(
    r"(?i)\b(?:answer|respond|response|output|format|json|xml|markdown|context|question|above"
    r"|below|following|words?|sentences?|paragraphs?|bullets?|summari[sz]e|classify|extract"
    r"|categor\w+|labels?|sentiment|scale|score|rate|explanation|tags|yes|nothing else|one of"
    r"|reply (?:with|in|only)|return only|only return)\b"
    r"|回答|回复|输出|返回|格式|总结|概括|分类|判断|提取|打分|评分|以下|下面|上面"
)
_HAS_A_SUBJECT = re.compile(
    r"(?i)\b(?:I|we|my|our|he|she|they|is|are|was|were|has|have|had)\b|[我他她了]"
)
_FRAGMENT_WORDS = 8

FORMAT_CUE = re.compile(
    r"(?i)\b(?:format(?:ted)?|template|structure[ds]?|schema|shape|layout|form|pattern|as follows"
    r"|like (?:this|so)|fill (?:in|out)|(?:these|following|two|three|four) (?:lines|fields)"
    r"|(?:respond|reply|answer|output|return)(?: only| exactly)?(?: with| as| like| in|(?=:)))\b"
    r"|格式|模板"
)
"""In a line that introduces a template."""

PLACEHOLDER = re.compile(
    r"\{\{[^{}\n]{1,200}\}\}|\{[^{}\n\"]{1,200}\}|<(?![/!])[^<>\n]{1,200}>"
    r"|\[(?!\[)[^\[\]\n]{1,200}\]|\.\.\.|…|_{3,40}"
)


def is_order(sentence: str) -> bool:
    return _ORDER.search(sentence[:400]) is not None


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'”’»). ").endswith(("?", "？"))


def is_request(sentence: str) -> bool:
    """An order, a question, or a fragment such as `JSON only.`"""
    if is_order(sentence) or is_question(sentence):
        return True
    return len(sentence.split()) <= _FRAGMENT_WORDS and not _HAS_A_SUBJECT.search(sentence)


def is_about_the_reply(sentence: str) -> bool:
    """`Answer in one word` is. `Return the parcel by Friday`, in a document, is not."""
    return _ABOUT_THE_REPLY.search(sentence[:400]) is not None and is_order(sentence)


def is_placeholder(text: str) -> bool:
    """Whether it is only a gap to fill, perhaps with a comment."""
    gap = PLACEHOLDER.match(text := text.strip())
    return gap is not None and text[gap.end() :].lstrip()[:1] in ("", "#", "(", ".")
