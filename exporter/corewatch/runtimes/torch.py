"""PyTorch's pool for work on the CPU, which is an OpenMP team."""

from corewatch.runtimes.openmp import TEAM_ADVICE
from corewatch.runtimes.runtime import Kind, Runtime, pool_advice

_IN_CODE = "If the program calls torch.set_num_threads, pass it {threads}."

TORCH = Runtime(
    "torch",
    Kind.KERNELS,
    title="PyTorch",
    files=r"libtorch_cpu[-.]",
    runs_on=("openmp",),
    generates_kernels=True,  # oneDNN's convolutions
    sized_by=("MKL_NUM_THREADS", "OMP_NUM_THREADS", "OMP_THREAD_LIMIT"),
    advice=TEAM_ADVICE | pool_advice("OMP_NUM_THREADS", then=_IN_CODE),
).with_variant("MKL_NUM_THREADS", pool_advice("MKL_NUM_THREADS", then=_IN_CODE))
