"""A short watch of a young program that compiles, which may be no more than its warm-up."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from corewatch.accounting.warm_up import SLOW_CODE, is_compiling
from corewatch.model.findings import Finding
from corewatch.model.snapshot import Snapshot

_YOUNG_SECONDS = 20.0  # of CPU time for each busy thread, in all of its processes
_NOTE = "It has only just started, so this may be a warm-up. Look again in a minute."


def unless_warming_up(finding: Finding, watched: Sequence[Snapshot]) -> Finding:
    live = watched[-1].live_workloads.get(finding.workload or "")
    if finding.name != "SlowCode" or not live:
        return finding
    kinds: dict[str, float] = defaultdict(float)
    accounts = (a for each in watched for a in each.accounts if a.workload == finding.workload)
    for detail in (d for account in accounts for d in account.details if d.cause == SLOW_CODE):
        kinds[detail.kind] += detail.cores
    used = sum(process.usage.cpu_seconds for process in live.processes)
    if not is_compiling(kinds) or used > _YOUNG_SECONDS * max(len(live.busy), 1):
        return finding
    return replace(finding, severity="info", evidence=f"{finding.evidence} {_NOTE}".strip())
