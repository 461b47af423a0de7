"""The series that rules would have recorded of the jobs that ended before the rules began.

They stay in Prometheus's index for hours, and every rule that reads a record has to pass them.
"""

import json
import re
import time

from benchmarks.fleet.server import HISTORY_SECONDS

_OWN = ("__name__", "instance", "workload")
_LOOKBACK_SECONDS = 600  # no rule sees their samples


def make(server, fleet, rules):
    """Runs the rules once. Each ended job then gets the records of the oldest job of its kind."""
    server.evaluate(rules, 1)
    now, names = time.time(), "|".join(re.findall(r"record: (\S+)", rules))
    slots = [(node, slot) for node, own in fleet.nodes.items() for slot in own or ()]
    oldest = {_sort(s): (node, s) for node, s in sorted(slots, key=lambda s: s[1].age(now))}
    models = {}
    for kind, (node, slot) in oldest.items():
        own = f'__name__=~"{names}", instance="{node}", workload="{slot.workload(now)}"'
        models[kind] = [
            (
                at["__name__"],
                ",".join(f"{k}={json.dumps(v)}" for k, v in at.items() if k not in _OWN),
            )
            for at, _ in server.prometheus.query(f"{{{own}}}")
        ]
    server.load([])
    then = f"{(now - _LOOKBACK_SECONDS) * 1000:.0f}"
    server.add_history(
        [
            f'{name}{{instance="{node}",workload="{slot.workload(ended)}",{labels}}} 1 {then}\n'
            for node, slot in slots
            for ended in _ends(slot, now)
            for name, labels in models[_sort(slot)]
        ]
    )


def _sort(slot):
    return slot.kind, slot.cores, slot.spare_memory


def _ends(slot, now):
    return range(int(now - slot.age(now)) - 1, int(now) - HISTORY_SECONDS, -int(slot.seconds))
