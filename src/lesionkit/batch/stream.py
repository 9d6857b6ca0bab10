"""Many items through an executor, in order, with only a few in flight."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order[Item, Output](
    function: Callable[[Item], Output],
    items: Iterable[Item],
    executor: Executor | None = None,
    *,
    ahead: int | None = None,
) -> Iterator[Output]:
    """`map` on `executor`, by default a thread a core. At most `ahead` items are in flight."""
    if executor is None:
        with ThreadPoolExecutor(core_count()) as threads:
            yield from map_in_order(function, items, threads, ahead=ahead)
        return
    ahead = ahead or 4 * core_count()
    pending: deque[Future[Output]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
