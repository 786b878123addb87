"""LiteLLM works out costs from usage, so a cached prompt has to cost less."""

import litellm
import pytest

HANDBOOK = "Be kind, and be brief. " * 1000


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("anthropic/claude-sonnet-4-5", ""),
        ("openai/gpt-4o", "/v1"),
        ("gemini/gemini-2.5-flash", "/v1beta"),
        ("bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", ""),
    ],
)
def test_the_second_call_costs_less(vidai, model, path):
    # For Gemini, LiteLLM would take a mark as an order to make an explicit cache.
    mark = {"cache_control": {"type": "ephemeral"}} if "claude" in model else {}
    messages = [
        {"role": "system", "content": [{"type": "text", "text": HANDBOOK, **mark}]},
        {"role": "user", "content": "Hello"},
    ]
    asked = {"model": model, "messages": messages, "api_base": vidai.url + path, "api_key": "k"}
    first, second = (litellm.completion_cost(litellm.completion(**asked)) for _ in range(2))
    assert 0 < second < first * 0.6


@pytest.mark.parametrize("path", ["", "/v1beta"])
def test_a_mark_on_gemini_makes_one_cache_and_uses_it(vidai, path):
    marked = {"type": "text", "text": HANDBOOK + path, "cache_control": {"type": "ephemeral"}}
    messages = [{"role": "system", "content": [marked]}, {"role": "user", "content": "Hello"}]
    asked = {"messages": messages, "api_base": vidai.url + path, "api_key": "k"}
    for _ in range(2):
        usage = litellm.completion(model="gemini/gemini-2.5-flash", **asked).usage
        assert usage.prompt_tokens_details.cached_tokens > 5000
    made = [one for one in vidai.records if one.method == "POST" and "cachedContents" in one.path]
    assert len(made) == 1 and not any(one.warnings for one in vidai.records)
