"""Sweeps on demand: scrapes share them, and none waits long for one."""

import dataclasses
import gc
import logging
import threading
import time
from collections.abc import Callable

from corewatch.model.errors import SweepUnavailable
from corewatch.model.snapshot import Snapshot

SHARE_SECONDS = 0.5
DEADLINE_SECONDS = 4.0
MAX_AGE_SECONDS = 120.0
_OBJECTS_BETWEEN_COLLECTIONS = 30_000

log = logging.getLogger(__name__)


class SharedSweeps:
    """Runs every sweep on one thread of its own, beginning with a baseline."""

    def __init__(
        self,
        sweep: Callable[[], Snapshot],
        deadline: float = DEADLINE_SECONDS,
        max_age: float = MAX_AGE_SECONDS,
    ) -> None:
        self._sweep = sweep
        self._deadline = deadline
        self._max_age = max_age
        self._changed = threading.Condition()
        self._latest: Snapshot | None = None
        self._finished = 0.0
        self._wanted = True

    def start(self) -> None:
        # A sweep replaces thousands of records and makes few cycles, so collections find little.
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        threading.Thread(target=self._run, name="sweep", daemon=True).start()

    def latest(self) -> Snapshot | None:
        return self._latest

    def snapshot(self) -> Snapshot:
        with self._changed:
            if not self._fresh():
                self._wanted = True
                self._changed.notify_all()
                self._changed.wait_for(lambda: not self._wanted, self._deadline)
            latest = self._latest
        if latest is None:
            raise SweepUnavailable("the first sweep has not finished")
        age = time.monotonic() - latest.time
        if age > self._max_age:
            raise SweepUnavailable(f"no sweep has finished for {age:.0f} s")
        return dataclasses.replace(latest, age=age)

    def _fresh(self) -> bool:
        # The baseline has no interval, and so no ratios or busy threads: it is never shared.
        if self._latest is None or self._latest.interval is None:
            return False
        return time.monotonic() - self._finished < SHARE_SECONDS

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted)
            time.sleep(max(0.0, self._finished + SHARE_SECONDS - time.monotonic()))
            try:
                self._latest = self._sweep()
            except Exception:
                log.exception("sweep failed")
            with self._changed:
                self._finished = time.monotonic()
                self._wanted = False
                self._changed.notify_all()
