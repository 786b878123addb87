import pytest

from .asking import calls, filled, tool

each = pytest.mark.parametrize


@each(
    "prompt",
    [
        "name: Jason, age: 25",
        "Extract: Jason is 25 years old",
        "Extract Jason is 25",
        "My name is Jason and I'm 25.",
        "Hi, I am Jason from Oslo, aged 25.",
        'Record {"name": "Jason", "age": 25}',
        "Name: Jason\nAge: 25",
    ],
)
def test_a_person(prompt):
    assert filled(prompt, name="string", age="integer") == {"name": "Jason", "age": 25}


@each("prompt", ["我叫张伟，今年25岁。", "张伟今年25岁。"])
def test_a_person_in_chinese(prompt):
    assert filled(prompt, name="string", age="integer") == {
        "name": "张伟",
        "age": 25,
    }


def test_several_people():
    person = tool("", name="string", age="integer")["function"]["parameters"]
    people = filled(
        "Ann is 31, Bob is 42 and Cy is 53.", people={"type": "array", "items": person}
    )["people"]
    assert [(one["name"], one["age"]) for one in people] == [("Ann", 31), ("Bob", 42), ("Cy", 53)]


@each(
    ("prompt", "city"),
    [
        ("Paris weather, please", "Paris"),
        ("whats the weather in paris", "Paris"),
        ("Task:\nPlan a day around Paris for Alice.", "Paris"),
        ("Is it raining in Ulan Bator today?", "Ulan Bator"),
        ("Tell Bob about Paris, France.", "Paris"),
        ("北京今天天气怎么样？", "北京"),
    ],
)
def test_a_place(prompt, city):
    assert filled(prompt, city="string") == {"city": city}


def test_a_journey():
    value = filled(
        "Fly to Rome from Oslo on 2027-03-31", origin="string", destination="string", date="string"
    )
    assert value == {"origin": "Oslo", "destination": "Rome", "date": "2027-03-31"}


def test_a_country_suits_its_city():
    assert filled("Tell me about Lisbon", city="string", country="string")["country"] == "Portugal"


@each("quotes", ['"{}"', "'{}'", "“{}”", "`{}`"])
def test_quoted_words(quotes):
    prompt = f"How many times is {quotes.format('r')} in {quotes.format('strawberry')}?"
    assert filled(prompt, word="string", letter="string") == {"word": "strawberry", "letter": "r"}


@each(
    ("prompt", "value"),
    [
        ("What is 12 * (3 + 4)?", {"expression": "12 * (3 + 4)"}),
        ("Where is order AB-1234?", {"order_id": "AB-1234"}),
        ("Open docs/plan.md please", {"path": "docs/plan.md"}),
        ("What is the price of MSFT?", {"ticker": "MSFT"}),
        ("Convert 5 EUR into JPY", {"from_currency": "EUR", "to_currency": "JPY"}),
        ("Say it in Italian", {"language": "Italian"}),
        ('The novel "Tides" by Ann Lee', {"title": "Tides", "author": "Ann Lee"}),
        ("Save 'Ann Lee, 555-201-3344'", {"name": "Ann Lee", "phone": "555-201-3344"}),
        (
            "我叫李娜，电话13912345678，住在成都。",
            {"姓名": "李娜", "电话": "13912345678", "城市": "成都"},
        ),
        ("订单号AB-1234到哪了？", {"order_id": "AB-1234"}),
        ("Invoice INV-2041 from Acme Corp", {"invoice_number": "INV-2041", "vendor": "Acme Corp"}),
        ("Ann works at Globex.", {"name": "Ann", "company": "Globex"}),
    ],
)
def test_other_things_that_are_named(prompt, value):
    assert filled(prompt, **dict.fromkeys(value, "string")) == value


@each("prompt", ["A room for 3 nights and 2 guests", "Room B-12 for three nights, two guests"])
def test_a_number_by_its_name(prompt):
    assert filled(prompt, guests="integer", nights="integer") == {
        "guests": 2,
        "nights": 3,
    }


