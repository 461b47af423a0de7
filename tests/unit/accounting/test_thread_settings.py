"""What holds a program to one thread, who set that, and what is said of it."""

import pytest

from corewatch.accounting.privacy import without_names
from corewatch.accounting.thread_settings import thread_setting
from corewatch.daemon.metrics.catalogue import to_scrape
from corewatch.findings import idle_allocation
from corewatch.findings.facts import WorkloadFacts
from corewatch.findings.thread_setting import cure_in
from corewatch.host.procfs.details import KEPT_VARIABLES
from corewatch.model.account import Account
from corewatch.model.processes import Details
from corewatch.model.setups import Setup, ThreadSetting
from corewatch.model.snapshot import Snapshot
from corewatch.model.spin import ProcessSpin, ThreadCode
from testbed.readings import process_reading

NATIVE = ProcessSpin(mapped_runtimes=frozenset({"openmp"}), in_openmp_code=True)
ONE = {"OMP_NUM_THREADS": "1"}
OF_SNAKEMAKE = {f"{x}_NUM_THREADS": "1" for x in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")}


def found(*lineage, spin=NATIVE, busy=1, cpus=16):
    """Each is a command line and its variables, and the busy process comes first."""
    processes = []
    for pid, (line, variables) in enumerate(lineage):
        words = tuple(line.split()) if isinstance(line, str) else line
        kept = variables and {k: v for k, v in variables.items() if k in KEPT_VARIABLES}
        processes.append(process_reading(pid, words[0], details=Details(words, kept)))
    return thread_setting(processes, range(len(lineage)), spin, busy, cpus)


def running(runtime, *mapped, library="libx.so", in_openmp_code=None):
    code = {0: ThreadCode(library, runtime, False)}
    mapped = frozenset(filter(None, (runtime, *mapped)))
    return ProcessSpin(code=code, mapped_runtimes=mapped, in_openmp_code=in_openmp_code)


@pytest.mark.parametrize(
    ("spin", "variable"),
    [
        (NATIVE, "OMP_NUM_THREADS"),
        (running("", "openmp"), "OMP_NUM_THREADS"),
        (running("", "python", "openmp", in_openmp_code=True), "OMP_NUM_THREADS"),
        (running("openblas", "python"), "OPENBLAS_NUM_THREADS"),
        (running("openblas", "r"), "OMP_NUM_THREADS"),
        (running("mkl", "openmp"), "MKL_NUM_THREADS"),
        (running("", "numba", "python", library=""), "NUMBA_NUM_THREADS"),
        (running("", "julia", library=""), "JULIA_NUM_THREADS"),
        (running("rayon"), "RAYON_NUM_THREADS"),
        (running("polars", "python"), "POLARS_MAX_THREADS"),
        (running("go"), "GOMAXPROCS"),
        (running("r", "r_parallel"), "MC_CORES"),
        (NATIVE, "OMP_THREAD_LIMIT"),
    ],
)
def test_a_variable_is_named_where_the_running_code_heeds_it(spin, variable):
    assert found(("fit", {variable: "1"}), spin=spin) == ThreadSetting(variable, 1, "fit")


@pytest.mark.parametrize(
    "spin",
    [
        running("python", "openblas", "openmp"),
        running("", "r", "openmp", "openblas", in_openmp_code=False),
        running("", "openmp", in_openmp_code=False),
        running("go"),
        ProcessSpin(),
    ],
    ids=["interpreter", "a package", "a library of a library", "Go", "nothing seen"],
)
def test_a_variable_of_a_library_that_is_only_loaded_is_not(spin):
    assert found(("fit", OF_SNAKEMAKE), spin=spin) is None


def test_the_strongest_setting_counts():
    variables = {"OPENBLAS_NUM_THREADS": "4", **ONE}
    assert found(("R", variables), spin=running("openblas", "openmp"), busy=4) is None
    assert found(("fit --threads 4", ONE), busy=4) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("bwa mem -t 1 secret.fa", ("-t", 1, True)),
        ("samtools sort -@0 in.bam", ("-@", 0, True)),
        ("xz -T1 in", ("-T", 1, True)),
        ("blastn -num_threads 1", ("-num_threads", 1, True)),
        ("python3 fit.py --n-jobs=1", ("--n-jobs", 1, True)),
        ("java -XX:ActiveProcessorCount=1 Fit", ("-XX:ActiveProcessorCount", 1, True)),
        ("fit --threads 8 --threads 1", ("--threads", 1, True)),
        ("fit --threads 16", ("--threads", 16, True)),
        ("fit -t 1", ("-t", 1, False)),
        ("fit -t 600", None),
        ("fit -p 1 --seed 1 --threads-file 1 --threads one", None),
        ("xz -T0 in", None),
        ("xz -9T1 in", ("-T", 1, True)),
        ("fit --domains 1", ("--domains", 1, False)),
        ("samtools sort -@ 1", None),
        (("bash", "-c", "fit --threads 1"), None),
        (("fit", *"a" * 31, "b --threads 1 c"), ("--threads", 1, True)),
    ],
)
def test_only_a_known_option_and_its_number_are_taken_of_a_command_line(line, expected):
    setting = found((line, {}))
    assert (setting and (setting.name, setting.number, setting.sure)) == expected


