"""Prompt caching, as each provider counts it."""

import pytest

from vidai_asgi import Rule, responses
from vidai_asgi.core import limits
from vidai_asgi.pipeline import caching

from ..support import payloads, post

LONG = "A long and stable instruction. " * 300  # about 2,300 tokens
MARK = {"cache_control": {"type": "ephemeral"}}


@pytest.fixture
def clock():
    return [1e12]


@pytest.fixture
def mock(client, clock):
    return client(clock=lambda: clock[0])


def block(text, **mark):
    return {"type": "text", "text": text, **mark}


def claude(mock, system=LONG, mark=MARK, model="claude-sonnet-4-5", headers=None, **more):
    """The tokens that were read from the cache, written to it, and neither."""
    fields = {"model": model, "system": [block(system, **mark)], **more}
    usage = post(mock, "anthropic", headers=headers, **fields).json()["usage"]
    return tuple(usage[f"{kind}input_tokens"] for kind in ("cache_read_", "cache_creation_", ""))


def test_a_marked_prefix_is_written_and_then_read(mock):
    (_, written, rest), second = claude(mock), claude(mock)
    assert second == (written, 0, rest)
    assert rest < 20 < 2000 < written
    assert claude(mock, mark={}) == (0, 0, written + rest)


def test_what_comes_after_the_mark_may_change(mock):
    written = claude(mock)[1]
    assert claude(mock, messages=[{"role": "user", "content": "Something else"}])[0] == written > 0


@pytest.mark.parametrize(
    "change",
    [
        {"system": LONG + "!"},
        {"model": "claude-sonnet-4-6"},
        {"headers": {"x-api-key": "another", "anthropic-version": "2023-06-01"}},
        {"headers": {"x-vidai-scope": "another"}},
        {"tools": [{"name": "f", "input_schema": {"type": "object"}}]},
    ],
    ids=str,
)
def test_another_prefix_model_key_or_scope_reads_nothing(mock, change):
    claude(mock)
    read, written, _ = claude(mock, **change)
    assert read == 0 < written


@pytest.mark.parametrize(
    ("model", "tokens", "caches"),
    [
        ("claude-sonnet-4-5", 900, False),
        ("claude-sonnet-4-5", 1100, True),
        ("claude-haiku-4-5", 4000, False),
        ("claude-haiku-4-5", 4200, True),
        ("claude-3-5-haiku-20241022", 2000, False),
        ("claude-opus-5", 600, True),
        ("claude-sonnet-5", 600, False),
        ("claude-sonnet-5-5", 600, True),
    ],
)
def test_each_model_has_its_minimum(mock, model, tokens, caches):
    assert bool(claude(mock, "word" * tokens, model=model)[1]) == caches


def test_a_prefix_lasts_five_minutes_from_its_last_use(mock, clock):
    reads = []
    for seconds in (0, 299, 299, 301):
        clock[0] += 1000 * seconds
        reads.append(claude(mock)[0] > 0)
    assert reads == [False, True, True, False]


def test_a_prefix_can_be_kept_for_an_hour(mock, clock):
    mark = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
    messages = [{"role": "user", "content": [block("More. " * 100, **MARK)]}]
    usage = post(
        mock,
        "anthropic",
        system=[block(LONG, **mark)],
        messages=messages,
        model="claude-sonnet-4-5",
    ).json()["usage"]
    for_long, brief = (usage["cache_creation"][f"ephemeral_{t}_input_tokens"] for t in ("1h", "5m"))
    assert for_long + brief == usage["cache_creation_input_tokens"] > for_long > 0
    clock[0] += 3_000_000
    assert claude(mock, mark=mark, messages=messages)[:2] == (for_long, brief)


