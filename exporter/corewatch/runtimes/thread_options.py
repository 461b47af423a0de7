"""The options by which programs are told how many threads or workers to use.

A command line is private. Only an option from these tables and its number ever leave this file.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_COMMON_POOL = "-Djava.util.concurrent.ForkJoinPool.common.parallelism"
# In any program.
_PLAIN = re.compile(
    r"--?(?:(?:n|num|max)[-_]?)?"
    r"(?:threads?|cores|cpus?|jobs|workers|procs?|processes|processors)"
    r"|--?(?:parallel(?:ism)?|concurrency|thread[-_]count|worker[-_]threads|numThreads|nThreads)"
    rf"|--runThreadN|-XX:ActiveProcessorCount|{re.escape(_COMMON_POOL)}"
    r"|-Djdk\.virtualThreadScheduler\.parallelism"
)
# The programs in which each short option means that.
_SHORT = {
    "-@": r"samtools|bgzip|tabix|cramtools",
    "-t": r"bwa.*|minimap2|julia|kallisto|fastqc|sambamba|spades.*|megahit|flye|seqwish|kmc",
    "-T": r"xz|zstd|featureCounts|iqtree\d?|raxml.*",
    "-nt": r"iqtree\d?|gmx.*|mdrun.*",
    "-ntomp": r"gmx.*|mdrun.*",
    "-p": r"bowtie.*|hisat.*|pigz|pbzip2|go|salmon|diamond|stringtie|tophat.*|rsem.*",
    "-j": r"g?make|ninja|parallel|cargo|cutadapt|seqkit|snakemake|dune|rg|ctest",
    "-n": r"lbzip2|plzip|pytest",
    "-c": r"snakemake",
    "-P": r"xargs",
}
# In another program, these may as well be a threshold, a time or the parts of a model.
_LIKELY = ("-t", "-j", "-T", "-nt", "--domains")
_BESIDE_THE_MAIN_THREAD = ("-@", _COMMON_POOL)
_JOINED = re.compile(r"(-[-\w.:@]+)=([0-9]{1,4})|-(?:[0-9]{1,2})?([a-zA-Z@])([0-9]{1,4})")
_NUMBER = re.compile(r"[0-9]{1,4}")


class Option(NamedTuple):
    name: str
    number: int
    sure: bool


@lru_cache(maxsize=64)
def option_in(program: str, arguments: tuple[str, ...]) -> Option | None:
    """The last one counts, as in most programs. 0 leaves the choice to the program."""
    # The last of a long line holds many. What follows -c may be a shell's commands.
    own = (word for before, word in pairwise(arguments) if before != "-c" or word.isdecimal())
    words = " ".join(own).split()
    found = []
    for word, following in pairwise([*words, ""]):
        if joined := _JOINED.fullmatch(word):
            word, following = joined[1] or f"-{joined[3]}", joined[2] or joined[4]
        if _NUMBER.fullmatch(following) and (int(following) or word in _BESIDE_THE_MAIN_THREAD):
            known = _PLAIN.fullmatch(word) or (
                word in _SHORT and re.fullmatch(_SHORT[word], program)
            )
            if known or word in (*_LIKELY, *_BESIDE_THE_MAIN_THREAD):
                found.append(Option(word, int(following), bool(known) or word not in _LIKELY))
    return max(reversed(found), key=lambda option: option.sure, default=None)


def means_one(name: str, number: int) -> bool:
    return number + (name in _BESIDE_THE_MAIN_THREAD) == 1


def written(name: str, number: int) -> str:
    """A variable or an option, as it is typed."""
    joined = not name.startswith("-") or name.startswith(("-XX:", "-D"))
    return f"{name}{'=' if joined else ' '}{number}"