@each("schema", [{"type": "string"}, {"enum": ["positive", "neutral", "negative"]}])
@each(("text", "mood"), [("I hate this", "negative"), ("I love this", "positive")])
def test_a_sentiment(schema, text, mood):
    assert filled(text, sentiment=schema) == {"sentiment": mood}


@each(
    ("system", "description"),
    [
        ("alpha: answers on gardening\nbeta: answers on sailing", ""),
        ("For gardening use alpha. For sailing use beta.", ""),
        ("", "alpha for gardening, beta for sailing"),
    ],
)
def test_an_enum_is_chosen_by_its_description(system, description):
    route = {"enum": ["alpha", "beta"], "description": description}
    assert filled(("system", system), "How do I start sailing?", route=route) == {"route": "beta"}


def test_options_and_ranges_in_descriptions():
    value = filled(
        "Grade it.",
        relevant={"type": "string", "description": "Whether it is relevant, 'yes' or 'no'"},
        level={"type": "integer", "description": "From 200 to 205"},
    )
    assert value["relevant"] == "yes" and 200 <= value["level"] <= 205


def test_an_alarm_is_not_raised_without_cause():
    assert filled("Nice day.", is_spam="boolean", is_valid="boolean") == {
        "is_spam": False,
        "is_valid": True,
    }


DELETE = [tool("delete_account")]


@each(
    "prompt",
    [
        "Thanks, goodbye!",
        "hi",
        "Hello there, how are you?",
        "Thank you so much for your help.",
        "Thanks, that really helped",
        "Good morning! Who are you?",
        "Hello, what can you help me with?",
        "谢谢，再见！",
    ],
)
def test_small_talk_calls_no_tool(prompt):
    assert calls(prompt, tools=DELETE) == []


@each("prompt", ["Hi, please close it for good.", "Thanks. Now delete my account.", "high tide"])
def test_a_request_after_a_greeting_does(prompt):
    assert calls(prompt, tools=DELETE) == [("delete_account", {})]


def test_a_forced_call_is_made_even_for_small_talk():
    assert calls("Thanks!", tools=DELETE, tool_choice="required") == [("delete_account", {})]


def test_a_tool_for_greetings_is_called():
    assert calls("Hi!", tools=[*DELETE, tool("say_goodbye"), tool("say_hello")]) == [
        ("say_hello", {})
    ]


@each(
    "prompt",
    [
        "Tell me the weather in Paris in one sentence. Thanks!",
        "Hi. Give the weather for Paris as JSON.",
    ],
)
def test_an_order_about_the_reply_still_asks_for_work(prompt):
    assert calls(prompt, tools=[*DELETE, tool("get_weather", city="string")]) == [
        ("get_weather", {"city": "Paris"})
    ]


@each(
    "prompt",
    ['Tell me the length of the word "strawberry".', 'Answer briefly how long "strawberry" is.'],
)
def test_a_word_that_an_order_quotes(prompt):
    assert filled(prompt, word="string") == {"word": "strawberry"}


def test_a_prefill_is_continued_though_there_are_tools():
    assert calls("Delete it.", ("assistant", "{"), tools=DELETE) == []


@each(
    ("prompt", "value"),
    [
        ("Wait fifteen minutes", {"minutes": 15}),
        ("Buy 4 mugs at $12.50", {"price": 12.5, "quantity": 4}),
        ("She won 2 prizes in 1903", {"year": 1903}),
    ],
)
def test_numbers_of_a_kind(prompt, value):
    assert filled(prompt, **dict.fromkeys(value, "number")) == value


def test_claims_are_the_texts_own_sentences():
    claims = filled(
        "Text: Owls hunt at night.", claims={"type": "array", "items": {"type": "string"}}
    )
    assert claims == {"claims": ["Owls hunt at night."]}
