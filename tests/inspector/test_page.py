"""The inspector in a browser. Each mock is mounted under a prefix, on a real socket.

They are in one module so that they can share a browser. Those that lean on the store use Redis;
the routes' own tests run on both kinds of state.
"""

import os
import re
import signal
import socket

import pytest
from playwright.sync_api import expect

from vidai_asgi import Rule, VidaiASGI
from vidai_asgi.mock import run_blocking

from ..recording.making import cassette, exchange
from ..support import CHAT, chat, command, post, said, wire_request
from .support import after_a_poll, button, numbers, open_call, row, visit

MARKUP = '<img src=x onerror="document.title=1">'
NARROW = {"width": 390, "height": 800}
AGENT = {
    "system": "Be brief.",
    "tools": [{"name": "lookup", "description": "Finds an order", "input_schema": {"type": "object"}}],
    "messages": [
        {"role": "user", "content": "Where is order 7?"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "lookup", "input": {"id": 7}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "Shipped"}]},
    ],
}  # fmt: skip


def many_calls(http, count):
    async def generate():
        for number in range(count):
            await http.mock.generate(chat(f"prompt {number + 1}."))

    run_blocking(generate())


def open_stream(http, fault):
    """A socket whose call stays open until it is closed."""
    sock = socket.create_connection((http.base_url.host, http.base_url.port))
    sock.sendall(wire_request(chat(stream=True), f"/llm{CHAT}", f"X-Vidai-Fault: {fault}\r\n"))
    return sock


def select_text(page, selector):
    page.locator(selector).first.evaluate("node => getSelection().selectAllChildren(node)")


def selected_text(page):
    return page.evaluate("getSelection().toString()")


# Reading a call


def test_a_call_is_a_conversation_with_its_facts(page, start):
    reply = {"text": {"content": "On its way.", "reasoning": "It has shipped."}}
    http = start(clock=lambda: 45_296_000, rules=[{"id": "r", "generator": reply}])
    post(http, "anthropic", stream=True, temperature=3, **AGENT)
    visit(page, http)
    open_call(page, 1)
    expect(page.locator(".turn")).to_contain_text(
        ["Be brief.", "Where is order 7?", '"id": 7', "Shipped", "It has shipped.On its way."]
    )
    page.click("#request summary")
    expect(page.locator("#request details")).to_contain_text("Finds an order")
    expect(page.locator("#facts dd")).to_contain_text([" out", "temperature", "rule r", "12:34:56"])


def test_a_replayed_call_names_its_cassette(page, start, folder):
    post(http := start(cassettes=folder({"tape.yaml": cassette(exchange())})), "openai", "hi")
    visit(page, http)
    open_call(page, 1)
    expect(page.locator("#reply")).to_contain_text("Recorded.")
    expect(page.locator("#facts")).to_contain_text(re.compile(r"Answered bycassette .*tape\.yaml"))


def test_tokens_that_are_a_share_of_others_are_in_brackets(page, start):
    http = start(rules=[{"generator": {"text": {"content": "Yes.", "reasoning": "It is so."}}}])
    post(http, "openai_responses", model="gpt-5")
    visit(page, http)
    open_call(page, 1)
    tokens = re.compile(r"^\d+ in, \d+ out \(\d+ reasoning\), \d+ in all$")
    expect(page.locator("#facts dd").first).to_have_text(tokens)


def test_a_long_history_and_a_long_text_are_one_click_further(page, start):
    http = start()
    turns = [
        {"role": "user", "content": f"turn {n} " + "a" * 5000 * (n == 20) + "end"}
        for n in range(21)
    ]
    post(http, "openai", messages=turns)
    visit(page, http)
    open_call(page, 1)
    page.get_by_text("13 earlier messages").click()
    expect(page.locator("#request .turn")).to_have_count(21)
    button(page, "Show all 5,011 characters").click()
    expect(page.locator("#request .turn").last).to_contain_text("aend")


def test_frames_show_their_words_and_the_timeline_its_scale_and_gaps(page, start):
    http = start(rules=[Rule(generator="one two three", fault="stall; after=2; seconds=0.3")])
    post(http, "bedrock", stream=True)
    visit(page, http)
    open_call(page, 1, "Frames")
    expect(page.locator("#frames q")).to_have_text(["one", " two", " three"])
    expect(page.locator("figcaption")).to_contain_text(re.compile(r"longest .*, before frame 5"))
    assert (
        page.locator(".axis span").first.inner_text() == "0 ms"
        and page.locator(".axis span").count() > 2
    )


