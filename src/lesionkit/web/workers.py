"""Where requests are worked on: never in the event loop, and never more at once than there are cores."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import ExitStack

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from lesionkit.batch import workers as batch
from lesionkit.batch.stream import core_count
from lesionkit.web.upload import Upload
from lesionkit.web.waiting import Queue

type Answer = Callable[[Upload], Response]
type Endpoint = Callable[[Request], Awaitable[Response]]


class RequestWorkers:
    """The page's work runs on threads. The API's runs on the batch's own `pool`, and so at its rate."""

    def __init__(self, queue: Queue, pool: batch.Workers) -> None:
        self.queue = queue
        self._threads = ThreadPoolExecutor(core_count())
        self._pool, self._running = pool, ExitStack()
        self._start_pool()

    def on_thread(self, answer: Answer) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            async with self.queue.admitted(request) as upload:
                return await asyncio.wrap_future(self._threads.submit(answer, upload))

        return endpoint

    def on_pool(self, answer: Answer) -> Endpoint:
        """`answer` may travel to another process, so it must pickle."""
        sent = batch.SentOnce(answer)

        async def endpoint(request: Request) -> Response:
            async with self.queue.admitted(request) as upload:
                executor = self._executor
                try:
                    return await asyncio.wrap_future(executor.submit(sent, upload))
                except BrokenExecutor:
                    if executor is self._executor:
                        self._start_pool()
                    message = "A worker was killed, perhaps for lack of memory. Try again."
                    raise HTTPException(503, message, {"Retry-After": "1"}) from None

        return endpoint

    def close(self) -> None:
        self._threads.shutdown()
        self._running.close()

    def _start_pool(self) -> None:
        self._running.close()
        self._executor = self._running.enter_context(self._pool.started(total=sys.maxsize)).executor
