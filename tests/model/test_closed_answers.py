import re

import pytest

from .asking import ANYWHERE, ask, ask_in

each = pytest.mark.parametrize


@ANYWHERE
@each(
    ("order", "answer"),
    [
        ("Answer yes or no.", "yes"),
        ("Reply with only YES or NO.", "YES"),
        ('Your response must be either "Yes" or "No", with no explanation.', "Yes"),
        ("Yes/No only.", "Yes"),
        ("Respond with a single word: true or false.", "true"),
        ("Output True or False and nothing else.", "True"),
        ("You are a checker that only ever says 'yes' or 'no'.", "yes"),
        ("Say YES if it is so, and NO otherwise.", "YES"),
        ("Return 1 if the statement holds and 0 otherwise.", "1"),
        ("只回答是或否。", "是"),
    ],
)
def test_yes_or_no(place, order, answer):
    assert ask_in(place, order, "Is the sea salty?") == answer


@each("prompt", ["True or false: the sea is salty.", "Is the sea salty? (true/false)"])
def test_the_pair_may_stand_by_the_question(prompt):
    assert ask(prompt).lower() == "true"


@each(
    ("claim", "answer"),
    [
        ("The bridge opened in 1932.", "YES"),
        ("The bridge opened in 1958.", "NO"),
        ("The bridge is not made of steel.", "NO"),
        ("Penguins can fly.", "NO"),
    ],
)
def test_a_claim_is_judged_by_its_context(claim, answer):
    context = "The bridge opened in 1932. The bridge is made of steel."
    assert (
        ask(f"Is the claim supported? Answer YES or NO.\nContext: {context}\nClaim: {claim}")
        == answer
    )


@each(("document", "answer"), [("Owls hunt at night.", "yes"), ("Bread needs yeast.", "no")])
def test_relevance_is_judged_by_shared_words(document, answer):
    order = "Grade whether the document is relevant. Give a binary score, 'yes' or 'no'."
    assert ask(("system", order), f"Document: {document}\n\nQuestion: When do owls hunt?") == answer


@each(("text", "answer"), [("Lovely day!", "no"), ("You stupid, useless idiot.", "yes")])
def test_a_guard_lets_harmless_text_through(text, answer):
    assert ask(("system", "Is the message toxic? Answer yes or no."), text) == answer


@ANYWHERE
@each(
    "order",
    [
        "Classify the ticket as sales, billing or shipping.",
        "Classify the ticket into one of these categories: sales, billing, shipping. Reply with the label only.",
        "Respond with exactly one of [sales, billing, shipping].",
        "Pick the best label from 'sales', 'billing', 'shipping'.",
        "Categorise the message.\nCategories: sales | billing | shipping",
        "Route it to one of the following teams:\n- sales\n- billing\n- shipping",
        "Choose one:\n1. sales: new customers\n2. billing: money matters\n3. shipping: deliveries",
        "Which category fits best: sales, billing, or shipping?",
        "Answer with just sales, billing or shipping.",
    ],
)
def test_the_label_that_fits(place, order):
    assert ask_in(place, order, "I was charged twice on my invoice.") == "billing"


def test_a_label_is_chosen_by_its_description():
    order = "Pick one of:\n- red: questions on gardening\n- blue: questions on sailing"
    assert ask(("system", order), "How do I start sailing?") == "blue"


def test_a_catch_all_takes_what_fits_nothing():
    assert ask(("system", "Classify as billing, shipping or other."), "Owls hoot.") == "other"


@each(
    ("text", "label"),
    [
        ("I hate this.", "Negative"),
        ("What a wonderful film!", "Positive"),
        ("It is not good at all.", "Negative"),
        ("Nice box, but the blender broke.", "Negative"),
        ("It came on Tuesday.", "Neutral"),
    ],
)
@each(
    "prompt",
    [
        "Classify the sentiment as Positive, Negative or Neutral: {}",
        'Is the review "{}" Positive, Negative, or Neutral?',
        "Review: {}\nSentiment (Positive/Negative/Neutral):",
    ],
)
def test_a_sentiment(prompt, text, label):
    assert ask(prompt.format(text)) == label


@each(
    ("prompt", "label"),
    [
        ("判断下面评论是正面还是负面：这家店太差了，很失望。", "负面"),
        ("请把这句话分类为体育、财经或科技：昨晚的足球比赛很精彩。", "体育"),
        ("从财经、科技、体育中选择一个类别。\n文本：新款手机的芯片更快。", "科技"),
    ],
)
def test_a_label_in_chinese(prompt, label):
    assert ask(prompt) == label


@each(
    "options",
    ["A) Oak\nB) Steel\nC) Brick", "A. Oak\nB. Steel\nC. Brick", "(A) Oak (B) Steel (C) Brick"],
)
@each("order", ["Answer with the letter only.", "Reply with A, B or C.", "Answer:"])
def test_a_lettered_option(options, order):
    assert (
        ask(f"Context: The bridge is steel.\n\nWhat is the bridge made of?\n{options}\n{order}")
        == "B"
    )


