"""The bounded queue. Past its bound a request is refused, so memory cannot grow."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.exceptions import HTTPException
from starlette.requests import Request

from lesionkit.photo.decode import MAX_BYTES
from lesionkit.web.upload import Upload, read_upload

QUEUE_LENGTH = 64
QUEUE_BYTES = 2 * MAX_BYTES


class Queue:
    """Used only from the event loop, so the counts need no lock."""

    def __init__(self, length: int = QUEUE_LENGTH) -> None:
        self.length = length
        self.requests = 0
        self._bytes = 0

    @asynccontextmanager
    async def admitted(self, request: Request) -> AsyncIterator[Upload]:
        """The request's upload. It holds a place from before its first byte until its answer."""
        held = 0

        def hold(size: int) -> None:
            nonlocal held
            if self._bytes + size > QUEUE_BYTES:
                raise _full()
            held += size
            self._bytes += size

        if self.requests >= self.length:
            raise _full()
        self.requests += 1
        try:
            yield await read_upload(request, hold)
        finally:
            self.requests -= 1
            self._bytes -= held


def _full() -> HTTPException:
    return HTTPException(503, "The queue is full. Try again in a moment.", {"Retry-After": "1"})
