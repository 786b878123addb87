"""Calls that overlap, on the fake clock."""

import asyncio
import json

from prometheus_client.parser import text_string_to_metric_families

from vidai_asgi import VidaiASGI

from ..support import Caller, chat, on_a_fake_clock

TEN = "one two three four five six seven eight nine ten"


def mock(**config):
    return VidaiASGI({"fallback": TEN, "control": True, "record_limit": 10_000, **config})


async def call(app, at=0, leaves_at=None, scope="", headers=(), **fields):
    """Times count from the start of the fake clock."""
    if at:
        await asyncio.sleep(at)
    caller = Caller(chat(**fields), headers={"x-vidai-scope": scope, **dict(headers)})
    if leaves_at is not None:
        asyncio.get_running_loop().call_at(leaves_at, caller.leave)
    return await caller(app)


async def control(app, at, method, path, body=None, scope=""):
    await asyncio.sleep(at)
    caller = Caller(body, path, {"x-vidai-scope": scope}, method=method)
    await caller(app)
    assert caller.status == 200, caller.writes
    return caller


def change(app, at, scope="", **settings):
    return control(app, at, "PUT", "/_vidai/settings", settings, scope)


def together(*calls):
    async def gathered():
        return await asyncio.gather(*calls)

    return on_a_fake_clock(gathered())


def times(caller):
    return [at for at, _ in caller.writes]


def ends(callers):
    return [round(times(caller)[-1], 2) for caller in callers]


def body(caller):
    return json.loads(b"".join(data for _, data in caller.writes))


def samples(text):
    """By the name and then the values of the labels."""
    families = text_string_to_metric_families(text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def scraped(caller):
    return samples(caller.writes[0][1].decode())
