"""Built-in files that a user has copied into `config_dir`, and specs that replace snippets."""

import json
import re
import shutil

import pytest

from vidai_asgi import MockGPTError, Rule, VidaiASGI, routes
from vidai_asgi.providers.templating.library import Library
from vidai_asgi.providers.vidaimock.names import NAMING

from ..support import APIS, ROOT, Caller, chat, coverage_off, on_a_fake_clock, payloads
from .test_streams import FIXED, REPLIES

pytestmark = pytest.mark.usefixtures("unmeasured")

SPECS = ROOT / "provider_specs"
BUILT_IN = [p.relative_to(SPECS / "templates").as_posix() for p in SPECS.rglob("*.j2")]
NAMES = {name: name for name in sorted(BUILT_IN)} | NAMING.aliases
ANY_ROUTE = {
    "model": "m",
    "input": "a",
    "prompt": "a",
    "text": "a",
    "texts": ["a"],
    "dimensions": 2,
    "size": "8x8",
    "document": {},
    "content": "a",
    "contents": [{"parts": [{"text": "a"}]}],
    "messages": chat()["messages"],
}


def calls():
    """Between them, they use every template."""
    for build, *_ in APIS.values():
        for prompt, fault in [*((name, "") for name in REPLIES), ("text", "stream_error")]:
            for stream in (False, True):
                path, body = build(prompt, stream)
                yield "POST", path, body, {"x-vidai-fault": fault}
    for method, pattern in routes:
        yield method, re.sub(r"\{.*?\}", "x", pattern), ANY_ROUTE, {}
    yield "GET", "/error/418", {}, {}


def everything_sent(paths="", **config):
    """For the calls whose paths have that pattern. Each has its own scope, and so its own ids."""
    rules = [Rule(prompt=name, generator=reply) for name, reply in REPLIES.items()]
    app = VidaiASGI({"rules": rules, **FIXED, **config})

    async def ask_all():
        sent = {}
        for number, (method, target, body, headers) in enumerate(calls()):
            path, _, query = target.partition("?")
            if not re.search(paths, path):
                continue
            own = headers | {"x-vidai-scope": str(number)}
            caller = Caller(body, path, own, method=method, query_string=query.encode())
            await caller(app)
            sent[number, target] = caller.status, b"".join(data for _, data in caller.writes)
        return sent

    return on_a_fake_clock(ask_all())


@pytest.fixture(scope="module")
def usual():
    return everything_sent()


PATHS = {
    "anthropic|bedrock": "/messages|/model/",
    "gemini|vertex": "Content|countTokens|v1beta",
    "cohere": "/v[12]/(chat|embed)$",
    "ollama": "/api/(?!v1)",
    "openai/(response|encrypted)": "/responses",
    "openai/completion": "/v1/completions",
    "openai/(chat|call|stream|tool)|azure|groq|openrouter|mistral/error": "chat/completions",
    "openai/error": "^/v1/(chat/completions|responses)",
    "": "audio|images|videos|moderations|embeddings|ocr|models$|tags|error",
}


def paths_of(name):
    """Those that a template may serve. To ask all of them for each would take minutes."""
    return next(paths for names, paths in PATHS.items() if re.match(names, name))


def text_of(name):
    return (SPECS / "templates" / NAMES[name]).read_text()


def in_batches():
    """Names that serve the same paths, in two halves if they are many. An app is slow to load."""
    for paths in PATHS.values():
        names = [name for name in NAMES if paths_of(name) == paths]
        yield from (names[::2], names[1::2]) if len(names) > 8 else [names]


@pytest.mark.parametrize("names", list(in_batches()), ids=lambda names: names[0])
def test_some_copied_templates_give_the_same_bytes(folder, usual, names):
    files = {f"templates/{name}": text_of(name) for name in names}
    sent = everything_sent(paths_of(names[0]), config_dir=folder(files))
    assert sent and sent == {key: usual[key] for key in sent}


def with_a_comment(text):
    body = text if text.endswith("-%}\n") else text.removesuffix("\n")
    return body + "{# mine #}" + text[len(body) :]


HOOKS = [n for n in NAMES if re.search("stream|event", n)]


@pytest.mark.parametrize("name", HOOKS)
def test_a_hook_with_an_edit_that_prints_nothing_gives_the_same_bytes(folder, usual, name):
    files = {f"templates/{name}": with_a_comment(text_of(name))}
    sent = everything_sent(paths_of(name), config_dir=folder(files))
    assert sent and sent == {key: usual[key] for key in sent}


def test_every_template_with_such_an_edit_gives_the_same_bytes(folder, usual):
    files = {f"templates/{name}": with_a_comment(text_of(name)) for name in NAMES}
    assert everything_sent(config_dir=folder(files)) == usual


def test_copies_saved_by_windows_are_still_copies_under_tera(folder, usual):
    files = {f"templates/{n}": "\ufeff" + text_of(n).replace("\n", "\r\n") for n in NAMES}
    assert everything_sent(config_dir=folder(files), template_syntax="tera") == usual


