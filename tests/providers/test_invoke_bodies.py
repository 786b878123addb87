"""Llama, Mistral, Command, Jurassic, gpt-oss and Claude 2 on InvokeModel, through boto3."""

import json
from urllib.parse import unquote

import pytest
from botocore.exceptions import ClientError, EventStreamError

from vidai_asgi import MockServer, Rule, responses
from vidai_asgi.cassettes.files import read_cassette

from ..sdks import bedrock_client
from ..support import dig

LLAMA = "us.meta.llama3-3-70b-instruct-v1:0"
MIXTRAL = "mistral.mixtral-8x7b-instruct-v0:1"
LARGE_2402 = "mistral.mistral-large-2402-v1:0"
LARGE_2407 = "mistral.mistral-large-2407-v1:0"
COMMAND = "cohere.command-text-v14"
JURASSIC = "ai21.j2-mid-v1"
GPT_OSS = "openai.gpt-oss-20b-1:0"
CLAUDE_2 = "anthropic.claude-v2:1"
ARN = "arn:aws:bedrock:us-east-1:123456789012:provisioned-model/abc123"
METRICS = "amazon-bedrock-invocationMetrics"

JOKE = 'A "gummy"\n海 bear.'
CALL = {"name": "weather", "arguments": {"city": "海"}}
COUNTS = {"prompt_tokens": 70, "completion_tokens": 9}
RULES = [
    Rule(prompt="hello", system="pirate", generator="Arr"),
    Rule(prompt="joke", generator=responses.text(JOKE, usage=COUNTS)),
    Rule(prompt="call", generator=responses.tool_calls([CALL])),
    Rule(prompt="think", generator=responses.text("Yes.", reasoning="Think hard")),
    Rule(prompt="nothing", generator=""),
]


def prompting(prompt="joke", **fields):
    return {"prompt": prompt, **fields}


def chatting(prompt="joke", **fields):
    return {"messages": [{"role": "user", "content": prompt}], **fields}


def commanding(prompt="joke", **fields):
    return prompting(prompt, stream=True, **fields)


def sampling(prompt="joke", limit=99, **fields):
    return prompting(f"\n\nHuman: {prompt}\n\nAssistant:", max_tokens_to_sample=limit, **fields)


# A model and its body; where a whole reply has its text, and where an event does
STREAMING = [
    (CLAUDE_2, sampling, "completion", "completion"),
    (LLAMA, prompting, "generation", "generation"),
    (MIXTRAL, prompting, "outputs.0.text", "outputs.0.text"),
    (LARGE_2402, prompting, "outputs.0.text", "outputs.0.text"),
    (LARGE_2402, chatting, "choices.0.message.content", "choices.0.message.content"),
    (LARGE_2407, chatting, "choices.0.message.content", "choices.0.message.content"),
    (LARGE_2407, prompting, "choices.0.message.content", "choices.0.message.content"),
    (COMMAND, commanding, "generations.0.text", "text"),
    (GPT_OSS, chatting, "choices.0.message.content", "choices.0.delta.content"),
]
ALL = [*STREAMING, (JURASSIC, prompting, "completions.0.data.text", None)]
FIELDS = ("model", "asking", "in_whole", "in_event")


class Invoker:
    def __init__(self, server):
        self.server, self.sdk, self.headers = server, bedrock_client(server.url), {}
        self.sdk.meta.events.register("before-send", self._add_headers)

    def _add_headers(self, request, **_):
        request.headers.update(self.headers)

    def invoke(self, model, body, headers=None):
        self.headers = headers or {}
        return self.sdk.invoke_model(modelId=model, body=json.dumps(body))

    def whole(self, model, body, headers=None):
        return json.load(self.invoke(model, body, headers)["body"])

    def events(self, model, body, headers=None):
        self.headers = headers or {}
        sent = self.sdk.invoke_model_with_response_stream(modelId=model, body=json.dumps(body))
        return [json.loads(event["chunk"]["bytes"]) for event in sent["body"]]

    def read(self, model, body):
        """The request, as rules see it."""
        self.whole(model, body)
        return self.server.mock.records[-1].request


@pytest.fixture(scope="module")
def bedrock():
    with MockServer({"rules": RULES, "record_bodies": True}, port=0) as server:
        yield Invoker(server)


def joined(events, path):
    return "".join(dig(event, path) or "" for event in events)


@pytest.mark.parametrize(FIELDS, ALL)
def test_a_rule_answers(bedrock, model, asking, in_whole, in_event):
    assert dig(bedrock.whole(model, asking()), in_whole) == JOKE


