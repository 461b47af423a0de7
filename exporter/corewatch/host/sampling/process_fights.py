"""What is known of the places where one process's threads may fight over memory."""

import contextlib
import functools
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from corewatch.host.sampling import fight_names
from corewatch.host.sampling.image import Image
from corewatch.host.sampling.inspector import Samples
from corewatch.host.sampling.maps import Mapping, read_shared
from corewatch.host.sampling.registers import Operand
from corewatch.host.sampling.sharing import Contended
from corewatch.model.processes import ProcessReading
from corewatch.model.spin import ATOMIC, FALSE_SHARING, Fight
from corewatch.runtimes.hidden_locks import HIDDEN_LOCKS, LIBRARY, LOCK
from corewatch.runtimes.runtime import SYSTEM_FILES

MAX_KNOWN = 256  # addresses
MAX_HOT, MAX_THREADS_COUNTED = 12, 16
_BEFORE, _AFTER = 256, 512  # bytes that are read around an address
_LEAST_SAMPLES, _HOT_SHARE, _SUSPECT_SHARE = 15, 0.02, 0.1
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_WHILE_FIGHTING = 1.0, 120.0, 30.0
_CLEARED_PAUSES = 5  # for which code that was seen not to fight is left alone
_LIBRARY_DATA_BYTES = 1 << 19  # from the end of the C library's code to that of its variables
_LIBC = re.compile(r"libc[-.]")
_RANK = {kind: rank for rank, kind in enumerate(HIDDEN_LOCKS)}


