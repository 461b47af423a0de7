"""Finds ranks whose MPI library has started alone, so that each is rank 0 of 1.

Only two ranks of a launch are looked at, and less often as they age. They must be alike in all
that could give them different work, since a launcher also starts separate copies on purpose.
"""

import contextlib
import os
import re
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from corewatch.host.files import HostPaths, list_directory, read_file
from corewatch.host.offload import Offload
from corewatch.host.waits.channels import MAX_TABLE_BYTES, parse_sockets
from corewatch.host.waits.file_locks import DATABASE
from corewatch.model.processes import ProcessReading
from corewatch.model.spin import ProcessSpin
from corewatch.model.waste import LoneRanks
from corewatch.model.workloads import LiveWorkload
from corewatch.runtimes.launchers import LAUNCHERS
from corewatch.runtimes.mpi import MPICH, OPENMPI

MAX_PROGRAM_BYTES = 256 << 20  # that are searched for the name of a rank's variable
_PIECE_BYTES, _LONGEST_NAME, _SEED_PIECES = 1 << 16, 32, 8
MAX_DESCRIPTORS = 256
_SETTLE_SECONDS = 0.05
_LIBRARIES = {runtime.name: runtime for runtime in (OPENMPI, MPICH)}
_OWN_LAUNCHERS = {
    OPENMPI.name: {"mpirun.openmpi": "mpirun.openmpi", "ompi_info": "mpirun"},
    MPICH.name: {"mpiexec.mpich": "mpiexec.mpich", "mpiexec.hydra": "mpiexec.hydra"},
}  # by a file beside it that shows whose it is
# Through these, a library reaches Slurm's, Cray's or Flux's launcher in ways of their own.
_OTHER_CLIENTS = re.compile(rb"/lib(pmi2?|pals|alps\w*|slurm_pmi)[-.]")
# Only MPI_Init maps these.
_STARTED = re.compile(
    rb"/mca_(pml|coll)_|/ucx/libuct_|/libfabric/|/dev/shm/(ucx_|mpich_|Intel_|psm)"
)
_SHARED = re.compile(rb"(?m)^\S+ rw-s \S+ (\S+ [1-9]\d*) +/(?!dev/(?!shm/))")
# What launchers set differently for each rank.
_BY_LAUNCHERS = re.compile(
    rb"(PMIX?|OMPI|OPAL|PRTE|HYDRA|HYDI|I_MPI|MPI\w*|SLURMD?|PALS|ALPS)_|\w+_VISIBLE_DEVICES="
    rb"|GPU_DEVICE_ORDINAL=|ZE_AFFINITY_MASK="
)
_RANK_NAMES = (
    b"PMI_RANK PMIX_RANK PMI_ID OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_LOCAL_RANK "
    b"OMPI_COMM_WORLD_NODE_RANK MPI_LOCALRANKID SLURM_PROCID SLURM_LOCALID PALS_RANKID"
).split()
# Seeds that differ from one copy to the next: in what a program is linked by, or in a script.
_OWN_SEED = re.compile(
    rb"random_device|_gfortran_random_init|/dev/u?random|\0get(random|entropy)\0"
    rb"|(seed|rng|srand|Random\w*)[^\n\0]{0,60}(getpid|urandom)|default_rng\(\)"
)
_SEEDS, _OWN_NUMBER = re.compile(rb"\0(srand(om|48)?|_gfortran_random_seed_i\d)\0"), b"\0getpid\0"
_COMBINES = re.compile(rb"(?i)\0P?MPI_(all)?(reduce|gather|scatter|toall)v?_?\0")
# These have all such names, whatever their code does.
_RUNTIMES = re.compile(rb"\0(Py_\w+|R_\w+|_Unwind_GetDataRelBase)\0|Go build ID")
_SCRIPT = re.compile(r"\.(py|[Rr]|jl|pl|rb|sh|m)$")
_QUEUE = re.compile(rf"{DATABASE.pattern}|.*\.lock")
_SAFE_PATH = re.compile(r"[\w./+-]{1,200}", re.ASCII)


