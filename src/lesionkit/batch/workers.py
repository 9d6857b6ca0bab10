"""Where a batch runs: on threads, on processes, on a Dask cluster, or on the caller's executor."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import cv2

from lesionkit.batch.stream import core_count, map_in_order
from lesionkit.errors import InputError, needs_extra

# Starting processes takes about half a second. They repay it by not sharing Python's lock, once the
# photos times the workers beyond the first reach this.
_PROCESSES_FROM = 1000
_AHEAD_PER_WORKER = 8
_CONNECT_S = 15


@dataclass(frozen=True)
class Workers:
    """By default, a thread for each core.

    `processes` lets a large batch use processes instead; the calling script then needs the usual
    `if __name__ == "__main__"` guard. `scheduler` is the address of a Dask cluster that sees the same files.
    """

    count: int | None = None
    processes: bool = False
    scheduler: str | None = None
    executor: Executor | None = None

    def __post_init__(self) -> None:
        if self.count is not None and self.count < 1:
            raise InputError(f"The number of workers must be at least 1, not {self.count}.")

    @contextmanager
    def started(self, total: int) -> Iterator[Pool]:
        """Ready for that many items."""
        count = self.count or core_count()
        if self.executor:
            yield Pool(self.executor, count)
        elif self.scheduler:
            with _cluster(self.scheduler) as pool:
                yield pool
        else:
            apart = self.processes and total * (count - 1) >= _PROCESSES_FROM
            executor = _processes(count) if apart else ThreadPoolExecutor(count)
            try:
                yield Pool(executor, count)
            except BrokenExecutor as error:
                raise InputError(
                    "A worker was killed, perhaps for lack of memory. Run again with fewer --workers."
                ) from error
            finally:
                executor.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Pool:
    executor: Executor
    count: int

    def map[Item, Output](
        self, function: Callable[[Item], Output], items: Iterable[Item]
    ) -> Iterator[Output]:
        return map_in_order(SentOnce(function), items, self.executor, ahead=_AHEAD_PER_WORKER * self.count)


class SentOnce[Item, Output]:
    """A function that another process unpacks only once, so that its models do not load for each item."""

    def __init__(self, function: Callable[[Item], Output]) -> None:
        self._function = function

    def __call__(self, item: Item) -> Output:
        return self._function(item)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        return pickle.dumps((os.urandom(8), self._function))  # a cluster outlives a batch and its model files


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> SentOnce:
    cv2.setNumThreads(1)
    return SentOnce(pickle.loads(packed)[1])


def _processes(count: int) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    limit = 61 if os.name == "nt" else count  # Windows waits on no more
    return ProcessPoolExecutor(min(count, limit), get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    import asyncio

    with needs_extra("cluster"):
        from distributed import Client, KilledWorker
        from distributed.comm import connect

    async def knock() -> None:
        await (await connect(address, timeout=_CONNECT_S)).close()

    try:
        # A client that fails to connect hangs on exit. The thread spares the caller's event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, knock()).result()
        client = Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_S)
        except TimeoutError as error:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from error
        try:
            yield Pool(client.get_executor(pure=False), sum(client.nthreads().values()))
        except (KilledWorker, CancelledError) as error:
            raise InputError(
                f"The cluster at {address} failed. Run the command again to go on. {error}"
            ) from error
