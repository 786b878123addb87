"""Where the app's own time goes. A timer samples the stack, which disturbs less than tracing."""

import asyncio
import signal
from collections import Counter
from types import FrameType

from vidai_asgi import VidaiASGI

from .own_time import seconds_a_request
from .work import PROMPT, WORDS, Work

STEPS = {
    "ASGI: guard, receive, route, send": ("VidaiASGI.__call__", "Channel.reply", "Channel.write"),
    "Parsing the JSON": ("with_body",),
    "Reading the request": ("read_call",),
    "Rules, checks and token counts": ("decide",),
    "Filling plans, with their ids": ("Planner.fill",),
    "Splicing deltas, and the rest of rendering": ("prepare", "Response.begun"),
    "Record and metrics": ("Call.begin", "Call.note_frames", "Call.finish", "Metrics.count_call"),
    "Between the steps": ("serve",),
}
"""A sample counts for the innermost of these functions that is on its stack."""

_STEP_OF = {function: step for step, functions in STEPS.items() for function in functions}
_SAMPLES = 5000


def shares(work: Work) -> dict[str, float]:
    app, samples = VidaiASGI({"rules": [{"prompt": PROMPT, "reply": WORDS}]}), Counter[str]()

    def sample(_: int, frame: FrameType | None) -> None:
        while frame and frame.f_code.co_qualname not in _STEP_OF:
            frame = frame.f_back
        if frame:
            samples[_STEP_OF[frame.f_code.co_qualname]] += 1

    asyncio.run(seconds_a_request(app, work))  # which makes the plans
    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        while samples.total() < _SAMPLES:
            asyncio.run(seconds_a_request(app, work))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return {step: samples[step] / samples.total() for step in STEPS}
