"""What each workload and node did over the window. Figures that are times are in cores."""

from corewatch.rules.rule import Record

# This only saves work, so it need not tell clusters apart.
_IF_IT_MAY_LOSE = "and on (instance, workload) corewatch:account:losing"


def _if_it_may_lose(function: str, metric: str) -> str:
    return f"{function}(corewatch_workload_{metric}[<window>]) {_IF_IT_MAY_LOSE}"


def _if_suspect(metric: str) -> str:
    return _if_it_may_lose("last_over_time", metric).replace(":losing", ":suspect")


def _rate(metric: str, labels: str = "workload") -> str:
    observed = f"/ ignoring ({labels}) group_left corewatch:window:observed_ratio"
    return f"({_if_it_may_lose('rate', metric)})\n{observed}"


def _workload(name: str, help: str, expr: str) -> Record:
    return Record(f"window:{name}", "workload", help, expr)


# This only saves Prometheus work: each part is a wider test than those of the alerts it names.
# A gap in the scrapes lowers these rates, hence the quarter.
_MAY_LOSE = """
group by (<on_node>) (
  # It loses cores,
  (sum by (<on_node>) (
    rate(corewatch_workload_core_seconds_total{cause!~"useful|reserved"}[<window>])
  ) > <lost_cpus> / 4) / <lost_ratio>
  > sum by (<on_node>) (rate(corewatch_workload_core_seconds_total{cause="useful"}[<window>]))
  # or spends time in the kernel or in the queue,
  or sum by (<on_node>) (
    (rate(corewatch_workload_cpu_seconds_total{mode="system"}[<window>]) > <lost_cpus> / 4)
      / <system_ratio>
    or (rate(corewatch_workload_queue_seconds_total[<window>]) > <lost_cpus> / 4) * 10
  ) > sum by (<on_node>) (rate(corewatch_workload_cpu_seconds_total{mode="user"}[<window>]))
  # or is a pod that asks for too much,
  or last_over_time(corewatch_workload_needed_request_cpus[<window>])
  # or keeps its memory far from its cores,
  or corewatch_workload_remote_memory_ratio
  # or may have several nodes,
  or last_over_time(corewatch_workload_info{manager=~"<shared>"}[<window>])
    unless on (<same_job>)
    sum by (<same_job>) (last_over_time(corewatch_workload_nodes[<window>])) == 1
  # or holds a GPU.
  or last_over_time(corewatch_workload_gpu_idle_seconds_total[<window>])
)
unless on (<on_node>) rate(corewatch_workload_suspended_seconds_total[<window>]) > 0
"""
_SUSPECT = """
group by (<on_node>) (
  last_over_time(corewatch_workload_memory_peak_bytes{workload=~"(<batch>)/.*"}[<window>])
  < <memory_used_ratio>
  * (last_over_time(corewatch_workload_memory_limit_bytes[<window>]) > <memory_unused_bytes>)
  unless rate(corewatch_workload_suspended_seconds_total[<window>]) > 0
) or corewatch:account:losing
"""
_INFO = """
(
  # After Prometheus restarts, a workload's old and new identity can both be current.
  group without () (topk without (<who>) (1, timestamp(corewatch_workload_info)))
  or ignoring (<who>) (
    corewatch:window:workload_info and ignoring (workload, <who>)
    (up == 0 and ignoring (version) last_over_time(corewatch_build_info[<window>]))
  )
)
"""
_JUDGED = """
(
  group without (manager, command, runtime) (corewatch:window:workload_info)
  * ignoring (user, array_job) group_left (array_job) topk without (array_job) (1,
    group without (array_task) (last_over_time(corewatch_workload_array_info[<window>])))
  or ignoring (array_job)
  group without (manager, command, runtime) (corewatch:window:workload_info{workload!="other"})
)
and ignoring (user, array_job, mode)
last_over_time(corewatch_workload_cpu_seconds_total{mode="user"}[<window>] offset <window>)
"""

