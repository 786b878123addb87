"""Uploads on each provider, and what a request that names one gets."""

import base64
import hashlib
import io

import anthropic
import openai
import pytest
from google.genai import errors

from vidai_asgi.core import limits

from .conftest import START, Mock

EVERY_BYTE = bytes(range(256)) * 3 + b"\r\n--\r\n"
FACTS = "The office opens at nine. The wifi password is tangerine. Parking is free.\n"
QUESTION = "What is the wifi password?"
CLAUDE = {"model": "claude-sonnet-4-5", "max_tokens": 200}
START_UPLOAD = {"x-goog-upload-protocol": "resumable", "x-goog-upload-command": "start"}


def to_gemini(mock, data, **config):
    return mock.gemini.files.upload(
        file=io.BytesIO(data), config={"mime_type": "text/plain"} | config
    )


@pytest.mark.parametrize("sdk", ["openai", "azure"])
def test_an_openai_file_from_upload_to_deletion(anywhere, sdk):
    files = getattr(anywhere(), sdk).files
    made = files.create(file=("a.bin", EVERY_BYTE), purpose="vision")
    assert (made.filename, made.bytes, made.created_at) == ("a.bin", len(EVERY_BYTE), START)
    assert files.retrieve(made.id) == made == files.list().data[0]
    assert files.content(made.id).content == EVERY_BYTE
    assert files.delete(made.id).deleted
    for gone in (files.retrieve, files.content, files.delete):
        with pytest.raises(openai.NotFoundError, match="No such File object"):
            gone(made.id)


@pytest.mark.parametrize("beta", [False, True])
def test_an_anthropic_file_from_upload_to_deletion(anywhere, beta):
    sdk = anywhere().anthropic
    files = (sdk.beta if beta else sdk).files
    made = files.upload(file=("reports/a.csv", EVERY_BYTE, "text/csv"))
    assert (made.filename, made.mime_type, made.size_bytes) == (
        "a.csv",
        "text/csv",
        len(EVERY_BYTE),
    )
    assert files.retrieve_metadata(made.id) == made == files.list().data[0]
    assert files.download(made.id).read() == EVERY_BYTE
    assert files.delete(made.id).type == "file_deleted"
    with pytest.raises(anthropic.NotFoundError, match="not_found_error"):
        files.retrieve_metadata(made.id)


def test_a_file_with_no_type_gets_that_of_its_name():
    form = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n1\r\n--b--\r\n'
    headers = {"content-type": "multipart/form-data; boundary=b", "anthropic-version": "1"}
    made = Mock().http.post("/v1/files", content=form, headers=headers)
    assert made.json()["mime_type"] == "text/csv"


def test_a_gemini_file_from_upload_to_deletion(anywhere):
    mock = anywhere()
    files, made = mock.gemini.files, to_gemini(mock, EVERY_BYTE, display_name="Notes")
    assert (made.display_name, made.size_bytes, made.state) == ("Notes", len(EVERY_BYTE), "ACTIVE")
    assert base64.b64decode(made.sha256_hash).decode() == hashlib.sha256(EVERY_BYTE).hexdigest()
    assert files.get(name=made.name) == made == files.list()[0]
    assert files.download(file=made.name) == EVERY_BYTE
    files.delete(name=made.name)
    with pytest.raises(errors.ClientError, match="404 NOT_FOUND"):
        files.get(name=made.name)


def test_a_gemini_file_may_be_larger_than_one_request(anywhere):
    mock, data = anywhere(max_body_bytes=9 * limits.MIB), EVERY_BYTE * 13_000
    assert mock.gemini.files.download(file=to_gemini(mock, data).name) == data


@pytest.mark.parametrize(
    "data",
    [b"", b'{"model": "nope", "stream": true}', b"[" + b"[]," * 400_000 + b"0]", b"a=1&b=2"],
    ids=["empty", "a request", "many values", "a form"],
)
def test_a_piece_of_an_upload_is_never_read_as_a_request(data):
    mock = Mock(models=["gemini-2.5-flash"])
    assert mock.gemini.files.download(file=to_gemini(mock, data).name) == data


def test_a_gemini_file_may_be_named_once():
    mock = Mock()
    assert to_gemini(mock, b"a", name="mine").name == "files/mine"
    with pytest.raises(errors.ClientError, match="409 ALREADY_EXISTS"):
        to_gemini(mock, b"b", name="mine")


