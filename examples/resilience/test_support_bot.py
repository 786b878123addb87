"""Run with: pytest examples/resilience"""

import pytest
from support_bot import APOLOGY, answer

from vidai_asgi import Rule, faults

REPLY = "Your order ships on Monday."


def test_it_passes_the_question_on(vidai):
    vidai.add(Rule(generator=REPLY))
    assert answer("Where is my order?") == REPLY
    assert vidai.records[0].request.prompt == "Where is my order?"


def test_it_waits_out_a_rate_limit(vidai):
    vidai.add(Rule(times=2, fault=faults.rate_limit(retry_after=0.1)), Rule(generator=REPLY))
    assert answer("Where is my order?") == REPLY
    vidai.assert_good_retries()


@pytest.mark.vidai_faults
def test_it_never_gives_half_an_answer(vidai):
    vidai.add(Rule(generator=REPLY))
    assert answer("Where is my order?", retries=0) in (REPLY, APOLOGY)
