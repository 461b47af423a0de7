"""The names of the places in one file of native code."""

import re
from collections.abc import Collection

from corewatch.host.sampling.elf import MAX_SYMBOLS, Outline, Symbols, read_symbols
from corewatch.host.stacks.debug_info import Source, read_sources
from corewatch.host.stacks.go_lines import read_lines
from corewatch.host.stacks.process_memory import as_name
from corewatch.model.code import Frame

_ANY = re.compile(b"")
# What a compiler adds to a name: a module, a clone's suffix, a hash, arguments, a last underscore.
_FORTRAN = re.compile(r"__\w+?_MOD_(\w+)|([a-z]\w*[a-z\d])_")
_SUFFIX = re.compile(
    r"(?:\._omp_fn|\.omp_outlined\w*|\.(?:constprop|isra|part|cold|lto_priv|llvm|abi0)\b|@).*"
    r"|::h[0-9a-f]{16}$|(?<!\.)\((?!anonymous).*"
)
# Code of a language's own library, which is linked or inlined into the program.
_STANDARD_FUNCTION = re.compile(r"(?:\S+ )?<?(std|core|alloc|__gnu_cxx)::")
_STANDARD_PATH = re.compile(r"/rustc/|/usr/(?:include|lib)/|.*/include/c\+\+/|.*/lib/gcc/")
_GO_STANDARD = re.compile(
    r"((?:runtime|internal|sync|syscall|os|io|bufio|fmt|time|math|sort|slices|maps|strings|strconv"
    r"|bytes|unicode|regexp|reflect|encoding|compress|archive|hash|crypto|container|context|net"
    r"|log|text|image|errors|vendor)(?:/\w+)*)\.|\w+$"
)


def name_places(
    descriptor: int, outline: Outline, offsets: Collection[int], uid: int | None, room: float
) -> dict[int, Frame]:
    """A place in a standard library has only a `library` and a `call`.

    Without a `uid`, the names come from the table of symbols alone.
    """
    addresses, go = [offset + outline.shift for offset in offsets], is_go(outline)
    sources = {} if go else read_sources(descriptor, addresses, uid, room)
    chains = {offset: sources.get(offset + outline.shift, []) for offset in offsets}
    if unsure := [offset for offset, chain in chains.items() if not chain or not chain[0].line]:
        symbols = read_symbols(descriptor, _ANY, MAX_SYMBOLS, unsure) or Symbols()
        for offset in unsure:
            # With no line, addr2line gives the nearest symbol, even one that ends before this.
            names = [name for start, end, name in symbols.functions if start <= offset < end]
            # Of several names for one function, the shortest is the one that people call.
            chains[offset] = (chains[offset] or [Source(min(names, key=len))]) if names else []
    for address, place in read_lines(descriptor, addresses).items() if go else ():
        offset = address - outline.shift
        chains[offset] = [Source(source.function, *place) for source in chains[offset]]
    return {offset: _frame(chain, go) for offset, chain in chains.items()}


def is_go(outline: Outline) -> bool:
    return ".go.buildinfo" in outline.sections


def _frame(chain: list[Source], go: bool) -> Frame:
    standard = Frame()
    for function, path, line in chain:
        name = plain(function)
        if found := (_GO_STANDARD if go else _STANDARD_FUNCTION).match(name):
            call = name.rpartition(".")[2] if go else last_part(name)
            standard = Frame(library=as_name(found[1] or "runtime"), call=call)
        elif not go and _STANDARD_PATH.match(path):
            standard = Frame(library="std", call=name)
        elif not function.startswith(".omp_outlined"):
            return standard._replace(
                function=name, file=as_name(path.rpartition("/")[2]), line=line
            )
    return standard


def last_part(name: str) -> str:
    """Without a template's arguments, which have parts of their own and may be cut short."""
    depth, outside = 0, ""
    for character in name:
        depth += character == "<"
        outside += "" if depth else character
        depth -= bool(depth) and character == ">"
    return outside.rpartition("::")[2]


def plain(symbol: str) -> str:
    name = _SUFFIX.sub("", symbol[:1024]) or symbol
    fortran = _FORTRAN.fullmatch(name)
    return as_name(fortran[1] or fortran[2] if fortran else name)