class Session:
    def __init__(self, mock, size=4):
        headers = START_UPLOAD | {"x-goog-upload-header-content-length": str(size)}
        self.http, self.start = mock.http, mock.http.post("/upload/v1beta/files", headers=headers)

    def send(self, command, data=b"", offset=0):
        headers = {"x-goog-upload-command": command, "x-goog-upload-offset": str(offset)}
        return self.http.post(
            self.start.headers["x-goog-upload-url"], content=data, headers=headers
        )


def test_an_upload_resumes_from_what_has_arrived():
    session = Session(mock := Mock())
    session.send("upload", b"ab")
    assert session.send("query").headers["x-goog-upload-size-received"] == "2"
    name = session.send("upload, finalize", b"bcd", offset=1).json()["file"]["name"]
    assert mock.gemini.files.download(file=name) == b"abcd"


@pytest.mark.parametrize(
    ("command", "data", "offset"),
    [
        ("upload", b"cd", 2),
        ("upload, finalize", b"abc", 0),
        ("restart", b"", 0),
        ("upload", b"", "x"),
    ],
)
def test_a_wrong_piece_is_refused_in_a_way_that_sdks_do_not_retry(command, data, offset):
    response = Session(Mock()).send(command, data, offset)
    assert (response.status_code, response.headers["x-goog-upload-status"]) == (400, "final")


def test_an_upload_starts_from_googles_recipe_for_curl():
    http, body = Mock().http, "{'file': {'display_name': 'TEXT'}}"
    url = http.post("/upload/v1beta/files", content=body, headers=START_UPLOAD).headers[
        "x-goog-upload-url"
    ]
    made = http.post(
        url,
        content="a",
        headers={"x-goog-upload-command": "upload, finalize", "x-goog-upload-offset": "0"},
    )
    assert made.json()["file"]["displayName"] == "TEXT"


def test_another_way_to_upload_is_refused_with_the_way_that_works():
    assert (
        "resumable" in Mock().http.post("/upload/v1beta/files?uploadType=media", content="a").text
    )


def test_a_cancelled_upload_takes_no_more():
    session = Session(Mock())
    session.send("cancel")
    assert session.send("upload", b"ab").status_code == 404


def test_an_upload_that_would_be_too_large_is_refused_at_its_start():
    assert Session(Mock(), limits.FILE_CONTENT_BYTES + 1).start.status_code == 413


def test_an_upload_that_turns_out_too_large_is_refused(monkeypatch):
    session = Session(Mock())
    monkeypatch.setattr(limits, "FILE_CONTENT_BYTES", 3)
    assert session.send("upload", b"abcd").status_code == 413


def test_the_pieces_need_neither_the_key_nor_the_scope_that_the_sdk_leaves_out():
    mock = Mock(api_keys=["k"], headers={"X-Vidai-Scope": "a b&c"})
    name = to_gemini(mock, b"a").name
    assert mock.gemini.files.get(name=name).name == name
    assert list(Mock(mock.app).gemini.files.list()) == []


def test_an_upload_cannot_start_without_the_key():
    assert Session(Mock(api_keys=["k"])).start.json()["error"]["status"] == "INVALID_ARGUMENT"


@pytest.mark.parametrize(
    "name", ["../../etc/passwd", "{{ 7 * 7 }}.txt", "<b>海 'é'.txt", "a\u2028b"]
)
def test_a_name_is_only_data(name):
    mock = Mock()
    made = mock.upload("a", name)
    disposition = mock.http.get(f"/v1/files/{made.id}/content").headers["content-disposition"]
    assert made.filename == name and not set(disposition.partition("''")[2]) & set("<>/{\"' ")


def test_a_browser_does_not_run_a_download():
    mock = Mock()
    headers = mock.http.get(f"/v1/files/{mock.upload('<script>', 'a.html').id}/content").headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["content-security-policy"] == "sandbox"


@pytest.mark.parametrize(
    ("options", "param"),
    [
        ({"purpose": "nope"}, "purpose"),
        ({"name": "a" * 1001}, "file.filename"),
        ({"expires_after": {"anchor": "created_at", "seconds": 5}}, "expires_after[seconds]"),
    ],
)
def test_a_bad_upload_names_its_field(options, param):
    with pytest.raises(openai.BadRequestError) as raised:
        Mock().upload("a", **options)
    assert raised.value.param == param