RECORDS = (
    Record(
        "account:losing",
        "workload",
        "Always 1. Workloads that lose, queue or use system time, ask for too many cores, have "
        "remote memory, hold a GPU, or may have several nodes, unless they were suspended. Only "
        "these have the records of cores.",
        _MAY_LOSE,
    ),
    Record(
        "account:suspect",
        "workload",
        "Always 1. Those, and jobs that ask for too much memory. Only these have the other "
        "records.",
        _SUSPECT,
    ),
    Record(
        "window:observed_ratio",
        "",
        "The share of the window that was observed. Rates are divided by it, so that a missed "
        "scrape or a restart does not look like less work.",
        "rate(corewatch_observed_seconds_total[<window>]) > 0\n"
        "or group without (version) (last_over_time(corewatch_build_info[<window>]))",
    ),
    Record(
        "window:workload_info",
        "command manager runtime user workload",
        "Always 1. One series for each live workload, which outlasts a missed scrape.",
        _INFO + "and on (<on_node>) corewatch:account:suspect",
    ),
    Record(
        "window:judged",
        "array_job user workload",
        "Always 1. Live workloads that have been seen for a full window, with their user and "
        "array.",
        _JUDGED,
    ),
    Record(
        "window:cause_cpus",
        "cause workload",
        "The account: a workload's mean cores by cause.",
        _rate("core_seconds_total", "cause, workload") + " > 0",
    ),
    Record(
        "window:mode_cpus",
        "mode workload",
        "CPU time, by mode.",
        _rate("cpu_seconds_total", "mode, workload"),
    ),
    _workload("used_cpus", "CPU time.", "sum without (mode) (corewatch:window:mode_cpus)"),
    _workload(
        "demand_cpus",
        "Time running or queued: the cores that it wants.",
        f"{_rate('queue_seconds_total')}\n"
        "+ corewatch:window:used_cpus\nor corewatch:window:used_cpus",
    ),
    _workload(
        "spinning_cpus",
        "CPU time spent busy-waiting, or 0 where nothing is sampled.",
        f"{_rate('spin_seconds_total')}\nor corewatch:window:used_cpus * 0",
    ),
    _workload("spare_cpus", "Unused cores within its reach.", _rate("spare_seconds_total")),
    _workload(
        "usable_cpus",
        "The cores within its reach.",
        _if_it_may_lose("avg_over_time", "usable_cpus"),
    ),
    _workload(
        "allocated_cpus",
        "The cores that it was given.",
        _if_it_may_lose("last_over_time", "allocated_cpus"),
    ),
    _workload(
        "throttled_ratio",
        "The share of quota periods in which it was held back.",
        "rate(corewatch_workload_throttled_periods_total[<window>])\n"
        f"/ (rate(corewatch_workload_quota_periods_total[<window>]) > 0)\n{_IF_IT_MAY_LOSE}",
    ),
    _workload(
        "scrapes",
        "The scrapes that saw its threads.",
        _if_it_may_lose("count_over_time", "threads"),
    ),
    _workload("nodes", "The nodes that a batch job was given.", _if_suspect("nodes")),
    _workload(
        "unreached_nodes",
        "A batch job's other nodes, if it started nothing on them in the whole window.",
        "min_over_time(corewatch_workload_unreached_nodes[<window>])",
    ),
    _workload("peak_bytes", "Its peak of memory.", _if_suspect("memory_peak_bytes")),
    _workload("limit_bytes", "Its limit on memory.", _if_suspect("memory_limit_bytes")),
    Record(
        "window:rank_lagging_ratio",
        "peer workload",
        "The share of the window, if over half, in which a rank or worker process held up the "
        "rest.",
        """
        sum without (level, cause) (
          count_over_time(corewatch_workload_laggard_info{level="process"}[<window>])
        ) / ignoring (peer) group_left corewatch:window:scrapes > 0.5
        """,
    ),
    Record(
        "window:node_busy_cpus",
        "",
        "The node's cores that were not idle, stolen ones included.",
        """
        sum without (mode) (rate(corewatch_node_cpu_seconds_total{mode!~"idle|iowait"}[<window>]))
        / (sum without (mode) (rate(corewatch_node_cpu_seconds_total[<window>])) > 0)
        * last_over_time(corewatch_node_cpus[<window>])
        """,
    ),
    Record(
        "window:steal_ratio",
        "",
        "The share of the time that the node wanted which the hypervisor took.",
        """
        sum without (mode) (rate(corewatch_node_cpu_seconds_total{mode="steal"}[<window>]))
        / (sum without (mode) (
          rate(corewatch_node_cpu_seconds_total{mode!~"idle|iowait"}[<window>])
        ) > 0)
        """,
    ),
    Record(
        "window:node_wanted_cpus",
        "",
        "The demand of the node's workloads. Each counts up to the cores within its reach, so "
        "that no single one can crowd the node.",
        """
        sum without (workload) (
          corewatch:window:usable_cpus
          - clamp_min(corewatch:window:usable_cpus - corewatch:window:demand_cpus, 0)
          or sum_over_time(corewatch_newcomer_demand_cpus[<window>])
          / count_over_time(corewatch_node_cpus[<window>])
        )
        """,
    ),
    Record(
        "window:node_excess_cpus",
        "",
        "Demand beyond the CPUs, while the node is oversubscribed.",
        """
        clamp_min(sum without (workload) (corewatch:window:demand_cpus) - <cpus>, 0)
        and corewatch:window:node_wanted_cpus / <cpus> > <host_crowding>
        and corewatch:window:node_busy_cpus / <cpus> > <host_busy_ratio>
        and (
          sum without (workload) (corewatch:window:demand_cpus) / <cpus> > <host_overload>
          or sum without (workload) (corewatch:window:spinning_cpus) / <cpus> > <spin_ratio>
        )
        """,
    ),
)
