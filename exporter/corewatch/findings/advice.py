"""Advice that fits a workload: that of its runtime and its manager, less what it has already."""

import re

from corewatch.accounting.request_changes import changes, lines_to_add
from corewatch.accounting.sizing import MIB
from corewatch.findings.facts import WorkloadFacts, above, below
from corewatch.findings.phrases import Prose, counted, figure, in_a_row
from corewatch.model.requests import Needs
from corewatch.runtimes import RUNTIMES, general
from corewatch.runtimes.settings import THREADS, Assign, Setting, Steps, settings_in
from corewatch.workloads.managers import MANAGERS

NOTHING_HELPS = "Nothing speeds it up while it runs, and more cores will not."
_IN_A_SHELL = (
    "Type the setting after the word export, and then start the program from that terminal."
)


def about_spinning(job: WorkloadFacts) -> str:
    if not above(job.spin_ratio, 0.1):
        return ""
    return (
        f"{job.spin_ratio:.0%} of its CPU time is spent spinning, which is waiting in a loop that "
        "looks like work."
    )


def about_instructions(job: WorkloadFacts) -> str:
    """It decides nothing: fast code may have a low figure, and useless code a high one."""
    if job.instructions_per_cycle is None:
        return ""
    return (
        "In each tick of the processor's clock, a thread completes "
        f"{counted(job.instructions_per_cycle, 'instruction', 2)}. Code that seldom waits for "
        "memory completes more than one."
    )


def about_faults(job: WorkloadFacts) -> str:
    if not job.faults:
        return ""
    return (
        f"The system hands it {figure(job.faults)} fresh pieces of memory (page faults) a second "
        "on each busy core."
    )


def of_manager(job: WorkloadFacts, topic: str) -> str:
    return MANAGERS[job.manager].advice.get(topic, "") if job.manager in MANAGERS else ""


def of_runtime(job: WorkloadFacts, topic: str, otherwise: Steps | None = None) -> Prose:
    """With where to put a variable that it names."""
    if not (own := job.runtime and job.runtime.advice.get(topic)):
        return steps(job, otherwise or [])
    text = steps(job, own)
    if any(each.is_variable and not _in_force(job, each) for each in settings_in(own)):
        in_a_shell = job.manager not in MANAGERS or job.asked.interactive
        text += _IN_A_SHELL if in_a_shell else of_manager(job, "variables")
    return text


def of_language(job: WorkloadFacts, topic: str, command: str = "") -> Prose:
    """For how it uses processes, which is up to its language whichever library it computes in."""
    named = (each for each in RUNTIMES.values() if each.is_command(command or job.command))
    language = next(named, job.runtime)
    return steps(job, language.advice.get(topic, []) if language else [])


def fewer_starts(job: WorkloadFacts, kind: str, otherwise: str) -> str:
    """In the terms of the program that starts them, which may not be those of what it starts."""
    starters = job.names("overhead", kind)
    starter = max(sorted(starters), key=starters.__getitem__, default="")
    if re.fullmatch(general.SHELLS, starter):
        return steps(job, general.IN_A_SHELL_LOOP)
    is_known = kind == "forks" or any(each.is_command(starter) for each in RUNTIMES.values())
    return (is_known and of_language(job, kind, starter)) or otherwise


def steps(job: WorkloadFacts, advice: Steps) -> Prose:
    text = " ".join(step if isinstance(step, str) else _assigned(job, step) for step in advice)
    threads = job.fitting_threads or 1
    text = text.replace("{n_threads}", counted(threads, "thread"))
    return Prose(text.replace(THREADS, str(threads)))


def fewer_threads(job: WorkloadFacts, otherwise: Steps) -> str:
    fitting, each, cores = job.fitting_threads, job.threads_each, max(job.usable or 0, 1)
    own = (job.runtime and job.runtime.advice.get("oversubscription")) or otherwise
    if job.is_mpi:
        return of_runtime(job, "oversubscription")
    if not (fitting and each):
        text = "Run no more threads, in all of its processes together, than it has cores."
        if variables := sorted(s.name for s in settings_in(own) if s.value == THREADS):
            whose = "The usual numerical libraries read" if own is otherwise else "It reads"
            text += f" {whose} that number from {in_a_row(variables)}."
        return text
    if below(each, 1.2) and above(job.processes, cores + 0.5):  # no pool is smaller than that
        return (
            "Each process has only one busy thread, so run no more than "
            f"{counted(int(cores), 'process')} at a time."
        )
    sizes = [job.settings[s.label] for s in settings_in(own) if s.label in job.settings]
    if each < fitting + 0.1 and all(size <= fitting for size in sizes):
        unset = sorted(s.name for s in settings_in(own) if s.label not in job.settings)
        how = f", for example with {in_a_row(unset)}" if unset else ""
        return (
            "Its usual number of threads is right. Look for a step that starts more threads or "
            f"processes for a while, and limit those{how}."
        )
    text = of_runtime(job, "oversubscription", otherwise)
    overridden = any(size <= fitting for size in sizes) and each > fitting + 0.5
    if overridden and job.runtime and not job.callers:
        text += (
            f"Despite that setting, {figure(each)} threads are busy in each process, so the "
            f"program decides for itself. Set its own option for the number of threads to "
            f"{fitting}."
        )
    return text


def fewer_cpus(job: WorkloadFacts) -> str:
    """Lines to follow a colon. One node or one task never sizes a job that has several."""
    return _request(job, job.needs) if job.seen_whole and not job.in_array else ""


def more_memory(job: WorkloadFacts) -> str:
    if not job.short_limit:
        if not job.kills and not job.short_working_set:
            return "Ask for more memory, or work on less at a time."
        return "The whole node ran short. Run fewer workers or jobs at once, or use a larger node."
    if job.short_in_part:
        return (
            "Double the amount in each of its options for memory, also where its script gives a "
            "step a limit of its own."
        )
    if not job.short_needed:
        return (
            "This node cannot give it enough memory. Use a larger node, or work on less at a time."
        )
    if job.in_batch and not job.asked.manager:  # a report, whose own request says how much
        return "Ask for more memory."
    needed = figure(job.short_needed / MIB)
    if lines := _request(job, Needs(memory_bytes=int(job.short_needed), short_of_memory=True)):
        return f"Put this in place of its request for memory:{lines}"
    if job.manager == "pod":
        return (
            f"Set its resources.limits.memory to {needed}Mi:"
            f"\nresources:\n  limits:\n    memory: {needed}Mi"
        )
    return f"Give it a memory limit of {needed} MiB."


def _request(job: WorkloadFacts, needs: Needs) -> str:
    found = changes(job.asked, needs)
    lines = lines_to_add(found)
    gone = [
        line
        for change in found
        for line in change.remove
        if not any(new.startswith(line.partition("...")[0]) for new in lines)
    ]
    lines += [f"# Take out {' and '.join(gone)}"] * bool(gone)
    return "".join(f"\n{line}" for line in lines)


def _assigned(job: WorkloadFacts, step: Assign) -> str:
    if left := [each for each in step.settings if not _in_force(job, each)]:
        return step.sentence.replace("{}", " ".join(f"{name}={value}" for name, value in left))
    name, value = first = step.settings[0]
    if value == THREADS:
        return f"{name} is already {figure(job.settings[first.label])}."
    return f"{name} is already {value}, and that was not enough."


def _in_force(job: WorkloadFacts, setting: Setting) -> bool:
    """A smaller size for a pool is as good."""
    if (value := job.settings.get(setting.label)) is None:
        return False
    if setting.value == THREADS:
        return value <= (job.fitting_threads or 1)
    return not setting.is_number or value == int(setting.value)
