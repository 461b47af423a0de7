"""Who a workload is: its name, user and main program, kept steady while its processes change."""

from collections.abc import Sequence
from dataclasses import dataclass

from corewatch.model.cgroups import Membership
from corewatch.model.processes import ProcessReading
from corewatch.model.workloads import Request
from corewatch.workloads import launches, slurm

# What stands around the program that a job or a container is for.
_WRAPPERS = launches.SHELLS | {
    *(slurm.STEP_DAEMON, "slurm_script", "srun", "sleep", "time", "timeout"),
    *("tini", "dumb-init", "docker-init", "catatonit"),
}
# Another program becomes the main one only with clearly more CPU time, so labels do not flap.
TAKEOVER_FACTOR = 1.25
TAKEOVER_SECONDS = 1.0


@dataclass(slots=True)
class Identity:
    manager: str
    key: str
    user: str = ""
    command: str = ""
    cgroup: Membership | None = None
    request: Request | None = None
    job_number: str | None = None  # where the key is a SLUID
    main_seconds: float = 0.0

    @property
    def root_pid(self) -> int:
        """Of a launched command, whose key is PID@START."""
        return int(self.key.partition("@")[0])

    def learn(self, members: Sequence[ProcessReading]) -> None:
        """Take in the present processes, oldest first. What they no longer tell is kept."""
        if self.manager == launches.MANAGER:
            self._follow_root(members)
            return
        if self.manager == slurm.MANAGER:
            self.user = slurm.owner(members, self.cgroup) or self.user
            self.request = slurm.request(members) or self.request
            if not self.key.isdigit():
                self.job_number = slurm.job_number(members) or self.job_number
        programs = [member for member in members if member.command != slurm.STEP_DAEMON]
        if programs:
            self.consider(max(programs, key=lambda p: (_is_program(p.command), _seconds(p))))

    def consider(self, process: ProcessReading) -> bool:
        """Let a process stand for the main program. Whether it took that place."""
        if self.manager == launches.MANAGER or process.command == slurm.STEP_DAEMON:
            return False
        seconds = _seconds(process)
        if process.command == self.command:
            self.main_seconds = max(self.main_seconds, seconds)
            return False
        outranks = _rank(process.command) > _rank(self.command)
        if not outranks and seconds <= self.main_seconds * TAKEOVER_FACTOR + TAKEOVER_SECONDS:
            return False
        self.command, self.main_seconds = process.command, seconds
        if self.manager != slurm.MANAGER:
            self.user = process.user
        return True

    def _follow_root(self, members: Sequence[ProcessReading]) -> None:
        """An exec of the root renames the workload; its death does not."""
        pid = self.root_pid
        root = next((member for member in members if member.pid == pid), None)
        if root is None and members and not self.command:
            root = members[0]
        if root:
            self.user, self.command = root.user, root.command


def _is_program(command: str) -> bool:
    return command not in _WRAPPERS and not launches.is_launcher(command)


def _rank(command: str) -> int:
    return bool(command) + bool(command and _is_program(command))


def _seconds(process: ProcessReading) -> float:
    return process.usage.user_seconds + process.usage.system_seconds
