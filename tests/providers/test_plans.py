"""A plan gives the bytes that Jinja would, and plans are really used."""

import json
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from vidai_asgi import MockGPTError, Rule, responses
from vidai_asgi.core import limits
from vidai_asgi.providers.templating.plans import Planner
from vidai_asgi.providers.templating.template import Template

from ..support import APIS, chat, post
from .test_streams import AWKWARD, CALLS, FIXED, REPLIES, TEXTS

ALL = "".join(AWKWARD)
FAULTS = ["", "stream_error", "stall; seconds=0.002; pings=true", "refusal", "interleaved_tools"]
"""Between them, they reach every hook and every kind of part."""


@contextmanager
def without_plans():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Planner, "fill", lambda *_: None)
        yield


@contextmanager
def counting():
    """How often a plan was filled, and the text of each template that Jinja had to render."""
    seen, fill, render = Counter(), Planner.fill, Template.render_plainly

    def counted_fill(*arguments):
        data = fill(*arguments)
        seen["planned"] += data is not None
        return data

    def counted_render(template, *arguments):
        seen[template.source.text] += 1
        return render(template, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Planner, "fill", counted_fill)
        patch.setattr(Template, "render_plainly", counted_render)
        yield seen


def outcome(send):
    try:
        response = send()
    except httpx2.TransportError as error:
        return type(error)
    return response.status_code, response.headers.raw, response.content


@pytest.mark.usefixtures("unmeasured")
@pytest.mark.parametrize("api", APIS)
@settings(max_examples=20)
@given(
    text=TEXTS,
    thought=st.none() | TEXTS,
    calls=st.integers(0, 2),
    size=st.none() | st.integers(1, 4),
    fault=st.sampled_from(FAULTS),
    wire=st.sampled_from(["real", "classic"]),
    fields=st.sampled_from([{}, {"n": 2}, {"stream_options": {"include_usage": True}}]),
)
@example(text=ALL, thought=ALL, calls=0, size=None, fault="", wire="real", fields={})
def test_built_in_plans_give_the_plain_bytes(
    client, api, text, thought, calls, size, fault, wire, fields
):
    options = {"reasoning": thought, "chunk_size": size}
    proposed = [{"name": "say", "arguments": {"text": text}}, CALLS[1]][:calls]
    reply = (
        responses.tool_calls(proposed, text, **options)
        if calls
        else responses.text(text, **options)
    )

    def ask():
        mock = client(rules=[Rule(generator=reply)], wire=wire, **FIXED)
        headers = {"x-vidai-fault": fault}
        return [
            outcome(lambda s=stream: post(mock, api, stream=s, headers=headers, **fields))
            for stream in (False, True)
        ]

    with counting() as seen:
        planned = ask()
    with without_plans():
        assert ask() == planned
    assert seen["planned"]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("wire", ["real", "classic"])
def test_every_built_in_hook_and_body_is_planned(client, api, wire):
    mock = client(rules=[Rule(prompt=k, generator=v) for k, v in REPLIES.items()], wire=wire)
    with counting() as seen:
        for prompt in REPLIES:
            post(mock, api, prompt)
            for fault in FAULTS:
                post(mock, api, prompt, stream=True, headers={"x-vidai-fault": fault})
    assert seen.pop("planned") > len(REPLIES) * len(FAULTS)
    # One mapping calls a method, and Cohere's last hook prints a whole body among several events.
    expected = {"openrouter": "model.split", "cohere": "stream-end"}.get(api)
    assert [text for text in seen if not (expected and expected in text)] == []


def test_the_deltas_of_a_part_share_one_filled_plan(client):
    def plans_filled(words):
        mock = client(fallback="word " * words)
        post(mock, "gemini", stream=True)
        with counting() as seen:
            post(mock, "gemini", stream=True)
        return seen["planned"]

    assert 0 < plans_filled(5) == plans_filled(500)


def mine(hook, body="{{ choice.text }}", **stream):
    """A spec whose every hook is `hook`."""
    hooks = {name: {"template_body": hook} for name in HOOKS}
    stream = {"lifecycle": hooks, **stream}
    return {
        "name": "mine",
        "paths": ["/mine"],
        "api": "chat",
        "response_body": body,
        "stream": stream,
    }


