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


def test_a_chinese_summary_ranks_and_adds_no_spaces():
    chinese = answer(generators.summary(count=2), CHINESE)
    assert chinese.count("机器学习") == 2 and "下雨" not in chinese and " " not in chinese


def test_a_long_source_is_sampled_to_its_end():
    filler = " ".join(f"Word{n} item{n}." for n in range(20_000))
    ending = " ".join(f"The harbour ships left pier{n}." for n in range(200))
    assert "arbour" in answer(generators.summary(), f"{filler} {ending}")


def test_bullets_are_three_lines():
    assert re.fullmatch(r"(- .+\n){2}- .+", answer(generators.bullets(), ENGLISH))


def test_a_title_is_short_and_on_the_topic():
    title = answer(generators.title(), ENGLISH)
    assert title.startswith("Solar power") and len(title) <= 24


@pytest.mark.parametrize(
    ("text", "words"),
    [(ENGLISH, ["solar", "power", "growing"]), (CHINESE, ["机器", "学习", "医疗"])],
    ids=["English", "Chinese"],
)
def test_keywords_are_the_commonest_words(text, words):
    assert answer(generators.keywords(), text) == words


def test_a_reply_quotes_the_prompt():
    assert "下雨" in answer(generators.reply(), "今天下雨了。")


def test_a_reply_is_clipped():
    text = answer(generators.reply(template=lambda text, previous: text), "x " * 999)
    assert text.startswith("x " * 200) and len(text) <= 500


def test_a_source_replaces_the_prompt():
    async def later(context):
        return "From later."

    assert answer(generators.title(source="Fixed text.")) == "Fixed text"
    assert answer(generators.title(source=later)) == "From later"


def test_extract_finds_an_email_a_date_and_an_amount():
    found = answer(generators.extract(), "请在2026年3月5日前付 $1,200.50 给A.b@Example.org。")
    assert found == {"email": "A.b@Example.org", "date": "2026年3月5日", "amount": "$1,200.50"}


def test_extract_takes_patterns_of_ones_own():
    fields = {"group": re.compile(r"#(\d+)"), "whole": r"\d+", "absent": "zz"}
    assert answer(generators.extract(fields=fields), "#42") == {
        "group": "42",
        "whole": "42",
        "absent": None,
    }


def many(generator):
    return answer(lambda context: [generator(context) for _ in range(2000)])


@pytest.mark.parametrize(
    ("generator", "values"),
    [
        (generators.integer(), set(range(101))),
        (generators.boolean(), {True, False}),
        (generators.pick(["a", "b"]), {"a", "b"}),
    ],
    ids=["integer", "boolean", "pick"],
)
def test_every_possible_value_comes_up(generator, values):
    assert set(many(generator)) == values


def test_floats_spread_from_zero_to_one():
    numbers = many(generators.float())
    assert 0 <= min(numbers) < 0.1 and 0.9 < max(numbers) < 1


def test_an_id_has_a_prefix():
    assert answer(generators.id()).startswith("mock-")
    assert answer(generators.id("x")).startswith("x-")


def test_a_date_is_read_from_the_clock():
    assert answer(generators.date(), clock=lambda: 86_400_000) == "1970-01-02T00:00:00.000Z"


def test_a_sentence_is_in_the_prompts_language():
    english = answer(generators.sentence())
    assert english and english.isascii()
    assert not answer(generators.sentence(), "你好").isascii()


def test_an_image_url_has_a_default_size():
    assert 'width="320" height="180"' in unquote(answer(generators.image_url()))


def test_a_tool_call_has_its_name_and_arguments():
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


def test_a_closing_quote_stays_with_its_sentence():
    assert answer(generators.summary(), text := "他说：“今天下雨。”我们没有出门。") == text


def test_an_apostrophe_does_not_split_a_word():
    assert answer(generators.keywords(), "It’s late, don’t wait.") == ["late", "wait"]