class _Rank(NamedTuple):
    alone: bool | None  # None until its library has started
    shared: frozenset[bytes]  # the memory that it could share with other ranks
    task: object  # all but files that could give it work of its own
    files: frozenset[str]
    written: frozenset[str]  # of those
    library: str  # its path
    sockets: frozenset[str]


class _World(NamedTuple):
    alone: bool | None = None
    own_launcher: str = ""
    result: frozenset[str] = frozenset()  # the files that only one of the ranks writes


@dataclass(slots=True)
class _Look:
    due: float = 0.0  # seconds after boot
    read: Future[_World] | None = None
    world: _World = field(default_factory=_World)


class WorldReader:
    def __init__(self, paths: HostPaths, offload: Offload) -> None:
        self._procfs, self._offload = paths.procfs, offload
        self._looks: dict[tuple[int, int, int], _Look] = {}

    def read(
        self, workloads: Sequence[LiveWorkload], spins: Mapping[int, ProcessSpin], uptime: float
    ) -> dict[str, list[LoneRanks]]:
        """By workload."""
        before, self._looks = self._looks, {}
        launches, started = [], []
        for live in (live for live in workloads if len(live.busy) > 1):
            for library, launcher, ranks in _launches(live, spins):
                first, second = (ranks[number][0] for number in sorted(ranks)[:2])
                look = self._looks[first[:3]] = before.get(first[:3]) or _Look()
                if look.world.alone is not False and not look.read and uptime >= look.due:
                    look.due = 2 * uptime - first.start_seconds
                    pair = _Pair(self._procfs, library, first, second, live.processes, look.world)
                    look.read = self._offload.submit(pair.judge, first.uid)
                    started.append(look.read)
                launches.append((live, library, launcher, ranks, look))
        self._offload.settle(started, _SETTLE_SECONDS)
        found = defaultdict(list)
        for live, library, launcher, ranks, look in launches:
            if (read := look.read) and read.done():
                look.read = None
                look.world = read.result()
            if look.world.alone:
                rest = frozenset(p.pid for number in sorted(ranks)[1:] for p in ranks[number])
                lone = LoneRanks(library, launcher == "srun", look.world.own_launcher, rest)
                found[live.workload.name].append(lone)
        return found


def _launches(
    live: LiveWorkload, spins: Mapping[int, ProcessSpin]
) -> Iterator[tuple[str, str, dict[int, list[ProcessReading]]]]:
    """The library, the launcher, and by rank the busy processes that have one command line."""
    alike: dict[tuple[str, str, object], dict[int, list[ProcessReading]]] = defaultdict(dict)
    for process in live.processes:
        spin, variables = spins.get(process.pid), process.environment
        if not (spin and process.busy and (mapped := _LIBRARIES.keys() & spin.mapped_runtimes)):
            continue
        if OPENMPI.name in mapped and "PMIX_RANK" in variables:
            continue
        for each in LAUNCHERS:
            number = variables.get(each.rank_variable, "")
            if re.fullmatch("[0-9]{1,9}", number) and (not each.proof or each.proof in variables):
                key = min(mapped), each.name, process.arguments
                if each.name != "torchrun" and len(mapped) == 1:
                    alike[key].setdefault(int(number), []).append(process)
                break
    for (library, launcher, _), ranks in alike.items():
        if len(ranks) > 1:
            # Under a launcher that srun started, all ranks have that launcher's number.
            numbers = {own[0].environment.get("SLURM_PROCID") for own in ranks.values()}
            yield library, "srun" if len(numbers) == len(ranks) else launcher, ranks


