"""Many items through an executor, in order, with only a few in flight."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor


def core_count() -> int:
    """The cores that this process may use."""
    return os.process_cpu_count() or 1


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
    # Dask's executor overrides `map` with one that has no `buffersize`.
    waiting = max((ahead or 4 * core_count()) - 1, 1)  # beside the one that is being handed over
    yield from Executor.map(executor, function, items, buffersize=waiting)
