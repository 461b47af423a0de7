# Written by `corewatch rules`. Change thresholds in the config file, not here.
groups:
- name: corewatch
  rules:
  - record: corewatch:node:observed_ratio
    expr: |-
      rate(corewatch_observed_seconds_total[5m]) > 0
      or group without (version) (last_over_time(corewatch_build_info[5m]))
  - record: corewatch:workload:queued_cpus
    expr: |-
      rate(corewatch_workload_queue_seconds_total[5m])
      / ignoring (workload) group_left () corewatch:node:observed_ratio
  - record: corewatch:node:unreachable
    expr: up == 0 and ignoring (version) last_over_time(corewatch_build_info[5m])
  - record: corewatch:workload:info
    expr: |-
      group without () (topk without (manager, user, command, runtime) (1, timestamp(corewatch_workload_info)))
      or ignoring (manager, user, command, runtime) (
        corewatch:workload:info and ignoring (workload, manager, user, command, runtime) corewatch:node:unreachable
      )
  - record: corewatch:workload:owner
    expr: group without (manager, command, runtime) (corewatch:workload:info)
  - record: corewatch:workload:judged
    expr: |-
      corewatch:workload:owner{workload!="other"}
      and ignoring (user, mode)
      last_over_time(corewatch_workload_cpu_seconds_total{mode="user"}[5m] offset 5m)
  - record: corewatch:workload:throttled_ratio
    expr: |-
      rate(corewatch_workload_throttled_periods_total[5m])
      / (rate(corewatch_workload_quota_periods_total[5m]) > 0)
  - record: corewatch:workload:used_cpus
    expr: |-
      sum without (mode) (rate(corewatch_workload_cpu_seconds_total[5m]))
      / ignoring (workload) group_left () corewatch:node:observed_ratio
  - record: corewatch:workload:demand_cpus
    expr: corewatch:workload:used_cpus + corewatch:workload:queued_cpus or corewatch:workload:used_cpus
  - record: corewatch:workload:queue_ratio
    expr: corewatch:workload:queued_cpus / (corewatch:workload:demand_cpus > 0)
  - record: corewatch:workload:spare_cpus
    expr: |-
      rate(corewatch_workload_spare_seconds_total[5m])
      / ignoring (workload) group_left () corewatch:node:observed_ratio
  - record: corewatch:workload:usable_cpus
    expr: avg_over_time(corewatch_workload_usable_cpus[5m])
  - record: corewatch:workload:spare_ratio
    expr: corewatch:workload:spare_cpus / (corewatch:workload:usable_cpus > 0)
  - record: corewatch:workload:busy_threads
    expr: avg_over_time(corewatch_workload_busy_threads[5m])
  - record: corewatch:workload:busy_processes
    expr: avg_over_time(corewatch_workload_busy_processes[5m])
  - record: corewatch:workload:fitting_threads
    expr: clamp_min(floor(corewatch:workload:usable_cpus / clamp_min(round(corewatch:workload:busy_processes), 1) + 0.1), 1)
  - record: corewatch:workload:stranded_cpus
    expr: |-
      rate(corewatch_workload_stranded_seconds_total[5m])
      / ignoring (workload) group_left () corewatch:node:observed_ratio
  - record: corewatch:node:cpus
    expr: last_over_time(corewatch_node_cpus[5m])
  - record: corewatch:workload:spinning_cpus
    expr: |-
      rate(corewatch_workload_spin_seconds_total[5m])
      / ignoring (workload) group_left () corewatch:node:observed_ratio
  - record: corewatch:workload:known_spinning_cpus
    expr: corewatch:workload:spinning_cpus or corewatch:workload:used_cpus * 0
  - record: corewatch:workload:system_cpus
    expr: |-
      sum without (mode) (rate(corewatch_workload_cpu_seconds_total{mode="system"}[5m]))
      / ignoring (workload) group_left () corewatch:node:observed_ratio
  - record: corewatch:workload:overhead_cpus
    expr: corewatch:workload:known_spinning_cpus > corewatch:workload:system_cpus or corewatch:workload:system_cpus
  - record: corewatch:workload:pooled_processes
    expr: avg_over_time(corewatch_workload_pooled_processes[5m])
  - record: corewatch:workload:load_ratio
    expr: corewatch:workload:demand_cpus / (corewatch:workload:usable_cpus > 0)
  - record: corewatch:workload:sleeps_per_cpu_second
    expr: |-
      sum without (switch) (rate(corewatch_workload_context_switches_total{switch="voluntary"}[5m]))
      / ignoring (workload) group_left () corewatch:node:observed_ratio
      / (corewatch:workload:used_cpus > 0)
  - record: corewatch:workload:stalled_cpus
    expr: |-
      rate(corewatch_workload_stalled_seconds_total[5m])
      / ignoring (workload) group_left () corewatch:node:observed_ratio
  - record: corewatch:workload:spin_ratio
    expr: corewatch:workload:spinning_cpus / (corewatch:workload:used_cpus > 0)
  - record: corewatch:workload:switches_per_cpu_second
    expr: |-
      sum without (switch) (rate(corewatch_workload_context_switches_total[5m]))
      / ignoring (workload) group_left () corewatch:node:observed_ratio
      / (corewatch:workload:used_cpus > 0)
  - record: corewatch:workload:system_ratio
    expr: corewatch:workload:system_cpus / (corewatch:workload:used_cpus > 0)
  - record: corewatch:workload:threads_per_process
    expr: corewatch:workload:busy_threads / (corewatch:workload:busy_processes > 0)
  - record: corewatch:workload:busy_threads_ratio
    expr: corewatch:workload:busy_threads / (corewatch:workload:usable_cpus > 0)
  - record: corewatch:workload:stall_ratio
    expr: corewatch:workload:stalled_cpus / (corewatch:workload:stalled_cpus + corewatch:workload:used_cpus > 0)
  - record: corewatch:node:last_queue_ratio
    expr: |-
      sum without (workload) (
        corewatch:workload:usable_cpus < irate(corewatch_workload_queue_seconds_total[5m])
        or (irate(corewatch_workload_queue_seconds_total[5m]) and corewatch:workload:usable_cpus)
      ) / corewatch:node:cpus
  - record: corewatch:workload:taken_cpus
    expr: clamp_min(corewatch:workload:usable_cpus - corewatch:workload:used_cpus - corewatch:workload:spare_cpus, 0)
  - record: corewatch:workload:taken_ratio
    expr: corewatch:workload:taken_cpus / (corewatch:workload:usable_cpus > 0)
  - record: corewatch:workload:allocated_cpus
    expr: last_over_time(corewatch_workload_allocated_cpus[5m])
  - record: corewatch:neighbor:taken_cpus
    expr: |-
      sum_over_time(corewatch_workload_neighbor_cpus[5m])
      / ignoring (neighbor) group_left () count_over_time(corewatch_workload_threads[5m])
  - record: corewatch:peer:shared_core_ratio
    expr: |-
      sum without (level, cause) (count_over_time(corewatch_workload_laggard_info{cause="shared_core"}[5m]))
      / ignoring (peer) group_left () count_over_time(corewatch_workload_threads[5m])
      > 0.5
  - record: corewatch:node:demand_cpus
    expr: sum without (workload) (corewatch:workload:demand_cpus)
  - record: corewatch:node:excess_cpus
    expr: clamp_min(corewatch:node:demand_cpus - corewatch:node:cpus, 0)
  - record: corewatch:workload:capped_demand_cpus
    expr: |-
      corewatch:workload:demand_cpus < corewatch:workload:usable_cpus
      or (corewatch:workload:usable_cpus and corewatch:workload:demand_cpus)
  - record: corewatch:node:capped_demand_cpus
    expr: sum without (workload) (corewatch:workload:capped_demand_cpus)
  - record: corewatch:node:crowding_ratio
    expr: corewatch:node:capped_demand_cpus / corewatch:node:cpus
  - record: corewatch:node:idle_cpus
    expr: |-
      corewatch:node:cpus * sum without (mode) (rate(corewatch_node_cpu_seconds_total{mode=~"idle|iowait"}[5m]))
      / (sum without (mode) (rate(corewatch_node_cpu_seconds_total[5m])) > 0)
  - record: corewatch:node:busy_ratio
    expr: 1 - corewatch:node:idle_cpus / corewatch:node:cpus
  - record: corewatch:node:load_ratio
    expr: corewatch:node:demand_cpus / corewatch:node:cpus
  - record: corewatch:node:user_cpus
    expr: |-
      corewatch:node:cpus * sum without (mode) (rate(corewatch_node_cpu_seconds_total{mode=~"user|nice"}[5m]))
      / (sum without (mode) (rate(corewatch_node_cpu_seconds_total[5m])) > 0)
  - record: corewatch:node:spinning_cpus
    expr: |-
      sum without (workload) (corewatch:workload:spinning_cpus) < corewatch:node:user_cpus
      or (corewatch:node:user_cpus and ignoring (workload) corewatch:workload:spinning_cpus)
      or corewatch:node:user_cpus * 0
  - record: corewatch:node:spin_ratio
    expr: corewatch:node:spinning_cpus / corewatch:node:cpus
  - record: corewatch:workload:thread_waiting_peers
    expr: sum without (level) (avg_over_time(corewatch_workload_waiting_peers{level="thread"}[5m]))
  - record: corewatch:peer:thread_lagging_ratio
    expr: |-
      sum without (level, cause) (count_over_time(corewatch_workload_laggard_info{level="thread"}[5m]))
      / ignoring (peer) group_left () count_over_time(corewatch_workload_threads[5m])
      > 0.5
  - record: corewatch:workload:thread_working_peers
    expr: sum without (level) (avg_over_time(corewatch_workload_working_peers{level="thread"}[5m]))
  - record: corewatch:workload:thread_peers
    expr: sum without (level) (avg_over_time(corewatch_workload_peers{level="thread"}[5m]))
  - record: corewatch:workload:process_waiting_peers
    expr: sum without (level) (avg_over_time(corewatch_workload_waiting_peers{level="process"}[5m]))
  - record: corewatch:peer:process_lagging_ratio
    expr: |-
      sum without (level, cause) (count_over_time(corewatch_workload_laggard_info{level="process"}[5m]))
      / ignoring (peer) group_left () count_over_time(corewatch_workload_threads[5m])
      > 0.5
  - record: corewatch:workload:process_peers
    expr: sum without (level) (avg_over_time(corewatch_workload_peers{level="process"}[5m]))
  - record: corewatch:node:stolen_cpus
    expr: |-
      corewatch:node:cpus * sum without (mode) (rate(corewatch_node_cpu_seconds_total{mode=~"steal"}[5m]))
      / (sum without (mode) (rate(corewatch_node_cpu_seconds_total[5m])) > 0)
  - record: corewatch:node:steal_ratio
    expr: corewatch:node:stolen_cpus / (corewatch:node:cpus - corewatch:node:idle_cpus > 0)
  - record: corewatch:workload:unreached_nodes
    expr: min_over_time(corewatch_workload_unreached_nodes[5m])
  - record: corewatch:workload:sync_loss_cpus
    expr: |-
      corewatch:workload:known_spinning_cpus + (
        corewatch:workload:spare_cpus < (corewatch:workload:stalled_cpus or clamp_min(corewatch:workload:busy_threads - corewatch:workload:used_cpus, 0))
        or ((corewatch:workload:stalled_cpus or clamp_min(corewatch:workload:busy_threads - corewatch:workload:used_cpus, 0)) and corewatch:workload:spare_cpus)
      )
      or corewatch:workload:known_spinning_cpus
  - record: corewatch:workload:steady_laggard
    expr: |-
      group without (level, peer, cause) (corewatch_workload_laggard_info)
      unless ignoring (level, peer, cause) (
        last_over_time(corewatch_workload_laggard_info[5m]) unless ignoring (level, cause) corewatch_workload_laggard_info
      )
  - record: corewatch:workload:room_ratio
    expr: corewatch:workload:spare_cpus / (corewatch:workload:spare_cpus + corewatch:workload:used_cpus > 0)
  - record: corewatch:workload:ocaml_domains
    expr: avg_over_time(corewatch_workload_ocaml_domains[5m])
  - record: corewatch:workload:domain_busy_ratio
    expr: corewatch:workload:demand_cpus / (corewatch:workload:ocaml_domains > 0)
  - record: corewatch:workload:faults_per_cpu_second
    expr: |-
      rate(corewatch_workload_page_faults_total[5m])
      / ignoring (workload) group_left () corewatch:node:observed_ratio
      / (corewatch:workload:used_cpus > 0)
  - record: corewatch:workload:reserved_cpus
    expr: |-
      corewatch:workload:allocated_cpus
      and ignoring (manager, user, command, runtime) corewatch:workload:info{manager=~"slurm"}
  - record: corewatch:workload:wanted_cpus
    expr: |-
      (corewatch:workload:demand_cpus / ignoring (workload) group_left () (1 - corewatch:node:steal_ratio > 0)
      or corewatch:workload:demand_cpus)
      and corewatch:workload:reserved_cpus
  - record: corewatch:workload:idle_cpus
    expr: clamp_min(corewatch:workload:reserved_cpus - corewatch:workload:wanted_cpus, 0)
  - record: corewatch:workload:wanted_ratio
    expr: corewatch:workload:wanted_cpus / (corewatch:workload:reserved_cpus > 0)
  - record: corewatch:workload:memory_peak_bytes
    expr: last_over_time(corewatch_workload_memory_peak_bytes[5m])
  - record: corewatch:workload:memory_limit_bytes
    expr: last_over_time(corewatch_workload_memory_limit_bytes[5m])
  - record: corewatch:workload:suggested_tasks
    expr: |-
      corewatch:workload:reserved_cpus / (last_over_time(corewatch_workload_cpus_per_task[5m]) > 1)
      or corewatch:workload:reserved_cpus * 0 + 1
  - record: corewatch:workload:suggested_cpus_per_task
    expr: clamp_min(ceil(corewatch:workload:wanted_cpus / (corewatch:workload:suggested_tasks > 0) * 1.1 - 0.25), 1)
  - record: corewatch:workload:suggested_memory_mebibytes
    expr: clamp_min(ceil(corewatch:workload:memory_peak_bytes * 1.25 / (128 * 2^20)), 1) * 128
  - record: corewatch:workload:memory_unused_bytes
    expr: corewatch:workload:memory_limit_bytes - corewatch:workload:memory_peak_bytes
  - record: corewatch:workload:memory_peak_ratio
    expr: corewatch:workload:memory_peak_bytes / (corewatch:workload:memory_limit_bytes > 0)
  - record: corewatch:workload_gpu:idle_ratio
    expr: |-
      rate(corewatch_workload_gpu_idle_seconds_total[5m])
      / ignoring (workload, gpu) group_left () corewatch:node:observed_ratio
  - record: corewatch:workload:idle_gpus
    expr: sum without (gpu) (corewatch:workload_gpu:idle_ratio)
  - record: corewatch:workload:most_idle_gpu_ratio
    expr: max without (gpu) (corewatch:workload_gpu:idle_ratio)
  - record: corewatch:workload:held_gpus
    expr: count without (gpu) (corewatch:workload_gpu:idle_ratio)
  - record: corewatch:workload_gpu:unused_ratio
    expr: corewatch:workload_gpu:idle_ratio > 0.9
  - record: corewatch:workload:unused_gpus
    expr: count without (gpu) (corewatch:workload_gpu:unused_ratio)
  - record: corewatch:workload:needed_gpus
    expr: corewatch:workload:held_gpus - corewatch:workload:unused_gpus > 0
  - record: corewatch:workload_gpu:busy_ratio
    expr: clamp_min(1 - corewatch:workload_gpu:idle_ratio, 0)
  - record: corewatch:workload:most_busy_gpu_ratio
    expr: max without (gpu) (corewatch:workload_gpu:busy_ratio)
  - record: corewatch:workload:busy_thread_load_ratio
    expr: corewatch:workload:demand_cpus / (corewatch:workload:busy_threads > 0)
  - record: corewatch:gpu:clock_ratio
    expr: |-
      sum without (clock) (
      avg_over_time(corewatch_gpu_clock_hertz{clock="sm"}[5m])
      / (max_over_time(corewatch_gpu_clock_max_hertz{clock="sm"}[5m]) > 0)
      )
  - record: corewatch:workload_gpu:clock_ratio
    expr: corewatch:workload_gpu:idle_ratio * 0 + ignoring (workload) group_left () corewatch:gpu:clock_ratio
  - record: corewatch:workload_gpu:peer_clock_ratio
    expr: |-
      (-corewatch:workload_gpu:clock_ratio + ignoring (gpu) group_left () sum without (gpu) (corewatch:workload_gpu:clock_ratio))
      / ignoring (gpu) group_left () (count without (gpu) (corewatch:workload_gpu:clock_ratio) - 1 > 0)
  - record: corewatch:workload_gpu:own_speed_ratio
    expr: corewatch:workload_gpu:clock_ratio / (corewatch:workload_gpu:peer_clock_ratio > 0)
  - record: corewatch:workload_gpu:peer_busy_ratio
    expr: |-
      (-corewatch:workload_gpu:busy_ratio + ignoring (gpu) group_left () sum without (gpu) (corewatch:workload_gpu:busy_ratio))
      / ignoring (gpu) group_left () (count without (gpu) (corewatch:workload_gpu:busy_ratio) - 1 > 0)
  - record: corewatch:workload_gpu:own_work_ratio
    expr: corewatch:workload_gpu:busy_ratio / (corewatch:workload_gpu:peer_busy_ratio > 0)
  - record: corewatch:workload_gpu:peer_work_ratio
    expr: corewatch:workload_gpu:peer_busy_ratio / (corewatch:workload_gpu:busy_ratio > 0)
  - record: corewatch:gpu:power_ratio
    expr: |-
      avg_over_time(corewatch_gpu_power_watts[5m])
      / (max_over_time(corewatch_gpu_power_limit_watts[5m]) > 0)
  - record: corewatch:workload_gpu:power_ratio
    expr: corewatch:workload_gpu:idle_ratio * 0 + ignoring (workload) group_left () corewatch:gpu:power_ratio
  - record: corewatch:workload_gpu:peer_power_ratio
    expr: |-
      (-corewatch:workload_gpu:power_ratio + ignoring (gpu) group_left () sum without (gpu) (corewatch:workload_gpu:power_ratio))
      / ignoring (gpu) group_left () (count without (gpu) (corewatch:workload_gpu:power_ratio) - 1 > 0)
  - record: corewatch:workload_gpu:peer_draw_ratio
    expr: corewatch:workload_gpu:peer_power_ratio / (corewatch:workload_gpu:power_ratio > 0)
  - record: corewatch:workload_gpu:lag_ratio
    expr: |-
      min without (ratio) (
        label_replace(corewatch:workload_gpu:own_speed_ratio, "ratio", "0", "", "")
        or label_replace(corewatch:workload_gpu:own_work_ratio, "ratio", "1", "", "")
        or label_replace(corewatch:workload_gpu:peer_work_ratio, "ratio", "2", "", "")
        or label_replace(corewatch:workload_gpu:peer_draw_ratio, "ratio", "3", "", "")
      )
  - record: corewatch:workload_gpu:waiting_gpus
    expr: (1 - corewatch:workload_gpu:lag_ratio) * ignoring (gpu) group_left () (corewatch:workload:held_gpus - 1)
  - record: corewatch:workload:slowest_gpu_ratio
    expr: min without (gpu) (corewatch:workload_gpu:own_speed_ratio)
  - record: corewatch:workload:several_gpus
    expr: corewatch:workload:held_gpus > 2
  - record: corewatch:gpu_reason:throttled_ratio
    expr: |-
      rate(corewatch_gpu_throttled_seconds_total[5m])
      / ignoring (gpu, reason) group_left () corewatch:node:observed_ratio
  - record: corewatch:gpu:clock_loss_ratio
    expr: clamp_min(1 - corewatch:gpu:clock_ratio, 0)
  - record: corewatch:gpu:slowed_ratio
    expr: max without (reason) (corewatch:gpu_reason:throttled_ratio{reason=~"thermal|power_brake|hardware_slowdown"})
  - record: corewatch:gpu:slowdown_ratio
    expr: corewatch:gpu:clock_loss_ratio or corewatch:gpu:slowed_ratio
  - record: corewatch:gpu:busy_ratio
    expr: |-
      rate(corewatch_gpu_busy_seconds_total[5m])
      / ignoring (gpu) group_left () corewatch:node:observed_ratio
  - record: corewatch:workload_gpu:newcomer_speed_ratio
    expr: corewatch:workload_gpu:own_speed_ratio unless ignoring (gpu, user) corewatch:workload:judged
  - record: corewatch:gpu:down
    expr: 1 - last_over_time(corewatch_gpu_up[5m]) > 0
  - record: corewatch:node:known
    expr: |-
      group without (version) (corewatch_build_info)
      or group without () (up{job=~".*corewatch.*"})
      or group without () (up == 0 and last_over_time(corewatch:node:known[1h]))
  - record: corewatch:node:down
    expr: 1 - (up == 0 and corewatch:node:known)
  - record: corewatch:collector:success_ratio
    expr: avg_over_time(corewatch_scrape_collector_success[5m])
  - record: corewatch:aspect:hidden
    expr: 1 - (max_over_time(corewatch_visibility[5m]) == 0)
  - record: corewatch:node:useful_cpus
    expr: corewatch:node:user_cpus - corewatch:node:spinning_cpus
  - record: corewatch:node:system_cpus
    expr: |-
      corewatch:node:cpus * sum without (mode) (rate(corewatch_node_cpu_seconds_total{mode=~"system|irq|softirq"}[5m]))
      / (sum without (mode) (rate(corewatch_node_cpu_seconds_total[5m])) > 0)
  - record: corewatch:user_workload:used_cpus
    expr: corewatch:workload:used_cpus * ignoring (user) group_left (user) corewatch:workload:owner
  - record: corewatch:user_workload:spinning_cpus
    expr: corewatch:workload:spinning_cpus * ignoring (user) group_left (user) corewatch:workload:owner
  - record: corewatch:user_workload:queued_cpus
    expr: corewatch:workload:queued_cpus * ignoring (user) group_left (user) corewatch:workload:owner
  - record: corewatch:user_workload:allocated_cpus
    expr: corewatch:workload:allocated_cpus * ignoring (user) group_left (user) corewatch:workload:owner
  - record: corewatch:workload:wasted_cpus
    expr: corewatch:workload:known_spinning_cpus + corewatch:workload:idle_cpus or corewatch:workload:known_spinning_cpus
  - record: corewatch:user_workload:wasted_cpus
    expr: corewatch:workload:wasted_cpus * ignoring (user) group_left (user) corewatch:workload:owner
  - record: corewatch:check:cpu_throttled
    expr: |-
      corewatch:workload:queued_cpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:throttled_ratio > 0.25
      and corewatch:workload:queue_ratio > 0.2
      and corewatch:workload:queued_cpus > 0.25
      unless corewatch:workload:spare_ratio > 0.25
  - record: corewatch:check:affinity_conflict
    expr: |-
      corewatch:workload:stranded_cpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:stranded_cpus > 0.25
  - record: corewatch:check:thread_oversubscription
    expr: |-
      corewatch:workload:overhead_cpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:used_cpus > 0.2
      and (
        # nested pools of a runtime that spins
        corewatch:workload:pooled_processes > 1.5
        and corewatch:workload:load_ratio > 1.4
        and corewatch:workload:load_ratio > 1.6
        and ignoring (command, manager, runtime, user) corewatch:workload:info{runtime=~"torch|mkl|openblas|julia|ocaml|go|openmp|openmpi|mpich"}
        or
        # nested pools that never sleep
        corewatch:workload:pooled_processes > 1.5
        and corewatch:workload:load_ratio > 1.4
        and corewatch:workload:load_ratio > 1.6
        unless corewatch:workload:sleeps_per_cpu_second > 100
        or
        # nested pools that cannot be looked into
        corewatch:workload:pooled_processes > 1.5
        and corewatch:workload:load_ratio > 1.4
        and corewatch:workload:load_ratio > 1.6
        and ignoring (command, manager, runtime, user) corewatch:workload:info{runtime=~""}
        unless corewatch:workload:spinning_cpus
        unless corewatch:workload:stalled_cpus
        or
        # threads spin while they wait for queued ones
        corewatch:workload:load_ratio > 1.4
        and corewatch:workload:spin_ratio > 0.2
        or
        # a storm of switches in a pool
        corewatch:workload:load_ratio > 1.4
        and corewatch:workload:switches_per_cpu_second > 20000
        and corewatch:workload:system_ratio > 0.1
        and corewatch:workload:threads_per_process > 1.5
        or
        # a storm of yields
        corewatch:workload:load_ratio > 1.4
        and corewatch:workload:switches_per_cpu_second > 20000
        and corewatch:workload:system_ratio > 0.1
        and corewatch:workload:sleeps_per_cpu_second < 5000
        or
        # an OpenMP team too large for its cores sleeps at every barrier
        corewatch:workload:overhead_cpus
        and ignoring (command, manager, runtime, user) corewatch:workload:info{runtime=~"openmp"}
        and corewatch:workload:busy_threads_ratio > 1.4
        and corewatch:workload:queue_ratio > 0.2
        and corewatch:workload:stall_ratio > 0.15
        and corewatch:workload:sleeps_per_cpu_second > 5000
        and corewatch:workload:used_cpus > 1.3
        unless corewatch:workload:pooled_processes > 1.5
      )
  - record: corewatch:check:cpu_queueing
    expr: |-
      corewatch:workload:queued_cpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:used_cpus > 0.2
      and corewatch:workload:load_ratio > 1.6
  - record: corewatch:check:noisy_neighbor
    expr: |-
      corewatch:workload:queued_cpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:queued_cpus > 0.25
      unless corewatch:workload:load_ratio > 1.4
      unless ignoring (workload) corewatch:node:last_queue_ratio > 2.5
      and (
        # the cores were allocated to it
        corewatch:workload:queue_ratio > 0.2
        and corewatch:workload:taken_ratio > 0.2
        and corewatch:workload:allocated_cpus
        or
        # its peers spin meanwhile
        corewatch:workload:queue_ratio > 0.2
        and corewatch:workload:taken_ratio > 0.2
        and corewatch:workload:busy_threads > 1.5
        and corewatch:workload:spin_ratio > 0.2
        or
        # its ranks wait for each other
        corewatch:workload:queue_ratio > 0.2
        and corewatch:workload:taken_ratio > 0.2
        and corewatch:workload:busy_threads > 1.5
        and ignoring (command, manager, runtime, user) corewatch:workload:info{runtime=~"openmpi|mpich"}
        or
        # a neighbour holds up one peer or another, and the rest spin
        corewatch:workload:queued_cpus
        and ignoring (neighbor) corewatch:neighbor:taken_cpus > 0.35
        and corewatch:workload:busy_threads > 1.5
        and corewatch:workload:spin_ratio > 0.3
        or
        # one of many peers is crowded out, and the rest wait for it
        corewatch:workload:queued_cpus
        and ignoring (peer) corewatch:peer:shared_core_ratio > 0.6
        and corewatch:workload:taken_cpus > 0.25
      )
  - record: corewatch:check:host_oversubscribed
    expr: |-
      corewatch:node:excess_cpus
      and corewatch:node:crowding_ratio > 2.5
      and corewatch:node:busy_ratio > 0.85
      and (
        # a long queue
        corewatch:node:load_ratio > 3.5
        or
        # workloads spin as they wait
        corewatch:node:spin_ratio > 0.2
      )
  - record: corewatch:check:thread_straggler
    expr: |-
      corewatch:workload:thread_waiting_peers
      and ignoring (user) corewatch:workload:judged
      and ignoring (peer) corewatch:peer:thread_lagging_ratio > 0.6
      and corewatch:workload:thread_waiting_peers > 0.25
  - record: corewatch:check:rank_straggler
    expr: |-
      corewatch:workload:process_waiting_peers
      and ignoring (user) corewatch:workload:judged
      and ignoring (peer) corewatch:peer:process_lagging_ratio > 0.6
      and corewatch:workload:process_waiting_peers > 0.25
  - record: corewatch:check:sync_stall
    expr: |-
      corewatch:workload:sync_loss_cpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:used_cpus > 0.2
      and (
        # its threads all spin
        corewatch:workload:spin_ratio > 0.3
        unless corewatch:workload:queue_ratio > 0.2
        unless ignoring (workload) corewatch:node:steal_ratio > 0.1
        unless corewatch:workload:steady_laggard
        and corewatch:workload:busy_threads > 1.5
        unless ignoring (command, manager, runtime, user) corewatch:workload:info{runtime=~"torch|mkl|openblas"}
        or
        # its ranks all spin, be it one on each node
        corewatch:workload:spin_ratio > 0.3
        unless corewatch:workload:queue_ratio > 0.2
        unless ignoring (workload) corewatch:node:steal_ratio > 0.1
        unless corewatch:workload:steady_laggard
        and ignoring (command, manager, runtime, user) corewatch:workload:info{runtime=~"openmpi|mpich"}
        or
        # they sleep for each other while cores idle
        corewatch:workload:stall_ratio > 0.15
        and corewatch:workload:room_ratio > 0.15
        and corewatch:workload:spare_cpus > 0.25
        unless corewatch:workload:steady_laggard
        or
        # where they sleep cannot be seen, but exactly one runs at a time
        corewatch:workload:busy_threads > 2.5
        unless corewatch:workload:stalled_cpus
        and ignoring (command, manager, runtime, user) corewatch:workload:info{manager=~"process|slurm"}
        and corewatch:workload:busy_processes < 1.5
        and corewatch:workload:used_cpus > 0.85
        and corewatch:workload:used_cpus < 1.3
        and corewatch:workload:sleeps_per_cpu_second > 500
        and corewatch:workload:spare_cpus > 0.5
        or
        # OCaml domains spin for collections
        corewatch:workload:ocaml_domains > 1.5
        and corewatch:workload:spin_ratio > 0.12
        or
        # OCaml domains sleep for collections
        corewatch:workload:ocaml_domains > 1.5
        and corewatch:workload:sleeps_per_cpu_second > 1000
        and corewatch:workload:domain_busy_ratio > 0.6
      )
  - record: corewatch:check:high_system_time
    expr: |-
      corewatch:workload:system_cpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:used_cpus > 0.2
      and corewatch:workload:system_ratio > 0.28
      and corewatch:workload:system_cpus > 0.25
  - record: corewatch:check:cpu_steal
    expr: |-
      corewatch:node:stolen_cpus
      and corewatch:node:steal_ratio > 0.1
      and corewatch:node:busy_ratio > 0.25
      and corewatch:node:stolen_cpus > 0.25
  - record: corewatch:check:idle_allocation
    expr: |-
      corewatch:workload:idle_cpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:wanted_ratio < 0.6
      and corewatch:workload:idle_cpus > 0.75
  - record: corewatch:check:memory_over_requested
    expr: |-
      corewatch:workload:memory_unused_bytes
      and ignoring (user) corewatch:workload:judged
      and ignoring (command, manager, runtime, user) corewatch:workload:info{manager=~"slurm"}
      and corewatch:workload:memory_peak_ratio < 0.4
      and corewatch:workload:memory_unused_bytes > 268435456
  - record: corewatch:check:gpu_idle
    expr: |-
      corewatch:workload:idle_gpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:most_idle_gpu_ratio > 0.98
  - record: corewatch:check:gpu_starved
    expr: |-
      corewatch:workload:idle_gpus
      and ignoring (user) corewatch:workload:judged
      and corewatch:workload:most_busy_gpu_ratio < 0.5
      unless corewatch:workload:most_idle_gpu_ratio > 0.98
      and corewatch:workload:demand_cpus > 0.2
      and (
        # Its cores are full
        corewatch:workload:load_ratio > 0.75
        or
        # Its busy threads never rest
        corewatch:workload:busy_thread_load_ratio > 0.75
      )
  - record: corewatch:check:gpu_straggler
    expr: |-
      corewatch:workload_gpu:waiting_gpus
      and ignoring (gpu, user) corewatch:workload:judged
      unless ignoring (gpu) corewatch:workload:most_idle_gpu_ratio > 0.98
      and (
        # Its clock is slower
        corewatch:workload_gpu:own_speed_ratio < 0.75
        and corewatch:workload_gpu:busy_ratio > 0.8
        or
        # Its peers idle
        corewatch:workload_gpu:peer_work_ratio < 0.5
        and corewatch:workload_gpu:busy_ratio > 0.8
        unless ignoring (workload) corewatch:gpu:power_ratio < 0.4
        unless ignoring (gpu) corewatch:workload:slowest_gpu_ratio < 0.75
        or
        # Its peers read busy but draw little power
        corewatch:workload_gpu:peer_draw_ratio < 0.6
        and corewatch:workload_gpu:busy_ratio > 0.8
        and corewatch:workload_gpu:peer_busy_ratio > 0.8
        unless ignoring (gpu) corewatch:workload:slowest_gpu_ratio < 0.75
        or
        # It idles while its peers wait
        corewatch:workload_gpu:own_work_ratio < 0.75
        and corewatch:workload_gpu:peer_busy_ratio > 0.8
        and corewatch:workload_gpu:peer_power_ratio < 0.4
        unless ignoring (gpu) corewatch:workload:slowest_gpu_ratio < 0.75
        or
        # It alone idles among several
        corewatch:workload_gpu:own_work_ratio < 0.75
        and corewatch:workload_gpu:peer_busy_ratio > 0.8
        and ignoring (gpu) corewatch:workload:several_gpus
        unless ignoring (gpu) corewatch:workload:slowest_gpu_ratio < 0.75
      )
  - record: corewatch:check:gpu_throttled
    expr: |-
      corewatch:gpu:slowdown_ratio
      and corewatch:gpu:slowed_ratio > 0.5
      unless corewatch:gpu:busy_ratio < 0.1
      unless ignoring (workload) corewatch:workload_gpu:newcomer_speed_ratio < 0.75
  - record: corewatch:check:gpu_lost
    expr: corewatch:gpu:down
  - record: corewatch:check:exporter_down
    expr: corewatch:node:down
  - record: corewatch:check:collector_failing
    expr: |-
      corewatch:collector:success_ratio
      and corewatch:collector:success_ratio < 0.5
  - record: corewatch:check:limited_visibility
    expr: corewatch:aspect:hidden
  - alert: CorewatchCpuThrottled
    expr: |-
      corewatch:check:cpu_throttled
      * ignoring (user) group_left (user) corewatch:workload:judged
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} is held back by its CPU quota'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $quota_cpus := printf "corewatch_workload_quota_cpus{%s}" $workload | query }}
        {{- $busy_threads := printf "corewatch:workload:busy_threads{%s}" $workload | query }}
        {{- $throttled_ratio := printf "corewatch:workload:throttled_ratio{%s}" $workload | query }}
        {{- $used_cpus := printf "corewatch:workload:used_cpus{%s}" $workload | query }}
        {{- $queued_cpus := printf "corewatch:workload:queued_cpus{%s}" $workload | query }}
        {{- if and $quota_cpus $busy_threads }}Its quota is {{ $quota_cpus | first | value | printf "%.2f" }} cores, for {{ $busy_threads | first | value | printf "%.0f" }} busy thread(s). {{ end }}
        {{- if $throttled_ratio }}It was throttled in {{ $throttled_ratio | first | value | printf "%.2f" | humanizePercentage }} of quota periods. {{ end }}
        {{- if and $used_cpus $queued_cpus }}It runs on {{ $used_cpus | first | value | printf "%.1f" }} cores and waits for {{ $queued_cpus | first | value | printf "%.1f" }} more. {{ end }}
      now: '{{- "Raise the CPU limit or quota, which needs no restart. " }}'
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $fitting_threads := printf "corewatch:workload:fitting_threads{%s}" $workload | query }}
        {{- "Size its threads for the quota, not for the host. " }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'torch|openmp'}" $workload | query) $fitting_threads }}Restart with OMP_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'mkl'}" $workload | query) $fitting_threads }}Restart with MKL_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'openblas'}" $workload | query) $fitting_threads }}Restart with OPENBLAS_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'julia'}" $workload | query) $fitting_threads }}Restart with JULIA_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'jvm'}" $workload | query) $fitting_threads }}Restart with -XX:ActiveProcessorCount={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'go'}" $workload | query) $fitting_threads }}Restart with GOMAXPROCS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'julia'}" $workload | query) }}Leave out -t and --threads, which override it. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'ocaml'}" $workload | query) $fitting_threads }}Restart with {{ $fitting_threads | first | value | printf "%.0f" }} domain(s) in each process. {{ end }}
        {{- if and (not (printf "corewatch:workload:info{%s,runtime=~'ocaml|torch|openmp|mkl|openblas|julia|jvm|go'}" $workload | query)) $fitting_threads }}Restart with a pool of {{ $fitting_threads | first | value | printf "%.0f" }} in each process. For BLAS and OpenMP, that is OPENBLAS_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }} OMP_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }} MKL_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchCpuThrottled
  - alert: CorewatchAffinityConflict
    expr: |-
      corewatch:check:affinity_conflict
      * ignoring (user) group_left (user) corewatch:workload:judged
      unless ignoring (user) last_over_time(corewatch:check:cpu_throttled[5m])
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} has threads pinned to crowded cores while others idle'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $busy_threads := printf "corewatch:workload:busy_threads{%s}" $workload | query }}
        {{- $usable_cpus := printf "corewatch:workload:usable_cpus{%s}" $workload | query }}
        {{- $node := printf "cluster=%q,job=%q,instance=%q" $labels.cluster $labels.job $labels.instance }}
        {{- $node_cpus := printf "corewatch:node:cpus{%s}" $node | query }}
        {{- $stranded_cpus := printf "corewatch:workload:stranded_cpus{%s}" $workload | query }}
        {{- $neighbor_cpus := printf "sort_desc(topk(5, corewatch_workload_neighbor_cpus{%s}))" $workload | query }}
        {{- if and $busy_threads $usable_cpus $node_cpus }}Its {{ $busy_threads | first | value | printf "%.0f" }} busy thread(s) can reach {{ $usable_cpus | first | value | printf "%.0f" }} of {{ $node_cpus | first | value | printf "%.0f" }} cores. {{ end }}
        {{- if $stranded_cpus }}They lose {{ $stranded_cpus | first | value | printf "%.1f" }} cores to queueing while cores they could have idle. {{ end }}
        {{- if $neighbor_cpus }}Also on those cores: {{ range $i, $s := $neighbor_cpus }}{{ if $i }}, {{ end }}{{ $s.Labels.neighbor }}{{ end }}. {{ end }}
      now: '{{- "Widen the mask of each busy process, with no restart: taskset -a -p -c CPUS PID. " }}'
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'openmp|torch|mkl|'}" $workload | query) }}If an OpenMP pool is bound, set OMP_PROC_BIND=false. {{ end }}
        {{- "Under mpirun, which binds every launch from core 0 on, use --bind-to none, or --map-by slot:PE=N for threaded ranks. Under srun, repeat --cpus-per-task. " }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchAffinityConflict
  - alert: CorewatchThreadOversubscription
    expr: |-
      corewatch:check:thread_oversubscription
      * ignoring (user) group_left (user) corewatch:workload:judged
      unless ignoring (user) last_over_time(corewatch:check:cpu_throttled[5m])
      unless ignoring (user) last_over_time(corewatch:check:affinity_conflict[5m])
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} runs more busy threads than it has cores, and pays for it'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $busy_threads := printf "corewatch:workload:busy_threads{%s}" $workload | query }}
        {{- $demand_cpus := printf "corewatch:workload:demand_cpus{%s}" $workload | query }}
        {{- $usable_cpus := printf "corewatch:workload:usable_cpus{%s}" $workload | query }}
        {{- $busy_processes := printf "corewatch:workload:busy_processes{%s}" $workload | query }}
        {{- $threads_per_process := printf "corewatch:workload:threads_per_process{%s}" $workload | query }}
        {{- $spin_ratio := printf "corewatch:workload:spin_ratio{%s}" $workload | query }}
        {{- $system_ratio := printf "corewatch:workload:system_ratio{%s}" $workload | query }}
        {{- $switches_per_cpu_second := printf "corewatch:workload:switches_per_cpu_second{%s}" $workload | query }}
        {{- $stall_ratio := printf "corewatch:workload:stall_ratio{%s}" $workload | query }}
        {{- $spare_cpus := printf "corewatch:workload:spare_cpus{%s}" $workload | query }}
        {{- $queued_cpus := printf "corewatch:workload:queued_cpus{%s}" $workload | query }}
        {{- $overhead_cpus := printf "corewatch:workload:overhead_cpus{%s}" $workload | query }}
        {{- if and $busy_threads $demand_cpus $usable_cpus }}{{ $busy_threads | first | value | printf "%.0f" }} busy threads want {{ $demand_cpus | first | value | printf "%.1f" }} cores and can reach {{ $usable_cpus | first | value | printf "%.1f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:pooled_processes{%s} > 1.5" $workload | query) $busy_processes $threads_per_process }}Nested pools: {{ $busy_processes | first | value | printf "%.0f" }} processes x {{ $threads_per_process | first | value | printf "%.0f" }} threads. {{ end }}
        {{- if $spin_ratio }}{{ $spin_ratio | first | value | printf "%.2f" | humanizePercentage }} of its CPU time is spinning. {{ end }}
        {{- if and $system_ratio $switches_per_cpu_second }}System time is {{ $system_ratio | first | value | printf "%.2f" | humanizePercentage }}, at {{ $switches_per_cpu_second | first | value | printf "%.0f" }} switches a CPU second. {{ end }}
        {{- if and (printf "corewatch:workload:system_ratio{%s} > 0.1" $workload | query) (printf "corewatch:workload:switches_per_cpu_second{%s} > 5000" $workload | query) }}That system time comes from the surplus threads, which keep yielding to each other. {{ end }}
        {{- if and (printf "corewatch:workload:system_ratio{%s} > 0.1" $workload | query) (printf "corewatch:workload:switches_per_cpu_second{%s} < 5000" $workload | query) }}So few switches do not explain that system time. {{ end }}
        {{- if (printf "corewatch:workload:system_ratio{%s} < 0.1" $workload | query) }}That is too little system time to be the problem. {{ end }}
        {{- if and (printf "corewatch:workload:stall_ratio{%s} > 0.15" $workload | query) $stall_ratio $spare_cpus }}Its threads sleep for each other {{ $stall_ratio | first | value | printf "%.2f" | humanizePercentage }} of the time, and {{ $spare_cpus | first | value | printf "%.1f" }} cores idle. {{ end }}
        {{- if and $queued_cpus $overhead_cpus }}It queues for {{ $queued_cpus | first | value | printf "%.1f" }} cores, and loses at least {{ $overhead_cpus | first | value | printf "%.1f" }} to overhead. {{ end }}
        {{- if (not (printf "corewatch:workload:spinning_cpus{%s}" $workload | query)) }}Spinning, often the larger loss, is not sampled. {{ end }}
      now: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- if (printf "corewatch:workload:pooled_processes{%s} > 1.5" $workload | query) }}If the workers are independent, pause some (kill -STOP PID) and resume them (kill -CONT PID) as others end. Leave enough running to fill the cores. {{ end }}
        {{- if (not (printf "corewatch:workload:pooled_processes{%s} > 1.5" $workload | query)) }}Only a restart changes a pool's size. {{ end }}
        {{- "taskset and renice do not help. " }}
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $fitting_threads := printf "corewatch:workload:fitting_threads{%s}" $workload | query }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'torch|openmp'}" $workload | query) $fitting_threads }}Restart with OMP_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'mkl'}" $workload | query) $fitting_threads }}Restart with MKL_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'openblas'}" $workload | query) $fitting_threads }}Restart with OPENBLAS_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'julia'}" $workload | query) $fitting_threads }}Restart with JULIA_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'jvm'}" $workload | query) $fitting_threads }}Restart with -XX:ActiveProcessorCount={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'go'}" $workload | query) $fitting_threads }}Restart with GOMAXPROCS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'julia'}" $workload | query) }}Leave out -t and --threads, which override it. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'ocaml'}" $workload | query) $fitting_threads }}Restart with {{ $fitting_threads | first | value | printf "%.0f" }} domain(s) in each process. {{ end }}
        {{- if and (not (printf "corewatch:workload:info{%s,runtime=~'ocaml|torch|openmp|mkl|openblas|julia|jvm|go'}" $workload | query)) $fitting_threads }}Restart with a pool of {{ $fitting_threads | first | value | printf "%.0f" }} in each process. For BLAS and OpenMP, that is OPENBLAS_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }} OMP_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }} MKL_NUM_THREADS={{ $fitting_threads | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~'torch|mkl|openblas'}" $workload | query) (not (printf "corewatch:workload:pooled_processes{%s} > 1.5" $workload | query)) }}If several of the program's own threads call that library, make it 1. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchThreadOversubscription
  - alert: CorewatchCpuQueueing
    expr: |-
      corewatch:check:cpu_queueing
      * ignoring (user) group_left (user) corewatch:workload:judged
      unless ignoring (user) last_over_time(corewatch:check:cpu_throttled[5m])
      unless ignoring (user) last_over_time(corewatch:check:affinity_conflict[5m])
      unless ignoring (user) last_over_time(corewatch:check:thread_oversubscription[5m])
    for: 10m
    labels:
      severity: info
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} has more busy threads than cores, with no sign of waste'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $busy_threads := printf "corewatch:workload:busy_threads{%s}" $workload | query }}
        {{- $demand_cpus := printf "corewatch:workload:demand_cpus{%s}" $workload | query }}
        {{- $usable_cpus := printf "corewatch:workload:usable_cpus{%s}" $workload | query }}
        {{- if and $busy_threads $demand_cpus $usable_cpus }}{{ $busy_threads | first | value | printf "%.0f" }} busy threads want {{ $demand_cpus | first | value | printf "%.1f" }} cores and can reach {{ $usable_cpus | first | value | printf "%.1f" }}. {{ end }}
      now: '{{- "Nothing: the cores do useful work. " }}'
      next_time: '{{- "More cores would finish it sooner. Fewer threads would take as long. " }}'
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchCpuQueueing
  - alert: CorewatchNoisyNeighbor
    expr: |-
      corewatch:check:noisy_neighbor
      * ignoring (user) group_left (user) corewatch:workload:judged
      unless ignoring (user) last_over_time(corewatch:check:cpu_throttled[5m])
      unless ignoring (user) last_over_time(corewatch:check:affinity_conflict[5m])
      unless ignoring (user) last_over_time(corewatch:check:thread_oversubscription[5m])
      unless ignoring (user, workload) last_over_time(corewatch:check:host_oversubscribed[5m])
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} fits its cores but waits for them behind other workloads'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $demand_cpus := printf "corewatch:workload:demand_cpus{%s}" $workload | query }}
        {{- $usable_cpus := printf "corewatch:workload:usable_cpus{%s}" $workload | query }}
        {{- $queued_cpus := printf "corewatch:workload:queued_cpus{%s}" $workload | query }}
        {{- $taken_cpus := printf "corewatch:workload:taken_cpus{%s}" $workload | query }}
        {{- $neighbor_cpus := printf "sort_desc(topk(5, corewatch_workload_neighbor_cpus{%s}))" $workload | query }}
        {{- $peer_shared_core_ratio := printf "sort_desc(topk(5, corewatch:peer:shared_core_ratio{%s}))" $workload | query }}
        {{- $spinning_cpus := printf "corewatch:workload:spinning_cpus{%s}" $workload | query }}
        {{- if and $demand_cpus $usable_cpus $queued_cpus }}It wants {{ $demand_cpus | first | value | printf "%.1f" }} of its {{ $usable_cpus | first | value | printf "%.1f" }} cores, and waits for {{ $queued_cpus | first | value | printf "%.1f" }}. {{ end }}
        {{- if $taken_cpus }}Others use {{ $taken_cpus | first | value | printf "%.1f" }} of those cores. {{ end }}
        {{- if $neighbor_cpus }}The largest: {{ range $i, $s := $neighbor_cpus }}{{ if $i }}, {{ end }}{{ $s.Labels.neighbor }}{{ end }}. {{ end }}
        {{- if $peer_shared_core_ratio }}Its peers wait for {{ range $i, $s := $peer_shared_core_ratio }}{{ if $i }}, {{ end }}{{ $s.Labels.peer }}{{ end }}. {{ end }}
        {{- if and (printf "corewatch:workload:spinning_cpus{%s} > 0.25" $workload | query) $spinning_cpus }}Meanwhile it spins on {{ $spinning_cpus | first | value | printf "%.1f" }} cores. {{ end }}
      now: '{{- "Move the neighbour to other cores (taskset -a -p -c CPUS PID), or pause it. " }}'
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- "Give each job cores of its own. " }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'openmp|'}" $workload | query) }}If OpenMP must share, set OMP_WAIT_POLICY=passive. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchNoisyNeighbor
  - alert: CorewatchHostOversubscribed
    expr: corewatch:check:host_oversubscribed
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.instance }} has far more runnable threads than cores, from several workloads'
      description: |-
        {{- $node := printf "cluster=%q,job=%q,instance=%q" $labels.cluster $labels.job $labels.instance }}
        {{- $node_demand_cpus := printf "corewatch:node:demand_cpus{%s}" $node | query }}
        {{- $node_cpus := printf "corewatch:node:cpus{%s}" $node | query }}
        {{- $demand_cpus := printf "sort_desc(topk(5, corewatch:workload:demand_cpus{%s}))" $node | query }}
        {{- $node_excess_cpus := printf "corewatch:node:excess_cpus{%s}" $node | query }}
        {{- $node_spinning_cpus := printf "corewatch:node:spinning_cpus{%s}" $node | query }}
        {{- if and $node_demand_cpus $node_cpus }}{{ $node_demand_cpus | first | value | printf "%.0f" }} threads are runnable on {{ $node_cpus | first | value | printf "%.0f" }} cores. {{ end }}
        {{- if $demand_cpus }}The largest workloads: {{ range $i, $s := $demand_cpus }}{{ if $i }}, {{ end }}{{ $s.Labels.workload }}{{ end }}. {{ end }}
        {{- if $node_excess_cpus }}It is {{ $node_excess_cpus | first | value | printf "%.0f" }} cores short. {{ end }}
        {{- if and (printf "corewatch:node:spinning_cpus{%s} > 0.25" $node | query) $node_spinning_cpus }}{{ $node_spinning_cpus | first | value | printf "%.1f" }} cores spin. {{ end }}
      now: '{{- "Pause some of them (kill -STOP PID), or move them to another node. " }}'
      next_time: '{{- "Run fewer jobs at once. If each has a pool, set OMP_NUM_THREADS and OPENBLAS_NUM_THREADS to the cores divided by the jobs. " }}'
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchHostOversubscribed
  - alert: CorewatchThreadStraggler
    expr: |-
      corewatch:check:thread_straggler
      * ignoring (user) group_left (user) corewatch:workload:judged
      unless ignoring (user) last_over_time(corewatch:check:cpu_throttled[5m])
      unless ignoring (user) last_over_time(corewatch:check:affinity_conflict[5m])
      unless ignoring (user) last_over_time(corewatch:check:thread_oversubscription[5m])
      unless ignoring (user) last_over_time(corewatch:check:noisy_neighbor[5m])
      unless ignoring (user, workload) last_over_time(corewatch:check:host_oversubscribed[5m])
      unless ignoring (user) (
        corewatch:check:thread_straggler and on (cluster, job, workload) last_over_time(corewatch:check:node_straggler[5m])
        unless last_over_time(corewatch:check:node_straggler[5m])
      )
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} has a few threads working while their peers wait'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $thread_working_peers := printf "corewatch:workload:thread_working_peers{%s}" $workload | query }}
        {{- $thread_peers := printf "corewatch:workload:thread_peers{%s}" $workload | query }}
        {{- $peer_thread_lagging_ratio := printf "sort_desc(topk(5, corewatch:peer:thread_lagging_ratio{%s}))" $workload | query }}
        {{- $thread_waiting_peers := printf "corewatch:workload:thread_waiting_peers{%s}" $workload | query }}
        {{- $spinning_cpus := printf "corewatch:workload:spinning_cpus{%s}" $workload | query }}
        {{- if and $thread_working_peers $thread_peers }}{{ $thread_working_peers | first | value | printf "%.0f" }} of {{ $thread_peers | first | value | printf "%.0f" }} workers are working. {{ end }}
        {{- if $peer_thread_lagging_ratio }}The others wait for {{ range $i, $s := $peer_thread_lagging_ratio }}{{ if $i }}, {{ end }}{{ $s.Labels.peer }}{{ end }}. {{ end }}
        {{- if $thread_waiting_peers }}That costs {{ $thread_waiting_peers | first | value | printf "%.1f" }} cores. {{ end }}
        {{- if and (printf "corewatch:workload:spinning_cpus{%s} > 0.25" $workload | query) $spinning_cpus }}Spinning accounts for {{ $spinning_cpus | first | value | printf "%.1f" }} of those. {{ end }}
      now: '{{- "Nothing outside speeds it up. perf top -t THREAD shows what that thread does. " }}'
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- "If the costly items share a chunk, hand them out one by one. " }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'julia|'}" $workload | query) }}In Julia, use @threads :greedy or @spawn; :static is no cure. {{ end }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'openmp|'}" $workload | query) }}In OpenMP, use schedule(dynamic). {{ end }}
        {{- "If one item is long, split it. " }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchThreadStraggler
  - alert: CorewatchRankStraggler
    expr: |-
      corewatch:check:rank_straggler
      * ignoring (user) group_left (user) corewatch:workload:judged
      unless ignoring (user) last_over_time(corewatch:check:cpu_throttled[5m])
      unless ignoring (user) last_over_time(corewatch:check:affinity_conflict[5m])
      unless ignoring (user) last_over_time(corewatch:check:thread_oversubscription[5m])
      unless ignoring (user) last_over_time(corewatch:check:noisy_neighbor[5m])
      unless ignoring (user) last_over_time(corewatch:check:thread_straggler[5m])
      unless ignoring (user, workload) last_over_time(corewatch:check:host_oversubscribed[5m])
      unless ignoring (user) (
        corewatch:check:rank_straggler and on (cluster, job, workload) last_over_time(corewatch:check:node_straggler[5m])
        unless last_over_time(corewatch:check:node_straggler[5m])
      )
      unless ignoring (user, workload) last_over_time(corewatch:check:cpu_steal[5m])
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} has a rank or worker that holds up its peers'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $process_peers := printf "corewatch:workload:process_peers{%s}" $workload | query }}
        {{- $peer_process_lagging_ratio := printf "sort_desc(topk(5, corewatch:peer:process_lagging_ratio{%s}))" $workload | query }}
        {{- $process_waiting_peers := printf "corewatch:workload:process_waiting_peers{%s}" $workload | query }}
        {{- if and $process_peers $peer_process_lagging_ratio }}Of {{ $process_peers | first | value | printf "%.0f" }} peers, the rest wait for {{ range $i, $s := $peer_process_lagging_ratio }}{{ if $i }}, {{ end }}{{ $s.Labels.peer }}{{ end }}. {{ end }}
        {{- if (printf "corewatch_workload_laggard_info{%s,level=~'process',cause=~'work'}" $workload | query) }}It has more work than they do. {{ end }}
        {{- if (printf "corewatch_workload_laggard_info{%s,level=~'process',cause=~'shared_core'}" $workload | query) }}It shares its core. {{ end }}
        {{- if (printf "corewatch_workload_laggard_info{%s,level=~'process',cause=~'blocked'}" $workload | query) }}It is blocked, on I/O or a timer. {{ end }}
        {{- if $process_waiting_peers }}That costs {{ $process_waiting_peers | first | value | printf "%.1f" }} cores. {{ end }}
      now: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- if (printf "corewatch_workload_laggard_info{%s,level=~'process',cause=~'shared_core'}" $workload | query) }}Give it a core of its own: taskset -a -p -c CPU PID. {{ end }}
        {{- "perf top -p PID shows what it does, and /proc/PID/wchan where it sleeps. " }}
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- if (printf "corewatch_workload_laggard_info{%s,level=~'process',cause=~'shared_core'}" $workload | query) }}Run no more ranks than cores. {{ end }}
        {{- if (printf "corewatch_workload_laggard_info{%s,level=~'process',cause=~'blocked'}" $workload | query) }}Take its I/O out of the main loop. {{ end }}
        {{- if and (not (printf "corewatch_workload_laggard_info{%s,level=~'process',cause=~'shared_core'}" $workload | query)) (not (printf "corewatch_workload_laggard_info{%s,level=~'process',cause=~'blocked'}" $workload | query)) }}Divide the work by cost, not by count, or hand it out in smaller pieces. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchRankStraggler
  - alert: CorewatchSyncStall
    expr: |-
      corewatch:check:sync_stall
      * ignoring (user) group_left (user) corewatch:workload:judged
      unless ignoring (user) last_over_time(corewatch:check:cpu_throttled[5m])
      unless ignoring (user) last_over_time(corewatch:check:affinity_conflict[5m])
      unless ignoring (user) last_over_time(corewatch:check:thread_oversubscription[5m])
      unless ignoring (user) last_over_time(corewatch:check:noisy_neighbor[5m])
      unless ignoring (user) last_over_time(corewatch:check:thread_straggler[5m])
      unless ignoring (user) last_over_time(corewatch:check:rank_straggler[5m])
      unless ignoring (user, workload) last_over_time(corewatch:check:host_oversubscribed[5m])
      unless ignoring (user) (
        corewatch:check:sync_stall and on (cluster, job, workload) last_over_time(corewatch:check:node_straggler[5m])
        unless last_over_time(corewatch:check:node_straggler[5m])
      )
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} has threads or ranks that wait for each other'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $used_cpus := printf "corewatch:workload:used_cpus{%s}" $workload | query }}
        {{- $usable_cpus := printf "corewatch:workload:usable_cpus{%s}" $workload | query }}
        {{- $ocaml_domains := printf "corewatch:workload:ocaml_domains{%s}" $workload | query }}
        {{- $spin_ratio := printf "corewatch:workload:spin_ratio{%s}" $workload | query }}
        {{- $stall_ratio := printf "corewatch:workload:stall_ratio{%s}" $workload | query }}
        {{- $sleeps_per_cpu_second := printf "corewatch:workload:sleeps_per_cpu_second{%s}" $workload | query }}
        {{- $sync_loss_cpus := printf "corewatch:workload:sync_loss_cpus{%s}" $workload | query }}
        {{- if and $used_cpus $usable_cpus }}It uses {{ $used_cpus | first | value | printf "%.1f" }} of {{ $usable_cpus | first | value | printf "%.1f" }} cores. {{ end }}
        {{- if and (printf "corewatch:workload:ocaml_domains{%s} > 1.5" $workload | query) $ocaml_domains }}{{ $ocaml_domains | first | value | printf "%.0f" }} OCaml domains stop for each other's collections. {{ end }}
        {{- if and (printf "corewatch:workload:spin_ratio{%s} > 0.12" $workload | query) $spin_ratio }}{{ $spin_ratio | first | value | printf "%.2f" | humanizePercentage }} of its CPU time is spinning. {{ end }}
        {{- if and (printf "corewatch:workload:stall_ratio{%s} > 0.15" $workload | query) $stall_ratio }}Its threads sleep for each other {{ $stall_ratio | first | value | printf "%.2f" | humanizePercentage }} of the time. {{ end }}
        {{- if and (printf "corewatch:workload:sleeps_per_cpu_second{%s} > 500" $workload | query) $sleeps_per_cpu_second }}They go to sleep {{ $sleeps_per_cpu_second | first | value | printf "%.0f" }} times a CPU second. {{ end }}
        {{- if $sync_loss_cpus }}That costs at least {{ $sync_loss_cpus | first | value | printf "%.1f" }} cores. {{ end }}
        {{- if (not (printf "corewatch:workload:spinning_cpus{%s}" $workload | query)) }}Spinning is not sampled, and may cost more. {{ end }}
      now: '{{- "More cores will not help. perf top -p PID shows where it waits. " }}'
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- if (printf "corewatch:workload:ocaml_domains{%s} > 1.5" $workload | query) }}If the domains allocate, enlarge the minor heap: OCAMLRUNPARAM=s=8M. If one runs long without allocating, give it a poll point, such as a loop or a tail call. {{ end }}
        {{- if (printf "corewatch:workload:ocaml_domains{%s} > 1.5" $workload | query) }}If they share a mutex, do less under it. {{ end }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'python'}" $workload | query) }}Python threads share the GIL: use processes. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,runtime=~''}" $workload | query) (not (printf "corewatch:workload:spinning_cpus{%s}" $workload | query)) (not (printf "corewatch:workload:stalled_cpus{%s}" $workload | query)) (not (printf "corewatch:workload:ocaml_domains{%s} > 1.5" $workload | query)) }}If it is Python, use processes: threads share the GIL. {{ end }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'julia'}" $workload | query) }}If a loop's chunks are uneven, use @threads :greedy or @spawn. {{ end }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'openmpi|mpich'}" $workload | query) }}Give each rank more work between messages, or use fewer ranks. {{ end }}
        {{- if and (not (printf "corewatch:workload:ocaml_domains{%s} > 1.5" $workload | query)) (not (printf "corewatch:workload:info{%s,runtime=~'openmpi|mpich'}" $workload | query)) (not (printf "corewatch:workload:info{%s,runtime=~'python'}" $workload | query)) }}Do less under the lock and more between barriers, or use fewer threads. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchSyncStall
  - alert: CorewatchHighSystemTime
    expr: |-
      corewatch:check:high_system_time
      * ignoring (user) group_left (user) corewatch:workload:judged
    for: 10m
    labels:
      severity: info
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} spends much of its CPU time in the kernel'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $system_ratio := printf "corewatch:workload:system_ratio{%s}" $workload | query }}
        {{- $system_cpus := printf "corewatch:workload:system_cpus{%s}" $workload | query }}
        {{- $faults_per_cpu_second := printf "corewatch:workload:faults_per_cpu_second{%s}" $workload | query }}
        {{- $switches_per_cpu_second := printf "corewatch:workload:switches_per_cpu_second{%s}" $workload | query }}
        {{- $sleeps_per_cpu_second := printf "corewatch:workload:sleeps_per_cpu_second{%s}" $workload | query }}
        {{- if and $system_ratio $system_cpus }}{{ $system_ratio | first | value | printf "%.2f" | humanizePercentage }} of its CPU time, {{ $system_cpus | first | value | printf "%.1f" }} cores, is system time. {{ end }}
        {{- if and (printf "corewatch:workload:faults_per_cpu_second{%s} > 20000" $workload | query) $faults_per_cpu_second }}The likeliest source is page faults: {{ $faults_per_cpu_second | first | value | printf "%.0f" }} a CPU second. {{ end }}
        {{- if and (not (printf "corewatch:workload:faults_per_cpu_second{%s} > 20000" $workload | query)) (printf "corewatch:workload:switches_per_cpu_second{%s} > 5000" $workload | query) (printf "corewatch:workload:queue_ratio{%s} > 0.2" $workload | query) $switches_per_cpu_second }}The likeliest source is scheduling: {{ $switches_per_cpu_second | first | value | printf "%.0f" }} switches a CPU second. {{ end }}
        {{- if and (not (printf "corewatch:workload:faults_per_cpu_second{%s} > 20000" $workload | query)) (not (printf "corewatch:workload:switches_per_cpu_second{%s} > 5000" $workload | query)) }}The likeliest source is I/O or other system calls. {{ end }}
        {{- if and (not (printf "corewatch:workload:faults_per_cpu_second{%s} > 20000" $workload | query)) (printf "corewatch:workload:switches_per_cpu_second{%s} > 5000" $workload | query) (not (printf "corewatch:workload:queue_ratio{%s} > 0.2" $workload | query)) $sleeps_per_cpu_second }}The likeliest source is I/O or locks: its threads sleep {{ $sleeps_per_cpu_second | first | value | printf "%.0f" }} times a CPU second. {{ end }}
      now: '{{- "Nothing, unless it is slow. perf top -p PID shows where the kernel spends it. " }}'
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- if (printf "corewatch:workload:faults_per_cpu_second{%s} > 20000" $workload | query) }}Reuse large buffers, and start fewer short processes. {{ end }}
        {{- if (not (printf "corewatch:workload:faults_per_cpu_second{%s} > 20000" $workload | query)) }}Use fewer threads, or larger reads and writes. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchHighSystemTime
  - alert: CorewatchCpuSteal
    expr: corewatch:check:cpu_steal
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.instance }} loses CPU time to the hypervisor'
      description: |-
        {{- $node := printf "cluster=%q,job=%q,instance=%q" $labels.cluster $labels.job $labels.instance }}
        {{- $node_steal_ratio := printf "corewatch:node:steal_ratio{%s}" $node | query }}
        {{- $node_stolen_cpus := printf "corewatch:node:stolen_cpus{%s}" $node | query }}
        {{- $node_cpus := printf "corewatch:node:cpus{%s}" $node | query }}
        {{- if $node_steal_ratio }}The hypervisor takes {{ $node_steal_ratio | first | value | printf "%.2f" | humanizePercentage }} of the time that it wants. {{ end }}
        {{- if and $node_stolen_cpus $node_cpus }}That is {{ $node_stolen_cpus | first | value | printf "%.1f" }} of its {{ $node_cpus | first | value | printf "%.0f" }} cores. {{ end }}
      now: '{{- "Nothing inside the guest helps. Move it to another host, or add CPU credit. " }}'
      next_time: '{{- "Run parallel jobs on instances with dedicated cores. " }}'
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchCpuSteal
  - alert: CorewatchIdleAllocation
    expr: |-
      corewatch:check:idle_allocation
      * ignoring (user) group_left (user) corewatch:workload:judged
      unless ignoring (user) last_over_time(corewatch:check:cpu_throttled[5m])
      unless ignoring (user) last_over_time(corewatch:check:affinity_conflict[5m])
      unless ignoring (user) last_over_time(corewatch:check:thread_oversubscription[5m])
      unless ignoring (user) last_over_time(corewatch:check:noisy_neighbor[5m])
      unless ignoring (user) last_over_time(corewatch:check:thread_straggler[5m])
      unless ignoring (user) last_over_time(corewatch:check:rank_straggler[5m])
      unless ignoring (user) last_over_time(corewatch:check:sync_stall[5m])
      unless ignoring (user) (
        corewatch:check:idle_allocation and on (cluster, job, workload) last_over_time(corewatch:check:node_straggler[5m])
        unless last_over_time(corewatch:check:node_straggler[5m])
      )
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} holds far more cores than it uses'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $used_cpus := printf "corewatch:workload:used_cpus{%s}" $workload | query }}
        {{- $reserved_cpus := printf "corewatch:workload:reserved_cpus{%s}" $workload | query }}
        {{- $idle_cpus := printf "corewatch:workload:idle_cpus{%s}" $workload | query }}
        {{- $memory_peak_bytes_gib := printf "corewatch:workload:memory_peak_bytes{%s} / 2^30" $workload | query }}
        {{- $memory_limit_bytes_gib := printf "corewatch:workload:memory_limit_bytes{%s} / 2^30" $workload | query }}
        {{- if and $used_cpus $reserved_cpus }}It uses {{ $used_cpus | first | value | printf "%.1f" }} of its {{ $reserved_cpus | first | value | printf "%.0f" }} cores on this node. {{ end }}
        {{- if $idle_cpus }}That leaves {{ $idle_cpus | first | value | printf "%.1f" }} idle, which no other job can have. {{ end }}
        {{- if and $memory_peak_bytes_gib $memory_limit_bytes_gib }}Its memory peak so far is {{ $memory_peak_bytes_gib | first | value | printf "%.2f" }} of {{ $memory_limit_bytes_gib | first | value | printf "%.2f" }} GiB. {{ end }}
      now: '{{- "If it should be parallel, check its thread count and that srun or mpirun ran. " }}'
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $suggested_tasks := printf "corewatch:workload:suggested_tasks{%s}" $workload | query }}
        {{- $suggested_cpus_per_task := printf "corewatch:workload:suggested_cpus_per_task{%s}" $workload | query }}
        {{- $suggested_memory_mebibytes := printf "corewatch:workload:suggested_memory_mebibytes{%s}" $workload | query }}
        {{- if and $suggested_tasks $suggested_cpus_per_task }}Unless it should use more, ask for this instead:{{ "\n" }}#SBATCH --ntasks-per-node={{ $suggested_tasks | first | value | printf "%.0f" }}{{ "\n" }}#SBATCH --cpus-per-task={{ $suggested_cpus_per_task | first | value | printf "%.0f" }}{{ "\n" }}{{ end }}
        {{- if $suggested_memory_mebibytes }}#SBATCH --mem={{ $suggested_memory_mebibytes | first | value | printf "%.0f" }}M{{ "\n" }}{{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchIdleAllocation
  - alert: CorewatchMemoryOverRequested
    expr: |-
      corewatch:check:memory_over_requested
      * ignoring (user) group_left (user) corewatch:workload:judged
    for: 10m
    labels:
      severity: info
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} holds far more memory than it uses'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $memory_peak_bytes_gib := printf "corewatch:workload:memory_peak_bytes{%s} / 2^30" $workload | query }}
        {{- $memory_limit_bytes_gib := printf "corewatch:workload:memory_limit_bytes{%s} / 2^30" $workload | query }}
        {{- $memory_unused_bytes_gib := printf "corewatch:workload:memory_unused_bytes{%s} / 2^30" $workload | query }}
        {{- if and $memory_peak_bytes_gib $memory_limit_bytes_gib }}Its peak so far is {{ $memory_peak_bytes_gib | first | value | printf "%.2f" }} of {{ $memory_limit_bytes_gib | first | value | printf "%.2f" }} GiB. {{ end }}
        {{- if $memory_unused_bytes_gib }}That leaves {{ $memory_unused_bytes_gib | first | value | printf "%.2f" }} GiB unused, which no other job can have. {{ end }}
      now: '{{- "Nothing: its peak may be still to come. " }}'
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $suggested_memory_mebibytes := printf "corewatch:workload:suggested_memory_mebibytes{%s}" $workload | query }}
        {{- if $suggested_memory_mebibytes }}If it ends like this, ask for:{{ "\n" }}#SBATCH --mem={{ $suggested_memory_mebibytes | first | value | printf "%.0f" }}M{{ "\n" }}{{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchMemoryOverRequested
  - alert: CorewatchGpuIdle
    expr: |-
      corewatch:check:gpu_idle
      * ignoring (user) group_left (user) corewatch:workload:judged
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} holds a GPU that it does not use'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $idle_gpus := printf "corewatch:workload:idle_gpus{%s}" $workload | query }}
        {{- $held_gpus := printf "corewatch:workload:held_gpus{%s}" $workload | query }}
        {{- $gpu_unused_ratio := printf "sort_desc(topk(5, corewatch:workload_gpu:unused_ratio{%s}))" $workload | query }}
        {{- if and $idle_gpus $held_gpus }}{{ $idle_gpus | first | value | printf "%.1f" }} of its {{ $held_gpus | first | value | printf "%.0f" }} GPU(s) on this node idle. {{ end }}
        {{- if $gpu_unused_ratio }}Unused: {{ range $i, $s := $gpu_unused_ratio }}{{ if $i }}, {{ end }}{{ $s.Labels.gpu }}{{ end }}. {{ end }}
      now: '{{- "If it has finished with the GPU, end it. If not, check that it finds the device. " }}'
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $needed_gpus := printf "corewatch:workload:needed_gpus{%s}" $workload | query }}
        {{- if and (not (printf "corewatch:workload:info{%s,manager=~'slurm'}" $workload | query)) $needed_gpus }}Use every GPU that it holds, or hold only {{ $needed_gpus | first | value | printf "%.0f" }}. {{ end }}
        {{- if and (printf "corewatch:workload:info{%s,manager=~'slurm'}" $workload | query) $needed_gpus }}Use every GPU, or ask for this instead:{{ "\n" }}#SBATCH --gpus-per-node={{ $needed_gpus | first | value | printf "%.0f" }}{{ "\n" }}{{ end }}
        {{- if and (printf "corewatch:workload:info{%s,manager=~'slurm'}" $workload | query) (not (printf "corewatch:workload:needed_gpus{%s}" $workload | query)) }}If it needs no GPU, remove --gpus and --gres=gpu from its #SBATCH lines. {{ end }}
        {{- if and (not (printf "corewatch:workload:info{%s,manager=~'slurm'}" $workload | query)) (not (printf "corewatch:workload:needed_gpus{%s}" $workload | query)) }}Release the GPU between uses, or ask for none. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchGpuIdle
  - alert: CorewatchGpuStarved
    expr: |-
      corewatch:check:gpu_starved
      * ignoring (user) group_left (user) corewatch:workload:judged
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} leaves its GPUs waiting for the CPU'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $most_busy_gpu_ratio := printf "corewatch:workload:most_busy_gpu_ratio{%s}" $workload | query }}
        {{- $idle_gpus := printf "corewatch:workload:idle_gpus{%s}" $workload | query }}
        {{- $held_gpus := printf "corewatch:workload:held_gpus{%s}" $workload | query }}
        {{- $busy_threads := printf "corewatch:workload:busy_threads{%s}" $workload | query }}
        {{- $demand_cpus := printf "corewatch:workload:demand_cpus{%s}" $workload | query }}
        {{- $usable_cpus := printf "corewatch:workload:usable_cpus{%s}" $workload | query }}
        {{- if $most_busy_gpu_ratio }}Its busiest GPU works {{ $most_busy_gpu_ratio | first | value | printf "%.2f" | humanizePercentage }} of the time, {{ end }}
        {{- if and $idle_gpus $held_gpus }}so {{ $idle_gpus | first | value | printf "%.1f" }} of its {{ $held_gpus | first | value | printf "%.0f" }} GPU(s) idle. {{ end }}
        {{- if and $busy_threads $demand_cpus $usable_cpus }}Its {{ $busy_threads | first | value | printf "%.0f" }} busy thread(s) want {{ $demand_cpus | first | value | printf "%.1f" }} of {{ $usable_cpus | first | value | printf "%.1f" }} usable cores. {{ end }}
      now: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- if (printf "corewatch:workload:queue_ratio{%s} > 0.2" $workload | query) }}Free its cores of other work, or raise its quota. {{ end }}
        {{- if (not (printf "corewatch:workload:queue_ratio{%s} > 0.2" $workload | query)) }}Nothing short of a restart. {{ end }}
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- if (not (printf "corewatch:workload:load_ratio{%s} > 0.75" $workload | query)) }}Use more data loader workers (num_workers in PyTorch). {{ end }}
        {{- if (printf "corewatch:workload:load_ratio{%s} > 0.75" $workload | query) }}Give it more cores, and a data loader worker for each. {{ end }}
        {{- if and (printf "corewatch:workload:load_ratio{%s} > 0.75" $workload | query) (printf "corewatch:workload:info{%s,manager=~'slurm'}" $workload | query) }}In Slurm, raise --cpus-per-task. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchGpuStarved
  - alert: CorewatchGpuStraggler
    expr: |-
      corewatch:check:gpu_straggler
      * ignoring (gpu, user) group_left (user) corewatch:workload:judged
      unless ignoring (user, workload) last_over_time(corewatch:check:gpu_lost[5m])
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} {{ $labels.gpu }} on {{ $labels.instance }} holds up the workload''s other GPUs'
      description: |-
        {{- $gpu := printf "cluster=%q,job=%q,instance=%q,gpu=%q" $labels.cluster $labels.job $labels.instance $labels.gpu }}
        {{- $gpu_info := printf "sort_desc(topk(5, corewatch_gpu_info{%s}))" $gpu | query }}
        {{- $workload_gpu := printf "cluster=%q,job=%q,instance=%q,workload=%q,gpu=%q" $labels.cluster $labels.job $labels.instance $labels.workload $labels.gpu }}
        {{- $gpu_own_speed_ratio := printf "corewatch:workload_gpu:own_speed_ratio{%s}" $workload_gpu | query }}
        {{- $gpu_temperature_celsius := printf "corewatch_gpu_temperature_celsius{%s}" $gpu | query }}
        {{- $gpu_busy_ratio := printf "corewatch:workload_gpu:busy_ratio{%s}" $workload_gpu | query }}
        {{- $gpu_peer_busy_ratio := printf "corewatch:workload_gpu:peer_busy_ratio{%s}" $workload_gpu | query }}
        {{- $gpu_peer_draw_ratio := printf "corewatch:workload_gpu:peer_draw_ratio{%s}" $workload_gpu | query }}
        {{- $gpu_waiting_gpus := printf "corewatch:workload_gpu:waiting_gpus{%s}" $workload_gpu | query }}
        {{- if $gpu_info }}It is GPU {{ range $i, $s := $gpu_info }}{{ if $i }}, {{ end }}{{ $s.Labels.index }}{{ end }} ({{ range $i, $s := $gpu_info }}{{ if $i }}, {{ end }}{{ $s.Labels.name }}{{ end }}). {{ end }}
        {{- if and (printf "corewatch:workload_gpu:own_speed_ratio{%s} < 0.75" $workload_gpu | query) $gpu_own_speed_ratio }}Its clock runs at {{ $gpu_own_speed_ratio | first | value | printf "%.2f" | humanizePercentage }} of its peers'. {{ end }}
        {{- if (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'thermal'} > 0.5" $gpu | query) }}It is slowed by heat. {{ end }}
        {{- if and (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'thermal'} > 0.5" $gpu | query) $gpu_temperature_celsius }}It is at {{ $gpu_temperature_celsius | first | value | printf "%.0f" }} C. {{ end }}
        {{- if (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'power_brake'} > 0.5" $gpu | query) }}It is slowed by the power brake. {{ end }}
        {{- if and (printf "corewatch:workload_gpu:own_speed_ratio{%s} < 0.75" $workload_gpu | query) (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'power_cap|clock_setting'} > 0.5" $gpu | query) }}A power limit or clock setting holds it down. {{ end }}
        {{- if and $gpu_busy_ratio $gpu_peer_busy_ratio }}It is busy {{ $gpu_busy_ratio | first | value | printf "%.2f" | humanizePercentage }} of the time, and its peers {{ $gpu_peer_busy_ratio | first | value | printf "%.2f" | humanizePercentage }}. {{ end }}
        {{- if and (printf "corewatch:workload_gpu:peer_draw_ratio{%s} < 0.6" $workload_gpu | query) $gpu_peer_draw_ratio }}They draw {{ $gpu_peer_draw_ratio | first | value | printf "%.2f" | humanizePercentage }} of its power. {{ end }}
        {{- if $gpu_waiting_gpus }}They lose about {{ $gpu_waiting_gpus | first | value | printf "%.1f" }} GPUs waiting. {{ end }}
      now: |-
        {{- $workload_gpu := printf "cluster=%q,job=%q,instance=%q,workload=%q,gpu=%q" $labels.cluster $labels.job $labels.instance $labels.workload $labels.gpu }}
        {{- if (printf "corewatch:workload_gpu:own_speed_ratio{%s} < 0.75" $workload_gpu | query) }}Compare the GPUs with nvidia-smi -q -d CLOCK,POWER,PERFORMANCE. {{ end }}
        {{- if (printf "corewatch:workload_gpu:own_work_ratio{%s} < 0.75" $workload_gpu | query) }}Look at the CPU side of the rank that feeds it. {{ end }}
        {{- if and (not (printf "corewatch:workload_gpu:own_speed_ratio{%s} < 0.75" $workload_gpu | query)) (not (printf "corewatch:workload_gpu:own_work_ratio{%s} < 0.75" $workload_gpu | query)) }}Nothing short of a restart. {{ end }}
      next_time: |-
        {{- $workload_gpu := printf "cluster=%q,job=%q,instance=%q,workload=%q,gpu=%q" $labels.cluster $labels.job $labels.instance $labels.workload $labels.gpu }}
        {{- $gpu := printf "cluster=%q,job=%q,instance=%q,gpu=%q" $labels.cluster $labels.job $labels.instance $labels.gpu }}
        {{- if (printf "corewatch:workload_gpu:own_speed_ratio{%s} < 0.75" $workload_gpu | query) }}Run without this GPU until it keeps up. {{ end }}
        {{- if (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'thermal'} > 0.5" $gpu | query) }}Have its fans, airflow and inlet temperature checked. {{ end }}
        {{- if (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'power_brake'} > 0.5" $gpu | query) }}Have the node's power supplies and cables checked. {{ end }}
        {{- if (not (printf "corewatch:workload_gpu:own_speed_ratio{%s} < 0.75" $workload_gpu | query)) }}Give each rank the same work, cores and loaders. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchGpuStraggler
  - alert: CorewatchGpuThrottled
    expr: |-
      corewatch:check:gpu_throttled
      unless ignoring (workload) last_over_time(corewatch:check:gpu_straggler[5m])
      unless last_over_time(corewatch:check:gpu_lost[5m])
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.gpu }} on {{ $labels.instance }} is slowed by heat or its power supply'
      description: |-
        {{- $gpu := printf "cluster=%q,job=%q,instance=%q,gpu=%q" $labels.cluster $labels.job $labels.instance $labels.gpu }}
        {{- $gpu_info := printf "sort_desc(topk(5, corewatch_gpu_info{%s}))" $gpu | query }}
        {{- $gpu_slowed_ratio := printf "corewatch:gpu:slowed_ratio{%s}" $gpu | query }}
        {{- $gpu_temperature_celsius := printf "corewatch_gpu_temperature_celsius{%s}" $gpu | query }}
        {{- $gpu_clock_ratio := printf "corewatch:gpu:clock_ratio{%s}" $gpu | query }}
        {{- $gpu_slowdown_ratio := printf "corewatch:gpu:slowdown_ratio{%s}" $gpu | query }}
        {{- $gpu_held := printf "sort_desc(topk(5, corewatch_workload_gpu_held{%s}))" $gpu | query }}
        {{- if $gpu_info }}It is GPU {{ range $i, $s := $gpu_info }}{{ if $i }}, {{ end }}{{ $s.Labels.index }}{{ end }} ({{ range $i, $s := $gpu_info }}{{ if $i }}, {{ end }}{{ $s.Labels.name }}{{ end }}). {{ end }}
        {{- if $gpu_slowed_ratio }}Its clocks were held down {{ $gpu_slowed_ratio | first | value | printf "%.2f" | humanizePercentage }} of the time. {{ end }}
        {{- if (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'thermal'} > 0.5" $gpu | query) }}It is slowed by heat. {{ end }}
        {{- if and (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'thermal'} > 0.5" $gpu | query) $gpu_temperature_celsius }}It is at {{ $gpu_temperature_celsius | first | value | printf "%.0f" }} C. {{ end }}
        {{- if (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'power_brake'} > 0.5" $gpu | query) }}It is slowed by the power brake. {{ end }}
        {{- if and $gpu_clock_ratio $gpu_slowdown_ratio }}It runs at {{ $gpu_clock_ratio | first | value | printf "%.2f" | humanizePercentage }} of its top clock, which costs {{ $gpu_slowdown_ratio | first | value | printf "%.1f" }} GPUs. {{ end }}
        {{- if $gpu_held }}It is held by {{ range $i, $s := $gpu_held }}{{ if $i }}, {{ end }}{{ $s.Labels.workload }}{{ end }}. {{ end }}
      now: '{{- "Move work that is in a hurry to another GPU. " }}'
      next_time: |-
        {{- $gpu := printf "cluster=%q,job=%q,instance=%q,gpu=%q" $labels.cluster $labels.job $labels.instance $labels.gpu }}
        {{- if (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'thermal'} > 0.5" $gpu | query) }}Have its fans, airflow and inlet temperature checked. {{ end }}
        {{- if (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'power_brake'} > 0.5" $gpu | query) }}Have the node's power supplies and cables checked. {{ end }}
        {{- if and (not (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'thermal'} > 0.5" $gpu | query)) (not (printf "corewatch:gpu_reason:throttled_ratio{%s,reason=~'power_brake'} > 0.5" $gpu | query)) }}Have its cooling and power checked. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchGpuThrottled
  - alert: CorewatchGpuLost
    expr: corewatch:check:gpu_lost
    for: 10m
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.gpu }} on {{ $labels.instance }} no longer answers'
      description: |-
        {{- $gpu := printf "cluster=%q,job=%q,instance=%q,gpu=%q" $labels.cluster $labels.job $labels.instance $labels.gpu }}
        {{- $gpu_info := printf "sort_desc(topk(5, corewatch_gpu_info{%s}))" $gpu | query }}
        {{- $gpu_held := printf "sort_desc(topk(5, corewatch_workload_gpu_held{%s}))" $gpu | query }}
        {{- "1 GPU is out of service. " }}
        {{- if $gpu_info }}It is GPU {{ range $i, $s := $gpu_info }}{{ if $i }}, {{ end }}{{ $s.Labels.index }}{{ end }} ({{ range $i, $s := $gpu_info }}{{ if $i }}, {{ end }}{{ $s.Labels.name }}{{ end }}). {{ end }}
        {{- if $gpu_held }}It is held by {{ range $i, $s := $gpu_held }}{{ if $i }}, {{ end }}{{ $s.Labels.workload }}{{ end }}. {{ end }}
      now: '{{- "Drain the node, and look for Xid errors in dmesg. " }}'
      next_time: '{{- "Reset the GPU or reboot. If it is lost again, have the hardware checked. " }}'
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchGpuLost
  - alert: CorewatchExporterDown
    expr: corewatch:check:exporter_down
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.instance }} does not answer corewatch''s scrapes'
      description: '{{- "Prometheus cannot scrape corewatch here, so nothing on the node is judged. " }}'
      now: '{{- "Read the error on Prometheus''s targets page, then the exporter''s log. " }}'
      next_time: '{{- "Run it under a supervisor that restarts it. " }}'
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchExporterDown
  - alert: CorewatchCollectorFailing
    expr: corewatch:check:collector_failing
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.collector }} on {{ $labels.instance }} is a collector that keeps failing'
      description: |-
        {{- $collector := printf "cluster=%q,job=%q,instance=%q,collector=%q" $labels.cluster $labels.job $labels.instance $labels.collector }}
        {{- $collector_success_ratio := printf "corewatch:collector:success_ratio{%s}" $collector | query }}
        {{- if $collector_success_ratio }}It succeeded in {{ $collector_success_ratio | first | value | printf "%.2f" | humanizePercentage }} of sweeps. Its alerts cannot fire. {{ end }}
      now: '{{- "Read the cause in the exporter''s log. " }}'
      next_time: '{{- "If this host cannot support it, pass --no-collector.NAME. " }}'
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchCollectorFailing
  - alert: CorewatchLimitedVisibility
    expr: corewatch:check:limited_visibility
    for: 10m
    labels:
      severity: info
    annotations:
      summary: '{{ $labels.aspect }} on {{ $labels.instance }} cannot be seen by corewatch'
      description: |-
        {{- $aspect := printf "cluster=%q,job=%q,instance=%q,aspect=%q" $labels.cluster $labels.job $labels.instance $labels.aspect }}
        {{- if (printf "corewatch:aspect:hidden{%s,aspect=~'processes'}" $aspect | query) }}Some processes are hidden, by hidepid or a private PID namespace. {{ end }}
        {{- if (printf "corewatch:aspect:hidden{%s,aspect=~'scheduler'}" $aspect | query) }}The kernel gives no schedstat, so queueing and busy threads are unknown. {{ end }}
        {{- if (printf "corewatch:aspect:hidden{%s,aspect=~'details'}" $aspect | query) }}Other users' environments and maps are closed: no ranks and no runtimes. {{ end }}
        {{- if (printf "corewatch:aspect:hidden{%s,aspect=~'spin'}" $aspect | query) }}Sampling is not permitted, so spinning looks like work. {{ end }}
        {{- if (printf "corewatch:aspect:hidden{%s,aspect=~'gpu'}" $aspect | query) }}GPUs or their processes are hidden. A node with no GPU does not raise this. {{ end }}
      now: '{{- "The exporter''s landing page says what would show it. " }}'
      next_time: '{{- "Run it in the host''s PID namespace, with CAP_SYS_PTRACE, CAP_DAC_READ_SEARCH and CAP_PERFMON. " }}'
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchLimitedVisibility
- name: corewatch-across-nodes
  rules:
  - record: corewatch:workload:nodes
    expr: |-
      (corewatch:workload:used_cpus{workload=~"(slurm|group)/.*"} and ignoring (user) corewatch:workload:owner) * 0
      + on (cluster, job, workload) group_left () (count by (cluster, job, workload) (corewatch:workload:used_cpus{workload=~"(slurm|group)/.*"} and ignoring (user) corewatch:workload:owner) > 1)
  - record: corewatch:workload:asleep_cpus
    expr: |-
      (
        corewatch:workload:usable_cpus * ignoring (workload) group_left () (1 - corewatch:node:steal_ratio)
        - corewatch:workload:demand_cpus > corewatch:workload:spare_cpus
        or corewatch:workload:spare_cpus
      )
      and corewatch:workload:nodes
  - record: corewatch:workload:slack_cpus
    expr: corewatch:workload:asleep_cpus + corewatch:workload:known_spinning_cpus
  - record: corewatch:workload:others_slack_cpus
    expr: -corewatch:workload:slack_cpus + on (cluster, job, workload) group_left () sum by (cluster, job, workload) (corewatch:workload:slack_cpus)
  - record: corewatch:workload:unreached_cpus
    expr: |-
      (corewatch:workload:unreached_nodes > 0) * (corewatch:workload:allocated_cpus or corewatch:workload:usable_cpus)
      unless corewatch:workload:nodes
  - record: corewatch:workload:held_up_cpus
    expr: corewatch:workload:others_slack_cpus or corewatch:workload:unreached_cpus
  - record: corewatch:workload:useful_cpus
    expr: corewatch:workload:used_cpus - corewatch:workload:known_spinning_cpus and corewatch:workload:nodes
  - record: corewatch:workload:node_spare_ratio
    expr: corewatch:workload:asleep_cpus / (corewatch:workload:slack_cpus + corewatch:workload:useful_cpus > 0)
  - record: corewatch:workload:others_spare_ratio
    expr: |-
      (-corewatch:workload:node_spare_ratio + on (cluster, job, workload) group_left () sum by (cluster, job, workload) (corewatch:workload:node_spare_ratio))
      / (corewatch:workload:nodes - 1)
  - record: corewatch:workload:slack_ratio
    expr: corewatch:workload:slack_cpus / (corewatch:workload:slack_cpus + corewatch:workload:useful_cpus > 0)
  - record: corewatch:workload:node_spin_ratio
    expr: corewatch:workload:known_spinning_cpus / (corewatch:workload:slack_cpus + corewatch:workload:useful_cpus > 0)
  - record: corewatch:workload:others_spin_ratio
    expr: |-
      (-corewatch:workload:node_spin_ratio + on (cluster, job, workload) group_left () sum by (cluster, job, workload) (corewatch:workload:node_spin_ratio))
      / (corewatch:workload:nodes - 1)
  - record: corewatch:workload:others_slack_ratio
    expr: |-
      (-corewatch:workload:slack_ratio + on (cluster, job, workload) group_left () sum by (cluster, job, workload) (corewatch:workload:slack_ratio))
      / (corewatch:workload:nodes - 1)
  - record: corewatch:workload:slack_gap_ratio
    expr: corewatch:workload:others_slack_ratio - corewatch:workload:slack_ratio
  - record: corewatch:workload:has_laggard
    expr: (group without (peer) (corewatch:peer:process_lagging_ratio) and corewatch:workload:nodes) or corewatch:workload:nodes * 0
  - record: corewatch:workload:others_lagging_ratio
    expr: |-
      (-corewatch:workload:has_laggard + on (cluster, job, workload) group_left () sum by (cluster, job, workload) (corewatch:workload:has_laggard))
      / (corewatch:workload:nodes - 1)
  - record: corewatch:workload:work_share_ratio
    expr: (corewatch:workload:useful_cpus > 0) / on (cluster, job, workload) group_left () sum by (cluster, job, workload) (corewatch:workload:useful_cpus)
  - record: corewatch:workload:largest_usable_cpus
    expr: |-
      corewatch:workload:nodes * 0
      + on (cluster, job, workload) group_left () max by (cluster, job, workload) (corewatch:workload:usable_cpus and corewatch:workload:nodes)
  - record: corewatch:workload:size_ratio
    expr: corewatch:workload:usable_cpus / (corewatch:workload:largest_usable_cpus > 0)
  - record: corewatch:check:node_straggler
    expr: |-
      corewatch:workload:held_up_cpus
      and corewatch:workload:demand_cpus > 0.2
      and (
        # it is full, and the others sleep
        corewatch:workload:node_spare_ratio < 0.15
        and corewatch:workload:others_spare_ratio > 0.45
        or
        # it hardly waits, and the others spin
        corewatch:workload:slack_ratio < 0.15
        and corewatch:workload:others_spin_ratio > 0.3
        or
        # the others spin, and wait far more than it does
        corewatch:workload:slack_gap_ratio > 0.25
        and corewatch:workload:others_spin_ratio > 0.3
        or
        # neighbours take much of it, and the others have time to spare
        corewatch:workload:node_spare_ratio < 0.15
        and corewatch:workload:taken_ratio > 0.45
        and corewatch:workload:others_spare_ratio > 0.22
        or
        # one of its ranks lags, and the others spin
        corewatch:workload:held_up_cpus
        and ignoring (peer) corewatch:peer:process_lagging_ratio > 0.6
        and corewatch:workload:others_spin_ratio > 0.3
        and corewatch:workload:others_lagging_ratio < 0.5
        or
        # it alone works
        corewatch:workload:work_share_ratio > 0.95
        and corewatch:workload:useful_cpus > 0.5
        or
        # it started nothing on the others
        corewatch:workload:unreached_cpus
        and corewatch:workload:used_cpus > 0.5
      )
  - alert: CorewatchNodeStraggler
    expr: |-
      corewatch:check:node_straggler
      * ignoring (user) group_left (user) corewatch:workload:judged
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.workload }}{{ with $labels.user }} ({{ . }}){{ end }} on {{ $labels.instance }} holds up the workload''s other nodes'
      description: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $used_cpus := printf "corewatch:workload:used_cpus{%s}" $workload | query }}
        {{- $usable_cpus := printf "corewatch:workload:usable_cpus{%s}" $workload | query }}
        {{- $nodes := printf "corewatch:workload:nodes{%s}" $workload | query }}
        {{- $others_slack_ratio := printf "corewatch:workload:others_slack_ratio{%s}" $workload | query }}
        {{- $others_slack_cpus := printf "corewatch:workload:others_slack_cpus{%s}" $workload | query }}
        {{- $node := printf "cluster=%q,job=%q,instance=%q" $labels.cluster $labels.job $labels.instance }}
        {{- $unreached_nodes := printf "corewatch:workload:unreached_nodes{%s}" $workload | query }}
        {{- $unreached_cpus := printf "corewatch:workload:unreached_cpus{%s}" $workload | query }}
        {{- $largest_usable_cpus := printf "corewatch:workload:largest_usable_cpus{%s}" $workload | query }}
        {{- $taken_ratio := printf "corewatch:workload:taken_ratio{%s}" $workload | query }}
        {{- $neighbor_cpus := printf "sort_desc(topk(5, corewatch_workload_neighbor_cpus{%s}))" $workload | query }}
        {{- $node_steal_ratio := printf "corewatch:node:steal_ratio{%s}" $node | query }}
        {{- $peer_process_lagging_ratio := printf "sort_desc(topk(5, corewatch:peer:process_lagging_ratio{%s}))" $workload | query }}
        {{- if and $used_cpus $usable_cpus }}It uses {{ $used_cpus | first | value | printf "%.1f" }} of {{ $usable_cpus | first | value | printf "%.1f" }} cores here. {{ end }}
        {{- if and $nodes $others_slack_ratio $others_slack_cpus }}It spans {{ $nodes | first | value | printf "%.0f" }} nodes, and the others wait {{ $others_slack_ratio | first | value | printf "%.2f" | humanizePercentage }} of the time, which costs {{ $others_slack_cpus | first | value | printf "%.1f" }} cores. {{ end }}
        {{- if and (printf "corewatch:workload:work_share_ratio{%s} > 0.95" $workload | query) (not (printf "corewatch:workload:throttled_ratio{%s} > 0.25" $workload | query)) (not (printf "corewatch:workload:taken_ratio{%s} > 0.2" $workload | query)) (not (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query)) }}This is the only node that works. {{ end }}
        {{- if and $unreached_nodes $unreached_cpus }}This is the only node that works: no srun, mpirun or ssh runs, which leaves {{ $unreached_nodes | first | value | printf "%.0f" }} other node(s) idle, about {{ $unreached_cpus | first | value | printf "%.0f" }} cores. {{ end }}
        {{- if and (printf "corewatch:workload:size_ratio{%s} < 0.9" $workload | query) $usable_cpus $largest_usable_cpus }}The nodes are unequal: {{ $usable_cpus | first | value | printf "%.1f" }} and {{ $largest_usable_cpus | first | value | printf "%.1f" }} cores. {{ end }}
        {{- if (printf "corewatch:workload:throttled_ratio{%s} > 0.25" $workload | query) }}A CPU quota holds it back here. {{ end }}
        {{- if and (printf "corewatch:workload:taken_ratio{%s} > 0.2" $workload | query) (not (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query)) $taken_ratio }}Neighbours take {{ $taken_ratio | first | value | printf "%.2f" | humanizePercentage }} of its cores here. {{ end }}
        {{- if and (printf "corewatch:workload:taken_ratio{%s} > 0.2" $workload | query) (not (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query)) $neighbor_cpus }}The largest: {{ range $i, $s := $neighbor_cpus }}{{ if $i }}, {{ end }}{{ $s.Labels.neighbor }}{{ end }}. {{ end }}
        {{- if and (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query) $node_steal_ratio }}The hypervisor takes {{ $node_steal_ratio | first | value | printf "%.2f" | humanizePercentage }} of this node. {{ end }}
        {{- if $peer_process_lagging_ratio }}The slow one here is {{ range $i, $s := $peer_process_lagging_ratio }}{{ if $i }}, {{ end }}{{ $s.Labels.peer }}{{ end }}. {{ end }}
        {{- if and (not (printf "corewatch:workload:work_share_ratio{%s} > 0.95" $workload | query)) (not (printf "corewatch:workload:unreached_cpus{%s}" $workload | query)) (not (printf "corewatch:workload:size_ratio{%s} < 0.9" $workload | query)) (not (printf "corewatch:workload:throttled_ratio{%s} > 0.25" $workload | query)) (not (printf "corewatch:workload:taken_ratio{%s} > 0.2" $workload | query)) (not (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query)) }}Nothing outside slows this node, so it has more of the work, or slower cores. {{ end }}
      now: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $node := printf "cluster=%q,job=%q,instance=%q" $labels.cluster $labels.job $labels.instance }}
        {{- if (printf "corewatch:workload:throttled_ratio{%s} > 0.25" $workload | query) }}Raise its CPU quota on this node. {{ end }}
        {{- if and (printf "corewatch:workload:taken_ratio{%s} > 0.2" $workload | query) (not (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query)) }}Stop the neighbours, or move them to other cores. {{ end }}
        {{- if (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query) }}Ask for this virtual machine to be moved to a quieter host. {{ end }}
        {{- if and (not (printf "corewatch:workload:throttled_ratio{%s} > 0.25" $workload | query)) (not (printf "corewatch:workload:taken_ratio{%s} > 0.2" $workload | query)) (not (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query)) }}Only a restart deals the work out anew. {{ end }}
        {{- "More cores on the other nodes will not help. " }}
      next_time: |-
        {{- $workload := printf "cluster=%q,job=%q,instance=%q,workload=%q" $labels.cluster $labels.job $labels.instance $labels.workload }}
        {{- $node := printf "cluster=%q,job=%q,instance=%q" $labels.cluster $labels.job $labels.instance }}
        {{- if and (printf "corewatch:workload:work_share_ratio{%s} > 0.95" $workload | query) (not (printf "corewatch:workload:throttled_ratio{%s} > 0.25" $workload | query)) (not (printf "corewatch:workload:taken_ratio{%s} > 0.2" $workload | query)) (not (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query)) }}Launch it with srun or mpirun, or ask for one node. {{ end }}
        {{- if (printf "corewatch:workload:unreached_cpus{%s}" $workload | query) }}Launch it with srun or mpirun, or ask for one node. {{ end }}
        {{- if and (printf "corewatch:workload:taken_ratio{%s} > 0.2" $workload | query) (not (printf "corewatch:node:steal_ratio{%s} > 0.1" $node | query)) }}Give it cores of its own on every node. {{ end }}
        {{- if and (not (printf "corewatch:workload:taken_ratio{%s} > 0.2" $workload | query)) (not (printf "corewatch:workload:unreached_cpus{%s}" $workload | query)) }}Use equal nodes, and spread the work evenly over them. {{ end }}
        {{- if (printf "corewatch:workload:info{%s,runtime=~'jvm|'}" $workload | query) }}For H2O, give each node the same -nthreads and -Xmx. {{ end }}
      runbook_url: http://{{ $labels.instance }}/runbooks/CorewatchNodeStraggler
