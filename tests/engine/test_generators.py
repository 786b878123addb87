import re
from urllib.parse import unquote

import pytest

from vidai_asgi import MockGPT, MockGPTError, Rule, generator_names, generators

from ..support import chat
from .test_mock import answer

ENGLISH = (
    "Solar power is growing fast. Solar power is growing fast! My cat sleeps. "
    "Cheap solar panels cut the cost of power. Batteries store solar power for the night. "
    "It costs 3.5 cents."
)
CHINESE = "机器学习正在改变医疗。今天下雨了。机器学习模型可以分析医疗影像！医生用机器学习辅助诊断。"


def test_names():
    assert set(generator_names) == set(generators.__all__)
    assert len(generator_names) == 17


def test_summary_ranks_keeps_order_and_does_not_repeat():
    text = answer(generators.summary(), ENGLISH)
    assert text.count("growing fast") == 1 and "cat" not in text and len(text) <= 240
    assert text.index("growing") < text.index("Batteries")
    chinese = answer(generators.summary(count=2), CHINESE)
    assert chinese.count("机器学习") == 2 and "下雨" not in chinese and " " not in chinese


def test_a_long_source_is_sampled_to_its_end():
    filler = " ".join(f"Word{n} item{n}." for n in range(20_000))
    ending = " ".join(f"The harbour ships left pier{n}." for n in range(200))
    assert "arbour" in answer(generators.summary(), f"{filler} {ending}")


def test_bullets_title_keywords_and_reply():
    assert re.fullmatch(r"(- .+\n){2}- .+", answer(generators.bullets(), ENGLISH))
    title = answer(generators.title(), ENGLISH)
    assert title.startswith("Solar power") and len(title) <= 24
    assert answer(generators.keywords(), ENGLISH) == ["solar", "power", "growing"]
    assert answer(generators.keywords(), CHINESE) == ["机器", "学习", "医疗"]
    assert "下雨" in answer(generators.reply(), "今天下雨了。")
    assert len(answer(generators.reply(template=lambda text, previous: text), "x " * 999)) <= 500


def test_a_source_replaces_the_prompt():
    async def later(context):
        return "From later."

    assert answer(generators.title(source="Fixed text.")) == "Fixed text"
    assert answer(generators.title(source=later)) == "From later"


def test_extract():
    found = answer(generators.extract(), "请在2026年3月5日前付 $1,200.50 给A.b@Example.org。")
    assert found == {"email": "A.b@Example.org", "date": "2026年3月5日", "amount": "$1,200.50"}
    fields = {"group": re.compile(r"#(\d+)"), "whole": r"\d+", "absent": "zz"}
    assert answer(generators.extract(fields=fields), "#42") == {
        "group": "42",
        "whole": "42",
        "absent": None,
    }


def test_values():
    def many(generator):
        return answer(lambda context: [generator(context) for _ in range(2000)])

    assert set(many(generators.integer())) == set(range(101))
    assert all(0 <= number < 1 for number in many(generators.float()))
    assert set(many(generators.boolean())) == {True, False}
    assert set(many(generators.pick(["a", "b"]))) == {"a", "b"}
    assert answer(generators.id()).startswith("mock-") and answer(generators.id("x")).startswith(
        "x-"
    )
    assert answer(generators.date(), clock=lambda: 86_400_000) == "1970-01-02T00:00:00.000Z"
    assert (
        answer(generators.sentence()).isascii()
        and not answer(generators.sentence(), "你好").isascii()
    )
    assert 'width="320" height="180"' in unquote(answer(generators.image_url()))
    [call] = answer(generators.tool_call("lookup", {"id": 7})).value.tool_calls
    assert (call.name, call.arguments) == ("lookup", {"id": 7})


def test_a_sequence_runs_out():
    mock = MockGPT([Rule(generator=generators.sequence(["a", lambda context: "b"]))])
    assert [mock.generate_sync(chat()) for _ in range(2)] == ["a", "b"]
    with pytest.raises(MockGPTError) as caught:
        mock.generate_sync(chat())
    assert caught.value.code == "MOCK_SEQUENCE_EXHAUSTED"


@pytest.mark.parametrize(
    "sentence",
    [
        "-5 degrees is the low.",
        "**Warning**: hot.",
        "See https://a.test/s?q=tides now.",
        "Is x != y true?",
        "Acme Inc. paid twice.",
    ],
)
def test_a_sentence_is_kept_as_it_was(sentence):
    assert (
        answer(generators.bullets(), sentence)
        == answer(generators.bullets(), f"* {sentence}")
        == f"- {sentence}"
    )


def test_quotes_and_apostrophes():
    assert answer(generators.summary(), text := "他说：“今天下雨。”我们没有出门。") == text
    assert answer(generators.keywords(), "It’s late, don’t wait.") == ["late", "wait"]
