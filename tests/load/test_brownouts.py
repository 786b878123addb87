"""A scope's latency, capacity and chaos, changed at run time."""

import pytest

from vidai_asgi import VidaiASGI
from vidai_asgi.asgi.app import runtime_of
from vidai_asgi.engine.state.scope import AS_CONFIGURED

from ..support import CHAT, chat
from .support import call, change, ends, mock, times, together

SETTINGS = "/_vidai/settings"
BROWNOUT = {
    "latency_ms": {"p50": 1, "p99": 2},
    "capacity": {"concurrency": 1, "queue": 0, "slowdown": 1},
}


def test_a_latency_holds_from_its_start_to_its_end():
    app = mock(latency_ms=100)
    start, end = change(app, 1, latency_ms=2000), change(app, 3)
    callers = together(call(app), call(app, at=2), call(app, at=5), start, end)[:3]
    assert ends(callers) == [0.1, 4, 5.1]


def test_it_holds_for_its_scope_only():
    app = mock()
    _, *callers = together(
        change(app, 0, "a", tokens_per_second=10), *(call(app, 1, scope=s) for s in ("a", "b", ""))
    )
    assert ends(callers) == [2, 1, 1]


def test_it_beats_a_profile_and_leaves_the_rest_of_it():
    app = mock(profiles=[{"model": "gpt-4o", "latency_ms": 100, "tokens_per_second": 10}])
    assert ends(together(change(app, 0, latency_ms=2000), call(app, at=1))[1:]) == [4]


def test_a_scope_with_its_own_capacity_has_its_own_slots():
    app = mock(latency_ms=1000, capacity={"concurrency": 1})
    start = change(app, 0, "a", capacity={"concurrency": 2})
    _, *callers = together(start, *(call(app, 1 + n / 10, scope=s) for n, s in enumerate("aaabb")))
    assert [caller.status for caller in callers] == [200, 200, 503, 200, 503]


@pytest.mark.parametrize("before", [None, {"concurrency": 9}])
def test_calls_that_are_running_count_against_a_new_capacity(before):
    app = mock(latency_ms=1000, capacity=before)
    start = change(app, 0.1, capacity={"concurrency": 1, "queue": 9})
    _, *callers = together(start, call(app), call(app, at=0.05), call(app, at=0.2))
    assert ends(callers) == [1, 1.05, 2.05]


def test_the_end_of_a_brownout_lets_its_queue_go():
    app = mock(latency_ms=1000)
    start, end = change(app, 0, capacity={"concurrency": 1, "queue": 9}), change(app, 1.5)
    _, _, *callers = together(start, end, *(call(app, at=1) for _ in range(3)))
    assert ends(callers) == [2, 2.5, 2.5] and not runtime_of(app).replica.places


def test_a_queue_goes_at_the_next_call_if_another_process_has_ended_the_brownout():
    app = mock(latency_ms=1000)

    async def elsewhere():
        await call(mock(), at=1.2)
        await runtime_of(app).engine.store.set_settings("", AS_CONFIGURED)

    start = change(app, 0, capacity={"concurrency": 1, "queue": 9})
    *_, waiting, _ = together(start, elsewhere(), call(app, 1), call(app, 1), call(app, 1.5))
    assert ends([waiting]) == [2.5]


@pytest.mark.parametrize("before", [None, {"concurrency": 2}])
def test_a_new_slowdown_reaches_streams_that_have_begun(before):
    app = mock(tokens_per_second=10, capacity=before)
    start = change(app, 0.45, capacity={"concurrency": 2, "slowdown": 3})
    _, first, _ = together(start, call(app, stream=True), call(app, stream=True))
    assert times(first)[6:] == [0.9, 1.2, 1.5, 1.8, 2.1]


def test_chaos_strikes_on_every_app_that_shares_the_state(client, state):
    one = client(control=True, state=state)
    other = one if state == "memory" else client(state=state)
    one.put(SETTINGS, json={"chaos": {"faults": {"overloaded": 100}}})
    during = other.post(CHAT, json=chat()).status_code
    one.put(SETTINGS, json={})
    assert (during, other.post(CHAT, json=chat()).status_code) == (503, 200)


def test_empty_chaos_turns_the_configured_chaos_off(client):
    api = client(control=True, chaos={"drop_pct": 100})
    api.put(SETTINGS, json={"chaos": {}})
    assert api.post(CHAT, json=chat()).status_code == 200


def test_what_is_fetched_can_be_sent_back(client, state):
    api = client(control=True, state=state)
    api.put(SETTINGS, json=BROWNOUT)
    fetched = api.get(SETTINGS).json()
    assert api.put(SETTINGS, json=fetched).json() == fetched == BROWNOUT | {"record_bodies": False}


def test_a_patch_changes_only_what_it_names(client, state):
    api = client(control=True, state=state)
    api.put(SETTINGS, json=BROWNOUT)
    patched = api.patch(SETTINGS, json={"record_bodies": True, "capacity": None}).json()
    assert patched == {"record_bodies": True, "latency_ms": BROWNOUT["latency_ms"]}


def test_a_reset_ends_a_brownout(client):
    api = client(control=True)
    api.put(SETTINGS, json={"chaos": {"drop_pct": 100}})
    during = api.post(CHAT, json=chat()).status_code
    api.post("/_vidai/reset")
    assert (during, api.post(CHAT, json=chat()).status_code) == (500, 200)


@pytest.mark.parametrize(
    ("sent", "told"),
    [
        ({"latency": 5}, "did you mean 'latency_ms'"),
        ({"latency_ms": {"p50": 9, "p99": 1}}, "p99 must be at least"),
        ({"capacity": {"concurrency": 0}}, "`capacity.concurrency`"),
        ({"chaos": {"faults": {"overload": 5}}}, "did you mean 'overloaded'"),
        ({"chaos": {"faults": {"overloaded": 60, "hang": 60}}}, "add up to 120"),
        ({"chaos": {"faults": {"a" * 5000: 1}}}, "4,096 bytes"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(client, sent, told):
    api = client(VidaiASGI({"control": True}))
    before = api.put(SETTINGS, json=BROWNOUT).json()
    refused = api.patch(SETTINGS, json=sent)
    assert refused.status_code == 400 and told in refused.json()["error"]["message"]
    assert api.get(SETTINGS).json() == before