@pytest.mark.parametrize(FIELDS, STREAMING)
def test_text_streams(bedrock, model, asking, in_whole, in_event):
    assert joined(bedrock.events(model, asking()), in_event) == JOKE


@pytest.mark.parametrize(FIELDS, STREAMING)
def test_only_the_last_event_has_the_counts(bedrock, model, asking, in_whole, in_event):
    *others, last = (event.get(METRICS) for event in bedrock.events(model, asking()))
    assert set(others) == {None}
    assert (last["inputTokenCount"], last["outputTokenCount"]) == (70, 9)


@pytest.mark.parametrize(FIELDS, STREAMING)
def test_a_stream_error_reaches_the_sdk(bedrock, model, asking, in_whole, in_event):
    with pytest.raises(EventStreamError, match="modelStreamErrorException"):
        bedrock.events(model, asking(), {"x-vidai-fault": "stream_error"})


@pytest.mark.parametrize(
    ("model", "body", "key"),
    [
        ("meta.llama2-13b-chat-v1", prompting(), "generation"),
        (f"arn:aws:bedrock:us-east-1:1:inference-profile/{LLAMA}", prompting(), "generation"),
        ("mistral.mistral-7b-instruct-v0:2", prompting(), "outputs"),
        ("mistral.mistral-small-2402-v1:0", chatting(), "choices"),
        ("us.mistral.pixtral-large-2502-v1:0", chatting(), "choices"),
        ("cohere.command-light-text-v14", prompting(), "generations"),
        (ARN, prompting(max_gen_len=99), "generation"),
        (ARN, sampling(), "completion"),
        (CLAUDE_2, chatting(max_tokens=99), "content"),
        (ARN, prompting(p=0.5), "generations"),
        (ARN, prompting(maxTokens=99), "completions"),
        (ARN, prompting(), "outputs"),
    ],
)
def test_the_name_or_else_the_body_shows_the_family(bedrock, model, body, key):
    assert key in bedrock.whole(model, body)


@pytest.mark.parametrize(
    ("model", "body", "path", "reason"),
    [
        (LLAMA, prompting("Why?"), "stop_reason", "stop"),
        (LLAMA, prompting("Why?", max_gen_len=2), "stop_reason", "length"),
        (MIXTRAL, prompting("Why?", max_tokens=2), "outputs.0.stop_reason", "length"),
        (LARGE_2402, chatting("Why?", max_tokens=2), "choices.0.stop_reason", "length"),
        (LARGE_2407, chatting("Why?", max_tokens=2), "choices.0.finish_reason", "length"),
        (COMMAND, prompting("Why?"), "generations.0.finish_reason", "COMPLETE"),
        (COMMAND, prompting("Why?", max_tokens=2), "generations.0.finish_reason", "MAX_TOKENS"),
        (JURASSIC, prompting("Why?"), "completions.0.finishReason.reason", "endoftext"),
        (JURASSIC, prompting("Why?", maxTokens=2), "completions.0.finishReason.reason", "length"),
    ],
)
def test_the_default_model_says_why_it_stopped(bedrock, model, body, path, reason):
    assert dig(bedrock.whole(model, body), path) == reason


@pytest.mark.parametrize(
    ("model", "asking", "path", "reason"),
    [
        (LLAMA, prompting, "stop_reason", "stop"),
        (MIXTRAL, prompting, "outputs.0.stop_reason", "stop"),
        (LARGE_2407, chatting, "choices.0.stop_reason", "stop"),
        (COMMAND, commanding, "finish_reason", "COMPLETE"),
        (GPT_OSS, chatting, "choices.0.finish_reason", "stop"),
    ],
)
def test_only_the_last_event_says_why_it_stopped(bedrock, model, asking, path, reason):
    *others, last = (dig(event, path) for event in bedrock.events(model, asking()))
    assert (set(others), last) == ({None}, reason)


@pytest.mark.parametrize(
    ("model", "key"), [(MIXTRAL, "stop"), (COMMAND, "stop_sequences"), (JURASSIC, "stopSequences")]
)
def test_stop_sequences_are_read(bedrock, model, key):
    assert bedrock.read(model, prompting(**{key: ["|"]})).stop == ("|",)


def llama_3(role, text):
    return f"<|start_header_id|>{role}<|end_header_id|>\n\n{text}<|eot_id|>"


def llama_4(role, text):
    return f"<|header_start|>{role}<|header_end|>\n\n{text}<|eot|>"


