"""A busy thread as it was last read in full, which stands for it while its job is steady."""

from corewatch.model.processes import BusyThread, queues_otherwise

# A thread is busy when it ran or queued for this share of the interval.
BUSY_SHARE = 0.05
_TIMES, _AFTER_TIMES = map(BusyThread._fields.index, ("run_seconds", "runnable"))


class InspectedThread:
    __slots__ = ("_forced", "_head", "_queueing", "_running", "_system", "_tail")

    def __init__(self, thread: BusyThread, interval: float) -> None:
        run, forced = thread.run_seconds, thread.involuntary_switches
        switches = thread.voluntary_switches + forced
        self._head, self._tail = thread[:_TIMES], thread[_AFTER_TIMES:]
        self._running, self._queueing = run / interval, thread.queue_seconds / interval
        self._system = thread.system_seconds / run if run else 0.0
        self._forced = forced / switches if switches else 1.0

    def after(self, ran_ns: int, queued_ns: int, switched: int, span: float) -> BusyThread | None:
        """None unless it ran and queued as it did. Only its state tells starving from sleep."""
        run, queue = ran_ns / 1e9, queued_ns / 1e9
        if (
            not ran_ns
            or abs(run / span - self._running) > BUSY_SHARE
            or queues_otherwise(queue / span, self._queueing, 1, span, BUSY_SHARE)
        ):
            return None
        forced = round(switched * self._forced)
        times = run, queue, run * self._system, switched - forced, forced
        return BusyThread._make(self._head + times + self._tail)
