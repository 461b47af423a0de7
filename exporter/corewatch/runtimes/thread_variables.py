"""Variables that limit a program's threads, beyond those of a runtime that samples show."""

# A file that holds one of these names probably reads it. The strongest come first.
IN_FILES = (
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "TOKIO_WORKER_THREADS",
    "RCPP_PARALLEL_NUM_THREADS",
    "MAGICK_THREAD_LIMIT",
    "VIPS_CONCURRENCY",
    "GDAL_NUM_THREADS",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
    "ZSTD_NBTHREADS",
    "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",
)
# No other setting gets a pool past these.
CAPS = ("OMP_THREAD_LIMIT", "NUMEXPR_MAX_THREADS")
# By language: those of its packages, which no sample shows. Nobody sets them in passing.
OF_PACKAGES = {
    "python": ("LOKY_MAX_CPU_COUNT", "PYTHON_CPU_COUNT", "DASK_NUM_WORKERS"),
    "r": ("R_PARALLELLY_AVAILABLECORES_FALLBACK", "R_FUTURE_AVAILABLECORES_FALLBACK"),
    "node": ("UV_THREADPOOL_SIZE",),
}
# By program: those that its own children do not read.
OF_PROGRAMS = {"cargo": "CARGO_BUILD_JOBS", "cmake": "CMAKE_BUILD_PARALLEL_LEVEL"}
# By program: those that hold options for it. The strongest come first.
WITH_OPTIONS = {
    "java": ("_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS"),
    "make": ("MAKEFLAGS",),
    "xz": ("XZ_OPT", "XZ_DEFAULTS"),
}
THREAD_VARIABLES = frozenset((*IN_FILES, *CAPS, *OF_PROGRAMS.values())).union(
    *OF_PACKAGES.values(), *WITH_OPTIONS.values()
)
