"""The kinds of slow code: how each is known, the least that its cure gained, and that cure.

A gain is the old time over the new. docs/slow-code.md says how each was measured.
"""

from typing import NamedTuple

_BUILD_GAIN, _BLAS_GAIN, _STAND_IN_GAIN, _COMPILING_GAIN = 1.9, 8, 2.8, 5
# A compiler that is known by its `functions` also calls the language's own, to allocate and hash.
WITH_ITS_CALLS = 1.7  # times the samples in those functions


class SlowKind(NamedTuple):
    gain: float
    happened: str  # may name a `{file}`
    fix: str
    frames: str = ""  # searched for in the `PATH:FUNCTION` of a Python frame
    files: str = ""  # of a compiler that runs inside the program
    threads: str = ""  # the names of that compiler's own threads
    pool: str = ""  # the files that its threads run in, where they have no names
    warm_up_seconds: float = 0.0  # of compiling, which are no loss
    unless: str = ""  # a package whose compiled part, if it is loaded, does the work of the frames
    functions: str = ""  # of the compiler, where its files hold the whole language


def _unoptimised(subject: str, fix: str) -> SlowKind:
    return SlowKind(
        _BUILD_GAIN, f"Its time goes to {subject}{{file}} that was built without optimisation.", fix
    )


def _stand_in(package: str, frames: str, fix: str, unless: str = "") -> SlowKind:
    happened = f"Its time goes to a version of {package} that is written in plain Python"
    happened += ", although there is a compiled one."
    return SlowKind(_STAND_IN_GAIN, happened, fix, frames, unless=unless)


def _compiling(compiler: str, fix: str, warm_up: float = 3.0, **signs: str) -> SlowKind:
    happened = f"Its time goes to {compiler} compiling code, and not to running that code."
    return SlowKind(_COMPILING_GAIN, happened, fix, warm_up_seconds=warm_up, **signs)