@pytest.mark.parametrize("name", ["Keep bodies", "Keep bodies from now on"])
def test_one_button_turns_bodies_on(page, start, name):
    http = start(record_bodies=False)
    post(http, "openai", "Unseen")
    visit(page, http)
    open_call(page, 1)
    page.get_by_text(name, exact=True).click()
    expect(page.get_by_role("switch")).to_be_checked()
    post(http, "openai", "Seen")
    expect(page.locator("#calls")).to_contain_text("Seen")
    expect(page.locator("main")).not_to_contain_text("Unseen")


def test_what_was_sent_is_shown_or_said_to_be_left_out(page, start):
    http = start(fallback="word " * 1100, max_body_bytes=2**21)
    http.post(CHAT, content="{oops")
    post(http, "openai", "a" * 2**20, stream=True)
    post(http, "openai", "a" * 2**21)
    visit(page, http)
    open_call(page, 1)
    expect(page.locator("#request")).to_contain_text("{oops")
    open_call(page, 2)
    expect(page.locator("#left-out")).to_contain_text("a record keeps up to 1 MiB")
    expect(page.locator("#frames-left-out")).to_contain_text("the first 1,000 of 1,104 frames")
    expect(page.locator("#frame-count")).to_have_text("1,104")
    expect(page.locator("#refusal")).to_contain_text("got a 413, and has no record")


def test_an_open_stream_shows_what_it_has_sent_and_then_its_end(page, start, redis_server):
    http = start(state=redis_server.url, fallback="one two three")
    visit(page, http)
    with open_stream(http, "stall; after=2"):
        open_call(page, 1)
        expect(page.locator("#reply p")).to_have_text("one two")
    expect(page.locator("#title")).to_contain_text("cancelled")
    expect(row(page, 1)).to_contain_text("cancelled")