def test_each_providers_file_expires_when_it_says(anywhere):
    mock = anywhere()
    first = mock.upload("a", expires_after={"anchor": "created_at", "seconds": 3600})
    second = mock.anthropic.files.upload(file=("a", b"a"), expires_in_seconds=7200)
    third, fourth = to_gemini(mock, b"a"), mock.upload("{}", "a.jsonl", "batch")
    expiries = [first.expires_at, second.expires_at.timestamp(), third.expiration_time.timestamp()]
    assert [at - START for at in (*expiries, fourth.expires_at)] == [3600, 7200, 172_800, 2_592_000]
    for left, mock.now in zip([3, 2, 1], expiries, strict=True):
        sdks = mock.openai, mock.anthropic, mock.gemini
        assert sum(len(list(sdk.files.list())) for sdk in sdks) == left


def test_files_are_listed_by_purpose_and_by_id():
    mock = Mock()
    wanted = [mock.upload("a", purpose=purpose) for purpose in ("vision", "user_data")][:1]
    assert mock.openai.files.list(purpose="vision").data == wanted
    ids = [mock.anthropic.files.upload(file=("a", b"a")).id for _ in range(3)]
    assert [one.id for one in mock.anthropic.files.list(ids=ids[:2])] == ids[1::-1]


def downloads(mock):
    """Of files that their providers would not give back."""
    yield lambda: mock.openai.files.content(mock.upload("a").id)
    yield lambda: mock.anthropic.files.download(mock.anthropic.files.upload(file=("a", b"a")).id)
    yield lambda: mock.gemini.files.download(file=to_gemini(mock, b"a").name)


def test_a_download_that_the_provider_would_refuse_is_warned_of():
    for download in downloads(mock := Mock()):
        download()
        assert ".file_download: " in mock.records[-1].warnings[0]


def test_such_a_download_is_refused_under_full_validation():
    refusals = openai.BadRequestError, anthropic.BadRequestError, errors.ClientError
    for download, refusal in zip(downloads(Mock(validate="full")), refusals, strict=True):
        with pytest.raises(refusal, match="download"):
            download()


def test_a_batch_file_must_be_named_as_one():
    mock = Mock(validate="full")
    with pytest.raises(openai.BadRequestError, match="file format for Batch API"):
        mock.upload("{}", "a.json", "batch")
    assert mock.upload("{}", "A.JSONL", "batch") and mock.upload("{}", "a.json")


def test_a_file_that_was_never_made_is_only_a_warning():
    mock, blocks = Mock(), [{"type": "input_file", "file_id": "file-1"}]
    reply = mock.openai.responses.create(
        model="gpt-4o", input=[{"role": "user", "content": blocks}]
    )
    assert reply.output_text and mock.records[0].warnings[0].startswith("openai.unknown_file")


# Each asks about a file with that content, and gives the reply's text and its input tokens.


def ask_responses(mock, data):
    blocks = [{"type": "input_file", "file_id": mock.upload(data).id}]
    blocks.append({"type": "input_text", "text": QUESTION})
    reply = mock.openai.responses.create(
        model="gpt-4o", input=[{"role": "user", "content": blocks}]
    )
    return reply.output_text, reply.usage.input_tokens


def ask_chat(mock, data):
    file = mock.azure.files.create(file=("a.txt", data), purpose="user_data")
    blocks = [{"type": "file", "file": {"file_id": file.id}}, {"type": "text", "text": QUESTION}]
    messages = [{"role": "user", "content": blocks}]
    reply = mock.azure.chat.completions.create(model="d", messages=messages)
    return reply.choices[0].message.content, reply.usage.prompt_tokens


def about(mock, data, **more):
    source = {"type": "file", "file_id": mock.anthropic.files.upload(file=("a.txt", data)).id}
    blocks = [{"type": "document", "source": source, **more}, {"type": "text", "text": QUESTION}]
    return [{"role": "user", "content": blocks}]


def ask_anthropic(mock, data):
    reply = mock.anthropic.messages.create(**CLAUDE, messages=about(mock, data))
    return reply.content[0].text, reply.usage.input_tokens


