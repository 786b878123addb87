"""Nova's text models on InvokeModel, through boto3."""

import base64
import json

import pytest
import yaml
from botocore.eventstream import EventStreamBuffer
from botocore.exceptions import ClientError, EventStreamError

from vidai_asgi import MockServer, Rule, responses

from ..sdks import bedrock_client
from ..support import dig

NOVA = "us.amazon.nova-lite-v1:0"
ARN = "arn:aws:bedrock:us-east-1:123456789012:provisioned-model/abc123"
JOKE = 'A "gummy" bear.'
CALL = {"name": "weather", "arguments": {"city": "海"}}
RULES = [
    Rule(prompt="joke", generator=JOKE),
    Rule(prompt="call", generator=responses.tool_calls([CALL], "On it.")),
    Rule(prompt="think", generator=responses.text("Yes.", reasoning="Think hard.")),
]
THINK = {"reasoningConfig": {"type": "enabled", "maxReasoningEffort": "low"}}
USAGE = {"x-vidai-usage": "input=70,cached=800,cache_write=30,output=5"}
COUNTS = {"cacheReadInputTokenCount": 800, "cacheWriteInputTokenCount": 30}


def asking(prompt="joke", **fields):
    return {"messages": [{"role": "user", "content": [{"text": prompt}]}], **fields}


class Nova:
    def __init__(self, url):
        self.sdk, self.headers = bedrock_client(url), {}
        self.sdk.meta.events.register("before-send", self._add_headers)

    def _add_headers(self, request, **_):
        request.headers.update(self.headers)

    def invoke(self, body, model=NOVA, headers=None):
        self.headers = headers or {}
        return self.sdk.invoke_model(modelId=model, body=json.dumps(body))

    def whole(self, body, model=NOVA, headers=None):
        return json.load(self.invoke(body, model, headers)["body"])

    def content(self, body, model=NOVA):
        return self.whole(body, model)["output"]["message"]["content"]

    def events(self, body, headers=None):
        self.headers = headers or {}
        sent = self.sdk.invoke_model_with_response_stream(modelId=NOVA, body=json.dumps(body))
        return [json.loads(event["chunk"]["bytes"]) for event in sent["body"]]


@pytest.fixture(scope="module")
def nova():
    with MockServer({"rules": RULES}, port=0) as server:
        yield Nova(server.url)


def each(events, path):
    return [found for event in events if (found := dig(event, path)) is not None]


@pytest.mark.parametrize(
    "model",
    [
        "amazon.nova-micro-v1:0",
        "eu.amazon.nova-lite-v1:0",
        "amazon.nova-pro-v1:0:300k",
        "global.amazon.nova-2-lite-v1:0",
        "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.amazon.nova-premier-v1:0",
    ],
)
def test_each_text_model_answers(nova, model):
    assert nova.content(asking(), model) == [{"text": JOKE}]


@pytest.mark.parametrize("fields", [{"schemaVersion": "messages-v1"}, {"inferenceConfig": {}}])
def test_the_body_shows_that_an_arn_is_nova(nova, fields):
    assert nova.content(asking(**fields), ARN) == [{"text": JOKE}]


def test_an_embedding_with_a_schema_version_is_still_an_embedding(nova):
    body = {"schemaVersion": "embed-v1", "singleEmbeddingParams": {"text": {"value": "a"}}}
    assert list(nova.whole(body, ARN)) == ["embeddings"]


def test_text_streams(nova):
    assert "".join(each(nova.events(asking()), "contentBlockDelta.delta.text")) == JOKE


def test_a_tool_call_follows_its_text(nova):
    text, call = nova.content(asking("call"))
    use = {"name": "weather", "input": {"city": "海"}, "toolUseId": call["toolUse"]["toolUseId"]}
    assert (text, call) == ({"text": "On it."}, {"toolUse": use})


def test_a_tool_call_streams_as_a_block_of_its_own(nova):
    start, delta, stop = nova.events(asking("call"))[-5:-2]
    assert dig(start, "contentBlockStart.start.toolUse.name") == "weather"
    assert json.loads(dig(delta, "contentBlockDelta.delta.toolUse.input")) == {"city": "海"}
    assert stop == {"contentBlockStop": {"contentBlockIndex": 1}}


def test_a_tool_loop_ends(nova):
    tool = {"toolSpec": {"name": "time", "inputSchema": {"json": {"type": "object"}}}}
    body = asking("When?", toolConfig={"tools": [tool]})
    said = nova.whole(body)["output"]["message"]
    result = {"toolUseId": said["content"][-1]["toolUse"]["toolUseId"], "content": [{"json": 1}]}
    body["messages"] += said, {"role": "user", "content": [{"toolResult": result}]}
    assert nova.whole(body)["stopReason"] == "end_turn"


def test_reasoning_has_no_signature(nova):
    thought = {"reasoningContent": {"reasoningText": {"text": "Think hard."}}}
    assert nova.content(asking("think", **THINK)) == [thought, {"text": "Yes."}]