def test_users_text_stays_text_and_nothing_outside_is_asked_for(page, start):
    http, asked = start(rules=[{"id": MARKUP, "regex": "img", "reply": MARKUP}]), []
    page.on("request", lambda request: asked.append(request.url))
    post(http, "openai", MARKUP, stream=True, model=MARKUP)
    page.goto(f"{http.base_url}_vidai")
    open_call(page, 1, "Frames")
    page.click("#frames summary >> nth=1")
    for place in ("#calls", "#request", "#reply", "#rules", "#facts", "#filters"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    assert all(url.startswith(str(http.base_url)) for url in asked)


def test_the_policy_stops_markup_and_any_script_that_a_rule_serves(context, start):
    served = {"raw": {"headers": {"content-type": "text/javascript"}, "body": "window.ran = true"}}
    http = start(rules=[{"endpoint": "/v1/models", "generator": served}])
    with context.new_page() as page:
        visit(page, http)
        with pytest.raises(Exception, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>'")
        with pytest.raises(Exception, match="Failed to fetch"):
            page.evaluate("import('../v1/models')")
        assert http.mock.records == []


# Finding a call


def test_filters_and_search(page, start, redis_server):
    http = start(
        state=redis_server.url, rules=[{"prompt": "both", "fault": "split_bytes"}], fallback="Fine"
    )
    post(http, "anthropic", "Grüße", model="claude")
    post(http, "openai", "both", headers={"x-vidai-fault": "truncate"})
    post(http, "openai", temperature=3)
    visit(page, http)
    for label, value, index in [
        ("provider", "anthropic", "1"),
        ("model", "claude", "1"),
        ("status", "error", "2"),
        ("fault", "truncate", "2"),
        ("fault", "split_bytes", "2"),
    ]:
        page.get_by_label(f"Filter by {label}").select_option(value)
        expect(numbers(page)).to_have_text([index])
        button(page, "Clear").click()
        expect(numbers(page)).to_have_count(3)
    page.get_by_label("Warnings").check()
    expect(numbers(page)).to_have_text(["3"])
    page.get_by_label("Search").fill("GRÜ")
    expect(page.locator("#no-calls")).to_have_text("No call passes these filters.")
    page.get_by_label("Warnings").uncheck()
    expect(numbers(page)).to_have_text(["1"])


def test_a_search_that_finds_nothing_says_if_bodies_are_not_kept(page, start):
    post(http := start(record_bodies=False), "openai", "needle")
    visit(page, http, "search=needle")
    expect(page.locator("#no-calls")).to_contain_text("only while Keep bodies is on")


def test_paging_reaches_all_that_is_kept_and_says_what_is_not(page, start, redis_server):
    http = start(state=redis_server.url, record_limit=110, fallback="Fine")
    many_calls(http, 115)
    visit(page, http)
    expect(page.locator("#kept")).to_have_text("5 older calls dropped: record_limit is 110.")
    for name, first in [("Older", "65"), ("Older", "15"), ("Newer", "65"), ("Older", "15")]:
        button(page, name).click()
        expect(numbers(page).first).to_have_text(first)
    expect(numbers(page).last).to_have_text("6")
    expect(button(page, "Older")).to_be_disabled()


def test_a_wrong_path_names_the_route_that_was_meant(page, start):
    (http := start()).post("/v1/v1/messages", json=chat())
    visit(page, http)
    expect(row(page, 1)).to_contain_text("Meant /v1/messages?")
    open_call(page, 1)
    expect(page.locator("#why")).to_contain_text("Probably meant: POST /v1/messages")


def test_a_miss_names_the_nearest_rule(page, start):
    post(http := start(strict=True, rules=[{"id": "r", "regex": "x", "reply": "y"}]), "openai")
    visit(page, http)
    open_call(page, 1)
    expect(page.locator("#why")).to_contain_text("r (prompt: wants /x/)")


def test_with_10000_records_it_draws_one_page_and_then_asks_only_for_news(page, start, unmeasured):
    http = start(record_limit=10_000, record_bodies=False, fallback="Fine")
    many_calls(http, 10_000)
    visit(page, http)
    expect(numbers(page)).to_have_count(50)
    page.get_by_label("Filter by provider").select_option("gemini")
    page.wait_for_event("request", lambda asked: "gemini&after=10000" in asked.url)
    post(http, "gemini")
    expect(numbers(page)).to_have_text(["10001"])


def test_the_page_is_not_laid_out_anew_for_each_row(page, start):
    post(http := start(fallback="word " * 300), "openai", stream=True)
    many_calls(http, 49)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")
    visit(page, http, "call=1&view=frames")
    expect(numbers(page)).to_have_count(50)
    expect(page.locator("#frames tr").nth(300)).to_be_attached()
    metrics = {
        one["name"]: one["value"] for one in devtools.send("Performance.getMetrics")["metrics"]
    }
    assert 0 < metrics["LayoutCount"] < 150


# Changing the mock


def test_rules_are_added_edited_reordered_and_deleted(page, start, redis_server):
    visit(page, http := start(state=redis_server.url), "tab=rules")
    for name in ("First", "Second"):
        button(page, "Add a rule").click()
        page.get_by_label("Prompt", exact=True).fill("hi")
        page.get_by_label("Reply", exact=True).fill(name)
        page.get_by_label("Id", exact=True).fill(name)
        button(page, "Save").click()
        expect(page.locator("#rule-message")).to_contain_text("Saved.")
    expect(page.locator("#rules")).to_contain_text("Never reached: First answers first.")
    button(page, "Move Second up").click()
    expect(page.locator("#rules .opener")).to_have_text(["Second", "First"])
    page.get_by_label("Reply", exact=True).fill("Edited")
    button(page, "Save").click()
    expect(page.locator("#rules")).to_contain_text("Edited")
    assert said(post(http, "openai")) == "Edited"
    button(page, "Delete").click()
    page.click("#question-yes")
    expect(page.locator("#rules .opener")).to_have_text(["First"])


def test_every_field_of_the_form_reaches_the_rule(page, start):
    visit(page, http := start(), "tab=rules&adding=1")
    page.get_by_text("More conditions").click()
    chosen = {"prompt_how": "regex", "tool_how": "regex", "tool_result_how": "false"}
    for name, value in (chosen | {"reply_kind": "tool_call", "fault": "truncate"}).items():
        page.select_option(f"#rule [name={name}]", value)
    typed = {
        "prompt": "^a",
        "model": "m",
        "provider": "openai",
        "system": "s",
        "tool": "t.",
        "turn": "2",
    }
    typed |= {
        "endpoint": "chat",
        "header": '{"x-a": "b"}',
        "fault_options": "after=3",
        "times": "4",
    }
    for name, text in typed.items():
        page.fill(f"#rule [name={name}]", text)
    button(page, "Save").click()
    expect(page.locator("#rule-title")).to_have_text("Rule added-1")
    assert http.get("/_vidai/rules").json()[0] == {
        "id": "added-1",
        "regex": "^a",
        "model": "m",
        "provider": "openai",
        "system": "s",
        "tool": {"regex": "t."},
        "tool_result": False,
        "turn": 2,
        "endpoint": "chat",
        "header": {"x-a": "b"},
        "times": 4,
        "fault": {"truncate": {"after": 3}},
        "generator": {"tool_call": {"name": "lookup", "arguments": {"id": 7}}},
        "hits": 0,
        "source": "runtime",
    }


def test_the_servers_error_stands_beside_the_form_which_keeps_its_text(page, start):
    visit(page, start(), "tab=rules&adding=1")
    page.get_by_label("Provider", exact=True).fill("antropic")
    page.get_by_label("Reply", exact=True).fill("Mine")
    button(page, "Save").click()
    expect(page.locator("#rule-message")).to_have_text(
        "`provider`: unknown provider 'antropic'; did you mean 'anthropic'?"
    )
    expect(page.get_by_label("Provider", exact=True)).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_label("Reply", exact=True)).to_have_value("Mine")


def test_an_edit_leaves_the_other_fields_exactly_as_they_were(page, start):
    rule = {
        "id": "r",
        "prompt": "a\r\nb",
        "system": "",
        "reply": {"n": 2**70 + 1, "f": 1.0, "2": 0},
        "fault": "stall",
    }
    (http := start()).post("/_vidai/rules", json=[rule])
    [before] = http.get("/_vidai/rules").json()
    visit(page, http, "tab=rules&rule=r")
    page.get_by_label("Times").fill("3")
    button(page, "Save").click()
    expect(page.locator("#rule-message")).to_have_text("Saved.")
    [after] = http.get("/_vidai/rules").json()
    assert after == before | {"times": 3} and repr(after["reply"]) == repr(rule["reply"])


def test_a_draft_outlasts_another_rule_and_a_reload(page, start):
    (http := start()).post("/_vidai/rules", json=[{"id": n, "prompt": n, "reply": n} for n in "ab"])
    visit(page, http, "tab=rules&rule=a")
    reply = page.get_by_label("Reply", exact=True)
    reply.fill("Unsaved")
    button(page, "b").click()
    expect(reply).to_have_value("b")
    page.go_back()
    page.reload()
    expect(reply).to_have_value("Unsaved")
    button(page, "Discard changes").click()
    expect(reply).to_have_value("a")


def test_someone_elses_change_is_shown_and_is_replaced_only_when_asked(page, start):
    def change_to(text):
        http.put("/_vidai/rules", json=[{"id": "a", "reply": text}] if text else [])

    http, reply = start(), page.get_by_label("Reply", exact=True)
    change_to("First")
    visit(page, http, "tab=rules&rule=a")
    expect(reply).to_have_value("First")
    change_to("Second")
    expect(reply).to_have_value("Second")
    for theirs, notice, verb in [("Third", "Someone else", "Replace"), ("", "is gone", "Add")]:
        reply.fill(f"Mine, to {verb}")
        change_to(theirs)
        expect(page.locator("#rule-message")).to_contain_text(notice)
        button(page, "Save").click()
        button(page, verb).click()
        expect(page.locator("#rule-message")).to_have_text("Saved.")
        assert said(post(http, "openai")) == f"Mine, to {verb}"


def test_configured_rules_are_paged_and_cannot_be_changed(page, start):
    rules = [{"prompt": str(number), "reply": "a"} for number in range(51)]
    visit(page, start(rules=rules), "tab=rules")
    expect(page.locator("#rules-note")).to_contain_text("1 to 50 of 51.")
    button(page, "Next").click()
    button(page, "rule-51").click()
    expect(page.get_by_label("Prompt", exact=True)).to_have_value("50")
    expect(page.get_by_label("Prompt", exact=True)).to_be_disabled()
    expect(button(page, "Save")).to_be_hidden()


def test_the_form_tells_of_conditions_that_its_fields_cannot_show(page, start):
    visit(page, start(rules=[Rule(prompt="", when=bool, generator="a")]), "tab=rules&rule=rule-1")
    expect(page.locator("#rule-subtitle")).to_contain_text("Its when is in Python")
    expect(page.get_by_label("Prompt", exact=True)).to_have_attribute("placeholder", "(empty)")


def test_the_list_scrolls_to_a_rule_that_is_added(page, start):
    http = start()
    http.post("/_vidai/rules", json=[{"prompt": str(number), "reply": "a"} for number in range(30)])
    visit(page, http, "tab=rules&adding=1")
    page.get_by_label("Reply", exact=True).fill("The last")
    button(page, "Save").click()
    expect(page.locator("#rules .current")).to_be_in_viewport()


def test_one_click_makes_a_rule_of_a_call_and_another_exports_it(page, start, tmp_path):
    first = said(post(http := start(), "openai", "Tell me about the sea"))
    visit(page, http)
    open_call(page, 1)
    button(page, "Make a rule").click()
    expect(page.get_by_label("Reply", exact=True)).to_have_value(first)
    with page.expect_download() as download:
        button(page, "Export").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    assert [rule.generator for rule in VidaiASGI(file).config.rules] == [first]


def test_a_call_is_copied_as_curl(page, start):
    post(http := start(), "openai")
    visit(page, http)
    open_call(page, 1)
    button(page, "Copy as curl").click()
    expect(page.locator("#call-note")).to_contain_text("Copied.")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith(f"curl -N -X POST {http.base_url}v1/chat/completions ")


def test_scopes_are_listed_opened_and_reset_one_at_a_time(page, start, redis_server):
    http = start(state=redis_server.url, record_bodies=False)
    post(http, "openai")
    post(http, "gemini", headers={"x-vidai-scope": "équipe 海".encode()})
    visit(page, http)
    page.click("#choose-scope")
    page.get_by_role("button", name="équipe 海 1 call").click()
    expect(page.locator("#calls")).to_contain_text("gemini")
    page.get_by_role("switch").click()
    expect(page.get_by_role("switch")).to_be_checked()
    button(page, "Reset").click()
    page.click("#question-yes")
    expect(page.locator("#no-calls")).to_contain_text("No calls yet")
    expect(page.get_by_role("switch")).to_be_checked()
    assert len(http.mock.records) == 1


# A brownout

SETTINGS = "/_vidai/settings"
BROWNOUT = {
    "latency_ms": {"p50": 800, "p99": 4000},
    "jitter": 0,
    "capacity": {"concurrency": 4, "queue": 10, "slowdown": 1},
    "chaos": {"drop_pct": 0, "malformed_pct": 0, "disconnect_pct": 0, "trickle_ms": 0, "faults": {"stall; seconds=5": 0.5}},
}  # fmt: skip


def open_brownout_form(page, http):
    visit(page, http)
    button(page, "Brownout").click()


def applied(page, http):
    """It gives the scope's settings."""
    button(page, "Apply").click()
    expect(page.locator("#brownout-dialog")).to_be_hidden()
    return http.get(SETTINGS).json()


def test_an_empty_field_of_a_brownout_is_as_configured(page, start):
    http = start(capacity={"concurrency": 8}, chaos={"drop_pct": 1, "faults": {"hang": 2}})
    open_brownout_form(page, http)
    expect(page.get_by_label("Calls at once")).to_have_attribute("placeholder", "8")
    page.get_by_label("Queue length").fill("5")
    button(page, "Add a fault").click()
    page.keyboard.insert_text("overloaded")
    page.get_by_label("Chance of overloaded").fill("20")
    assert applied(page, http) == {
        "capacity": {"concurrency": 8, "queue": 5, "slowdown": 1},
        "chaos": BROWNOUT["chaos"] | {"drop_pct": 1, "faults": {"hang": 2, "overloaded": 20}},
        "record_bodies": True,
    }


def test_the_brownout_form_changes_only_what_was_edited(page, start):
    (http := start(chaos={"drop_pct": 1, "faults": {"hang": 2}})).put(SETTINGS, json=BROWNOUT)
    open_brownout_form(page, http)
    page.get_by_label("Trickle").fill("30")
    page.get_by_label("Jitter").clear()
    expected = http.patch(SETTINGS, json={"latency_ms": 7}).json()
    expect(page.locator("#brownout")).to_contain_text("latency 7 ms")
    expected["chaos"]["trickle_ms"] = 30
    del expected["jitter"]
    assert applied(page, http) == expected


def test_a_mistake_in_a_brownout_is_shown_and_what_was_typed_stays(page, start):
    open_brownout_form(page, start())
    page.get_by_label("Fixed").fill("2000")
    page.get_by_label("Jitter").fill("lots")
    page.keyboard.press("Enter")
    expect(page.locator("#brownout-message")).to_contain_text("`jitter`")
    expect(page.get_by_label("Fixed")).to_have_value("2000")


def test_a_brownout_is_shown_until_one_button_ends_it(page, start):
    visit(page, http := start(record_bodies=False))
    http.put(SETTINGS, json=BROWNOUT | {"record_bodies": True})
    expect(page.locator("#brownout-summary")).to_have_text(
        "latency p50 800 ms, p99 4 s · jitter ±0% · 4 at once, queue of 10 · 0.5% stall; seconds=5"
    )
    button(page, "End the brownout").click()
    expect(page.locator("#brownout")).to_be_hidden()
    assert http.get(SETTINGS).json() == {"record_bodies": True}


def test_the_switch_for_bodies_leaves_a_brownout(page, start):
    (http := start(record_bodies=False)).put(SETTINGS, json=BROWNOUT)
    visit(page, http)
    page.get_by_role("switch").click()
    expect(page.get_by_role("switch")).to_be_checked()
    assert http.get(SETTINGS).json() == BROWNOUT | {"record_bodies": True}


def test_a_call_that_waited_shows_its_time_in_the_queue(page, start):
    (http := start()).put(SETTINGS, json={"capacity": {"concurrency": 1, "queue": 1}})
    visit(page, http)
    with open_stream(http, "stall; seconds=60"):
        expect(page.locator("#brownout")).to_contain_text("1 running, 0 waiting")
        second = open_stream(http, "stall; seconds=0")
        expect(page.locator("#brownout")).to_contain_text("1 running, 1 waiting")
    with second:
        visit(page, http, "call=2")
        expect(page.locator("#facts")).to_contain_text(re.compile(r"In the queue[\d.]+ m?s"))


# Sending a prompt


def send(page, verdict, fault=""):
    """It gives the answer's text."""
    page.select_option("#fault", fault)
    page.press("#submit", "Enter")  # a click first waits for two frames to be painted
    page.locator("#verdict", has_text=verdict).wait_for()
    return page.inner_text("#answer-text")


def each_provider(page):
    expect(page.locator("#provider option")).to_have_count(10)
    for name in page.locator("#provider option").all_inner_texts():
        page.select_option("#provider", name)
        yield name


def test_every_provider_answers_a_request_that_it_would_take(page, start):
    calls = {"tools": [{"name": "find", "arguments": {"q": 1}}], "content": "Ça-va-海?"}
    http = start(rules=[{"generator": {"tool_calls": calls}}], api_keys=["k"], validate="full")
    visit(page, http)
    page.get_by_label("API key").fill("k")
    for name in each_provider(page):
        assert "".join(send(page, "Finished").split()) == 'Ça-va-海?→find{"q":1}', name
    assert len({record.provider for record in http.mock.records}) == 9


@pytest.mark.parametrize(
    ("fault", "verdict"), [("truncate", "Cut short"), ("stream_error", "An error in the stream: ")]
)
def test_every_providers_failed_stream_is_told_from_a_whole_one(page, start, fault, verdict):
    visit(page, start(fallback="one two"))
    for name in each_provider(page):
        assert send(page, verdict, fault) == "one", name


def test_an_error_does_not_look_like_an_answer(page, start):
    visit(page, start())
    for fault, verdict in [
        ("rate_limit", "HTTP 429: "),
        ("gateway", "HTTP 502: "),
        ("network", "no response"),
        ("disconnect", "The connection was cut"),
        ("malformed_frame", "is not JSON"),
    ]:
        send(page, verdict, fault)
        expect(page.locator("#verdict")).to_have_class("callout bad")


def test_stop_stays_where_it_is_while_an_answer_grows(page, start):
    visit(page, start())
    before = button(page, "Stop").bounding_box()
    send(page, "Finished")
    assert button(page, "Stop").bounding_box() == before


def test_a_call_that_hangs_says_so_and_can_be_stopped(page, start):
    visit(page, start())
    send(page, "Waiting for a response", "hang")
    expect(row(page, 1)).to_contain_text("open")
    button(page, "Stop").click()
    expect(page.locator("#verdict")).to_have_text("Stopped, before any response.")
    expect(row(page, 1)).to_contain_text("cancelled")


# Holding still


def test_the_list_waits_while_the_pointer_is_in_it(page, start):
    post(http := start(), "openai")
    visit(page, http)
    row(page, 1).hover()
    box = row(page, 1).bounding_box()
    post(http, "openai"), post(http, "openai")
    expect(page.locator("#show-new")).to_have_text("Show 2 new calls")
    assert row(page, 1).bounding_box() == box
    page.click("#show-new")
    expect(numbers(page)).to_have_text(["3", "2", "1"])


def test_a_click_that_spans_a_poll_is_not_lost(page, start):
    visit(page, http := start())
    with open_stream(http, "hang"):
        row(page, 1).get_by_text("gpt-4o").hover()
        page.mouse.down()
    expect(row(page, 1)).to_contain_text("cancelled")
    page.mouse.up()
    expect(page.locator("#title")).to_contain_text("Call 1")


def test_an_opened_frame_and_selected_text_outlast_polls(page, start):
    visit(page, http := start(fallback="one two"))
    with open_stream(http, "stall; pings=true"):
        open_call(page, 1, "Frames")
        page.locator("#frames summary").nth(1).click()
        select_text(page, "#frames details[open] pre")
        frames = page.locator("#frames tr").count()
        expect(page.locator("#frames tr").nth(frames)).to_be_attached()
    expect(page.locator("#title")).to_contain_text("cancelled")
    assert '"content": "one"' in selected_text(page)


def test_text_that_is_selected_changes_only_once_it_is_let_go(page, start):
    visit(page, http := start(fallback="one two"))
    with open_stream(http, "stall"):
        open_call(page, 1)
        expect(page.locator("#reply")).to_contain_text("so farone")
        select_text(page, "#reply p")
    expect(page.locator("#title")).to_contain_text("cancelled")
    assert selected_text(page) == "one"
    page.click("h1")
    expect(page.locator("#reply")).to_contain_text("as far as it was sent")


def test_after_a_reset_a_number_does_not_open_another_call(page, start, redis_server):
    post(http := start(state=redis_server.url), "openai", "Before")
    visit(page, http)
    open_call(page, 1)
    expect(page.locator("#request")).to_contain_text("Before")
    http.post("/_vidai/reset")
    post(http, "openai", "After")
    button(page, "Reset: show the new list").click()
    expect(row(page, 1)).to_contain_text("After")
    expect(page.locator("#call-note")).to_contain_text("has been reset")
    expect(page.locator("#request")).to_contain_text("Before")
    page.reload()
    expect(page.locator("#call-note")).to_contain_text("has been reset")
    expect(page.locator("#call")).not_to_contain_text("After")


def test_a_reload_keeps_the_token_the_scope_the_filters_and_the_call(page, start):
    http = start(control_token="sécret")
    post(http, "openai", "Mine", headers={"x-vidai-scope": "run 7"})
    visit(page, http)
    page.fill("#token", "sécret")
    page.click("#choose-scope")
    page.fill("#scope", "run 7")
    page.keyboard.press("Enter")
    page.get_by_label("Search").fill("mine")
    expect(button(page, "Clear")).to_be_enabled()
    open_call(page, 1, "JSON")
    page.reload()
    expect(page.locator("#request-json")).to_contain_text("Mine", use_inner_text=True)
    expect(page.get_by_label("Search")).to_have_value("mine")
    assert "cret" not in page.url


def test_no_token_and_a_wrong_one_are_told_apart(page, start):
    visit(page, start(control_token="t"))
    expect(page.locator("#problem")).to_have_text("This mock needs its control token.")
    page.keyboard.type("x")
    expect(page.locator("#problem")).to_have_text("That control token is wrong.")
    expect(page.get_by_text("No calls yet")).to_be_hidden()
    page.fill("#token", "t")
    expect(page.get_by_text("No calls yet")).to_be_visible()


def test_a_paused_server_and_a_stopped_one_are_told_apart(page):
    with command() as process:
        page.goto(process.url)
        expect(page.get_by_text("No calls yet")).to_be_visible()
        os.kill(process.pid, signal.SIGSTOP)
        try:
            expect(page.locator("#problem")).to_contain_text("not answering. It may be paused")
        finally:
            os.kill(process.pid, signal.SIGCONT)
        expect(page.locator("#problem")).to_be_empty()
    expect(page.locator("#problem")).to_contain_text(f"Cannot reach the mock at {process.url}/")


def test_it_says_when_redis_is_away(page, start, redis_server):
    visit(page, start(state=redis_server.url))
    expect(page.get_by_text("No calls yet")).to_be_visible()
    redis_server.stop()
    expect(page.locator("#problem")).to_contain_text("Redis, which holds the state, is unavailable")


# The keyboard, dark mode and a narrow window


def tab_to(page, selector):
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.locator(f"{selector}:focus").count():
            return
    raise AssertionError(f"Tab never reaches {selector}")


def test_the_keyboard_reaches_a_call_its_frames_and_the_prompt(page, start):
    http = start(fallback="one two")
    post(http, "openai", stream=True), post(http, "gemini")
    visit(page, http)
    after_a_poll(page)
    tab_to(page, "#calls a")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_contain_text("Call 1 200")
    tab_to(page, "#views button")
    page.keyboard.press("ArrowRight")
    tab_to(page, "#frames summary")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#frames pre").first).to_contain_text('"content": "one"')
    page.keyboard.press("Escape")
    expect(row(page, 1).locator("a")).to_be_focused()
    tab_to(page, "#prompt")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#verdict")).to_contain_text("Finished")


def test_a_rule_that_is_moved_by_keyboard_keeps_the_focus(page, start):
    (http := start()).post("/_vidai/rules", json=[{"id": name, "fault": "stall"} for name in "abc"])
    visit(page, http, "tab=rules")
    button(page, "Move c up").focus()
    for order in ("acb", "cab"):
        page.keyboard.press("Enter")
        expect(page.locator("#rules .opener")).to_have_text(list(order))


LEAST_CONTRAST = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (value) => (value <= 10 ? value / 3294 : (value / 269 + 0.052) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = (node) => {
    const colour = channels(getComputedStyle(node).backgroundColor);
    return colour[3] === 0 ? behind(node.parentElement) : colour;
  };
  const hasText = (node) => [...node.childNodes].some((child) => child.data?.trim());
  const ratios = [...document.querySelectorAll("body *")]
    .filter((node) => node.checkVisibility() && hasText(node))
    .map((node) => light(channels(getComputedStyle(node).color)) / light(behind(node)));
  return [Math.min(...ratios.map((one) => Math.max(one, 1 / one))), light(behind(document.body))];
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(page, start, scheme):
    http = start()
    post(http, "openai")
    post(http, "anthropic", stream=True, headers={"x-vidai-fault": "truncate"}, **AGENT)
    page.emulate_media(color_scheme=scheme)
    visit(page, http)
    open_call(page, 2)
    expect(page.locator("#why")).to_be_visible()
    contrast, brightness = page.evaluate(LEAST_CONTRAST)
    assert contrast >= 4.5 and (brightness < 0.2) == (scheme == "dark")


def test_at_390_px_details_open_on_screen_and_nothing_is_too_wide(page, start):
    word = "w" * 300
    http = start(rules=[{"id": word[:200], "reply": word}])
    post(http, "openai", word, stream=True, model=word)
    page.set_viewport_size(NARROW)
    visit(page, http)

    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]

    open_call(page, 1)
    expect(page.locator("#title")).to_be_in_viewport()
    for view in ("Conversation", "Frames", "JSON"):
        page.get_by_role("tab", name=view).click()
        assert fits(), view
    page.go_back()
    expect(row(page, 1).locator("a")).to_be_focused()
    assert fits()
    page.get_by_role("tab", name="Rules").click()
    assert fits()
    page.click("#rules .opener")
    expect(page.get_by_label("Reply", exact=True)).to_have_value(word)
    assert fits()
