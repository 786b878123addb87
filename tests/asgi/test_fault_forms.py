"""What each fault does on the wire, on each API, whole and streamed."""

import asyncio
import base64
import json
import re

import httpx2
import pytest
from botocore.eventstream import EventStreamBuffer

from vidai_asgi import Rule, VidaiASGI, faults, responses

from ..support import APIS, Caller, deltas, dig, on_a_fake_clock, payloads, post, text_of, until_cut

DELTAS = ["海", " 🌊", " and", " more"]
TEXT = "".join(DELTAS)
APOLOGY = "I'm sorry, but I can't help with that."
CALLS = [
    {"name": "a", "arguments": {"x": "ant ant ant"}},
    {"name": "b", "arguments": {"x": "bee bee bee"}},
]
# With a seed and a clock, a faulty reply can be compared with a sound one byte for byte.
CONFIG = {
    "rules": [Rule(prompt="calls", generator=responses.tool_calls(CALLS))],
    "fallback": TEXT,
    "seed": 1,
    "clock": lambda: 0,
}

GEMINI = ("gemini", "vertex")
INTERACTIONS = "gemini_interactions"
GOOGLE = (*GEMINI, "gemini_openai", INTERACTIONS)
CLAUDE = ("anthropic", "bedrock")
BEDROCK = ("bedrock", "bedrock_converse")
COHERE = ("cohere", "cohere_v2")
OLLAMA = ("ollama", "ollama_generate")
NO_TOOLS = ("openai_completions", "ollama_generate")
NO_FILTER = ("groq", "mistral", "cohere_v2", *OLLAMA)

# For a fault and whether the reply is streamed: the APIs that refuse it with MOCK_FAULT.
NO_FORM = {
    ("content_filter", False): NO_FILTER,
    ("content_filter", True): NO_FILTER,
    ("unknown_tool", False): NO_TOOLS,
    ("unknown_tool", True): NO_TOOLS,
    ("bad_tool_json", False): (*NO_TOOLS, *CLAUDE, "cohere", "ollama"),
    ("bad_tool_json", True): (*NO_TOOLS, "cohere", "ollama"),
    ("interleaved_tools", False): NO_TOOLS,
    ("interleaved_tools", True): (*NO_TOOLS, *GOOGLE, "groq", "mistral", "cohere", "ollama"),
    ("keepalive_comments", True): (*GEMINI, *BEDROCK, "cohere", *OLLAMA),
}


def by_api(usual, exceptions):
    """A value for every API. A key of `exceptions` is one API, or a tuple of them."""
    table = dict.fromkeys(APIS, usual)
    for apis, value in exceptions.items():
        table |= dict.fromkeys([apis] if isinstance(apis, str) else apis, value)
    return table


# For each fault that is an HTTP error: words that its body holds, and each API's status.
ERRORS = {
    "rate_limit": ("Rate limit exceeded", by_api(429, {})),
    "quota_exhausted": (
        "quota|credit",
        by_api(429, {("anthropic", "groq", *BEDROCK): 400, ("openrouter", *COHERE): 402}),
    ),
    "overloaded": ("overloaded", by_api(503, {"anthropic": 529})),
    "invalid_key": (
        "(?i)API.(key|token)|subscription key|security token|credentials|Unauthorized",
        by_api(401, {("gemini", "gemini_openai", INTERACTIONS): 400, BEDROCK: 403}),
    ),
    "model_not_found": (
        "does not exist|not.found|valid model|model identifier",
        by_api(404, {("openai_responses", "openrouter", "mistral", *BEDROCK): 400}),
    ),
    "context_length": ("context (length|window)|too long|token count|many tokens", by_api(400, {})),
}
STREAM_ERROR = by_api("The server had an error", {("anthropic", *GOOGLE): "overloaded"})
STREAM_ERROR_STATUS = by_api(500, {"anthropic": 529, GOOGLE: 503, "openrouter": 502})

USUAL_ENDING = by_api(
    "stop",
    {
        ("openai_responses", INTERACTIONS): "completed",
        (*CLAUDE, "bedrock_converse"): "end_turn",
        GEMINI: "STOP",
        COHERE: "COMPLETE",
    },
)
REFUSED_ENDING = USUAL_ENDING | {
    **dict.fromkeys(CLAUDE, "refusal"),
    **dict.fromkeys(GEMINI, "PROHIBITED_CONTENT"),
    "bedrock_converse": "guardrail_intervened",
}
FILTERED_ENDING = by_api(
    "content_filter",
    {
        CLAUDE: "refusal",
        GEMINI: "SAFETY",
        INTERACTIONS: "safety",
        "bedrock_converse": "content_filtered",
        "cohere": "ERROR_TOXIC",
    },
)
# Where the apology is, whole and in a delta, for the APIs that keep it apart from the text.
REFUSAL_FIELDS = {
    **dict.fromkeys(
        ("openai", "openai_compatible", "azure", "openrouter"),
        ("choices.0.message.refusal", "choices.0.delta.refusal"),
    ),
    "openai_responses": ("output.0.content.0.refusal", "delta"),
}