class _Pair(NamedTuple):
    procfs: str
    library: str
    first: ProcessReading
    second: ProcessReading
    everyone: Sequence[ProcessReading]
    last: _World

    def judge(self) -> _World:
        """Whether both are alone with the same work, and their library's launcher. May block."""
        one, other = self._rank(self.first), self._rank(self.second)
        if False in (one.alone, other.alone) or one.shared & other.shared:
            return _World(False)
        if not (one.alone and other.alone) or one.task != other.task:
            return _World()
        # Each takes itself for rank 0, but only one may get to create the result. Workers that
        # claim tasks each have files of their own, unless one is seen between two tasks.
        fewer, more = sorted((one, other), key=lambda rank: len(rank.files))
        result = more.files - fewer.files
        if not (fewer.files <= more.files and result <= more.written):
            return _World()
        if result and result != self.last.result:
            return _World(result=result)
        queues = any(map(_QUEUE.fullmatch, one.written | other.written))
        if queues or self._share_a_server(one, other) or self._reads_its_rank():
            return _World(False)
        # Copies that write one file spoil it, so nobody meant those.
        if not one.written | other.written and self._has(self.second, _draws_its_own_seed):
            return _World(False)
        return _World(True, self._launcher(one.library), result)

    def _share_a_server(self, one: _Rank, other: _Rank) -> bool:
        """It may hand each its own work. A connection that both inherited is the launcher's."""
        ours, theirs = one.sockets - other.sockets, other.sockets - one.sockets
        for table in ("tcp", "tcp6") if ours and theirs else ():
            path = f"{self.procfs}/{self.first.pid}/net/{table}"
            known = parse_sockets(read_file(path, MAX_TABLE_BYTES) or b"")
            first, second = (
                {known[s].server for s in own & known.keys()} for own in (ours, theirs)
            )
            if any(first & second):
                return True
        return False

    def _rank(self, process: ProcessReading) -> _Rank:
        folder = f"{self.procfs}/{process.pid}"
        maps = read_file(f"{folder}/maps") or b""
        entries = (read_file(f"{folder}/environ") or b"").split(b"\0")
        names = {entry.partition(b"=")[0] for entry in entries}
        numbers = islice(list_directory(f"{folder}/fd"), MAX_DESCRIPTORS)
        paths = (f"{folder}/fd/{number}" for number in numbers if number not in ("1", "2"))
        links = {_link(path): path for path in paths}
        files = frozenset(link for link in links if re.match("/(?!dev/|proc/|sys/)", link))
        # A library that has started keeps a thread for its events.
        started = _STARTED.search(maps) or (
            process.threads > 1 and "anon_inode:[eventpoll]" in links
        )
        alone = None
        if maps and started:
            alone = not (self._speaks_with_launcher(names, maps) or _OTHER_CLIENTS.search(maps))
        own = hash(frozenset(entry for entry in entries if not _BY_LAUNCHERS.match(entry)))
        path = re.search(rb"(?m) (/.*/libmpi(ch)?\.so[.\d]*)$", maps)
        return _Rank(
            alone,
            frozenset(_SHARED.findall(maps)),
            (own, _link(f"{folder}/cwd")),
            files,
            frozenset(file for file in files if _is_written(links[file], process)),
            os.fsdecode(path[1]) if path else "",
            frozenset(link for link in links if link.startswith("socket:")),
        )

    def _speaks_with_launcher(self, variables: set[bytes], maps: bytes) -> bool:
        """An MPICH that was built for PMIx has no other way, and any other has only PMI."""
        if self.library == OPENMPI.name:
            return bool(variables & {b"PMIX_RANK", b"OMPI_COMM_WORLD_RANK"})
        if b"/libpmix.so" in maps:
            return b"PMIX_RANK" in variables
        return bool(variables & {b"PMI_FD", b"PMI_PORT"})

    def _reads_its_rank(self) -> bool:
        """Whether its program, its script or a wrapper around it names a rank's variable."""
        number, by_pid = self.second.environment, {p.pid: p for p in self.everyone}
        above = by_pid.get(self.second.parent)
        own = {each.rank_variable for each in LAUNCHERS} & number.keys()
        wrapper = above and all(above.environment.get(name) == number[name] for name in own)
        for process in (self.second, *([above] if above and wrapper else [])):
            if _has_rank_name(" ".join(process.arguments).encode()):
                return True
            if self._has(process, _names_a_rank):
                return True
        return False

    def _has(self, process: ProcessReading, test: Callable[[str, int | None, bool], bool]) -> bool:
        folder = f"{self.procfs}/{process.pid}"
        scripts = (word for word in process.arguments[1:4] if not word.startswith("-"))
        paths = (f"{folder}/{'root' if word[:1] == '/' else 'cwd'}/{word}" for word in scripts)
        program = f"{folder}/exe"
        return any(test(path, process.uid, path == program) for path in (program, *paths))

    def _launcher(self, library: str) -> str:
        root = f"{self.procfs}/{self.first.pid}/root"
        for _ in range(5):
            library = os.path.dirname(library).rstrip("/")
            for sign, name in _OWN_LAUNCHERS[self.library].items():
                path = f"{library}/bin/{name}"
                if _SAFE_PATH.fullmatch(path) and os.path.lexists(f"{root}{library}/bin/{sign}"):
                    return path
        return ""


