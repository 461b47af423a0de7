"""Made-up workloads, with only the facts that GPU accounting reads."""

from corewatch.model.cgroups import Membership
from corewatch.model.processes import Details, ProcessReading, Usage
from corewatch.model.workloads import Roster, Workload

BLANK = dict.fromkeys(ProcessReading._fields, 0)


def roster(name, *pids, **environment):
    facts = {"command": "python", "usage": Usage(), "cgroups": Membership(), "busy": ()}
    processes = [
        ProcessReading(**{**BLANK, **facts, "pid": pid, "details": Details((), environment)})
        for pid in pids
    ]
    return Roster(Workload(name, name.partition("/")[0]), processes)