HOOKS = ("on_start", "on_part_start", "on_chunk", "on_part_stop", "on_stop")
VALUES = [
    *("json.a", "json.b", "json.a.x", "json['b']", "json.b[0]", "model", "usage.output", "id"),
    *("chunk", "chunk_index", "running_total", "sequence", "padding", "hook", "choice.text"),
    *("choice.index", "part.kind", "v", "loop.index", "loop.last", "'k'", "3", "none"),
]
EXPRESSIONS = st.recursive(
    st.sampled_from(VALUES),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *("{}|tojson", "{}|tojson", "{}|tojson(indent=2)", "{}|in_json", "{}|string"),
                *("{}|length", "{}|default('d')", "{}|upper", "{}|list", "{}|safe", "(not {})"),
                *("({} is none)", "({} is defined)", "({} == {})", "({} != 'k')", "({} ~ {})"),
                *("({} or {})", "({} and {})", "({} + 1)", "({} in [{}, 3])", "({} if {})"),
                *("({} if {} else 'e')", "{{'k': {}}}", "({}|map('string')|join)"),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=3,
)
FIXED_TEXT = st.sampled_from(
    ["data: ", "event: e\n", "\n", "\n\n", " ", "{", "}", "[", "]", '"', '{"k": ', ", ", "%s", "海"]
)
TEMPLATES = st.recursive(
    FIXED_TEXT.map(lambda text: "{##}" + text + " " * text.endswith("{"))
    | EXPRESSIONS.map("{{{{ {} }}}}".format)
    | EXPRESSIONS.map('{{"s": "{{{{ {} }}}}"}}'.format)
    | EXPRESSIONS.map("{{% set v = {} %}}".format),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=4).map("".join)
        | st.builds(
            lambda form, value, one, other: (
                form.replace("E", value).replace("@1", one).replace("@2", other)
            ),
            st.sampled_from(
                [
                    "{% if E %}@1{% else %}@2{% endif %}",
                    "{% if json.a %}@1{% elif E %}@2{% endif %}",
                    "{% for v in E %}@1{% else %}@2{% endfor %}",
                    "{% for v in json.b or [] %}@1{% endfor %}@2",
                    "{% with v = E %}@1{% endwith %}@2",
                    "{% set v %}@1{% endset %}@2{{ v }}{{ v }}",
                ]
            ),
            EXPRESSIONS,
            inner,
            inner,
        )
    ),
    max_leaves=8,
)
DATA = st.sampled_from(
    [*AWKWARD, "", "k", " a ", "{", "]", 0, 3, 1.5, True, None, [], ["k", 2], {"x": "y"}, {"x": 0}]
)
REQUESTS = st.lists(st.tuples(TEXTS, DATA, DATA), min_size=2, max_size=4)


