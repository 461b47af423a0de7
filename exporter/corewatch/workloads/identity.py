"""Who a workload is: its name, user and main program, kept steady while its processes change."""

from collections.abc import Sequence
from dataclasses import dataclass

from corewatch.model.cgroups import Membership
from corewatch.model.processes import ProcessReading
from corewatch.model.workloads import Request
from corewatch.runtimes.launchers import launcher_of
from corewatch.workloads import launches
from corewatch.workloads.managers import BATCH_DAEMONS, BATCH_SYSTEMS, MANAGERS

# What stands around the program that a job or a container is for.
_WRAPPERS = launches.SHELLS | {
    *(name for system in BATCH_SYSTEMS.values() for name in (system.daemon, *system.wrappers)),
    *("sleep", "time", "timeout", "tini", "dumb-init", "docker-init", "catatonit"),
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
    job_number: str | None = None  # where the key is another id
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
        if system := BATCH_SYSTEMS.get(self.manager):
            owner = system.owner(members, self.cgroup) or self.user
            if not self.cgroup and owner not in (self.user, "root"):  # another had set its number
                self.command, self.main_seconds = "", 0.0
            self.user = owner
            # What ssh started outside its cgroup has the variables of another node.
            inside = {*filter(MANAGERS[self.manager].claim, {each.cgroups for each in members})}
            stating = [member for member in members if member.cgroups in inside or not inside]
            self.request = system.request(stating) or self.request
            self.job_number = system.known_as(self.key, members) or self.job_number
        programs = [member for member in members if member.command not in BATCH_DAEMONS]
        if programs:
            self.consider(max(programs, key=lambda p: (is_program(p.command), p.usage.cpu_seconds)))

    def consider(self, process: ProcessReading) -> bool:
        """Let a process stand for the main program. Whether it took that place."""
        if self.manager == launches.MANAGER or process.command in BATCH_DAEMONS:
            return False
        seconds = process.usage.cpu_seconds
        if self.user != process.user and self.user == str(process.uid):
            self.user = process.user  # its name may have been found since
        if process.command == self.command:
            self.main_seconds = max(self.main_seconds, seconds)
            return False
        outranks = _rank(process.command) > _rank(self.command)
        if not outranks and seconds <= self.main_seconds * TAKEOVER_FACTOR + TAKEOVER_SECONDS:
            return False
        self.command, self.main_seconds = process.command, seconds
        if self.manager not in BATCH_SYSTEMS:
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


def is_program(command: str) -> bool:
    return command not in _WRAPPERS and not launcher_of(command)


def _rank(command: str) -> int:
    return bool(command) + bool(command and is_program(command))