@pytest.mark.parametrize(("turns_between", "is_found"), [(1, True), (15, False)])
def test_a_mark_that_moves_on_finds_a_prefix_up_to_twenty_blocks_back(
    mock, turns_between, is_found
):
    first = [{"role": "user", "content": "One"}]
    written = claude(mock, mark={}, messages=first, **MARK)[1]
    turn = [{"role": "assistant", "content": "Two"}, {"role": "user", "content": [block("Three")]}]
    read = claude(mock, mark={}, messages=first + turn * turns_between, **MARK)[0]
    assert (written > 2000, read) == (True, written * is_found)


def test_with_tools_a_turn_reads_just_what_the_last_one_cached(mock):
    tools = [{"name": name, "description": "Be kind.", "input_schema": {}} for name in "abc"]
    first = [{"role": "user", "content": "One"}]
    later = [*first, {"role": "assistant", "content": "Two"}, {"role": "user", "content": LONG}]
    written = claude(mock, mark={}, tools=tools, messages=first, **MARK)[1]
    assert claude(mock, mark={}, tools=tools, messages=later, **MARK)[0] == written > 0


def test_calls_and_their_results_count_in_a_cached_prefix(mock):
    call = {"type": "tool_use", "id": "toolu_1", "name": "read", "input": {"path": "a" * 400}}
    result = {"type": "tool_result", "tool_use_id": "toolu_1", "content": [block("Text. " * 100)]}
    first = [
        {"role": "user", "content": "One"},
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [result]},
    ]
    later = [*first, {"role": "assistant", "content": "Two"}, {"role": "user", "content": LONG}]
    whole = sum(claude(mock, mark={}, messages=first))
    claude(mock, mark={}, messages=first, **MARK)
    assert claude(mock, mark={}, messages=later, **MARK)[0] == pytest.approx(whole, abs=10)


def test_a_marked_document_is_cached(mock):
    source = {"type": "text", "media_type": "text/plain", "data": LONG}
    messages = [
        {"role": "user", "content": [{"type": "document", "source": source, **MARK}, block("Hi")]}
    ]
    assert claude(mock, "Brief", {}, messages=messages)[1] > 2000


def test_a_stream_tells_of_the_cache_at_its_start(mock):
    written = claude(mock)[1]
    reply = post(
        mock, "anthropic", stream=True, model="claude-sonnet-4-5", system=[block(LONG, **MARK)]
    )
    assert payloads(reply)[0]["message"]["usage"]["cache_read_input_tokens"] == written > 0


def test_a_cache_point_is_counted_apart_and_within_the_total(mock):
    system = [{"text": LONG}, {"cachePoint": {"type": "default"}}]
    first, second = (
        post(mock, "bedrock_converse", system=system).json()["usage"] for _ in range(2)
    )
    assert first["cacheDetails"] == [{"inputTokens": second["cacheReadInputTokens"], "ttl": "5m"}]
    counts = [second[f"{kind}Tokens"] for kind in ("input", "output", "cacheReadInput")]
    assert counts[0] < 20 and sum(counts) == second["totalTokens"]


POINT = {"cachePoint": {"type": "default"}}


def test_novas_cache_point_may_share_a_block_with_its_text(mock):
    body = {"messages": [{"role": "user", "content": [{"text": LONG, **POINT}]}]}
    usage = mock.post("/model/amazon.nova-pro-v1:0/invoke", json=body).json()["usage"]
    assert usage["cacheWriteInputTokenCount"] > 2000


@pytest.mark.parametrize(
    ("model", "caches"),
    [("us.amazon.nova-pro-v1:0", True), ("us.meta.llama3-3-70b-instruct-v1:0", False)],
)
def test_on_converse_only_some_makers_cache(mock, model, caches):
    body = {"messages": [{"role": "user", "content": [{"text": LONG}, POINT]}]}
    usage = mock.post(f"/model/{model}/converse", json=body).json()["usage"]
    assert bool(usage.get("cacheWriteInputTokens")) == caches


def test_invoke_model_tells_of_the_cache_in_its_headers(mock):
    reply = post(mock, "bedrock", system=[block(LONG, **MARK)])
    written = reply.json()["usage"]["cache_creation_input_tokens"]
    assert reply.headers["x-amzn-bedrock-cache-write-input-token-count"] == str(written) != "0"


