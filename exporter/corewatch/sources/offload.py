"""Runs reads that may never return on a bounded set of threads, away from the sweep."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from typing import Any, TypeVar

Result = TypeVar("Result")

MAX_READERS = 16
STUCK_SECONDS = 0.05


class Offload:
    """One reader does the work; another starts only when all are stuck, up to MAX_READERS.

    The threads are daemons, unlike ThreadPoolExecutor's, so a stuck one cannot hold up the exit.
    Cancel the future of a read that is no longer wanted.
    """

    def __init__(self) -> None:
        self._waiting: OrderedDict[Future[Any], Callable[[], Any]] = OrderedDict()
        self._changed = threading.Condition()
        self._busy_since: list[float | None] = []

    def submit(self, read: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        self._add_reader_if_all_stuck()
        with self._changed:
            self._waiting[future] = read
            self._changed.notify()
        # Cancelled reads leave the line, which stays short even when every reader is stuck.
        future.add_done_callback(self._forget)
        return future

    def settle(self, futures: Collection[Future[Any]], seconds: float) -> None:
        """Wait a little for these reads, so that the usual quick ones serve the present sweep."""
        deadline = time.monotonic() + seconds
        while futures and (left := deadline - time.monotonic()) > 0:
            futures = wait(futures, min(left, STUCK_SECONDS)).not_done
            if self._waiting:
                self._add_reader_if_all_stuck()

    def _forget(self, future: Future[Any]) -> None:
        with self._changed:
            self._waiting.pop(future, None)

    def _add_reader_if_all_stuck(self) -> None:
        stuck_before = time.monotonic() - STUCK_SECONDS
        readers = len(self._busy_since)
        if readers < MAX_READERS and all(t and t < stuck_before for t in self._busy_since):
            self._busy_since.append(None)
            threading.Thread(target=self._serve, args=(readers,), daemon=True).start()

    def _serve(self, reader: int) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                future, read = self._waiting.popitem(last=False)
            if not future.set_running_or_notify_cancel():
                continue
            self._busy_since[reader] = time.monotonic()
            try:
                future.set_result(read())
            except Exception as error:
                future.set_exception(error)
            self._busy_since[reader] = None