def test_a_cap_beats_the_number_that_was_asked_for():
    variables = {"OMP_NUM_THREADS": "16", "OMP_THREAD_LIMIT": "1"}
    assert found(("fit", variables)).name == "OMP_THREAD_LIMIT"
    assert found(("fit --threads 16", variables)).name == "OMP_THREAD_LIMIT"


def test_a_variable_whose_name_is_in_the_running_file_is_named():
    spin = ProcessSpin(read_variables=frozenset({"RAYON_NUM_THREADS"}))
    assert found(("fit", {"RAYON_NUM_THREADS": "1", **ONE}), spin=spin).name == "RAYON_NUM_THREADS"
    assert found(("fit", ONE), spin=spin) is None


def test_a_file_may_only_mention_a_variable():
    spin = ProcessSpin(read_variables=frozenset({"RAYON_NUM_THREADS"}))
    said = words(found(("fit", {"RAYON_NUM_THREADS": "1"}), spin=spin))
    assert "If so, set RAYON_NUM_THREADS=16" in said.next_time


def test_a_package_s_variable_is_only_presumed():
    setting = found(("python", {"LOKY_MAX_CPU_COUNT": "1"}), spin=running("python"))
    assert "If so, set LOKY_MAX_CPU_COUNT=16" in words(setting).next_time
    assert found(("fit", {"LOKY_MAX_CPU_COUNT": "1"})) is None


def test_an_option_in_a_variable_is_changed_there():
    setting = found(("java Fit", {"JAVA_TOOL_OPTIONS": "-Dkey=secret -XX:ActiveProcessorCount=1"}))
    assert "In JAVA_TOOL_OPTIONS, write -XX:ActiveProcessorCount=16" in words(setting).next_time
    assert "secret" not in str(setting)
    assert found(("cc1", {}), ("make", {"MAKEFLAGS": "-j1"})).set_by == "MAKEFLAGS"


def test_the_option_of_what_started_it_counts_too():
    assert found(("cc1 a.c", {}), ("make -j1", {})) == ThreadSetting("-j", 1, "make")
    assert found(("cc1 a.c", {}), ("make -j8", {}), busy=7) is None


@pytest.mark.parametrize(
    ("variables", "above", "expected"),
    [
        (OF_SNAKEMAKE, [("bash -c x", OF_SNAKEMAKE), ("python3 /bin/snakemake", {})], "snakemake"),
        (OF_SNAKEMAKE, [("python3 -m snakemake", {"OMP_NUM_THREADS": "8"})], "snakemake"),
        (ONE, [("python3 -m snakemake", {})], ""),  # the rule's own command did
        (OF_SNAKEMAKE, [("python3 -m snakemake", OF_SNAKEMAKE), ("bash job.sh", {})], "script"),
        (ONE, [("python3 /bin/torchrun", {})], "torchrun"),
        (ONE, [("bash -ue .command.sh", ONE), ("bash .command.run", {})], "nextflow"),
        (ONE, [("bash /spool/slurm_script", {})], "script"),
        (ONE, [("sh job.sh fit -c 3", {})], "script"),
        (ONE, [("bash -ec fit", {})], ""),
        (ONE, [("bash /spool/slurm_script", None), ("bash x.sh", {})], ""),
        (ONE, [("bash /spool/slurm_script", ONE), ("slurmstepd", {})], ""),
    ],
)
def test_who_set_it(variables, above, expected):
    assert found(("fit", variables), *above).set_by == expected


def words(setting, processes=1):
    job = WorkloadFacts.of_account("slurm/1", Account({"useful": 1, "idle": 15}), {})
    job.thread_setting, job.processes = setting, processes
    return idle_allocation.DIAGNOSIS.words(job)


def test_the_fix_is_in_the_terms_of_whatever_set_it_and_shares_the_cores():
    setting = ThreadSetting("OMP_NUM_THREADS", 1, "fit")
    assert "fit is held to one core by OMP_NUM_THREADS=1" in words(setting).happened
    assert "OMP_NUM_THREADS=16" in cure_in(words(setting).next_time)
    assert "OMP_NUM_THREADS=4" in words(setting, processes=4).next_time
    by_rule = words(setting._replace(set_by="snakemake")).next_time
    assert "threads: 16" in by_rule
    assert "OMP_NUM_THREADS" not in by_rule


def test_a_program_that_was_told_to_use_more_is_not_told_to_again():
    say = words(ThreadSetting("--threads", 16, "fit"))
    assert "fit was told to use 16 threads" in say.happened
    assert "--threads" not in say.next_time
    assert "own option" not in say.now
    assert "leave its request" in say.next_time


def test_hidden_names_hide_the_program():
    setup = Setup("slurm/1", "", "", False, 1, {}, ThreadSetting("-t", 1, "secret"))
    snapshot = Snapshot(0, 1, setups=(setup,))
    assert "secret" in str(to_scrape(snapshot))
    hidden = str(to_scrape(without_names(snapshot)))
    assert "thread_setting" in hidden
    assert "secret" not in hidden
