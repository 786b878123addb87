"""Run with: pytest examples/recorded_agent

The cassette holds the answers of SmolLM2-135M-Instruct, served by llama.cpp. To record your own,
set OPENAI_BASE_URL or OPENAI_API_KEY, put your model in MODEL, and add --vidai-record=all.
"""

from unittest.mock import Mock

import pytest
from weather_agent import answer

from vidai_asgi import Rule

QUESTION = "What is the weather in Lisbon?"

pytestmark = pytest.mark.vidai_cassette("lisbon")


@pytest.fixture
def get_weather():
    return Mock(return_value="sunny, 21 degrees")


def test_it_answers_from_its_tool(get_weather):
    assert "21" in answer(QUESTION, get_weather)
    get_weather.assert_called_once_with("Lisbon")


def test_the_same_recording_serves_a_stream(get_weather):
    assert "21" in answer(QUESTION, get_weather, stream=True)


def test_it_gets_over_a_rate_limit(vidai, get_weather):
    vidai.add(Rule(times=1, fault="rate_limit; retry_after=0.1"))
    assert "21" in answer(QUESTION, get_weather)
    vidai.assert_good_retries()
