"""Running kernels that release the GIL on several cores."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import cast

from mrf.arguments import as_integer


def thread_count(threads: int | None) -> int:
    """Return `threads`, or for None the number of cores that this process may use."""
    if threads is None:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    return as_integer("threads", threads, 1)


_LOCAL = threading.local()


def _pool(workers: int) -> ThreadPoolExecutor:
    """Keep pools for each calling thread, so that calls can nest, and anew after a fork."""
    pools, key = vars(_LOCAL).setdefault("pools", {}), (workers, os.getpid())
    if key not in pools:
        pools[key] = ThreadPoolExecutor(workers, thread_name_prefix="mrf")
    return cast(ThreadPoolExecutor, pools[key])


def run_tasks(task: Callable[[int, int], None], count: int, threads: int) -> None:
    """Call `task(index, worker)` for each index below `count`, with workers numbered from 0."""
    indices = iter(range(count))

    def work(worker: int) -> None:
        for index in indices:
            task(index, worker)

    others = range(1, min(threads, count))
    futures = [_pool(threads - 1).submit(work, worker) for worker in others]
    try:
        work(0)
    finally:
        # After an error or Ctrl-C, leave the other workers nothing more to start.
        for _ in indices:
            pass
        wait(futures)
    for future in futures:
        future.result()
