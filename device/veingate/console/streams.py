"""Passes what the door says to a browser, as server-sent events."""

import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import closing, suppress

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException
from starlette.responses import StreamingResponse

from veingate.console.context import Context
from veingate.errors import VeingateError
from veingate.service.protocol import Update

MOST_STREAMS = 8  # Of each kind, which leaves most of the door's connections free.

Translate = Callable[[Update], Mapping[str, object] | None]


def stream(context: Context, kind: str, translate: Translate) -> StreamingResponse:
    """It ends when the door or `translate` raises. The page says so, and connects again."""
    if context.streams.count(kind) >= MOST_STREAMS:
        raise HTTPException(503, "Too many screens are open. Close one.")

    async def messages() -> AsyncIterator[str]:
        own_thread = CapacityLimiter(1)  # Slow pages must not hold up a decision.
        context.streams.append(kind)
        try:
            with suppress(VeingateError), closing(context.door.follow(views=True)) as updates:
                while not context.stopping.is_set():
                    message = await to_thread.run_sync(
                        lambda: translate(next(updates)), limiter=own_thread
                    )
                    if message is not None:
                        yield f"data: {json.dumps(message)}\n\n"
        finally:
            context.streams.remove(kind)

    return StreamingResponse(messages(), media_type="text/event-stream")
