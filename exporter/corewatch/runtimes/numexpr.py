"""numexpr, with which pandas and PyTables work out expressions."""

from corewatch.runtimes.runtime import Kind, Runtime
from corewatch.runtimes.settings import sized

NUMEXPR = Runtime(
    "numexpr",
    Kind.TASKS,
    title="numexpr",
    files=r"interpreter\.cpython-",
    runs_own_code=True,
    sized_by=("NUMEXPR_NUM_THREADS", "NUMEXPR_MAX_THREADS", "OMP_NUM_THREADS"),
    advice={"oversubscription": [sized("NUMEXPR_NUM_THREADS")]},
)