@pytest.mark.parametrize("isolated", [False, True])
def test_a_copy_of_all_the_specs_gives_the_same_bytes(tmp_path, usual, isolated):
    shutil.copytree(SPECS, tmp_path, dirs_exist_ok=True)
    assert everything_sent(config_dir=tmp_path, isolated=isolated) == usual


def test_a_mistake_in_a_file_that_only_a_built_in_template_includes_shows_at_load(folder):
    with pytest.raises(MockGPTError, match=r"part\.j2:1: unknown filter"):
        VidaiASGI({"config_dir": folder({"templates/gemini/part.j2": "{{ chunk|nope }}"})})


def test_an_edit_is_read_only_with_the_templates_that_include_it(folder, monkeypatch):
    parsed, parse = [], Library.parse
    monkeypatch.setattr(
        Library, "parse", lambda self, source: parsed.append(source.where(1)) or parse(self, source)
    )
    VidaiASGI({"config_dir": folder({"templates/gemini/part.j2": "{}"})})
    assert any("part.j2" in where for where in parsed)
    assert [where for where in parsed if "templates/openai" in where] == []


def test_built_in_templates_refer_to_others_in_one_way():
    """`Template.has_users_text` searches for `include "name"`, and would miss any other form."""
    texts = "".join(path.read_text() for path in SPECS.rglob("*.*") if path.suffix != ".pyc")
    statements = re.findall(r"\{%[-+]? *((?:include|import|from|extends)\b.*?) *-?%\}", texts)
    assert statements and all(re.fullmatch(r'include "[^"]+"', one) for one in statements)


PARENTS = ("openai", "groq", "openrouter")
FIRST_SNIPPETS = {
    **dict.fromkeys(("content", "call_tail", "message_tail", "choice_tail"), ',"mine":1'),
    **dict.fromkeys(("body_tail", "chunk_head"), ',"mine":1'),
    **dict.fromkeys(("call_type", "delta_head"), '"mine":1,'),
    **dict.fromkeys(("identity", "reasoning_delta"), '"mine":1'),
    **dict.fromkeys(("usage", "finish", "last_delta"), '{"mine":1}'),
    "before_delta": '{"mine":1,"choices":[{"delta":',
    "after_delta": '}],"mine":1}',
    "usage_chunk": 'data: {"mine":1}',
}
CHAT_SNIPPETS = re.findall(r"(?m)^  (chat\.\w+):", (SPECS / "providers/_chat.yaml").read_text())


@pytest.fixture(scope="module")
def heirs(tmp_path_factory):
    """An app whose spec at `/PARENT/NAME` extends that parent, and replaces only that snippet."""
    replaced = [(parent, *snippet) for parent in PARENTS for snippet in FIRST_SNIPPETS.items()]
    replaced += [("openai", name, '{"mine":1}') for name in CHAT_SNIPPETS]
    (providers := tmp_path_factory.mktemp("heirs") / "providers").mkdir()
    for number, (parent, name, text) in enumerate(replaced):
        spec = {"name": f"mine{number}", "extends": parent, "paths": [f"/{parent}/{name}"]}
        spec |= {"reasoning": "text", "snippets": {name: text}}
        (providers / f"mine{number}.yaml").write_text(json.dumps(spec))
    rules = [Rule(generator=REPLIES["mixed"])]
    with coverage_off():
        return VidaiASGI({"config_dir": providers.parent, "rules": rules})


def whole_and_streamed(mock, path):
    asked = chat(stream_options={"include_usage": True})
    whole, stream = (mock.post(path, json=asked | {"stream": s}) for s in (False, True))
    return json.dumps([whole.json(), payloads(stream)])


@pytest.mark.parametrize("parent", PARENTS)
@pytest.mark.parametrize("name", FIRST_SNIPPETS)
def test_the_first_releases_snippets_can_still_be_replaced(client, heirs, parent, name):
    assert '"mine": 1' in whole_and_streamed(client(heirs), f"/{parent}/{name}")


@pytest.mark.parametrize("name", CHAT_SNIPPETS)
def test_a_chat_snippet_is_a_whole_object(client, heirs, name):
    assert '"mine": 1' in whole_and_streamed(client(heirs), f"/openai/{name}")


def with_chat_body(folder, text):
    spec = f"name: mine\nextends: openai\npaths: [/mine]\nsnippets: {{chat.body: '{text}'}}"
    return folder({"providers/m.yaml": spec})


def test_a_chat_snippet_that_is_not_an_object_stops_start_up(folder):
    with pytest.raises(MockGPTError, match=r"m\.yaml:4: `snippets\.chat\.body`: .*braces"):
        VidaiASGI({"config_dir": with_chat_body(folder, '"a":1')})


def test_one_that_turns_out_not_to_be_an_object_is_an_error(client, folder):
    response = client(config_dir=with_chat_body(folder, "{{ 1 }}")).post("/mine", json=chat())
    assert response.status_code == 500 and "expected a JSON object" in response.text


def test_an_empty_chat_snippet_adds_nothing(client, folder):
    response = client(config_dir=with_chat_body(folder, "")).post("/mine", json=chat())
    assert list(response.json())[-1] == "usage"
