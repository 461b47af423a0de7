"""R's data.table, whose pool is an OpenMP team."""

from corewatch.runtimes.openmp import TEAM_ADVICE
from corewatch.runtimes.runtime import Kind, Runtime, pool_advice

DATA_TABLE = Runtime(
    "data_table",
    Kind.KERNELS,
    title="data.table",
    files=r"data_?table\.so",
    runs_on=("openmp",),
    sized_by=("R_DATATABLE_NUM_THREADS", "OMP_NUM_THREADS", "OMP_THREAD_LIMIT"),
    advice=TEAM_ADVICE
    | pool_advice(
        "R_DATATABLE_NUM_THREADS", then="If the program calls setDTthreads, pass it {threads}."
    ),
)
