"""Slurm jobs, known by their cgroup or, where the site has none, by their environment."""

import re
from collections.abc import Mapping, Sequence

from corewatch.model.cgroups import SLURM_JOB_PATH, Membership
from corewatch.model.processes import ProcessReading
from corewatch.model.workloads import Request
from corewatch.workloads.claim import Claim, own_group, search_paths

MANAGER = "slurm"
STEP_DAEMON = "slurmstepd"
MAX_TEXT_CHARACTERS = 64
_STEP_TITLE = re.compile(r"slurmstepd: \[([0-9]{1,10})\.")
# Whatever starts work on another node does it through one of these, which stays while that runs.
_REACHES_OUT = re.compile(r"srun|mpi(run|exec).*|orterun|prterun|prte|[rs]sh|pdsh|clush")
_COUNT = re.compile("[0-9]{1,10}")


def claim(membership: Membership) -> Claim | None:
    found = search_paths(SLURM_JOB_PATH, membership)
    # Users may give the groups under their own systemd any name.
    if not found or "/user@" in found.string[: found.start()]:
        return None
    return Claim((MANAGER, found["number"] or found["sluid"]), own_group(found, membership))


def claim_without_cgroup(process: ProcessReading) -> Claim | None:
    number = _titled_number(process) or _stated_number(process)
    return Claim((MANAGER, number)) if number else None


def job_number(members: Sequence[ProcessReading]) -> str | None:
    """The number of a job whose directory has a SLUID. The daemon's word goes before the job's."""
    numbers = (read(member) for read in (_titled_number, _stated_number) for member in members)
    return next(filter(None, numbers), None)


def owner(members: Sequence[ProcessReading], group: Membership | None) -> str:
    """Slurm's own processes in a job run as root, so root owns it only if no one else is there."""
    found = search_paths(SLURM_JOB_PATH, group) if group else None
    uid: str = (found and found["uid"]) or ""
    users = [member for member in members if member.command != STEP_DAEMON]
    if uid:
        return next((member.user for member in users if member.uid == int(uid)), uid)
    return min(users, key=lambda member: not member.uid).user if users else ""


def request(members: Sequence[ProcessReading]) -> Request | None:
    """From the oldest process, the batch script's if it is here: a step may ask for less."""
    environments = [_environment(member) for member in members if _stated_number(member)]
    if not environments:
        return None
    stated = min(environments, key=lambda environment: "SLURM_STEP_ID" in environment)
    cpus = _count(stated, "SLURM_CPUS_ON_NODE")
    per_cpu = _count(stated, "SLURM_MEM_PER_CPU")
    mebibytes = _count(stated, "SLURM_MEM_PER_NODE") or (cpus and per_cpu and cpus * per_cpu)
    return Request(
        account=stated.get("SLURM_JOB_ACCOUNT", "")[:MAX_TEXT_CHARACTERS],
        partition=stated.get("SLURM_JOB_PARTITION", "")[:MAX_TEXT_CHARACTERS],
        cpus=cpus,
        cpus_per_task=_count(stated, "SLURM_CPUS_PER_TASK"),
        memory_bytes=mebibytes << 20 if mebibytes else None,
        unreached_nodes=_unreached_nodes(stated, members),
    )


def _unreached_nodes(stated: Mapping[str, str], members: Sequence[ProcessReading]) -> int | None:
    """Slurm leaves no trace on a node until a step starts there, so only this node can tell."""
    nodes = _count(stated, "SLURM_JOB_NUM_NODES") or 1
    if nodes == 1 or "SLURM_STEP_ID" in stated:
        return None
    launches = any(
        _REACHES_OUT.fullmatch(member.command) or "SLURM_STEP_ID" in _environment(member)
        for member in members
    )
    return 0 if launches else nodes - 1


def _titled_number(process: ProcessReading) -> str | None:
    if process.command != STEP_DAEMON or process.uid != 0 or not process.details:
        return None
    title = _STEP_TITLE.match(" ".join(process.details.arguments[:2]))
    return title[1] if title else None


def _stated_number(process: ProcessReading) -> str | None:
    number = _count(_environment(process), "SLURM_JOB_ID")
    return str(number) if number else None


def _environment(process: ProcessReading) -> Mapping[str, str]:
    return (process.details and process.details.environment) or {}


def _count(environment: Mapping[str, str], name: str) -> int | None:
    """None for 0 too, which to Slurm means all that the node has."""
    text = environment.get(name, "")
    return (int(text) or None) if _COUNT.fullmatch(text) else None
