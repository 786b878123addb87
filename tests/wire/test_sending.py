"""Faults and pacing over frames that no provider made, with no clock."""

import math
from itertools import islice

import pytest

from vidai_asgi import MockGPTError, faults
from vidai_asgi.wire.chunks import Chunks
from vidai_asgi.wire.faults import Interruption
from vidai_asgi.wire.frames import Run, Stream
from vidai_asgi.wire.schedule import BATCH_BYTES
from vidai_asgi.wire.sending import Pacing, schedule_body, schedule_stream

UNPACED = Pacing()
BODY = b"0123456789"


class Forms:
    def error(self, error, sent):
        return lambda: b"!%d" % sent

    def ping(self, sent):
        return lambda: b"."

    def comment(self):
        return b"#"

    def malformed(self):
        return b"?"


def deltas(text, **more):
    return Run("delta", iter([letter.encode() for letter in text]), Chunks(text, 1), **more)


def stream(*middle, **more):
    middle = middle or [Run("open", [b"("], cost=0), deltas("abc"), Run("close", [b")"], cost=0)]
    return Stream([Run("start", [b"<"]), *middle, Run("stop", [b">", b"$"])], Forms(), **more)


def writes(playback):
    """Each batch, with when it is due. A cut is shown as `/`."""
    while (due := playback.due) is not None:
        if batch := playback.take(due):
            yield round(due, 6), b"".join(batch).decode(errors="replace")
    if playback.cut:
        yield None, "/"


def sent(scheduled):
    return "".join(text for _, text in writes(scheduled[0]))


def timeline(*given, pacing=UNPACED):
    return list(writes(schedule_stream(stream(), given, pacing)[0]))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([], "<(abc)>$"),
        ([faults.disconnect(2)], "<(ab/"),
        ([faults.disconnect(0)], "</"),
        ([faults.truncate(99)], "<(abc"),
        ([faults.stream_error(99)], "<(abc!3"),
        ([faults.malformed_frame(1)], "<(a?bc)>$"),
        ([faults.keepalive_comments()], "#<#(#a#b#c#)#>#$"),
        ([faults.keepalive_comments(), faults.truncate(2)], "#<#(#a#b"),
        ([faults.malformed_frame(1), faults.truncate(2)], "<(a?b"),
        ([faults.truncate(1), faults.malformed_frame(2)], "<(a"),
        ([faults.truncate(1), faults.stream_error(2)], "<(a"),
        ([faults.truncate(2), faults.stream_error(1)], "<(a!1"),
        ([Interruption(3, False)], "<(ab/"),
        ([Interruption(5, False)], "<(abc)>/"),
        ([Interruption(6, False)], "<(abc)>$"),
        ([Interruption(6, True)], "<(abc)>/"),
    ],
)
def test_faults_on_a_stream(given, expected):
    assert sent(schedule_stream(stream(), given, UNPACED)) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([faults.disconnect(0)], "01234/"),
        ([faults.truncate(99)], "01234"),
        ([faults.keepalive_comments()], "\n\n0123456789"),
        ([faults.keepalive_comments(), faults.truncate()], "\n\n01234"),
        ([faults.stall(seconds=1), faults.disconnect()], "01234/"),
        ([faults.truncate(), faults.disconnect()], "01234/"),
        ([faults.interleaved_tools()], "0123456789"),
    ],
)
def test_the_same_faults_on_a_whole_body(given, expected):
    assert sent(schedule_body(BODY, given)) == expected


def test_a_whole_body_can_only_tell_of_an_error_by_its_status():
    with pytest.raises(MockGPTError) as caught:
        schedule_body(BODY, [faults.stream_error()])
    assert caught.value.status == 500


def test_a_whole_body_stalls_before_it_starts():
    playback, _ = schedule_body(BODY, [faults.stall(after=5, seconds=0.5, pings=True)])
    assert list(writes(playback)) == [(0.25, "\n"), (0.5, BODY.decode())]