def test_openrouter_counts_a_marked_prefix_within_the_prompt(mock):
    messages = [
        {"role": "system", "content": [block(LONG, **MARK)]},
        {"role": "user", "content": "Hi"},
    ]
    asked = {"model": "anthropic/claude-sonnet-4.5", "messages": messages}
    first, second = (post(mock, "openrouter", **asked).json()["usage"] for _ in range(2))
    assert first["prompt_tokens"] == second["prompt_tokens"]
    written = first["prompt_tokens_details"]["cache_write_tokens"]
    assert written == second["prompt_tokens_details"]["cached_tokens"] > 2000


def test_openrouters_cost_rises_with_a_write_and_falls_with_a_read(mock):
    def cost(**mark):
        messages = [{"role": "user", "content": [block(LONG, **mark)]}]
        reply = post(mock, "openrouter", model="anthropic/claude-sonnet-4.5", messages=messages)
        return reply.json()["usage"]["cost"]

    assert cost(**MARK) > cost() > cost(**MARK)


def gpt(mock, prompt, **more):
    return post(mock, "openai", prompt, **more).json()["usage"]["prompt_tokens_details"][
        "cached_tokens"
    ]


def test_openai_finds_a_repeated_prefix_in_steps_of_128(mock):
    assert gpt(mock, f"{LONG} One") == 0
    assert gpt(mock, f"{LONG} Two {LONG}") == len(LONG) // 4 // 128 * 128


def test_openai_keeps_several_branches_of_one_prefix(mock):
    for ending in "ab":
        gpt(mock, LONG + ending * 4000)
    assert gpt(mock, LONG + "a" * 4000) > 3000


@pytest.mark.parametrize(
    ("first", "second", "more"),
    [
        ("word" * 1000, "word" * 1000, {}),
        (LONG, f"!{LONG}", {}),
        (LONG, LONG, {"model": "gpt-3.5-turbo"}),
    ],
    ids=["short", "another start", "old model"],
)
def test_openai_caches_nothing_otherwise(mock, first, second, more):
    gpt(mock, first, **more)
    assert gpt(mock, second, **more) == 0


@pytest.mark.parametrize(
    ("more", "lasts"), [({}, False), ({"prompt_cache_retention": "24h"}, True)]
)
def test_openais_prefix_lasts_as_long_as_was_asked(mock, clock, more, lasts):
    gpt(mock, LONG, **more)
    clock[0] += 7_200_000
    assert bool(gpt(mock, LONG, **more)) == lasts


def test_another_image_ends_the_repeated_prefix(mock):
    def cached(url):
        picture = {"type": "image_url", "image_url": {"url": url}}
        return gpt(
            mock,
            "",
            messages=[{"role": "user", "content": [picture]}, {"role": "user", "content": LONG}],
        )

    assert [cached(f"https://example.com/{name}") > 0 for name in "aba"] == [False, False, True]


def test_a_stored_conversation_is_a_repeated_prefix(mock):
    first = post(mock, "openai_responses", LONG, model="gpt-5.6").json()
    second = post(
        mock, "openai_responses", model="gpt-5.6", previous_response_id=first["id"]
    ).json()
    written = first["usage"]["input_tokens_details"]["cache_write_tokens"]
    assert second["usage"]["input_tokens_details"]["cached_tokens"] == written > 2000


def test_gemini_finds_a_repeated_prefix(mock):
    first, second = (post(mock, "gemini", LONG * 2).json()["usageMetadata"] for _ in range(2))
    assert "cachedContentTokenCount" not in first
    assert 4096 < second["cachedContentTokenCount"] < second["promptTokenCount"]
    assert second["cacheTokensDetails"][0]["tokenCount"] == second["cachedContentTokenCount"]


