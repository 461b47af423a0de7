"""The words for what holds a program to one thread, or asks for more than it keeps busy."""

from corewatch.findings.facts import WorkloadFacts
from corewatch.findings.phrases import Prose
from corewatch.model.setups import ThreadSetting
from corewatch.runtimes.setters import SETTERS
from corewatch.runtimes.thread_options import means_one, written

COMPARE = "Compare the two runs, since not every program gains from more threads."


def holds(setting: ThreadSetting) -> bool:
    return means_one(setting.name, setting.number)


def _is_in_a_variable(setting: ThreadSetting) -> bool:
    return setting.name.startswith("-") and bool(setting.set_by)


def happened(job: WorkloadFacts) -> str:
    if not (setting := job.thread_setting):
        return ""
    program, typed = setting.program or "Its program", written(setting.name, setting.number)
    setter = SETTERS[setting.set_by].happened if setting.set_by in SETTERS else ""
    if not setting.sure:
        then = "holds it to one" if holds(setting) else "is more than it keeps busy"
        if not setting.name.startswith("-"):
            started = Prose(f"{program} was started with {typed}.") + setter
            return started + "If it goes by that, it gets one core."
        return f"{program} was started with {typed}. If that is its number of threads, that {then}."
    if not holds(setting):
        return (
            f"{program} was told to use {setting.number} threads or workers, by {typed}, but it "
            "keeps far fewer busy."
        )
    if _is_in_a_variable(setting):
        setter = f"That option is in the variable {setting.set_by}."
    return Prose(f"{program} is held to one core by {typed}.") + setter


def cure_in(next_time: str) -> str:
    """The part of a finding's advice that holds whatever the job's request."""
    fix, compare, _ = next_time.partition(COMPARE)
    return fix + compare if compare else ""


def cure(job: WorkloadFacts, cores: float) -> str:
    """For so many cores, which its busy processes share. It ends with COMPARE, or is empty."""
    setting, threads = job.thread_setting, int(cores / job.whole_processes + 0.1)
    if not setting or not holds(setting) or threads < 2:
        return ""
    if setting.set_by in SETTERS:
        fix = SETTERS[setting.set_by].fix.format(name=setting.name, threads=threads)
    elif _is_in_a_variable(setting):
        fix = f"In {setting.set_by}, write {written(setting.name, threads)} in its place."
    elif setting.name.startswith("-"):
        start = "Start" if setting.sure else "If so, start"
        fix = f"{start} {setting.program or 'it'} with {written(setting.name, threads)}."
    else:
        verb = "Set" if setting.sure else "If so, set"
        fix = f"{verb} {written(setting.name, threads)} before it starts."
    return f"{fix} {COMPARE}"