def values(data, *keys):
    """The strings under any of those keys, at any depth, in order."""
    if isinstance(data, list):
        for item in data:
            yield from values(item, *keys)
    elif isinstance(data, dict):
        for key, item in data.items():
            if key in keys and isinstance(item, str):
                yield item
            yield from values(item, *keys)


def raw_frames(response):
    """The payload of each frame, unparsed."""
    kind = response.headers["content-type"]
    if "amazon" in kind:
        (buffer := EventStreamBuffer()).add_data(response.content)
        found = [message.payload for message in buffer]
        return [base64.b64decode(json.loads(p)["bytes"]) if b'"bytes"' in p else p for p in found]
    lines = response.content.splitlines()
    if "event-stream" in kind:
        return [line[6:] for line in lines if line.startswith(b"data: ") and b"[DONE]" not in line]
    return lines


def is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


class Case:
    """One fault on one API, whole or streamed. Each request goes to a new app."""

    def __init__(self, client, fault, api, stream):
        self.client, self.fault, self.api, self.stream = client, fault, api, stream
        self.prompt = "calls" if fault == "interleaved_tools" else "hi"
        self.path, self.body = APIS[api][0](self.prompt, stream)

    def post(self, fault):
        mock, headers = self.client(**CONFIG), {"x-vidai-fault": fault}
        return post(mock, self.api, self.prompt, self.stream, headers)

    def sound(self):
        return self.post("")

    def faulty(self, status=200):
        response = self.post(self.fault)
        assert (response.status_code, response.headers.get("x-vidai-error")) == (status, None)
        return response

    def caller(self, options=""):
        path, _, query = self.path.partition("?")
        headers = {"x-vidai-fault": f"{self.fault}; {options}"}
        return Caller(self.body, path, headers, query_string=query.encode())

    def writes(self, options):
        """Each write's time and bytes, on the fake clock."""
        return on_a_fake_clock(self.caller(options)(VidaiASGI(CONFIG))).writes

    def data(self, response):
        return payloads(response) if self.stream else response.json()

    def text(self, response):
        return "".join(deltas(self.api, response)) if self.stream else text_of(self.api, response)

    def ending(self, response):
        """The reason that the reply gives for its end, or None."""
        data = self.data(response)
        if self.api == "openai_responses":
            last = dig(data[-1], "response") if self.stream else data
            return dig(last, "incomplete_details.reason") or dig(last, "status")
        if self.api == INTERACTIONS:
            last = data[-1] if self.stream else data
            return dig(last, "error.code") or dig(last, "interaction.status") or dig(last, "status")
        keys = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
        return [None, *values(data, *keys)][-1]

    def assert_cut_short(self, received):
        """Half of a body; or a stream as far as its first delta, with no ending."""
        sound = self.sound()
        if not self.stream:
            assert received == sound.content[: len(sound.content) // 2]
            return
        cut = httpx2.Response(200, headers=sound.headers, content=received)
        assert (deltas(self.api, cut), self.ending(cut)) == (DELTAS[:1], None)


def http_error(case):
    words, statuses = ERRORS[case.fault]
    assert re.search(words, json.dumps(case.faulty(statuses[case.api]).json()))


def gateway(case):
    response = case.faulty(502)
    assert response.headers["content-type"].startswith("text/html")
    assert "502 Bad Gateway" in response.text


def network(case):
    with pytest.raises(httpx2.ConnectError):
        case.faulty()


def hang(case):
    caller = case.caller()

    async def wait_a_day():
        call = asyncio.create_task(caller(VidaiASGI(CONFIG)))
        await asyncio.sleep(86_400)
        state = call.done(), list(caller.sent)
        caller.leave()
        await call
        return state

    assert on_a_fake_clock(wait_a_day()) == (False, [])


def stream_error(case):
    if not case.stream:
        assert STREAM_ERROR[case.api] in case.faulty(STREAM_ERROR_STATUS[case.api]).text
        return
    response = case.faulty()
    assert deltas(case.api, response) == DELTAS[:1] and b"[DONE]" not in response.content
    assert STREAM_ERROR[case.api] in json.dumps(payloads(response)[-1])


def disconnect(case):
    headers = {"x-vidai-fault": case.fault}
    case.assert_cut_short(until_cut(case.client(**CONFIG), case.path, case.body, headers))


def truncate(case):
    case.assert_cut_short(case.faulty().content)


def stall(case):
    writes = case.writes("seconds=3")
    before, after = (b"".join(data for at, data in writes if at == time) for time in (0, 3))
    if not case.stream:
        assert (before, after) == (b"", case.sound().content)
        return
    case.assert_cut_short(before)
    resumed = httpx2.Response(200, headers=case.sound().headers, content=before + after)
    assert (case.text(resumed), case.ending(resumed)) == (TEXT, USUAL_ENDING[case.api])


def malformed_frame(case):
    response = case.faulty()
    if not case.stream:
        assert response.content.startswith(b"{") and not is_json(response.content)
        return
    frames = raw_frames(response)
    [broken] = [at for at, frame in enumerate(frames) if not is_json(frame)]
    texts = [dig(json.loads(frame), APIS[case.api][2]) for frame in filter(is_json, frames)]
    assert texts[broken - 1 : broken + 3] == DELTAS


def split_bytes(case):
    pieces = [data for _, data in case.writes("size=2")]
    joined = httpx2.Response(200, headers=case.sound().headers, content=b"".join(pieces))
    assert max(map(len, pieces)) == 2
    assert (case.text(joined), case.ending(joined)) == (TEXT, USUAL_ENDING[case.api])


def keepalive_comments(case):
    response = case.faulty()
    if not case.stream:
        assert response.content == b"\n\n" + case.sound().content
        return
    events = response.text.removesuffix("\n\n").split("\n\n")
    assert set(events[::2]) == {": keep-alive"} and ": keep-alive" not in events[1::2]
    assert (case.text(response), case.ending(response)) == (TEXT, USUAL_ENDING[case.api])


def interleaved_tools(case):
    response = case.faulty()
    if not case.stream:
        assert response.content == case.sound().content
        return
    fragments = values(payloads(response), "arguments", "partial_json", "input", "delta")
    words = [text.strip() for text in fragments if text.strip() in ("ant", "bee")]
    assert words == ["ant", "bee"] * 3


def refusal(case):
    response = case.faulty()
    whole, delta = REFUSAL_FIELDS.get(case.api, APIS[case.api][1:])
    data = case.data(response)
    pieces = [dig(frame, delta) for frame in data] if case.stream else [dig(data, whole)]
    assert "".join(filter(None, pieces)) == APOLOGY
    assert case.ending(response) == REFUSED_ENDING[case.api]


def assert_refused_as(case, code):
    """Interactions tells of some endings as errors, which only a stream can send in a 200."""
    response = case.post(case.fault)
    assert (response.status_code, case.ending(response)) == (200 if case.stream else 400, code)


def content_filter(case):
    if case.api == INTERACTIONS and not case.stream:
        assert_refused_as(case, FILTERED_ENDING[case.api])
        return
    response = case.faulty()
    assert (case.text(response), case.ending(response)) == ("海 🌊", FILTERED_ENDING[case.api])


def empty_reply(case):
    response = case.faulty()
    assert (case.text(response), case.ending(response)) == ("", USUAL_ENDING[case.api])


def bad_tool_json(case):
    if case.api == INTERACTIONS:
        assert_refused_as(case, "malformed_function_call")
        return
    response = case.faulty()
    data = case.data(response)
    if case.api in GEMINI:
        assert (case.text(response), case.ending(response)) == ("", "MALFORMED_FUNCTION_CALL")
    elif case.api == "bedrock_converse" and not case.stream:
        assert (case.text(response), case.ending(response)) == ("", "malformed_tool_use")
    else:
        [arguments] = set(values(data, "arguments", "partial_json", "input")) - {""}
        assert set(values(data, "name")) == {"lookup"} and not is_json(arguments)


def unknown_tool(case):
    assert set(values(case.data(case.faulty()), "name")) == {"tool_that_was_not_offered"}


EFFECTS = dict.fromkeys(ERRORS, http_error) | {
    check.__name__: check
    for check in (
        *(gateway, network, hang, stream_error, disconnect, truncate, stall, malformed_frame),
        *(split_bytes, keepalive_comments, interleaved_tools),
        *(refusal, content_filter, empty_reply, bad_tool_json, unknown_tool),
    )
}


def cases(with_a_form):
    return [
        pytest.param(fault, api, stream, id=f"{fault}-{api}-{'streamed' if stream else 'whole'}")
        for fault in faults.__all__
        for api in APIS
        for stream in (False, True)
        if (api not in NO_FORM.get((fault, stream), ())) == with_a_form
    ]


@pytest.mark.parametrize(("fault", "api", "stream"), cases(with_a_form=True))
@pytest.mark.usefixtures("unmeasured")
def test_a_fault_has_its_own_effect(client, fault, api, stream):
    EFFECTS[fault](Case(client, fault, api, stream))


@pytest.mark.parametrize(("fault", "api", "stream"), cases(with_a_form=False))
def test_a_fault_with_no_form_is_refused(client, fault, api, stream):
    response = Case(client, fault, api, stream).post(fault)
    assert (response.status_code, response.headers["x-vidai-error"]) == (400, "MOCK_FAULT")
    assert f"{api} has no form for" in response.text