TALK = [("system", "A pirate"), ("user", "a"), ("assistant", "b"), ("user", "hello")]
TEMPLATED = [
    "\n<|begin_of_text|>"
    + "\n".join(llama_3(*turn) for turn in TALK)
    + "<|start_header_id|>assistant<|end_header_id|>\n\n",
    "<|begin_of_text|>"
    + "".join(llama_4(*turn) for turn in TALK)
    + "<|header_start|>assistant<|header_end|>",
    "<s>[INST] <<SYS>>\nA pirate\n<</SYS>>\n\na [/INST] b </s><s>[INST] hello [/INST]",
    "<<SYS>> A pirate <</SYS>>\n[INST] a [/INST]\nb\n[INST] hello [/INST]",
    "<s>[SYSTEM_PROMPT]A pirate[/SYSTEM_PROMPT][INST]a[/INST]b</s>[INST]hello[/INST]",
    "<s>A pirate\n[INST] a [/INST] b</s> [INST] hello [/INST]",
]


@pytest.mark.parametrize(
    ("prompt", "turns"),
    [
        *((prompt, TALK) for prompt in TEMPLATED),
        (" Plain\n", [("user", " Plain\n")]),
        ("<|begin_of_text|>Once", [("user", "Once")]),
        ("What is [INST] in <s>this</s>?", [("user", "What is [INST] in <s>this</s>?")]),
        (llama_3("user", "[INST] a [/INST]"), [("user", "[INST] a [/INST]")]),
        (llama_3("user", "a") + llama_3("ipython", "7"), [("user", "a"), ("tool", "7")]),
        ("<s>[INST] Unclosed", [("user", "Unclosed")]),
        ("[INST] a [/INST] It is", [("user", "a"), ("assistant", "It is")]),
        ("[INST][/INST]", [("user", "")]),
    ],
)
def test_a_prompt_is_read_into_messages(bedrock, prompt, turns):
    messages = bedrock.read(LLAMA, prompting(prompt)).messages
    assert [(message.role, message.content) for message in messages] == turns


@pytest.mark.parametrize(("model", "path"), [(LLAMA, "generation"), (MIXTRAL, "outputs.0.text")])
def test_a_rule_matches_within_a_template(bedrock, model, path):
    assert dig(bedrock.whole(model, prompting(TEMPLATED[2])), path) == "Arr"


@pytest.mark.parametrize(
    ("prompt", "turns"),
    [
        ("A pirate\n\nHuman: a\n\nAssistant: b\n\nHuman: hello\n\nAssistant:", TALK),
        ("Human: Is a Human: one? Assistant:", [("user", "Is a Human: one?")]),
        ("Plain", [("user", "Plain")]),
    ],
)
def test_claudes_prompt_is_read_into_messages(bedrock, prompt, turns):
    messages = bedrock.read(CLAUDE_2, prompting(prompt, max_tokens_to_sample=9)).messages
    assert [(message.role, message.content) for message in messages] == turns


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        (sampling(), ("stop_sequence", "\n\nHuman:")),
        (sampling("Why?", stop_sequences=[" "]), ("stop_sequence", " ")),
        (sampling("Why?", limit=2), ("max_tokens", None)),
    ],
)
def test_claude_names_what_it_stopped_at(bedrock, body, ending):
    for reply in bedrock.whole(CLAUDE_2, body), bedrock.events(CLAUDE_2, body)[-1]:
        assert (reply["stop_reason"], reply["stop"]) == ending


def test_a_recording_keeps_claudes_stop_sequence(replaying):
    body = sampling("Why?", stop_sequences=[" "])
    mock = replaying(lambda real: real.events(CLAUDE_2, body))
    assert mock.whole(CLAUDE_2, body)["stop"] == " "


def test_no_turn_of_a_long_prompt_is_lost(bedrock):
    assert bedrock.read(LLAMA, prompting(llama_3("user", "a") * 2000)).turn == 2000


@pytest.mark.usefixtures("unmeasured")
def test_a_prompt_of_too_many_turns_is_over_its_budget(bedrock):
    with pytest.raises(ClientError, match="ran out on the turns of its prompt"):
        bedrock.whole(MIXTRAL, prompting("[/INST]" * 450_000))


def test_llamas_images_go_with_the_last_question(bedrock):
    prompt = llama_3("user", "a") + llama_3("user", "<|image|>b") + llama_3("assistant", "c")
    messages = bedrock.read(LLAMA, prompting(prompt, images=["AAAA"])).messages
    assert [(m.content, m.attachments) for m in messages] == [("a", 0), ("b", 1), ("c", 0)]