def ask_gemini(mock, data):
    contents = [to_gemini(mock, data), QUESTION]
    reply = mock.gemini.models.generate_content(model="gemini-2.5-flash", contents=contents)
    return reply.text, reply.usage_metadata.prompt_token_count


ASKERS = [ask_responses, ask_chat, ask_anthropic, ask_gemini]


@pytest.mark.parametrize("ask", ASKERS)
def test_a_text_file_is_quoted_and_counted(anywhere, ask):
    mock = anywhere(validate="full")
    text, few = ask(mock, FACTS.encode())
    _, many = ask(mock, FACTS.encode() + b"Sun.\n" * 800)
    assert (text, many - few) == ("The wifi password is tangerine.", 1000)


def test_the_answer_is_found_among_many_lines_with_the_questions_words():
    noise = "".join(f"The wifi on floor {number} is fast.\n" for number in range(3000))
    assert ask_responses(Mock(), (noise + FACTS).encode())[0] == "The wifi password is tangerine."


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (
            "# Parking\nIt is free.\n\n## Wifi password\n\nAsk for tangerine. It changes.",
            "Ask for tangerine.",
        ),
        (
            "**What is the door code?**\nIt is 1234.\n**What is the wifi password?**\nTry plum.",
            "Try plum.",
        ),
        ("Q: What is the wifi password?\nA: Try plum.\nQ: Is it fast?\nA: Very.", "Try plum."),
        ("Wifi Password\nWe all use plum.\n\nParking\nIt is free.", "We all use plum."),
        (
            "Guests who stay for longer need the wifi password, which\r\nis plum. Parking is free.",
            "Guests who stay for longer need the wifi password, which is plum.",
        ),
        ("network,password\nprinter,lime\nwifi,plum\n", "wifi,plum"),
        (
            "| Network | Password |\n|---|---|\n| printer | lime |\n| wifi | plum |\n",
            "| wifi | plum |",
        ),
        ("# Notes\n\nNothing here is about that.", "Nothing here is about that."),
    ],
)
def test_a_heading_is_not_the_answer_but_leads_to_it(text, answer):
    assert ask_responses(Mock(), text.encode())[0] == answer


def test_all_of_a_long_file_is_counted():
    assert ask_responses(Mock(), b"word " * 800_000)[1] == pytest.approx(1_000_000, abs=200)


def test_a_file_as_windows_saves_it_gives_the_same_answer():
    saved = b"\xef\xbb\xbf" + b"The wifi password is tangerine.\r\nParking is free.\r\n"
    assert ask_responses(Mock(), saved)[0] == "The wifi password is tangerine."


@pytest.mark.parametrize("data", [b"%PDF-1.7 " + FACTS.encode(), b"\xff\xd8" + FACTS.encode()])
def test_a_file_that_is_not_text_is_not_quoted(data):
    assert "tangerine" not in ask_responses(Mock(), data)[0]


def test_anthropic_cites_the_characters_of_a_file():
    mock = Mock()
    messages = about(mock, FACTS.encode(), citations={"enabled": True}, title="Office")
    [cited] = mock.anthropic.messages.create(**CLAUDE, messages=messages).content[0].citations
    assert FACTS[cited.start_char_index : cited.end_char_index] == "The wifi password is tangerine."
    assert (cited.document_title, cited.file_id) == (
        "Office",
        mock.anthropic.files.list().data[0].id,
    )


def test_counting_tokens_counts_a_file():
    mock = Mock()
    messages = about(mock, FACTS.encode() * 100)
    counted = mock.anthropic.messages.count_tokens(model=CLAUDE["model"], messages=messages)
    assert 1800 < counted.input_tokens < 2100


def test_a_follow_up_still_has_the_file():
    mock = Mock()
    ask_responses(mock, FACTS.encode())
    asked = {"previous_response_id": mock.records[-1].id, "input": "When does the office open?"}
    reply = mock.openai.responses.create(model="gpt-4o", **asked)
    assert reply.output_text == "The office opens at nine."


def test_a_request_may_name_only_so_many_files():
    blocks = [{"type": "input_file", "file_id": str(n)} for n in range(limits.NAMED_FILES + 1)]
    with pytest.raises(openai.BadRequestError, match="1,000 files"):
        Mock().openai.responses.create(model="m", input=[{"role": "user", "content": blocks}])