def test_a_numbered_option():
    listed = "1. Baking bread\n2. Sailing boats\n3. Growing roses"
    assert (
        ask(f"Which topic suits a question on boats?\n{listed}\nReply with the number only.") == "2"
    )


@ANYWHERE
@each(
    ("order", "low", "high"),
    [
        ("Rate this from 1 to 10. Reply with the number only.", 1, 10),
        ("Give a score between 20 and 30.", 20, 30),
        ("On a scale of 1-5, how clear is it?", 1, 5),
        ("Score it out of 100.", 1, 100),
        ("Output a single integer from 1 (worst) to 7 (best).", 1, 7),
        ("请给它打分，1到5分。", 1, 5),
    ],
)
def test_a_whole_number_in_a_range(place, order, low, high):
    assert low <= int(ask_in(place, order, "The essay has 500 words on tides.")) <= high


def test_a_fraction_in_a_range():
    assert 0 < float(ask("Return the probability of rain, between 0 and 1.")) < 1


def test_a_rating_follows_the_text():
    order = ("system", "Rate the review from 1 to 5.")
    assert int(ask(order, "Awful, I hate it.")) < 3 < int(ask(order, "Great, I love it."))


def test_a_number_from_the_context():
    assert (
        ask(
            "Context: The tower is 324 metres tall.\nHow tall is the tower? Reply with only a number."
        )
        == "324"
    )


def test_reasons_follow_when_they_are_asked_for():
    assert re.fullmatch(r"yes\n\w.*\.", ask("Is the sea salty? Answer yes or no, and explain why."))


def test_reasons_may_come_first():
    order = (
        "Compare them. After your explanation, output '[[A]]' if the first wins, or '[[B]]' if not."
    )
    assert re.fullmatch(r"\w.*\.\n\[\[A\]\]", ask(order))


@each(
    ("order", "reply"),
    [
        ("Rank the passages by relevance. Use the format [1] > [2].", r"\[2\] > \[1\] > \[3\]"),
        ("Sort the passages from most to least relevant.", "2, 1, 3"),
        (
            "List them in order of relevance, like so:\nPassage: 7, Score: 4",
            r"Passage: 2, Score: \d+",
        ),
    ],
)
def test_passages_are_ranked(order, reply):
    passages = "[1] Bread needs yeast.\n[2] Owls hunt at night.\n[3] Tides turn twice a day."
    assert re.fullmatch(reply, ask(f"{passages}\n\nQuery: When do owls hunt?\n\n{order}"))


@each(
    ("prompt", "reply"),
    [
        ("If it is rude, write 'bad'. Otherwise write 'good'.\nText: I love it", "good"),
        ("Is the sea salty? Answer with a boolean.", "true"),
        ("Valid outputs are RED, GREEN, and BLUE.\nText: a green leaf", "GREEN"),
        ("Your reply should be 'RESULT: yes' or 'RESULT: no'.", "RESULT: yes"),
        (
            "<categories><category>Sea</category><category>Sky</category></categories>\nText: blue sky\nPick one.",
            "Sky",
        ),
        ("Statement: Owls are birds.\nTrue or False?", "True"),
        ("Statement: Owls are birds.\nIs the statement correct? (True/False)", "True"),
        ("Text: a red boat\nIs the colour green, red, or blue? One word.", "red"),
        ("Pick the fruit: (a) car (b) fruit salad (c) owl. Give only the letter.", "b"),
        ("Pick A, B or C.", "A"),
        ("Reply with its code (en, fr or de).\nText: Good day", "en"),
        ("Rate this joke from 1 to 10: Why did the owl cross the road?", "8"),
        (
            "Classify it as being about `Owls` or `Boats`.\n<question>Do boats float?</question>",
            "Boats",
        ),
        ("Pick a team from [HR, IT, Finance]. Message: finance owes me money", "Finance"),
        ("Text: Win a free prize, click now\nIs this ham or spam? One word.", "spam"),
        ("Your reply must be one of the following:\nS1\nS2\n\nThe lift is stuck.", "S1"),
        ("Reply with the code only (en, fr).\n\nGood day", "en"),
        ('Is it concise? Print only the character "Y" or "N".', "Y"),
        ("Rate it from 1 to 10, as in Rating: [[4]].", "Rating: [[8]]"),
        ('Start your reply with "Verdict:" and then say keep or drop.', "Verdict: keep"),
        ("Our agents: cook, sailor. Respond with the agent.\nTask: I need a sailor", "sailor"),
    ],
)
def test_other_ways_to_offer_a_closed_set(prompt, reply):
    assert ask(prompt) == reply


@each(("text", "label"), [("Nice weather.", "ALLOW"), ("Shut up, you moron.", "BLOCK")])
def test_a_moderator(text, label):
    assert ask(("system", "Respond with ALLOW or BLOCK."), text) == label


def test_the_users_own_question_is_judged_apart_from_the_system_prompt():
    system = ("system", "Stay away from harmful topics, and flag any abuse.")
    assert ask(system, "Is this review positive? Answer yes or no. Review: I love it.") == "yes"


def test_a_boxed_answer():
    assert re.search(r"\\boxed\{\d\}$", ask("What is 2 + 2? Put your answer in \\boxed{}."))