@pytest.mark.parametrize("prompt", ["joke", "nothing"])
def test_llama_counts_the_prompt_in_its_first_event_alone(bedrock, prompt):
    events = bedrock.events(LLAMA, prompting(prompt))
    first, *others = (event["prompt_token_count"] for event in events)
    assert first == events[-1][METRICS]["inputTokenCount"] and not any(others)


def test_llama_counts_its_output_as_it_goes(bedrock):
    counts = [event["generation_token_count"] for event in bedrock.events(LLAMA, prompting())]
    assert counts == sorted(counts) and 0 < counts[0] < counts[-1] == 9


@pytest.mark.parametrize("model", [LARGE_2402, LARGE_2407, GPT_OSS])
def test_a_tool_loop_ends(bedrock, model):
    tool = {"type": "function", "function": {"name": "time", "parameters": {"type": "object"}}}
    body = chatting("When?", tools=[tool])
    said = dig(bedrock.whole(model, body), "choices.0.message")
    result = {"role": "tool", "tool_call_id": said["tool_calls"][0]["id"], "content": "Noon"}
    body["messages"] += said, result
    assert "tool_calls" not in dig(bedrock.whole(model, body), "choices.0.message")


def test_mistral_streams_a_call_whole(bedrock):
    [event] = bedrock.events(LARGE_2407, chatting("call"))
    called = dig(event, "choices.0.message.tool_calls.0.function")
    assert called | {"arguments": json.loads(called["arguments"])} == CALL


def test_a_body_with_no_tools_has_no_form_for_a_call(bedrock):
    with pytest.raises(ClientError, match="this API has no tools"):
        bedrock.whole(LLAMA, prompting("call"))


def test_gpt_oss_reasons_in_tags_before_its_text(bedrock):
    content = dig(bedrock.whole(GPT_OSS, chatting("think")), "choices.0.message.content")
    assert content == "<reasoning>Think hard</reasoning>Yes."


def test_gpt_oss_streams_each_piece_of_reasoning_in_tags(bedrock):
    content = joined(bedrock.events(GPT_OSS, chatting("think")), "choices.0.delta.content")
    assert content == "<reasoning>Think</reasoning><reasoning> hard</reasoning>Yes."


def test_only_the_path_asks_for_a_stream(bedrock):
    assert "choices" in bedrock.whole(LARGE_2407, chatting(stream=True))


def test_command_streams_one_whole_reply_unless_its_body_asks(bedrock):
    [event] = bedrock.events(COMMAND, prompting())
    assert dig(event, "generations.0.text") == JOKE


def test_command_gives_each_generation_an_id(bedrock):
    made = bedrock.whole(COMMAND, prompting(num_generations=3))["generations"]
    assert len({generation["id"] for generation in made}) == 3


@pytest.mark.parametrize(("count", "indexes"), [(1, {None}), (2, {0, 1})])
def test_command_numbers_its_events_only_for_several_generations(bedrock, count, indexes):
    events = bedrock.events(COMMAND, commanding(num_generations=count))
    assert {event.get("index") for event in events} == indexes


def test_command_calls_a_filtered_reply_toxic(bedrock):
    reply = bedrock.whole(COMMAND, prompting(), {"x-vidai-fault": "content_filter"})
    assert dig(reply, "generations.0.finish_reason") == "ERROR_TOXIC"


def test_jurassics_tokens_cover_their_text(bedrock):
    tokens = dig(bedrock.whole(JURASSIC, prompting()), "completions.0.data.tokens")
    ranges = [token["textRange"] for token in tokens]
    assert "".join(JOKE[at["start"] : at["end"]] for at in ranges) == JOKE


def test_jurassic_does_not_stream(bedrock):
    with pytest.raises(ClientError, match=r"ValidationException.*does not stream"):
        bedrock.events(JURASSIC, prompting())