class ProcessFights:
    """A reader thread adds to its tables, and the sweep only looks things up or replaces them."""

    def __init__(self, image: Image, now: float) -> None:
        self.image = image
        self.due_at = self._born = now
        self.operands: dict[int, tuple[Operand, ...]] = {}
        self.shared: list[Mapping] = []  # only while registers are being judged
        self.judged = False
        self._asked: set[int] = set()
        self._hot: dict[int, float] = {}  # shares of the samples
        self._cleared: dict[int, float] = {}  # until when
        self._contended: dict[int, Contended] = {}
        self._libraries: dict[int, str] = {}  # by instruction: the kind of its lock, if any
        self._names: dict[int, str] = {}

    @property
    def fighting(self) -> bool:
        return bool(self._contended)

    def may_fight(self, reading: ProcessReading) -> bool:
        return len(reading.busy) > 1 or self.image.shares_memory

    def note_hot(self, samples: Samples) -> bool:
        """Whether there were enough samples to tell."""
        few = islice(samples.values(), 0, None, len(samples) // MAX_THREADS_COUNTED + 1)
        counts = Counter(address for each in few for part in each for address in part)
        total, layout = counts.total(), self.image.layout
        if total < _LEAST_SAMPLES or not layout:
            return False
        least = max(2, _HOT_SHARE * total)
        self._hot = {at: n / total for at, n in counts.most_common(MAX_HOT) if n >= least}
        # Generated code may have been replaced.
        kept = self.operands.items() if len(self.operands) <= MAX_KNOWN else ()
        self.operands = {at: each for at, each in kept if (m := layout.find(at)) and m.file}
        self.ask_for(self._hot)
        return True

    def works_at(self, address: int) -> bool:
        """Spinning and collecting garbage are in the account already."""
        return not (self.image.is_waiting(address) or self.image.site(address).collector)

    def ask_for(self, addresses: Iterable[int]) -> None:
        layout = self.image.layout
        unknown = (at for at in addresses if at not in self.operands)
        if new := [at for at in unknown if layout and layout.find(at)]:
            self.image.asked.append((self._decode, new))
            self._asked.update(new)

    def ask_for_shared(self) -> None:
        def read(*_: object) -> None:
            self.shared = read_shared(self.image.process)

        anywhere = [mapping.start for mapping in islice(self.image.layout or (), 1)]
        self.image.asked.insert(0, (read, anywhere))

    def has_code(self) -> bool:
        """Whether all that was asked for has been read, which may take more than a sweep."""
        asked, self._asked = self._asked, set()
        return asked <= self.operands.keys()

    def is_suspect(self, now: float, only_atomic: bool) -> bool:
        hot = {
            at: self.operands.get(at, ())
            for at in self._hot
            if self._cleared.get(at, 0.0) <= now and self.works_at(at)
        }
        atomic = any(operand.atomic for operands in hot.values() for operand in operands)
        slow = (
            self._hot[at]
            for at, operands in hot.items()
            if any(each.slow and (atomic or not each.futex) for each in operands)
        )
        return self.fighting or ((atomic or not only_atomic) and sum(slow) >= _SUSPECT_SHARE)

    def rest(self, now: float, soon: bool = False) -> None:
        longest = _LONGEST_WHILE_FIGHTING if soon or self.fighting else _LONGEST_PAUSE
        self.due_at = now + min(max((now - self._born) / 2, _FIRST_PAUSE), longest)

    def learn(self, verdicts: dict[int, Contended | None] | None, now: float) -> None:
        """Without verdicts its threads did not run side by side, so what was known is void."""
        known = {**self._contended, **verdicts} if verdicts else {}
        contended = {at: each for at, each in known.items() if each}
        worth = sum(self._hot.get(at, 0.0) * each.share for at, each in contended.items())
        fights = worth >= _SUSPECT_SHARE / 2 and len(contended) <= MAX_KNOWN
        soon = fights or self.fighting  # a fight that was not seen this once may go on
        self._contended, self.judged = contended if fights else {}, verdicts is not None
        self.shared = []
        self.rest(now, soon)
        until = now + _CLEARED_PAUSES * (self.due_at - now)
        self._cleared = {} if soon else dict.fromkeys(self._hot.keys() & (verdicts or ()), until)
        if len(self._libraries) > MAX_KNOWN:
            self._libraries, self._names = {}, {}

    def ask_for_names(self, room: float) -> bool:
        if not self._contended:
            return False
        instructions = {each.instruction for each in self._contended.values()}
        if new := instructions.difference(self._libraries):
            self.image.asked.append((self._find_libraries, new))
        if room:
            top = self._contended[max(self._contended, key=self._weight)]
            if top.instruction not in self._names:
                name = functools.partial(self._name, top, room)
                self.image.asked.append((name, [top.instruction]))
        return bool(self.image.asked)

    def fights(
        self, samples: Samples, reading: ProcessReading, kernel: bool, named: bool
    ) -> tuple[Fight, ...] | None:
        """Registers have shown what each place waits for. The usual samples show for how long."""
        if not self.may_fight(reading):
            return ()
        if not self._contended:
            return () if self.judged else None
        if any(each.instruction not in self._libraries for each in self._contended.values()):
            return None
        kinds, shares, sampled = self._kinds(), defaultdict[str, float](float), 0.0
        for thread in (thread for thread in reading.busy if thread.tid in samples):
            counts = Counter(address for part in samples[thread.tid] for address in part)
            sampled += thread.run_seconds
            in_user = max(thread.run_seconds - thread.system_seconds, 0.0)
            for address in counts.keys() & kinds.keys():
                # Where the kernel is not sampled, the time there may be that of a lock's futex.
                seconds = thread.run_seconds if kernel or kinds[address] in _RANK else in_user
                share = counts[address] / counts.total() * self._contended[address].share
                shares[kinds[address]] += seconds * share * self.works_at(address)
        if not sampled:
            return None
        names = {
            kinds[at]: name
            for at in sorted(self._contended, key=self._weight)
            if named and (name := self._names.get(self._contended[at].instruction))
        }
        return tuple(Fight(k, names.get(k, ""), each / sampled) for k, each in shares.items())

    def _kinds(self) -> dict[int, str]:
        """A library's inner functions have no names, but use the same line as its public ones."""
        found = ((each.line, self._library_of(each)) for each in self._contended.values())
        ranked = sorted((each for each in found if each[1]), key=lambda each: _RANK[each[1]])
        libraries = dict(reversed(ranked))
        return {at: libraries.get(each.line, each.kind) for at, each in self._contended.items()}

    def _library_of(self, place: Contended) -> str:
        if place.kind == FALSE_SHARING:
            return ""
        if (kind := self._libraries[place.instruction]) and kind != LOCK:
            return kind
        if kind := self._kind_by_owner(place.address) or kind:
            return kind
        code = self.image.layout and self.image.layout.find(place.instruction)
        if not (code and code.file and re.match(SYSTEM_FILES, code.file.name)):
            return ""
        its_own = 0 < place.address - code.end < _LIBRARY_DATA_BYTES
        return LIBRARY if place.kind == ATOMIC or its_own else ""

    def _kind_by_owner(self, address: int) -> str:
        """A library that calls the C library's lock keeps the lock among its own variables."""
        near = (m for m in self.image.layout or () if 0 < address - m.end < _LIBRARY_DATA_BYTES)
        owner = [mapping.file.name for mapping in near if mapping.file][-1:]
        known = ((kind, each.files) for kind, each in HIDDEN_LOCKS.items() if each.files)
        return next((kind for kind, files in known for name in owner if re.match(files, name)), "")

    def _weight(self, address: int) -> float:
        return self._hot.get(address, 0.0) * self._contended[address].share

    def _decode(self, mapping: Mapping, descriptor: int | None, addresses: list[int]) -> None:
        from corewatch.host.sampling.operands import operands_around

        found: dict[int, tuple[Operand, ...]] = dict.fromkeys(addresses, ())
        for address in addresses if descriptor is not None else ():
            start, end = max(address - _BEFORE, mapping.start), min(address + _AFTER, mapping.end)
            with contextlib.suppress(OSError, OverflowError):
                code = os.pread(descriptor or 0, end - start, mapping.position(start))
                found[address] = operands_around(code, address - start)
        calls = [at for at, operands in found.items() if any(each.futex for each in operands)]
        if calls and descriptor is not None and mapping.file and _LIBC.match(mapping.file.name):
            # Its own locks call the kernel only after an atomic write, which seldom has a sample.
            for at, kind in fight_names.library_kinds(mapping, descriptor, calls).items():
                if kind == LIBRARY:
                    found[at] = tuple(each._replace(writes=True, atomic=True) for each in found[at])
        self.operands = self.operands | found

    def _find_libraries(self, mapping: Mapping, descriptor: int | None, wanted: list[int]) -> None:
        kinds = dict.fromkeys(wanted, "")
        if mapping.file and descriptor is not None:
            kinds |= fight_names.library_kinds(mapping, descriptor, wanted)
        self._libraries = self._libraries | kinds

    def _name(
        self, place: Contended, room: float, mapping: Mapping, descriptor: int | None, _: list[int]
    ) -> None:
        address, source = place.instruction, ""
        self._names = self._names | {address: ""}
        if descriptor is not None:
            source = fight_names.source_of(self.image, mapping, descriptor, address, room)
        variable = fight_names.variable_at(self.image, place.address)
        region = "" if variable or not source else fight_names.region_at(self.image, place.address)
        name = " in ".join(filter(None, (variable or region, source)))
        self._names = self._names | {address: name}