def _link(path: str) -> str:
    try:
        return os.readlink(path)
    except OSError:
        return ""


def _is_written(descriptor: str, process: ProcessReading) -> bool:
    """Or was made since the process began, so that it is no input, however it was opened."""
    began = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + process.start_seconds
    try:
        if os.lstat(descriptor).st_mode & stat.S_IWUSR:
            return True
        file = os.stat(descriptor)
        return stat.S_ISREG(file.st_mode) and (not file.st_size or file.st_mtime > began)
    except OSError:
        return False


def _names_a_rank(path: str, uid: int | None, is_program: bool) -> bool:
    """A program whose ranks combine their results reads that only for such as its choice of GPU."""
    pieces = _pieces(path, uid, is_program)
    imports = b"".join(islice(pieces, _SEED_PIECES))
    if is_program and _COMBINES.search(imports):
        return False
    return any(map(_has_rank_name, chain([imports], pieces)))


def _draws_its_own_seed(path: str, uid: int | None, is_program: bool) -> bool:
    """A program's imports come first in its file."""
    text = b"".join(islice(_pieces(path, uid, is_program), _SEED_PIECES))
    by_number = _OWN_NUMBER in text and _SEEDS.search(text)
    return bool(by_number or _OWN_SEED.search(text)) and not _RUNTIMES.search(text)


def _pieces(path: str, uid: int | None, is_program: bool) -> Iterator[bytes]:
    """Only a program or a script is read, and only one that is this user's or everyone's."""
    with contextlib.suppress(OSError, ValueError), contextlib.ExitStack() as stack:
        stack.callback(os.close, handle := os.open(path, os.O_PATH))
        found, is_code = os.fstat(handle), is_program or _SCRIPT.search(path)
        allowed = found.st_uid == uid or found.st_mode & stat.S_IROTH
        if not (stat.S_ISREG(found.st_mode) and allowed and found.st_size):
            return
        if not (is_code or found.st_mode & stat.S_IXUSR):
            return
        stack.callback(os.close, file := os.open(f"/proc/self/fd/{handle}", os.O_NONBLOCK))
        # Some file systems mark every file as executable.
        if is_code or os.pread(file, 2, 0) == b"#!":
            starts = range(0, min(found.st_size, MAX_PROGRAM_BYTES), _PIECE_BYTES)
            yield from (os.pread(file, _PIECE_BYTES + _LONGEST_NAME, start) for start in starts)


def _has_rank_name(text: bytes) -> bool:
    return any(name in text for name in _RANK_NAMES)