_CMAKE = "With CMake, pass -DCMAKE_BUILD_TYPE=Release."
UNOPTIMISED = {
    "c_build": _unoptimised(
        "C or C++ code",
        f"Build it again with -O2, in place of any -O0. {_CMAKE} With make or configure, add the "
        "flag to CFLAGS and CXXFLAGS, and run make clean first.",
    ),
    "fortran_build": _unoptimised(
        "Fortran code",
        f"Build it again with -O2, in place of any -O0. {_CMAKE} With make or configure, add the "
        "flag to FFLAGS and FCFLAGS, and run make clean first. With fpm, pass --profile release.",
    ),
    "rust_build": _unoptimised(
        "Rust code",
        "Build it again with cargo build --release, and run the program in target/release. With "
        "rustc alone, pass -O. For a Python extension, use maturin develop --release.",
    ),
    "python_build": _unoptimised(
        "a compiled extension of Python",
        "Build the extension again with -O2, in place of any -O0. Look in CFLAGS, in the "
        f"extra_compile_args of setup.py and in Meson's buildtype. {_CMAKE} Then install it with "
        "pip install --force-reinstall --no-cache-dir --no-deps.",
    ),
    "r_build": _unoptimised(
        "a compiled extension of R",
        "Build the extension again with -O2, in place of any -O0 in ~/.R/Makevars or src/Makevars. "
        "devtools::load_all builds without optimisation, so install the package with R CMD INSTALL "
        "--preclean, and load it with library.",
    ),
}
REFERENCE_BLAS = "reference_blas"
GSL_BLAS, LINKED_BLAS = "gsl_blas", "linked_blas"
_PLAIN_BLAS = "Its time goes to multiplying matrices with {}{{file}}, which is not tuned for speed."
_ONE_POOL = "If it runs a worker on each core, also hold OPENBLAS_NUM_THREADS to 1."
_BLAS = {
    REFERENCE_BLAS: SlowKind(
        _BLAS_GAIN,
        _PLAIN_BLAS.format("the reference BLAS"),
        "Use OpenBLAS in its place. On Debian or Ubuntu, install libopenblas0-pthread, and take "
        "any other BLAS out of LD_LIBRARY_PATH. With conda, install 'libblas=*=*openblas'. On a "
        "cluster, load a module that was built with OpenBLAS or MKL. If you build it, link with "
        f"-lopenblas. {_ONE_POOL}",
    ),
    LINKED_BLAS: SlowKind(
        _BLAS_GAIN,
        _PLAIN_BLAS.format("a copy of the reference BLAS that is built into it"),
        "Build it again with OpenBLAS: link with -lopenblas, and leave out libblas.a, liblapack.a "
        "and any copy of BLAS among its sources. If you did not build it, get a build that uses "
        f"OpenBLAS or MKL, since installing those does not change this one. {_ONE_POOL}",
    ),
    "r_blas": SlowKind(
        _BLAS_GAIN,
        _PLAIN_BLAS.format("the BLAS that comes with R"),
        "Use OpenBLAS in its place. Load a module of R that was built with OpenBLAS or MKL, or "
        "install r-base from conda-forge. To build R, configure it with --with-blas=-lopenblas. "
        f"sessionInfo() shows which BLAS is in use. {_ONE_POOL}",
    ),
    GSL_BLAS: SlowKind(
        _BLAS_GAIN,
        _PLAIN_BLAS.format("the BLAS that comes with GSL"),
        f"Use OpenBLAS in its place: link with -lopenblas, and leave out -lgslcblas. {_ONE_POOL}",
    ),
}
DISABLED_JIT, OTHER_STAND_IN, SWITCHED_OFF = "numba_disabled", "stand_in", "switched_off"
NO_JIT = "NUMBA_DISABLE_JIT"
# Packages whose inner loops are written for Numba.
BUILT_ON_NUMBA = frozenset(
    ("umap", "pynndescent", "scanpy", "librosa", "resampy", "stumpy", "numbagg", "sparse", "sgkit")
)
_STANDARD = r"/python3[^/]*/"
_INSTALLED = r"(-packages|\.egg)/"  # for a name that a user's own folder may have too
_BUNDLED = "If the program brings a copy of its own, have it import the installed one."
STAND_INS = {
    "protobuf": _stand_in(
        "protobuf",
        r"/google/protobuf/internal/(python_message|containers)\.py:",
        "Unset PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION, in the code too if it sets that. If it was "
        "not set, run pip install --upgrade protobuf. If protobuf then refuses old _pb2.py files, "
        "generate them again with a new protoc.",
    ),
    "yaml": _stand_in(
        "PyYAML's reader and writer",
        rf"{_INSTALLED}yaml/(reader|scanner|parser|composer|serializer|emitter)\.py:",
        "Read with yaml.load(text, Loader=yaml.CSafeLoader), and write with "
        "Dumper=yaml.CSafeDumper. If those are missing, PyYAML was built without libyaml: run pip "
        "install --force-reinstall --only-binary :all: PyYAML.",
    ),
    "msgpack": _stand_in(
        "msgpack",
        r"(?<!/pip/_vendor)/msgpack/fallback\.py:",
        "Unset MSGPACK_PUREPYTHON. If it was not set, run pip install --force-reinstall "
        f"--only-binary :all: msgpack. {_BUNDLED}",
    ),
    "pickle": _stand_in(
        "pickle",
        rf"{_STANDARD}pickle\.py:(save|load|memoize)",
        "Save and load with pickle.dump and pickle.load, or with cloudpickle. dill, joblib.dump, "
        "pickle._Pickler and pickle._Unpickler use the slow version.",
    ),
    "json": _stand_in(
        "the json module",
        rf"({_STANDARD}|/simple)json/(encoder\.py:(_iterencode|py_)|scanner\.py:"
        r"|decoder\.py:(JSON[OA]|py_))",
        "Write with file.write(json.dumps(data)) and no indent, since json.dump and indent use the "
        "slow version. If it only reads, use a Python in which import _json works.",
    ),
    "csv": _stand_in(
        "pandas' reader of tables",
        r"/pandas/io/parsers/python_parser\.py:",
        "Call read_csv with engine='c', a separator of one character, and no skipfooter.",
    ),
    "standard": _stand_in(
        "a standard module (decimal, datetime, io, heapq, bisect, zoneinfo or ElementTree)",
        rf"{_STANDARD}(_py(decimal|datetime|io)\.py:|datetime\.py:|bisect\.py:|zoneinfo/_zoneinfo"
        r"|heapq\.py:(_sift|heap)|xml/etree/ElementTree\.py:(_?start$|_?end$|_flush|_fixname))",
        "Import the module by its usual name, without _py, and do not block its compiled part in "
        "sys.modules. If that is so already, this Python was built without the compiled part: use "
        "one from conda-forge or from the system's packages.",
    ),
    "ruamel": _stand_in(
        "ruamel.yaml's reader and writer",
        r"/ruamel/yaml/(reader|scanner|parser|composer|serializer|emitter)\.py:",
        "Run pip install ruamel.yaml.clib, and use YAML(typ='safe') without pure=True. That does "
        "not keep comments.",
    ),
    "fuzzywuzzy": _stand_in(
        "fuzzywuzzy's matching",
        r"/fuzzywuzzy/fuzz\.py:",
        "Run pip install python-Levenshtein, or use rapidfuzz. The scores may differ a little.",
        unless="Levenshtein",
    ),
    "bson": _stand_in(
        "PyMongo's bson",
        rf"{_INSTALLED}bson/__init__\.py:_(get|encode|element|name_value|dict_to)_",
        "Run pip install --force-reinstall --only-binary :all: pymongo, and uninstall any package "
        "that is named bson. bson.has_c() then gives True.",
        unless="bson",
    ),
    "ijson": _stand_in(
        "ijson's parser",
        r"/ijson/backends/python\.py:",
        "Run pip install --force-reinstall --only-binary :all: ijson, which brings the yajl2_c "
        "backend. If the program or IJSON_BACKEND chooses another, use plain import ijson. "
        f"{_BUNDLED}",
    ),
    DISABLED_JIT: SlowKind(
        _STAND_IN_GAIN,
        f"Its time goes to plain Python, while {NO_JIT} keeps Numba from compiling its functions.",
        f"Unset {NO_JIT}, in the code too if it sets that.",
    ),
    SWITCHED_OFF: SlowKind(
        _STAND_IN_GAIN,
        "Its time goes to the plain Python of a package whose compiled part is not in use, and a "
        "variable{file} turns that part off.",
        "Unset that variable. Such names end in PURE_PYTHON, NO_EXTENSIONS, IMPLEMENTATION or the "
        "like.",
    ),
    OTHER_STAND_IN: SlowKind(
        _STAND_IN_GAIN,
        "Its time goes to a Python package{file} whose compiled part is not loaded, and to a "
        "module of it that by its name stands in for that part.",
        "Install the package again with pip install --force-reinstall --only-binary :all:, and "
        "look in its manual for a variable or an extra that turns the compiled part on.",
    ),
}
COMPILING = {
    "numba_jit": _compiling(
        "Numba",
        "Define each function that has @njit once, at the top of a file, and pass what changes as "
        "arguments. Add cache=True, so that other processes need not compile it again.",
        frames=r"/numba/core/(compiler\w*|typeinfer|lowering|(un)?typed_passes|ir_utils)\.py:",
        files=r"libllvmlite",
    ),
    "jax_jit": _compiling(
        "JAX",
        "Call jax.jit once, outside the loop, and pad the inputs to a few fixed shapes. Do not "
        "mark an argument that changes as static. With JAX_LOG_COMPILES set to 1, it says what it "
        "compiles.",
        frames=r"/jax/_src/(compiler|interpreters/mlir)\.py:",
        threads=r"tf_xla-cpu-(cod|llv)|llvm-worker",
        pool=r"libjax_common|xla_extension",
    ),
    "torch_jit": _compiling(
        "torch.compile",
        "Call torch.compile once, outside the loop, and pass dynamic=True if the shapes change. "
        "With TORCH_LOGS set to recompiles, it says why it compiles again.",
        warm_up=15.0,
        frames=r"/torch/(_dynamo/(convert_frame|symbolic_convert|output_graph)|_inductor/compile_fx"
        r"|_functorch/_aot_autograd/graph_c\w+|fx/experimental/proxy_tensor)\.py:",
    ),
    "julia_jit": _compiling(
        "Julia",
        "Define functions once, and not with eval in a loop. Pass what changes as values, and not "
        "as types such as Val(n). For many short runs, loop inside one Julia process. The option "
        "--trace-compile=stderr lists what it compiles.",
        files=r"libjulia-codegen",
    ),
    "node_jit": _compiling(
        "Node",
        "Make each function once, outside the loop, and pass what changes as arguments. Each call "
        "of new Function, eval or vm.runInContext with a new text compiles anew.",
        files=r"node(js)?$|libnode\.so",
        # Only those that read new text. The optimiser is long at work in any large program.
        functions=r"_ZNK?2v88internal(11interpreter|\d+(Pre)?Pars|\d+Scanner|\d+Ast[A-Z]|8Compiler"
        r"|\d+((Declaration)?Scope|CompilationCache|Unoptimized|Variable|SharedFunctionInfo)"
        r"|\w*(DynamicFunction|CompileToplevel|UnoptimizedCompil|SourcePositionTableBuilder"
        r"|KeywordHash|BytecodeArrayBuilder|ParseInfo|Preparse|(?<!String)CharacterStream))",
    ),
    "other_jit": _compiling(
        "a library",
        "Build each function or kernel once, outside the loop, and pass what changes as arguments.",
        files=r"libCling|libgccjit|libnvrtc|libnvidia-ptxjitcompiler|llvmjit|libpocl",
    ),
}
SLOW_KINDS = UNOPTIMISED | _BLAS | STAND_INS | COMPILING