def test_reasoning_streams_as_text_alone(nova):
    events = nova.events(asking("think", **THINK))
    thoughts = each(events, "contentBlockDelta.delta.reasoningContent")
    assert "".join(thought["text"] for thought in thoughts) == "Think hard."


@pytest.mark.parametrize(
    ("fields", "first"),
    [
        (THINK, "reasoningContent"),
        ({"inferenceConfig": THINK}, "reasoningContent"),
        ({"reasoningConfig": {"type": "disabled"}}, "text"),
    ],
)
def test_the_default_model_reasons_when_asked(nova, fields, first):
    assert list(nova.content(asking("Why?", **fields))[0]) == [first]


@pytest.mark.parametrize(
    ("prompt", "config", "reason"),
    [
        ("joke", {}, "end_turn"),
        ("call", {}, "tool_use"),
        ("Why?", {"maxTokens": 2}, "max_tokens"),
        ("Why?", {"max_new_tokens": 2}, "max_tokens"),
        ("Why?", {"stopSequences": [" "]}, "stop_sequence"),
    ],
)
def test_it_says_why_it_stopped(nova, prompt, config, reason):
    body = asking(prompt, inferenceConfig=config)
    assert nova.whole(body)["stopReason"] == reason
    assert each(nova.events(body), "messageStop.stopReason") == [reason]


def test_usage_counts_the_cache_apart(nova):
    usage = nova.whole(asking(), headers=USAGE)["usage"]
    assert usage == {"inputTokens": 70, "outputTokens": 5, "totalTokens": 905, **COUNTS}


def test_headers_have_the_counts(nova):
    headers = nova.invoke(asking(), headers=USAGE)["ResponseMetadata"]["HTTPHeaders"]
    names = ("input", "output", "cache-read-input", "cache-write-input")
    assert [int(headers[f"x-amzn-bedrock-{n}-token-count"]) for n in names] == [70, 5, 800, 30]


def test_a_stream_ends_with_the_counts(nova):
    last = nova.events(asking(), USAGE)[-1]
    assert last["metadata"]["usage"] == {"inputTokens": 70, "outputTokens": 5, **COUNTS}
    counts = {"inputTokenCount": 70, "outputTokenCount": 5, **COUNTS}
    assert last["amazon-bedrock-invocationMetrics"].items() >= counts.items()


def test_counting_an_invocation_agrees_with_making_it(nova):
    body = asking(system=[{"text": "Be brief, and be kind."}])
    used = nova.whole(body)["usage"]["inputTokens"]
    counted = nova.sdk.count_tokens(modelId=NOVA, input={"invokeModel": {"body": json.dumps(body)}})
    assert counted["inputTokens"] == used


def test_a_stream_error_reaches_the_sdk(nova):
    with pytest.raises(EventStreamError, match="modelStreamErrorException"):
        nova.events(asking(), {"x-vidai-fault": "stream_error"})


@pytest.mark.parametrize(
    ("model", "body", "named"),
    [
        (NOVA, {"prompt": "a"}, r"required key \[messages\]"),
        (NOVA, {"singleEmbeddingParams": {"text": {"value": "a"}}}, r"required key \[messages\]"),
        (NOVA, asking(max_tokens=9), r"extraneous key \[max_tokens\]"),
        (NOVA, asking(inferenceConfig={"max_new_tokens": 0}), "max_new_tokens"),
        ("anthropic.claude-v9", asking(inferenceConfig={}), r"extraneous key \[inferenceConfig\]"),
    ],
)
def test_a_wrong_body_is_refused_by_key(nova, model, body, named):
    with pytest.raises(ClientError, match=f"ValidationException.*{named}"):
        nova.invoke(body, model)


def recording(shared, name):
    text = (shared / f"cassettes/bedrock-invoke/nova-nova_{name}.yaml").read_text()
    [call] = yaml.safe_load(text)["interactions"]
    return json.loads(call["request"]["body"]), call["response"]["body"]["string"]


def shape(value):
    """Its keys in their order, and its types, without what a guardrail added."""
    if isinstance(value, dict):
        added = ("amazon-bedrock-guardrailAction", "amazon-bedrock-trace")
        return tuple((key, shape(item)) for key, item in value.items() if key not in added)
    return tuple(map(shape, value)) if isinstance(value, list) else type(value)


def test_a_body_has_the_recorded_shape(nova, shared):
    asked, real = recording(shared, "cross_region_invoke")
    assert shape(nova.whole(asked)) == shape(json.loads(real))


def test_a_stream_has_the_recorded_kinds_of_event_in_order(nova, shared):
    asked, data = recording(shared, "invoke_stream")
    (buffer := EventStreamBuffer()).add_data(data)
    real = [json.loads(base64.b64decode(json.loads(sent.payload)["bytes"])) for sent in buffer]
    assert [*dict.fromkeys(shape(nova.events(asked)))] == [*dict.fromkeys(shape(real))]
