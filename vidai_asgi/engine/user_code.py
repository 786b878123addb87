"""Runs the functions that users give us, and turns their failures into errors of the call."""

import asyncio
import inspect
import logging
import traceback
from typing import Any

from ..core.errors import MockGPTError
from ..core.jsontext import checked_text, snapshot
from ..core.output import ResponseDescription
from .context import GenerationContext, Generator

logger = logging.getLogger("vidai_asgi")

OWN_ERRORS = (MockGPTError, asyncio.CancelledError, KeyboardInterrupt, GeneratorExit)
"""All else from a user's function is its failure, `pytest.fail()` and `sys.exit()` included."""


async def run_generator(generator: Generator, context: GenerationContext, owner: str | None) -> Any:
    """Its result, checked and detached. `owner` is its rule's id, or None for the fallback."""
    try:
        result = generator(context)
        if not isinstance(result, str | ResponseDescription) and inspect.isawaitable(result):
            result = await result
    except BaseException as error:
        task = asyncio.current_task()
        if task is None or task.cancelling():
            context.signal.set()
            raise
        # A generator that awaits something cancelled has failed; its call goes on.
        if isinstance(error, OWN_ERRORS) and not isinstance(error, asyncio.CancelledError):
            raise
        name = "the fallback" if owner is None else f"rule {owner!r}"
        raise failure_of(f"The generator of {name}", error) from error
    if isinstance(result, str):
        return checked_text(result, "MOCK_GENERATION")
    if isinstance(result, ResponseDescription):
        return result
    return snapshot(result, "MOCK_GENERATION")


def failure_of(culprit: str, error: BaseException) -> MockGPTError:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = f"{culprit} raised {error!r:.500}"
    logger.error("%s at %s:%s", message, frame.filename, frame.lineno)
    failure = MockGPTError("MOCK_INTERNAL", message)
    failure.__cause__ = error
    return failure