@pytest.mark.parametrize(
    ("model", "body", "named"),
    [
        (LLAMA, chatting(), r"required key \[prompt\]"),
        (LLAMA, {"inputText": "a"}, r"required key \[prompt\]"),
        (LLAMA, prompting(max_tokens=9), r"extraneous key \[max_tokens\]"),
        (LLAMA, prompting(max_gen_len=0), "max_gen_len"),
        (LLAMA, prompting(7), "prompt"),
        (LLAMA, sampling(), r"extraneous key \[max_tokens_to_sample\]"),
        ("anthropic.claude-3-haiku-20240307-v1:0", sampling(), r"required key \[messages\]"),
        (LLAMA, [], "request body"),
        (MIXTRAL, chatting(), r"required key \[prompt\]"),
        (MIXTRAL, prompting(max_gen_len=9), r"extraneous key \[max_gen_len\]"),
        (LARGE_2407, {}, r"required key \[messages\]"),
        (LARGE_2407, chatting(anthropic_version="v"), r"extraneous key \[anthropic_version\]"),
        (LARGE_2402, {"messages": [], "inferenceConfig": {}}, r"key \[inferenceConfig\]"),
        (COMMAND, {"texts": ["a"]}, r"required key \[prompt\]"),
        (COMMAND, prompting(num_generations=6), "num_generations"),
        (JURASSIC, prompting(max_tokens=9), r"extraneous key \[max_tokens\]"),
        (GPT_OSS, prompting(), r"required key \[messages\]"),
        ("anthropic.claude-v9", prompting(), r"required key \[messages\]"),
        ("anthropic.claude-v9", chatting(maxTokens=9), r"extraneous key \[maxTokens\]"),
    ],
)
def test_a_wrong_body_is_refused_by_key(bedrock, model, body, named):
    with pytest.raises(ClientError, match=f"ValidationException.*{named}"):
        bedrock.invoke(model, body)


@pytest.fixture
def replaying(serve, tmp_path):
    """`replaying(ask)`: a mock with nothing but a recording of what `ask` asks another."""

    def make(ask):
        config = {"record_to": tmp_path, "upstreams": {"bedrock": serve(rules=RULES).url}}
        with MockServer(config, port=0) as recorder:
            ask(Invoker(recorder))
        return Invoker(serve(cassettes=tmp_path, strict=True))

    return make


@pytest.mark.parametrize(FIELDS, STREAMING)
def test_a_recorded_stream_is_replayed_whole(replaying, model, asking, in_whole, in_event):
    reply = replaying(lambda real: real.events(model, asking())).invoke(model, asking())
    assert dig(json.load(reply["body"]), in_whole) == JOKE
    assert reply["ResponseMetadata"]["HTTPHeaders"]["x-amzn-bedrock-input-token-count"] == "70"


@pytest.mark.parametrize(FIELDS, ALL)
def test_a_recording_answers_another_api(replaying, model, asking, in_whole, in_event):
    mock = replaying(lambda real: real.whole(model, asking()))
    asked = [{"role": "user", "content": [{"text": "joke"}]}]
    reply = mock.sdk.converse(modelId=model, messages=asked)
    assert dig(reply, "output.message.content") == [{"text": JOKE}]
    assert "x-vidai-warning" not in reply["ResponseMetadata"]["HTTPHeaders"]


def test_jurassics_recorded_tokens_are_its_counts(shared, serve):
    path = shared / "cassettes/bedrock-invoke/ai21-ai21_j2_completion_string_content.yaml"
    [real] = read_cassette(path)
    asked = [{"role": "user", "content": [{"text": json.loads(real.request_body)["prompt"]}]}]
    sdk = bedrock_client(serve(cassettes=path, strict=True).url)
    usage = sdk.converse(modelId=JURASSIC, messages=asked)["usage"]
    assert (usage["inputTokens"], usage["outputTokens"]) == (26, 42)


def shape(value):
    """Its keys in their order, and its types. A list has each shape once."""
    if isinstance(value, dict):
        return tuple((key, shape(item)) for key, item in value.items())
    return tuple(dict.fromkeys(map(shape, value))) if isinstance(value, list) else type(value)


@pytest.fixture(
    params=[
        "meta-meta_llama3_completion",
        "cohere-cohere_completion",
        "ai21-ai21_j2_completion_string_content",
        "bedrock_metrics-invoke_model_metrics",
        "nova-nova_cross_region_invoke",
    ]
)
def recorded(shared, bedrock, request):
    """A real exchange, and our reply to its request."""
    [real] = read_cassette(shared / f"cassettes/bedrock-invoke/{request.param}.yaml")
    return real, bedrock.invoke(unquote(real.url.split("/")[-2]), json.loads(real.request_body))


def test_a_body_has_the_recorded_shape(recorded):
    real, ours = recorded
    assert shape(json.load(ours["body"])) == shape(json.loads(real.body))


def test_a_reply_has_the_recorded_headers(recorded):
    real, ours = recorded
    names = {name for name in ours["ResponseMetadata"]["HTTPHeaders"] if "amzn" in name}
    assert names == {name.decode() for name, _ in real.headers if b"amzn" in name}
