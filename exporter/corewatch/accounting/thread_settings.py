"""The setting that holds a program to one thread, or asks for more than it keeps busy."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from corewatch.model.processes import ProcessReading
from corewatch.model.setups import ThreadSetting
from corewatch.model.spin import ProcessSpin
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.general import SIZED_BY
from corewatch.runtimes.launchers import launcher_of
from corewatch.runtimes.openmp import OPENMP
from corewatch.runtimes.runtime import Kind
from corewatch.runtimes.setters import setter_of, starts
from corewatch.runtimes.settings import number
from corewatch.runtimes.thread_options import means_one, option_in
from corewatch.runtimes.thread_variables import (
    CAPS,
    IN_FILES,
    OF_PACKAGES,
    OF_PROGRAMS,
    WITH_OPTIONS,
)

_FAR_MORE = 1.5  # times its busy threads


def thread_setting(
    lineage: Sequence[ProcessReading],
    members: Collection[int],
    spin: ProcessSpin,
    busy: float,
    cpus: float,
) -> ThreadSetting | None:
    """`lineage` is a workload's busiest process and its ancestors, and `busy` all its threads."""
    process = lineage[0]
    options = [*_options(each for each in lineage if each.pid in members)]
    own = [each for each, teller in options if teller is process and each.sure]
    others = [each for each, _ in options if each.sure or each.number <= cpus]
    variables = [*_variables(lineage, spin)]
    caps = [each for each in variables if each.name in CAPS]
    # A program's own option overrides the variables, and one that holds it explains the rest.
    found = [*caps, *own] if own else sorted([*variables, *others], key=lambda s: not s.sure)
    holding = (each for each in found if means_one(each.name, each.number))
    return next(chain(holding, (each for each in found if each.number > _FAR_MORE * busy)), None)


def _options(processes: Iterator[ProcessReading]) -> Iterator[tuple[ThreadSetting, ProcessReading]]:
    for process in (each for each in processes if not launcher_of(each.command)):
        program = "snakemake" if starts(process, "snakemake") else process.command
        lines = {"": process.arguments} | {
            name: (program, process.environment[name])
            for name in WITH_OPTIONS.get(program, ())
            if name in process.environment
        }
        found = ((where, option_in(program, words)) for where, words in lines.items())
        where, option = next((each for each in found if each[1]), ("", None))
        if option:
            yield ThreadSetting(option.name, option.number, program, where, option.sure), process
        elif value := number(process.environment, name := OF_PROGRAMS.get(program, "")):
            yield ThreadSetting(name, value, program), process


def _variables(lineage: Sequence[ProcessReading], spin: ProcessSpin) -> Iterator[ThreadSetting]:
    process = lineage[0]

    def setting(name: str, value: int, sure: bool = True) -> ThreadSetting:
        return ThreadSetting(name, value, process.command, setter_of(name, lineage), sure)

    in_file = [each for each in IN_FILES if each in spin.read_variables]
    for names in (*_sizers(spin), in_file):
        values = {name: value for name in names if (value := number(process.environment, name))}
        if values:
            name = min((next(iter(values)), *values.keys() & CAPS), key=values.__getitem__)
            # A file may only mention a name, or read it for code that is not running.
            yield setting(name, values[name], sure=names is not in_file or values[name] > 1)
    for language in spin.mapped_runtimes & OF_PACKAGES.keys():
        ones = (name for name in OF_PACKAGES[language] if number(process.environment, name) == 1)
        yield from (setting(name, 1, sure=False) for name in ones)


def _sizers(spin: ProcessSpin) -> Iterator[Sequence[str]]:
    for runtime in _at_work(spin):
        signs = (sign for sign in RUNTIMES[runtime].variants if sign in spin.mapped_runtimes)
        yield SIZED_BY[runtime, next(signs, "")]


def _at_work(spin: ProcessSpin) -> Iterator[str]:
    """The runtimes whose code it runs. A library that is only loaded heeds no variable."""
    mapped = [runtime for name, runtime in RUNTIMES.items() if name in spin.mapped_runtimes]
    sampled = {code.runtime or code.work for code in spin.code.values()}
    generated = any(not code.library for code in spin.code.values())
    hosted = any(runtime.kind is Kind.HOST for runtime in mapped)
    for runtime in mapped:
        if runtime is OPENMP:
            runs = not hosted if spin.in_openmp_code is None else spin.in_openmp_code
            runs &= not any(r.kind is Kind.KERNELS and r.name in sampled for r in mapped)
        else:
            runs = runtime.name in sampled or runtime.kind is Kind.LANGUAGE
            runs |= runtime.generates_code and generated
        if runs:
            yield runtime.name