def test_one_setting_turns_it_off(client):
    mock = client(prompt_caching=False)
    assert [claude(mock)[:2], gpt(mock, LONG), gpt(mock, LONG)] == [(0, 0), 0, 0]


@pytest.mark.parametrize(
    ("limit", "value"),
    [("CACHED_PREFIXES", 2), ("CACHED_PREFIX_BYTES", 500)],
    ids=["count", "size"],
)
def test_past_its_limit_the_cache_drops_the_oldest_prompt(client, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    mock = client()
    for start in "abc":
        gpt(mock, start + LONG)
    assert [gpt(mock, start + LONG) > 0 for start in "ca"] == [True, False]


def test_past_its_limit_a_prefix_drops_its_oldest_branch(mock, monkeypatch):
    monkeypatch.setattr(limits, "CACHED_BRANCHES", 2)
    for ending in "abc":
        gpt(mock, LONG + ending * 4000)
    assert [gpt(mock, LONG + ending * 4000) > 3000 for ending in "ca"] == [True, False]


def test_only_a_long_prompt_is_looked_up(mock, monkeypatch):
    looked_up = []
    monkeypatch.setattr(caching, "_prompt", lambda _, context: looked_up.append(context.request))
    for prompt in ("Short", LONG):
        gpt(mock, prompt)
    assert [request.messages[0].content for request in looked_up] == [LONG]


def test_a_reset_empties_the_cache(mock):
    written = claude(mock)[1]
    mock.llm.mock.reset()
    assert claude(mock)[1] == written > 0


def test_workers_share_the_cache_in_redis_which_holds_no_text(client, redis_server):
    import redis

    one, other = (client(state=redis_server.url, record_limit=0) for _ in range(2))
    written = claude(one)[1]
    gpt(one, LONG)
    assert (claude(other)[0], gpt(other, LONG) > 0) == (written, True)
    with redis.Redis.from_url(redis_server.url) as server:
        assert (
            server.info("memory")
            and sum(len(server.dump(key)) for key in server.scan_iter()) < 2000
        )


def test_cached_tokens_are_not_charged_twice_to_a_quota(client):
    def left(mark):
        mock = client(tpm=100_000, clock=lambda: 1e12)
        reply = post(mock, "anthropic", system=[block(LONG, **mark)], model="claude-sonnet-4-5")
        return reply.headers["anthropic-ratelimit-tokens-remaining"]

    assert left(MARK) == left({})


def counting(**usage):
    return [Rule(generator=responses.text("Hi", usage=usage))]


def test_a_rule_sets_cached_and_reasoning_tokens_in_each_providers_way(client):
    counts = {"prompt_tokens": 100, "completion_tokens": 50}
    mock = client(
        rules=counting(**counts, cached_tokens=60, cache_write_tokens=10, reasoning_tokens=20)
    )
    chat, gemini = (
        post(mock, "openai").json()["usage"],
        post(mock, "gemini").json()["usageMetadata"],
    )
    assert (chat["prompt_tokens"], chat["prompt_tokens_details"]["cached_tokens"]) == (100, 60)
    assert (chat["completion_tokens"], chat["completion_tokens_details"]["reasoning_tokens"]) == (
        50,
        20,
    )
    assert (gemini["candidatesTokenCount"], gemini["thoughtsTokenCount"]) == (30, 20)
    assert claude(mock) == (60, 10, 30)


@pytest.mark.parametrize("api", ["openai", "groq", "mistral", "gemini_openai"])
def test_a_rule_may_set_only_the_cached_tokens(client, api):
    usage = post(client(rules=counting(cached_tokens=500)), api).json()["usage"]
    assert usage["prompt_tokens"] > usage["prompt_tokens_details"]["cached_tokens"] == 500


@pytest.mark.parametrize("share", ["cached_tokens", "reasoning_tokens"])
def test_a_share_cannot_be_larger_than_its_whole(share):
    with pytest.raises(Exception, match="must be as large"):
        counting(prompt_tokens=1, completion_tokens=1, **{share: 2})