@pytest.mark.parametrize(
    ("given", "complete", "named"),
    [
        ([faults.split_bytes()], True, None),
        ([faults.malformed_frame()], True, "malformed_frame"),
        ([faults.disconnect(1), faults.stream_error(2)], False, "disconnect"),
        ([faults.disconnect(2), faults.stream_error(1)], False, "stream_error"),
    ],
)
def test_the_ending_is_that_of_the_fault_that_strikes_first(given, complete, named):
    _, ending = schedule_stream(stream(), given, UNPACED)
    assert ending.complete is complete
    assert (ending.report and ending.report.message) == (named and f"Simulated fault: {named}")


def test_fragments_take_turns_between_all_the_openings_and_closings():
    def call(text):
        opening, closing = Run("open", [b"("], tool=True), Run("close", [b")"], tool=True)
        return opening, deltas(text, tool=True), closing

    mixed = stream(deltas("t"), *call("abc"), *call("12"))
    assert sent(schedule_stream(mixed, [faults.interleaved_tools()], UNPACED)) == "<t((a1b2c))>$"


def test_each_delta_waits_for_the_tokens_before_it():
    assert timeline(pacing=Pacing(token_seconds=2)) == [(0, "<(a"), (2, "b"), (4, "c)"), (6, ">$")]


def test_a_larger_chunk_takes_as_long_as_its_tokens():
    run = Run("delta", [b"a", b"b"], Chunks("w x y z ", 6))
    playback, _ = schedule_stream(stream(run), [], Pacing(token_seconds=1))
    assert [due for due, _ in writes(playback)] == [0, 4, 6]


def test_an_interval_takes_the_place_of_token_pacing():
    expected = [(1, "<("), (2, "a"), (3, "b"), (4, "c)"), (5, ">"), (6, "$")]
    assert timeline(pacing=Pacing(interval=1, token_seconds=9)) == expected


def test_a_comment_goes_out_with_its_frame():
    found = timeline(faults.keepalive_comments(), pacing=Pacing(token_seconds=1))
    assert found[1] == (1, "#b")


def test_a_stall_adds_to_every_later_deadline():
    found = timeline(faults.stall(seconds=10), pacing=Pacing(token_seconds=1))
    assert [due for due, _ in found] == [0, 11, 12, 13]


def test_an_endless_stall_is_never_due():
    assert timeline(faults.stall())[-1] == (math.inf, "bc)>$")


def test_an_endless_stall_with_pings_pings_for_ever():
    playback, _ = schedule_stream(stream(), [faults.stall(pings=True)], UNPACED)
    assert list(islice(writes(playback), 1000))[-1] == (249.75, ".")


def test_overdue_frames_go_out_together():
    playback, _ = schedule_stream(stream(), [], Pacing(interval=1))
    assert (playback.take(3.5), playback.due) == ([b"<", b"(", b"a", b"b"], 4)


def test_split_bytes_pauses_only_inside_a_character():
    playback, _ = schedule_body("a海".encode(), [faults.split_bytes(1)])
    assert [due for due, _ in writes(playback)] == [0, 0, 0.001, 0.002]


def test_an_array_gets_its_brackets():
    items = Stream([Run("delta", [b",\r\n1", b",\r\n2"], "12")], Forms(), array=True)
    assert sent(schedule_stream(items, [], UNPACED)) == "[1,\r\n2]"


@pytest.mark.parametrize("pacing", [UNPACED, Pacing(token_seconds=1e-15)])
def test_a_long_stream_is_rendered_a_batch_at_a_time(pacing):
    frames = iter([b"x" * 100] * 5000)
    playback, _ = schedule_stream(stream(Run("delta", frames, "x" * 5000)), [], pacing)
    assert BATCH_BYTES // 2 < sum(map(len, playback.take(1))) < BATCH_BYTES + 200
    assert len(list(frames)) > 4000