def replies_to(client, spec, requests, **config):
    """What one app gives each request in turn, so that later ones meet the plans of earlier ones."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "providers")).mkdir()
        (path / "mine.yaml").write_text(json.dumps(spec, ensure_ascii=False), "utf-8")
        try:
            mock = client(
                config_dir=folder, isolated=True, fallback=lambda c: c.prompt, **FIXED, **config
            )
        except MockGPTError as error:
            return error.message.replace(folder, "")
        bodies = [chat(t, a=a, b=b, stream=s) for t, a, b in requests for s in (False, True)]
        found = [outcome(lambda body=body: mock.post("/mine", json=body)) for body in bodies]
    # An error names the folder, and the length of its body.
    return [(f[0], f[2].replace(folder.encode(), b"")) if type(f) is tuple else f for f in found]


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@pytest.mark.usefixtures("unmeasured")
def test_users_plans_give_the_plain_bytes(client):
    totals = Counter()

    @settings(max_examples=120)
    @given(
        TEMPLATES, st.sampled_from(["raw", "data"]), st.sampled_from(["sse", "ndjson"]), REQUESTS
    )
    def check(template, frame_format, encoding, requests):
        # The test of `choice` keeps the body a view of the engine's reply.
        known = "{% if choice and v is defined and loop is defined %}{% endif %}"
        body = known + "{% if hook and chunk and part and chunk_index %}{% endif %}" + template
        spec = mine(known + template, body, frame_format=frame_format, encoding=encoding)
        with counting() as seen:
            planned = replies_to(client, spec, requests)
        with without_plans():
            assert replies_to(client, spec, requests) == planned
        totals["streamed"] += any(type(r) is tuple and r[0] == 200 for r in planned[1::2])
        totals["all planned"] += bool(seen["planned"]) and known + template not in seen

    check()
    assert totals["streamed"] > 45 and totals["all planned"] > 20


AWKWARD_REQUESTS = [
    ("a b c", "x", 1),
    *((text, text, text) for text in AWKWARD),
    ("", "", {"x": []}),
]


@pytest.mark.parametrize(
    "hook",
    [
        '{"t": "{{ chunk }}", "n": {{ chunk_index }}, "m": "{{ json.a }}"}',
        '{"t": {{ chunk | json_encode() | safe }},\n{% if true %}\n\n"a": {{ json.b | json_encode() }}\n{% endif %}}',
        "{% for c in choices %}{{ loop.index }}{{ c.text | json_encode() }}{% endfor %}",
    ],
)
def test_tera_is_planned_too(client, hook):
    with counting() as seen:
        planned = replies_to(client, mine(hook), AWKWARD_REQUESTS, template_syntax="tera")
    with without_plans():
        assert replies_to(client, mine(hook), AWKWARD_REQUESTS, template_syntax="tera") == planned
    assert seen["planned"] and hook not in seen


@pytest.mark.parametrize(
    "hook",
    [
        "{{ json.a }}",
        "a\n{{ json.a|in_json }}\nb",
        "{{ json.b|tojson }}\n{{ json.b|tojson }}",
        '{"a": {{ json.a }}\n\n"b": 1}\n\nc',
        '{"a": "{{ json.a|tojson }}"\n\n"b": 1}\n\nc',
        "{% set v %}{{ sequence }}{% endset %}{{ sequence }} {{ v }} {{ v }}",
        "{% set v %}{{ json.a }}{% endset %}{% if v %}full{% else %}empty{% endif %}",
        "{% for v in [1] %}{{ model }}{% endfor %}{% set model = 2 %}",
        "{{ parts[0].index }}{% if parts[0].kind == 'text' %}a{% endif %}",
        "{% if parts[0].kind == 'text' %}a{% else %}b{% endif %}",
        "{% set v = json.a.x|tojson %}{% with w = json.b.x|tojson %}a{% endwith %}",
        "{{ [1, 2, 3]|reverse|list }}{{ random_int() }}",
        "\\u2028 {{ '\\u2028' }} {{ json.a|tojson }}",
    ],
)
def test_a_slot_never_changes_a_layout_that_was_made_ahead(client, hook):
    planned = replies_to(client, mine(hook), AWKWARD_REQUESTS)
    with without_plans():
        assert replies_to(client, mine(hook), AWKWARD_REQUESTS) == planned


@pytest.mark.parametrize("value", ["{{ json.b|tojson }}", "{{ json.b }}", '"{{ json.b }}"'])
def test_a_slot_never_changes_indents_that_were_made_ahead(client, value):
    spec = mine("", '{# compact #}{"a":{{ choice.text|tojson }},"b":' + value + "}") | {"indent": 2}
    planned = replies_to(client, spec, AWKWARD_REQUESTS)
    with without_plans():
        assert replies_to(client, spec, AWKWARD_REQUESTS) == planned


def test_a_bad_request_does_not_spoil_the_plan_for_good_ones(client):
    spec = mine("", body := "{{ choice.index }}{{ json.a.x + 1 }}")
    with counting() as seen:
        found = replies_to(client, spec, [("", {}, 0), ("", {"x": 1}, 0), ("", {"x": 2}, 0)])
    assert [reply[0] for reply in found[::2]] == [400, 200, 200] and seen[body] == 1


def test_plans_are_bounded(client, monkeypatch):
    monkeypatch.setattr(limits, "PLAN_STEPS", 200)
    spec = mine("", "{{ choice.index }}{% for v in json.a %}{{ v }}{% endfor %}")
    sizes, trace = [], Planner._trace

    def measured(planner, *arguments):
        sizes.append(planner._steps)
        return trace(planner, *arguments)

    monkeypatch.setattr(Planner, "_trace", measured)
    found = replies_to(client, spec, [("", [7] * n, 0) for n in range(40)])
    assert [reply[1] for reply in found[::2]] == [b"0" + b"7" * n for n in range(40)]
    assert 100 < max(sizes) <= 200
