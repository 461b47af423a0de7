# Written by `make generate`.
groups:
- name: corewatch
  rules:
  - record: corewatch:account:losing
    expr: |-
      group by (cluster,job,instance,workload) (
        (sum by (cluster,job,instance,workload) (
          rate(corewatch_workload_core_seconds_total{cause!~"useful|reserved"}[<window>])
        ) > <threshold lost_cpus> / 4) / <threshold lost_ratio> # lost_cpus, lost_ratio
        > sum by (cluster,job,instance,workload) (rate(corewatch_workload_core_seconds_total{cause="useful"}[<window>]))
        or sum by (cluster,job,instance,workload) (
          (rate(corewatch_workload_cpu_seconds_total{mode="system"}[<window>]) > <threshold lost_cpus> / 4)
            / <threshold system_ratio> # system_ratio
          or (rate(corewatch_workload_queue_seconds_total[<window>]) > <threshold lost_cpus> / 4) * 10
        ) > sum by (cluster,job,instance,workload) (rate(corewatch_workload_cpu_seconds_total{mode="user"}[<window>]))
        or last_over_time(corewatch_workload_needed_request_cpus[<window>])
        or corewatch_workload_remote_memory_ratio
        or last_over_time(corewatch_workload_info{manager=~"slurm|pbs|lsf|sge|group"}[<window>])
          unless on (cluster,job,workload)
          sum by (cluster,job,workload) (last_over_time(corewatch_workload_nodes[<window>])) == 1
        or last_over_time(corewatch_workload_gpu_idle_seconds_total[<window>])
      )
      unless on (cluster,job,instance,workload) rate(corewatch_workload_suspended_seconds_total[<window>]) > 0
  - record: corewatch:account:suspect
    expr: |-
      group by (cluster,job,instance,workload) (
        last_over_time(corewatch_workload_memory_peak_bytes{workload=~"(slurm|pbs|lsf|sge)/.*"}[<window>])
        < <threshold memory_used_ratio> # memory_used_ratio
        * (last_over_time(corewatch_workload_memory_limit_bytes[<window>]) > <threshold memory_unused_bytes>) # memory_unused_bytes
        unless rate(corewatch_workload_suspended_seconds_total[<window>]) > 0
      ) or corewatch:account:losing
  - record: corewatch:window:observed_ratio
    expr: |-
      rate(corewatch_observed_seconds_total[<window>]) > 0
      or group without (version) (last_over_time(corewatch_build_info[<window>]))
  - record: corewatch:window:workload_info
    expr: |-
      (
        group without () (topk without (manager,user,command,runtime) (1, timestamp(corewatch_workload_info)))
        or ignoring (manager,user,command,runtime) (
          corewatch:window:workload_info and ignoring (workload,manager,user,command,runtime)
          (up == 0 and ignoring (version) last_over_time(corewatch_build_info[<window>]))
        )
      )
      and on (cluster,job,instance,workload) corewatch:account:suspect
  - record: corewatch:window:judged
    expr: |-
      (
        group without (manager,command,runtime) (corewatch:window:workload_info)
        * ignoring (user,array_job) group_left (array_job) topk without (array_job) (1,
          group without (array_task) (last_over_time(corewatch_workload_array_info[<window>])))
        or ignoring (array_job)
        group without (manager,command,runtime) (corewatch:window:workload_info{workload!="other"})
      )
      and ignoring (user,array_job,mode)
      last_over_time(corewatch_workload_cpu_seconds_total{mode="user"}[<window>] offset <window>)
  - record: corewatch:window:cause_cpus
    expr: |-
      (rate(corewatch_workload_core_seconds_total[<window>]) and on (instance,workload) corewatch:account:losing)
      / ignoring (cause,workload) group_left corewatch:window:observed_ratio > 0
  - record: corewatch:window:mode_cpus
    expr: |-
      (rate(corewatch_workload_cpu_seconds_total[<window>]) and on (instance,workload) corewatch:account:losing)
      / ignoring (mode,workload) group_left corewatch:window:observed_ratio
  - record: corewatch:window:used_cpus
    expr: sum without (mode) (corewatch:window:mode_cpus)
  - record: corewatch:window:demand_cpus
    expr: |-
      (rate(corewatch_workload_queue_seconds_total[<window>]) and on (instance,workload) corewatch:account:losing)
      / ignoring (workload) group_left corewatch:window:observed_ratio
      + corewatch:window:used_cpus
      or corewatch:window:used_cpus
  - record: corewatch:window:spinning_cpus
    expr: |-
      (rate(corewatch_workload_spin_seconds_total[<window>]) and on (instance,workload) corewatch:account:losing)
      / ignoring (workload) group_left corewatch:window:observed_ratio
      or corewatch:window:used_cpus * 0
  - record: corewatch:window:spare_cpus
    expr: |-
      (rate(corewatch_workload_spare_seconds_total[<window>]) and on (instance,workload) corewatch:account:losing)
      / ignoring (workload) group_left corewatch:window:observed_ratio
  - record: corewatch:window:usable_cpus
    expr: avg_over_time(corewatch_workload_usable_cpus[<window>]) and on (instance,workload) corewatch:account:losing
  - record: corewatch:window:allocated_cpus
    expr: last_over_time(corewatch_workload_allocated_cpus[<window>]) and on (instance,workload) corewatch:account:losing
  - record: corewatch:window:throttled_ratio
    expr: |-
      rate(corewatch_workload_throttled_periods_total[<window>])
      / (rate(corewatch_workload_quota_periods_total[<window>]) > 0)
      and on (instance,workload) corewatch:account:losing
  - record: corewatch:window:scrapes
    expr: count_over_time(corewatch_workload_threads[<window>]) and on (instance,workload) corewatch:account:losing
  - record: corewatch:window:nodes
    expr: last_over_time(corewatch_workload_nodes[<window>]) and on (instance,workload) corewatch:account:suspect
  - record: corewatch:window:unreached_nodes
    expr: min_over_time(corewatch_workload_unreached_nodes[<window>])
  - record: corewatch:window:peak_bytes
    expr: last_over_time(corewatch_workload_memory_peak_bytes[<window>]) and on (instance,workload) corewatch:account:suspect
  - record: corewatch:window:limit_bytes
    expr: last_over_time(corewatch_workload_memory_limit_bytes[<window>]) and on (instance,workload) corewatch:account:suspect
  - record: corewatch:window:rank_lagging_ratio
    expr: |-
      sum without (level,cause) (
        count_over_time(corewatch_workload_laggard_info{level="process"}[<window>])
      ) / ignoring (peer) group_left corewatch:window:scrapes > 0.5
  - record: corewatch:window:node_busy_cpus
    expr: |-
      sum without (mode) (rate(corewatch_node_cpu_seconds_total{mode!~"idle|iowait"}[<window>]))
      / (sum without (mode) (rate(corewatch_node_cpu_seconds_total[<window>])) > 0)
      * last_over_time(corewatch_node_cpus[<window>])
  - record: corewatch:window:steal_ratio
    expr: |-
      sum without (mode) (rate(corewatch_node_cpu_seconds_total{mode="steal"}[<window>]))
      / (sum without (mode) (
        rate(corewatch_node_cpu_seconds_total{mode!~"idle|iowait"}[<window>])
      ) > 0)
  - record: corewatch:window:node_wanted_cpus
    expr: |-
      sum without (workload) (
        corewatch:window:usable_cpus
        - clamp_min(corewatch:window:usable_cpus - corewatch:window:demand_cpus, 0)
        or sum_over_time(corewatch_newcomer_demand_cpus[<window>])
        / count_over_time(corewatch_node_cpus[<window>])
      )
  - record: corewatch:window:node_excess_cpus
    expr: |-
      clamp_min(sum without (workload) (corewatch:window:demand_cpus) - last_over_time(corewatch_node_cpus[<window>]), 0)
      and corewatch:window:node_wanted_cpus / last_over_time(corewatch_node_cpus[<window>]) > <threshold host_crowding> # host_crowding
      and corewatch:window:node_busy_cpus / last_over_time(corewatch_node_cpus[<window>]) > <threshold host_busy_ratio> # host_busy_ratio
      and (
        sum without (workload) (corewatch:window:demand_cpus) / last_over_time(corewatch_node_cpus[<window>]) > <threshold host_overload> # host_overload
        or sum without (workload) (corewatch:window:spinning_cpus) / last_over_time(corewatch_node_cpus[<window>]) > <threshold spin_ratio> # spin_ratio
      )
  - record: corewatch:account:subject_info
    expr: |-
      group without (array_task) (label_join(label_replace(label_replace(label_replace(label_join(label_replace(label_replace(label_replace(label_replace(
      group without (array_job) (corewatch:window:judged or on (cluster,job,instance,workload) max without (manager) (last_over_time(corewatch_workload_recent_oom_kills[<window>])))
      * ignoring (user,array_job,array_task) group_left (array_job,array_task) topk without (array_job,array_task) (1, last_over_time(corewatch_workload_array_info[30m]))
      or ignoring (array_job,array_task) group without (array_job) (corewatch:window:judged or on (cluster,job,instance,workload) max without (manager) (last_over_time(corewatch_workload_recent_oom_kills[<window>])))
      ,"workload_namespace","$1","workload", `pod/(.+)/.+/.+`)
      ,"workload_controller","$1$2$3","workload", `pod/[^/]+/(?:([^/]+?)-(?:(?:(?:2[89]|3\d)\d{6}-)?(?:\d{1,5}-|[4-9bcdf]{7,10}-)?[^-/aeiouy013]{5}|\d{1,4})|([^/]{47,56})-(?:[4-9bcdf]+|\d+)[^-/aeiouy013]{5}|([^/]{58})[^-/aeiouy013]{5})/.+`)
      ,"part_of","Deployment ","workload", `pod/[^/]+/(?:[^/]+-[4-9bcdf]{7,10}-[^-/aeiouy013]{5}|[^/]{47,51}-[4-9bcdf]{6,10}[^-/aeiouy013]{5})/[^/]+`)
      ,"part_of","CronJob ","workload", `pod/[^/]+/(?:[^/]+-(?:2[89]|3\d)\d{6}(-\d+)?-[^-/aeiouy013]{5}|[^/]{49,52}-(?:2[89]|3\d)\d{3,6}[^-/aeiouy013]{5})/[^/]+`)
      ,"part_of","/","part_of","workload_controller","workload_namespace","array_job","array_task","workload")
      ,"part_of","of $1$2 in namespace $3","part_of", `([^/]*)/([^/]+)/([^/]+)/.*`)
      ,"part_of","task ${1}_$2","part_of", `///([^/]+)/([^/]+)/slurm/.*`)
      ,"part_of","","part_of", `(?s).*/.*`)
      ,"key"," ","cluster","job","instance","workload"))
  - record: corewatch:window:owner_info
    expr: |-
      corewatch:account:subject_info * on (cluster,job,instance,workload) group_left (job_name)
      topk by (cluster,job,instance,workload) (1, last_over_time(corewatch_workload_name_info[<window>])
      or on (cluster,job,instance,workload) corewatch:window:judged)
      and on (cluster,job,instance,workload) corewatch:window:judged
      unless on (cluster,job,instance,workload) last_over_time(corewatch_workload_batch_info{partition=~<exempt partitions>}[30m]) # if partitions is given
      unless on (cluster,job,instance,workload) last_over_time(corewatch_workload_batch_info{account=~<exempt accounts>}[30m]) # if accounts is given
      unless on (cluster,job,instance,workload) last_over_time(corewatch_workload_info{user=~<exempt users>}[30m]) # if users is given
  - record: corewatch:window:serial_weight
    expr: sum without (cause,name) (sum_over_time(corewatch_workload_detail_cpus{cause="serial"}[<window>]))
  - record: corewatch:account:lost_cpus
    expr: |-
      corewatch:window:cause_cpus{cause=~"stuck|memory|quota|affinity|oversubscription|neighbor|steal|thread_imbalance|rank_imbalance|gc|sync|wasted_work|overhead|slow_code"}
      or corewatch:window:cause_cpus{cause="io"} and ignoring (cause) corewatch:window:allocated_cpus
      or corewatch:window:cause_cpus{cause="serial"} and ignoring (cause) (
        sum without (kind) (corewatch:window:serial_weight{kind=~"parent|shards|pool|team"})
          >= max without (kind) (corewatch:window:serial_weight)
        or sum without (kind) (corewatch:window:serial_weight{kind=~"stage|thread|one_thread|phase"})
          >= max without (kind) (corewatch:window:serial_weight)
        and corewatch:window:allocated_cpus
      )
      or corewatch:window:cause_cpus{cause="idle"} > <threshold allocation_idle_cpus> # allocation_idle_cpus
        > ignoring (cause) group_left <threshold lost_ratio> * corewatch:window:allocated_cpus # lost_ratio
        and ignoring (cause,manager,user,command,runtime) corewatch:window:workload_info{manager=~"slurm|pbs|lsf|sge"}
  - record: corewatch:account:at_stake_cpus
    expr: sum without (cause) (corewatch:window:cause_cpus{cause!~"reserved|idle"} or corewatch:account:lost_cpus)
  - record: corewatch:account:verdict_cpus
    expr: |-
      corewatch:account:lost_cpus
      and topk without (cause) (1,
        corewatch:account:lost_cpus * 1.25 and corewatch:account:verdict_cpus
        or corewatch:account:lost_cpus
      )
      and ignoring (cause) sum without (cause) (corewatch:account:lost_cpus)
        > <threshold lost_cpus> # lost_cpus
        > <threshold lost_ratio> * corewatch:account:at_stake_cpus # lost_ratio
  - record: corewatch:account:warning_cpus
    expr: |-
      corewatch:account:verdict_cpus * ignoring (cause,user,array_job,part_of,workload_namespace,workload_controller,key,job_name) group_left (user,array_job,part_of,workload_namespace,workload_controller,key,job_name) topk by (cluster,job,instance,workload) (1, corewatch:window:owner_info)
      unless on (cluster,job,instance,workload) (
        corewatch:account:verdict_cpus{cause=~"thread_imbalance|rank_imbalance|serial|sync|idle|unknown"}
        and on (cluster,job,workload) last_over_time(corewatch:job:node_imbalance_cpus[<window>])
        unless on (cluster,job,instance,workload) last_over_time(corewatch:job:node_imbalance_cpus[<window>])
      )
  - record: corewatch:account:polling_cpus
    expr: |-
      corewatch:window:used_cpus
      and corewatch:window:nodes <= on (cluster,job,workload) group_left count by (cluster,job,workload) (
        sum without (cause,kind,name) (
          count_over_time(corewatch_workload_detail_cpus{kind="messages_here"}[<window>])
        ) >= corewatch:window:scrapes
      )
  - record: corewatch:finding:words
    expr: |-
      label_join(0 * topk by (cluster,job,instance,workload,alert) (1,
        timestamp(corewatch_workload_finding_info)
        or 0 * last_over_time(corewatch_workload_finding_info[<window>])
      ) + on (cluster,job,instance,workload) group_left round(sum by (cluster,job,instance,workload) (
        corewatch:window:cause_cpus or 0 * corewatch:account:subject_info
      ), 0.1),"key"," ","cluster","job","instance","workload")
  - record: corewatch:gpu:lost
    expr: 1 - last_over_time(corewatch_gpu_up[<window>]) > 0
  - record: corewatch:gpu:draw_ratio
    expr: avg_over_time(corewatch_gpu_power_watts[<window>]) / (max_over_time(corewatch_gpu_power_limit_watts[<window>]) > 0)
  - record: corewatch:gpu:speed_ratio
    expr: |-
      avg_over_time(corewatch_gpu_clock_hertz{clock="sm"}[<window>])
      / ignoring (clock) (max_over_time(corewatch_gpu_clock_max_hertz{clock="sm"}[<window>]) > 0)
  - record: corewatch:gpu:hindered_ratio
    expr: |-
      rate(corewatch_gpu_throttled_seconds_total{reason=~"thermal|power_brake|hardware_slowdown"}[<window>])
      / ignoring (gpu,reason) group_left corewatch:window:observed_ratio > <threshold gpu_throttled_ratio> # gpu_throttled_ratio
  - record: corewatch:gpu:held_idle_ratio
    expr: rate(corewatch_workload_gpu_idle_seconds_total[<window>]) / ignoring (gpu,workload) group_left corewatch:window:observed_ratio
  - record: corewatch:gpu:held_draw_ratio
    expr: corewatch:gpu:held_idle_ratio * 0 + ignoring (workload) group_left corewatch:gpu:draw_ratio
  - record: corewatch:gpu:held_speed_ratio
    expr: corewatch:gpu:held_idle_ratio * 0 + ignoring (workload) group_left corewatch:gpu:speed_ratio
  - record: corewatch:gpu:peers_busy_ratio
    expr: |-
      1 - (sum without (gpu) (corewatch:gpu:held_idle_ratio) - ignoring (gpu) group_right corewatch:gpu:held_idle_ratio)
      / ignoring (gpu) group_left () (count without (gpu) (corewatch:gpu:held_idle_ratio) - 1 > 0)
  - record: corewatch:gpu:peers_draw_ratio
    expr: |-
      (sum without (gpu) (corewatch:gpu:held_draw_ratio) - ignoring (gpu) group_right corewatch:gpu:held_draw_ratio)
      / ignoring (gpu) group_left () (count without (gpu) (corewatch:gpu:held_draw_ratio) - 1 > 0)
  - record: corewatch:gpu:relative_speed_ratio
    expr: |-
      corewatch:gpu:held_speed_ratio / ((sum without (gpu) (corewatch:gpu:held_speed_ratio) - ignoring (gpu) group_right corewatch:gpu:held_speed_ratio)
      / ignoring (gpu) group_left () (count without (gpu) (corewatch:gpu:held_speed_ratio) - 1 > 0) > 0)
  - record: corewatch:gpu:cause_gpus
    expr: rate(corewatch_workload_gpu_seconds_total[<window>]) / ignoring (cause,workload) group_left corewatch:window:observed_ratio
  - record: corewatch:gpu:held_gpus
    expr: sum without (cause) (corewatch:gpu:cause_gpus)
  - record: corewatch:gpu:work_ratio
    expr: |-
      label_replace(label_join(rate(corewatch_workload_gpu_work_seconds_total[<window>]) / ignoring (gpu,workload) group_left corewatch:window:observed_ratio
      and corewatch:gpu:held_idle_ratio < 1 - <threshold gpu_working_ratio>, # gpu_working_ratio
      "span"," ","workload","cluster","job","instance"),"span","$1","span","((slurm|pbs|lsf|sge|group)/.*) .*")
  - record: corewatch:gpu:gap_ratio
    expr: |-
      max by (span) (corewatch:gpu:work_ratio) - on (span) group_right corewatch:gpu:work_ratio
      > on (span) group_left max by (span) (corewatch:gpu:work_ratio) * (1 - <threshold gpu_lag_ratio>) # gpu_lag_ratio
  - record: corewatch:gpu:awaited_gpus
    expr: sum without (reason) (rate(corewatch_workload_gpu_awaited_seconds_total[<window>]) / ignoring (gpu,reason,workload) group_left corewatch:window:observed_ratio)
  - record: corewatch:gpu:straggler_gpus
    expr: |-
      max without (span) ((corewatch:gpu:work_ratio unless corewatch:gpu:gap_ratio) ^ 0 * on (span) group_left () (
      sum by (span) (corewatch:gpu:gap_ratio)
      / (count by (span) (corewatch:gpu:work_ratio unless corewatch:gpu:gap_ratio) <= 1 + count by (span) (corewatch:gpu:gap_ratio) / 16)
      and avg by (span) (corewatch:gpu:gap_ratio) > <threshold gpu_lost_ratio> # gpu_lost_ratio
      > (1 - <threshold gpu_waiting_power_ratio>) * max by (span) (corewatch:gpu:work_ratio) # gpu_waiting_power_ratio
      )
      or corewatch:gpu:awaited_gpus > ignoring (gpu) group_left <threshold gpu_lost_ratio> * corewatch:gpu:held_gpus
      > ignoring (gpu) group_left <threshold lagging_ratio> * sum without (gpu) (corewatch:gpu:awaited_gpus)) # lagging_ratio
  - record: corewatch:gpu:pattern
    expr: |-
      (avg by (cluster,job,workload) (rate(corewatch_workload_gpu_pace_seconds_total[<window>])
      - max without (gpu) (rate(corewatch_workload_gpu_work_seconds_total[<window>]))) > 0.025)
      or group by (cluster,job,workload) (corewatch:gpu:gap_ratio)
  - record: corewatch:window:target_known
    expr: |-
      group without (version) (corewatch_build_info)
      or group without () (up{job=~".*corewatch.*"})
      or group without () (up == 0 and last_over_time(corewatch:window:target_known[1h]))
  - record: corewatch:total:held
    expr: |-
      sum by (cluster,job,manager,user,account,partition,unit,cause) (label_replace(label_join(sum by (cluster,job,manager,user,account,partition,unit,cause,waits) ((label_replace((sum without (part) (last_over_time(corewatch_workload_gpu_seconds_total[5m]) or label_replace(-last_over_time(corewatch_workload_gpu_seconds_total[5m] offset 1m),"part","before","","")) >= 0),"unit","gpu","","")
      or label_replace(clamp_min(corewatch_workload_core_seconds_total and on (instance,workload) (corewatch_workload_ended unless last_over_time(corewatch_workload_ended[5m] offset 1m)), 1e-9) * ignoring (cause) group_left () (((corewatch_workload_elapsed_seconds < on (cluster,job,instance) group_left () max by (cluster,job,instance) (corewatch_observed_seconds_total)) - (corewatch_workload_suspended_seconds_total or 0 * corewatch_workload_ended))
      * last_over_time(corewatch_workload_allocated_cpus[5m]) / sum without (cause) (clamp_min(corewatch_workload_core_seconds_total and on (instance,workload) (corewatch_workload_ended unless last_over_time(corewatch_workload_ended[5m] offset 1m)), 1e-9)) - 1),"part","unseen","","")
      or (sum without (part) (last_over_time(corewatch_workload_core_seconds_total[5m]) or label_replace(-last_over_time(corewatch_workload_core_seconds_total[5m] offset 1m),"part","before","","")) >= 0))
      * on (cluster,job,instance,workload) group_left (manager,user,account,partition,waits) (topk by (cluster,job,instance,workload) (1, last_over_time(corewatch_workload_info[5m]) * on (cluster,job,instance,workload) group_left (account,partition,waits) topk by (cluster,job,instance,workload) (1, (last_over_time(corewatch_workload_batch_info[5m]) * on (cluster,job,workload) group_left (waits) label_replace(label_replace(topk by (cluster,job,workload) (1, corewatch:job:slow_node_reason) ^ 0,"waits","node_imbalance","",""),"waits","$1","reason","(neighbor|steal)") unless on (cluster,job,instance,workload) corewatch:job:slow_node_reason or on (cluster,job,instance,workload) last_over_time(corewatch_workload_batch_info[5m])))
      or on (cluster,job,instance,workload) last_over_time(corewatch_workload_info[5m]))
      and on (cluster,job,instance) (last_over_time(corewatch_observed_seconds_total[5m] offset 1m) or last_over_time(corewatch_observed_seconds_total[5m]) < 120))),"waits","/","waits","unit","cause"),"cause","$1","waits","(.+)//(thread_imbalance|rank_imbalance|serial|sync|idle|unknown)")) / 60
  - record: corewatch:total:warned_core_seconds
    expr: |-
      sum by (cluster,job,workload,user,cause) (
        corewatch_workload_core_seconds_total * on (cluster,job,workload) group_left (user) topk by (cluster,job,workload) (1,
          ALERTS{alertstate="firing", severity="warning", user!="",
            alertname=~"Corewatch.+", alertname!="CorewatchNoisyNeighbor"}
          unless (ALERTS{alertname="CorewatchNodeStraggler"}
            and on (cluster,job,instance,workload) ALERTS{alertname=~"Corewatch(NoisyNeighbor|CpuSteal)"})
        )
        unless on (cluster,job,instance,workload,cause)
        label_replace(corewatch_workload_info{manager!~"slurm|pbs|lsf|sge"},"cause","idle","","")
      )
  - record: corewatch:total:evaluated_timestamp_seconds
    expr: group by (cluster,job) (corewatch_node_cpus) * time()
  - alert: CorewatchStuck
    expr: |-
      max by (cluster,job,instance,workload) (
      corewatch:account:verdict_cpus{cause="stuck"} or ignoring (cause) corewatch:account:polling_cpus
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has stopped making progress'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchStuck",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}All of its parts wait for each other, so none of them can go on (a deadlock).{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: It is unlikely ever to finish. If the program's author will want to see where it stopped, save the output of gdb -p PID -batch -ex 'thread apply all bt'. Then end the job.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchStuck",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}In the code, take locks in the same order everywhere, and do not fork worker processes while threads are running.{{end}}'
      runbook_url: CorewatchStuck
  - alert: CorewatchMemoryThrashing
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="memory"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has too little memory, and keeps reading its data again'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchMemoryThrashing",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Its data does not fit in memory, so it reads the same data from disk again and again.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: It will stay this slow, and more cores will not help. Unless it is nearly done, start it again with more memory.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchMemoryThrashing",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Ask for more memory, or work on less at a time.{{end}}'
      runbook_url: CorewatchMemoryThrashing
  - alert: CorewatchCpuThrottled
    expr: |-
      max by (cluster,job,instance,workload) (
      (
        corewatch:account:verdict_cpus{cause="quota"}
        or ignoring (cause) rate(corewatch_workload_withheld_seconds_total[<window>])
        / ignoring (workload) group_left corewatch:window:observed_ratio > <threshold lost_cpus> # lost_cpus
      ) and ignoring (cause) (
        corewatch:window:throttled_ratio > <threshold throttled_ratio> # throttled_ratio
        and 1 - corewatch:window:used_cpus / corewatch:window:demand_cpus > <threshold queue_ratio> # queue_ratio
        unless corewatch:window:spare_cpus / corewatch:window:usable_cpus > <threshold quota_spare_ratio> # quota_spare_ratio
      )
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} is held back by its CPU limit'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchCpuThrottled",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Its threads want more than its CPU limit (its quota), so the system keeps pausing them.{{end}}{{$own := printf `cluster=%q,job=%q,instance=%q,workload=%q` $labels.cluster $labels.job $labels.instance $labels.workload}}{{range printf `rate(corewatch_workload_withheld_seconds_total{%s}[<window>]) > 0.05` $own | query}} That denies it {{printf `%.1f` .Value}} cores that it could have used.{{end}}{{range printf `corewatch:account:verdict_cpus{cause="quota",%s}` $own | query}} Waiting for the paused threads also wastes {{printf `%.1f` $value}} cores.{{end}}{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: '{{range printf `corewatch:finding:words{alert="CorewatchCpuThrottled",key=%q}` $labels.key | query}}{{.Labels.now}}{{else}}Raise the CPU limit.{{end}}'
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchCpuThrottled",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Run no more threads, in all of its processes together, than it has cores. That is needed only if the limit must stay.{{end}}'
      runbook_url: CorewatchCpuThrottled
  - alert: CorewatchAffinityConflict
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="affinity"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has threads that crowd on a few cores while others are idle'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchAffinityConflict",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Its threads are pinned (tied to particular cores), so they have to share those cores while others stay idle.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: '{{range printf `corewatch:finding:words{alert="CorewatchAffinityConflict",key=%q}` $labels.key | query}}{{.Labels.now}}{{else}}The pinning was set when the program started, so restart it if it has far to go.{{end}}'
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchAffinityConflict",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Give each thread a core of its own. corewatch cannot see what pinned them, so look for a binding or affinity option in the command that starts the program.{{end}}'
      runbook_url: CorewatchAffinityConflict
  - alert: CorewatchThreadOversubscription
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="oversubscription"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} runs more threads than it has cores'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchThreadOversubscription",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}At times it runs more threads than it has cores, and they get in each other's way.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: '{{range printf `corewatch:finding:words{alert="CorewatchThreadOversubscription",key=%q}` $labels.key | query}}{{.Labels.now}}{{else}}Only a restart changes the number of threads.{{end}}'
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchThreadOversubscription",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Run no more threads, in all of its processes together, than it has cores. The usual numerical libraries read that number from MKL_NUM_THREADS, OMP_NUM_THREADS and OPENBLAS_NUM_THREADS.{{end}}'
      runbook_url: CorewatchThreadOversubscription
  - alert: CorewatchNoisyNeighbor
    expr: |-
      sum without (cause) (corewatch:account:warning_cpus{cause="neighbor"})
      unless on (cluster,job,instance) last_over_time(corewatch:window:node_excess_cpus[<window>])
      unless on (cluster,job,instance) sum without (workload) (
        corewatch:window:usable_cpus - clamp_min(corewatch:window:usable_cpus
        - irate(corewatch_workload_queue_seconds_total[<window>]), 0)
      ) / last_over_time(corewatch_node_cpus[<window>]) > <threshold host_queue_ratio> # host_queue_ratio
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has to share its cores with other programs'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchNoisyNeighbor",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Other programs run on its cores, and it has to wait for its turn.{{end}} That costs it {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: '{{range printf `corewatch:finding:words{alert="CorewatchNoisyNeighbor",key=%q}` $labels.key | query}}{{.Labels.now}}{{else}}Ask whoever runs this node to move the other programs to other cores.{{end}}'
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchNoisyNeighbor",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}If it uses OpenMP and must share cores, set OMP_WAIT_POLICY=passive. Give each program cores of its own.{{end}}'
      runbook_url: CorewatchNoisyNeighbor
  - alert: CorewatchCpuSteal
    expr: |-
      max by (cluster,job,instance,workload) (
      corewatch:account:verdict_cpus{cause="steal"} and on (cluster,job,instance,workload) corewatch:window:judged
      unless on (cluster,job,instance) corewatch:window:steal_ratio > 0.1 <= <threshold steal_ratio> # steal_ratio
      ) * on (cluster,job,instance,workload) group_right group without (user,array_job) (corewatch:account:subject_info)
    for: <for>
    labels: {severity: warning, scope: workload, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} loses CPU time to other virtual machines'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchCpuSteal",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}This node is a virtual machine, and the computer that hosts it (the hypervisor) gives its cores to other machines for part of the time.{{end}} That costs it {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: No change to the program helps. Ask whoever runs this virtual machine to move it to a quieter host, or to add CPU credit if the cloud rations its CPU time.
      next_time: Run parallel jobs on virtual machines that have dedicated cores.
      runbook_url: CorewatchCpuSteal
  - alert: CorewatchThreadStraggler
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="thread_imbalance"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has threads that wait while others still work'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchThreadStraggler",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}The work was divided unevenly among its threads, so some finish early and must wait.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: Nothing speeds it up while it runs, and more cores will not.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchThreadStraggler",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Change how the parallel loop hands out its items. In Julia, use @spawn, or from 1.11 on @threads :greedy. In OpenMP, use schedule(dynamic). The aim is that each thread takes the next item when it is free, in place of a fixed share. If a single item takes most of the time, split it.{{end}}'
      runbook_url: CorewatchThreadStraggler
  - alert: CorewatchRankStraggler
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="rank_imbalance"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has processes that wait for a slower one'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchRankStraggler",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Some of its processes have more work than the rest, so the rest must wait.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: Nothing speeds it up while it runs, and more cores will not.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchRankStraggler",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Give each process work that takes equally long, which may not be an equal number of items. Or hand out the work in small pieces, as each process becomes free.{{end}}'
      runbook_url: CorewatchRankStraggler
  - alert: CorewatchGarbageCollection
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="gc"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} spends much of its time on freeing memory'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchGarbageCollection",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}The program keeps searching its memory for data that it no longer needs, which is called garbage collection. Either it is allowed too little room for its data, or it creates a great deal of temporary data.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: More cores will not help. If it has far to go, restart it with the change below.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchGarbageCollection",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Let the program keep more data in memory (a larger heap; in Java, with -Xmx), or create fewer temporary objects.{{end}}'
      runbook_url: CorewatchGarbageCollection
  - alert: CorewatchSerialBottleneck
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="serial"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations: &text1
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has one slow part that the rest waits for'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchSerialBottleneck",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}One part of it runs on a single core, and the rest waits for that part.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: Nothing speeds it up while it runs, and more cores alone will not.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchSerialBottleneck",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Make that part faster or parallel, or ask for fewer cores.{{end}}'
      runbook_url: CorewatchSerialBottleneck
  - alert: CorewatchSerialBottleneck
    expr: |-
      max by (cluster,job,instance,workload) (
      corewatch:window:cause_cpus{cause="serial"} > <threshold lost_cpus> # lost_cpus
      > ignoring (cause) group_left <threshold lost_ratio> * corewatch:account:at_stake_cpus # lost_ratio
      unless corewatch:account:lost_cpus
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: info, key: ''}
    annotations: *text1
  - alert: CorewatchSyncStall
    expr: |-
      sum without (cause) (corewatch:account:warning_cpus{cause="sync"})
      unless on (cluster,job,instance,workload) corewatch:account:polling_cpus
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has threads or processes that keep waiting for each other'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchSyncStall",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Its threads spend much of their time waiting for each other, and no single one is slower than the rest.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: Nothing speeds it up while it runs, and more cores will not.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchSyncStall",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Try it with fewer threads, which may be just as fast. In the code, do less work inside locks, which let in one thread at a time, and give the threads larger pieces of work between the points where they meet. If it is Python, use processes in place of threads, because Python lets only one thread run at a time (the GIL).{{end}}'
      runbook_url: CorewatchSyncStall
  - alert: CorewatchIoBound
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="io"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations: &text2
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} waits for storage or for a server'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchIoBound",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}It spends much of its time waiting for storage or for a server.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: '{{range printf `corewatch:finding:words{alert="CorewatchIoBound",key=%q}` $labels.key | query}}{{.Labels.now}}{{else}}More cores will not help. If other jobs of yours use the same storage, run fewer at once.{{end}}'
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchIoBound",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Make the program read and write in larger pieces. If it forces each record to the disk (with a database commit, or fsync), do that once for many records.{{end}}'
      runbook_url: CorewatchIoBound
  - alert: CorewatchIoBound
    expr: |-
      max by (cluster,job,instance,workload) (
      corewatch:window:cause_cpus{cause="io"} > <threshold lost_cpus> # lost_cpus
      > ignoring (cause) group_left <threshold lost_ratio> * corewatch:account:at_stake_cpus # lost_ratio
      unless corewatch:account:lost_cpus
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: info, key: ''}
    annotations: *text2
  - alert: CorewatchWastedWork
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="wasted_work"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} keeps cores busy with work that achieves nothing'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchWastedWork",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}It looks busy, but its MPI processes all do the same work, or it waits in a loop that never sleeps.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: '{{range printf `corewatch:finding:words{alert="CorewatchWastedWork",key=%q}` $labels.key | query}}{{.Labels.now}}{{else}}Only a restart changes this.{{end}}'
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchWastedWork",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Start an MPI program with the launcher of the MPI that it was built with. Put a short sleep into any loop that only checks whether something has happened.{{end}}'
      runbook_url: CorewatchWastedWork
  - alert: CorewatchHighOverhead
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="overhead"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} keeps the operating system busy with tiny tasks'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchHighOverhead",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Much of its CPU time goes to tiny tasks that the system does for it.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: Only a restart changes this.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchHighOverhead",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Reuse large arrays, give each new process many items, and read and write in large blocks.{{end}}'
      runbook_url: CorewatchHighOverhead
  - alert: CorewatchSlowCode
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="slow_code"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} runs a slow version of its code'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchSlowCode",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Its time goes to code of which there is a much faster version.{{end}} That wastes an estimated {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: If this goes on and it has far to go, restart it with the change below.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchSlowCode",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Run corewatch explain on its node, which says what to change.{{end}}'
      runbook_url: CorewatchSlowCode
  - alert: CorewatchIdleAllocation
    expr: sum without (cause) (corewatch:account:warning_cpus{cause="idle"})
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} holds far more cores than it uses'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchIdleAllocation",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}It has too little work for its cores on this node.{{end}} That wastes {{printf `%.1f` $value}} cores{{range $w}} out of {{.Value}}{{end}}.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: '{{range printf `corewatch:finding:words{alert="CorewatchIdleAllocation",key=%q}` $labels.key | query}}{{.Labels.now}}{{else}}Asking for cores does not make a program use them. If it should be parallel, set its own option for threads or workers, and start it again. An MPI program needs its launcher.{{end}}'
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchIdleAllocation",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Give it work for all of its cores, or ask for fewer.{{end}}{{$own := printf `cluster=%q,job=%q,workload=%q` $labels.cluster $labels.job $labels.workload}}{{range printf `max(corewatch_workload_needed_cpus_per_task{%[1]s} unless corewatch_workload_memory_follows_cpus{%[1]s}) < min(corewatch_workload_cpus_per_task{%[1]s}) and count(corewatch_workload_needed_cpus_per_task{%[1]s}) >= (max(corewatch:window:nodes{%[1]s}) > 1)` $own | query}}{{if not $labels.array_job}} Across its nodes, the most CPUs that a task has needed is {{.Value}} (in Slurm, --cpus-per-task={{.Value}}{{range printf `corewatch_workload_asked_spread_tasks{%s}` $own | query}} --ntasks-per-node={{.Value}}{{end}}).{{end}}{{end}}'
      runbook_url: CorewatchIdleAllocation
  - alert: CorewatchIdleAllocation
    expr: |-
      max by (cluster,job,instance,workload) (
      corewatch_workload_requested_cpus - corewatch:window:used_cpus > <threshold allocation_idle_cpus> # allocation_idle_cpus
      and corewatch:window:used_cpus / corewatch_workload_requested_cpus < <threshold allocation_used_ratio> # allocation_used_ratio
      and corewatch_workload_needed_request_cpus
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: info, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} requests far more cores than it uses'
      description: '{{$w := printf `corewatch:finding:words{alert="CorewatchIdleAllocation",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}It has too little work for the cores that it requests.{{end}} The scheduler places no other pod on the idle {{printf `%.1f` $value}}.'
      now: Nothing, if it keeps that headroom for busier times.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchIdleAllocation",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Otherwise, lower the container''s resources.requests.cpu.{{end}}'
      runbook_url: CorewatchIdleAllocation
  - alert: CorewatchOutOfMemory
    expr: |-
      max by (cluster,job,instance,workload) (
      max without (manager) (last_over_time(corewatch_workload_recent_oom_kills[<window>]))
      ) * on (cluster,job,instance,workload) group_right corewatch:account:subject_info
      unless on (cluster,job,instance,workload) last_over_time(corewatch_workload_batch_info{partition=~<exempt partitions>}[30m]) # if partitions is given
      unless on (cluster,job,instance,workload) last_over_time(corewatch_workload_batch_info{account=~<exempt accounts>}[30m]) # if accounts is given
      unless on (cluster,job,instance,workload) last_over_time(corewatch_workload_info{user=~<exempt users>}[30m]) # if users is given
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} ran out of memory, and a process was killed'
      description: '{{$w := printf `corewatch:finding:words{alert="CorewatchOutOfMemory",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}It needed more memory than it could have, so the system killed at least one of its processes.{{end}}'
      now: Check its output. If the job is still running, it may hang or lack some results.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchOutOfMemory",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Ask for more memory, or work on less at a time.{{end}}'
      runbook_url: CorewatchOutOfMemory
  - alert: CorewatchCpuQueueing
    expr: |-
      max by (cluster,job,instance,workload) (
      corewatch:window:demand_cpus - corewatch:window:used_cpus
      and corewatch:window:demand_cpus / (corewatch:window:usable_cpus > 0) > <threshold heavy_overload> # heavy_overload
      and corewatch:window:used_cpus > <threshold working_cpus> # working_cpus
      and ignoring (cause) corewatch:window:cause_cpus
      unless sum without (cause) (corewatch:window:cause_cpus{cause=~"quota|affinity|oversubscription"})
        > 0.05 * sum without (cause) (corewatch:window:cause_cpus)
      unless corewatch:window:throttled_ratio > <threshold throttled_ratio> # throttled_ratio
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: info, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has more threads than cores, so they take turns'
      description: '{{$w := printf `corewatch:finding:words{alert="CorewatchCpuQueueing",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Its threads take turns on its cores. That raises the node''s load average. corewatch found no loss from the turns themselves.{{end}}'
      now: The turns themselves need no action.
      next_time: If all of its threads do real work, more cores would make it finish sooner.
      runbook_url: CorewatchCpuQueueing
  - alert: CorewatchHighSystemTime
    expr: |-
      max by (cluster,job,instance,workload) (
      sum without (mode) (corewatch:window:mode_cpus{mode="system"})
        > <threshold lost_cpus> # lost_cpus
        > <threshold system_ratio> * (corewatch:window:used_cpus > <threshold working_cpus>) # system_ratio, working_cpus
      and ignoring (cause) corewatch:window:cause_cpus
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: info, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} spends much of its CPU time in the operating system'
      description: '{{$w := printf `corewatch:finding:words{alert="CorewatchHighSystemTime",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}Much of its CPU time is system time: work that the operating system does for it.{{end}}'
      now: You need not do anything, unless it is slower than you expect.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchHighSystemTime",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}If it is slow, use fewer threads, or read and write in larger pieces.{{end}}'
      runbook_url: CorewatchHighSystemTime
  - alert: CorewatchRemoteMemory
    expr: |-
      max by (cluster,job,instance,workload) (
      corewatch_workload_remote_memory_ratio > <threshold remote_memory_ratio> # remote_memory_ratio
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: info, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} keeps its memory far from its cores'
      description: Much of its memory lies in another part of the machine (NUMA node) than its cores, and takes longer to reach.
      now: You need not do anything, unless it is slower than you expect.
      next_time: Pin it to its cores from the start. If its threads span several parts, start it with numactl --interleave=all.
      runbook_url: CorewatchRemoteMemory
  - alert: CorewatchMemoryOverRequested
    expr: |-
      max by (cluster,job,workload) (corewatch:window:peak_bytes) / 2^30 * on (cluster,job,workload) group_right
      count_values without () ("key", round(max by (cluster,job,instance,workload) (
      corewatch:window:limit_bytes{workload=~"(slurm|pbs|lsf|sge)/.*"}
      > on (cluster,job,workload) group_left max by (cluster,job,workload) (corewatch:window:peak_bytes) + <threshold memory_unused_bytes> # memory_unused_bytes
      > on (cluster,job,workload) group_left max by (cluster,job,workload) (corewatch:window:peak_bytes) / <threshold memory_used_ratio> # memory_used_ratio
      unless corewatch:window:nodes > on (cluster,job,workload) group_left
        count by (cluster,job,workload) (corewatch:window:peak_bytes)
      unless corewatch:window:limit_bytes <= on (cluster,job,workload) group_left
        max by (cluster,job,workload) (last_over_time(corewatch_workload_needed_memory_bytes[<window>]))
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info / 2^30, 0.01))
    for: <for>
    labels: {severity: info, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} asked for far more memory than it uses'
      description: So far it has used at most {{printf `%.1f` $value}} of the {{$labels.key}} GiB that it asked for on a node. No other job can have the rest.
      now: Let it run, since it may still need more memory later.
      next_time: Keep its request until it has ended. Its report then gives a smaller one, where that is sure to be enough.
      runbook_url: CorewatchMemoryOverRequested
  - alert: CorewatchGpuStuck
    expr: |-
      max by (cluster,job,instance,workload) (
      corewatch:gpu:cause_gpus{cause="stuck"} > ignoring (cause) 0.9 * corewatch:gpu:held_gpus
      unless on (cluster,job,workload) corewatch:gpu:cause_gpus{cause="useful",workload=~"(slurm|pbs|lsf|sge|group)/.*"} > 0.5
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} has GPUs that look busy but only wait'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchGpuStuck",key=%q}` $labels.key | query}}Its GPUs do no work, as when an exchange of data between them (an NCCL call) hangs. That wastes {{printf `%.1f` $value}} GPUs.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: If its output has stopped, it will not recover. See where its processes stopped with py-spy dump -p PID, and end the job.
      next_time: Have every process make the same collective calls (such as all_reduce) in the same order, and give them a timeout.
      runbook_url: CorewatchGpuStuck
  - alert: CorewatchGpuIdle
    expr: |-
      max by (cluster,job,instance,workload) (
      sum without (cause) (corewatch:gpu:cause_gpus{cause=~"idle|starved"}) > 0
      and ignoring (gpu) corewatch:gpu:held_idle_ratio > <threshold gpu_idle_ratio> # gpu_idle_ratio
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} leaves a GPU unused'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchGpuIdle",key=%q}` $labels.key | query}}It holds a GPU on which it runs next to nothing. That wastes {{printf `%.1f` $value}} GPUs.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: Check that the program finds the GPU and has not fallen back to the CPU. End the job only if it has saved all its work.
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchGpuIdle",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Make the program use every GPU, or ask for only those that it uses.{{end}}'
      runbook_url: CorewatchGpuIdle
  - alert: CorewatchGpuStarved
    expr: |-
      max by (cluster,job,instance,workload) (
      corewatch:gpu:cause_gpus{cause="starved"} > ignoring (cause) (1 - <threshold gpu_starved_ratio>) * corewatch:gpu:held_gpus # gpu_starved_ratio
      unless ignoring (gpu) corewatch:gpu:held_idle_ratio > <threshold gpu_idle_ratio> # gpu_idle_ratio
      ) * on (cluster,job,instance,workload) group_right corewatch:window:owner_info
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} leaves its GPUs waiting for the CPU'
      description: |-
        {{$w := printf `corewatch:finding:words{alert="CorewatchGpuStarved",key=%q}` $labels.key | query}}Its CPU side cannot prepare data fast enough, so its GPUs often stand idle. That wastes {{printf `%.1f` $value}} GPUs.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}
      now: '{{range printf `corewatch:finding:words{alert="CorewatchGpuStarved",key=%q}` $labels.key | query}}{{.Labels.now}}{{else}}Only a restart changes this.{{end}}'
      next_time: '{{range printf `corewatch:finding:words{alert="CorewatchGpuStarved",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}Use more data loader workers (num_workers in PyTorch), each with a core.{{end}}'
      runbook_url: CorewatchGpuStarved
  - alert: CorewatchGpuStraggler
    expr: |-
      (corewatch:gpu:straggler_gpus unless ignoring (workload) corewatch:gpu:lost
      or max without (cause) (corewatch:gpu:cause_gpus{cause="straggler"} or sum without (gpu,span) (corewatch:gpu:gap_ratio))
      > <threshold gpu_lost_ratio> * corewatch:gpu:held_gpus # gpu_lost_ratio
      unless on (cluster,job,workload) corewatch:gpu:straggler_gpus
      ) * ignoring (gpu,user,array_job,part_of,workload_namespace,workload_controller,key,job_name) group_left (user,array_job,part_of,workload_namespace,workload_controller,key,job_name) topk by (cluster,job,instance,workload) (1, corewatch:window:owner_info)
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} {{$labels.gpu}} on {{$labels.instance}} has GPUs that wait for each other'
      description: |-
        {{if $labels.gpu}}{{$w := printf `corewatch:finding:words{alert="CorewatchGpuStraggler",key=%q}` $labels.key | query}}{{range $w}}{{.Labels.happened}}{{else}}The job's other GPUs wait for this one, which is slow or has more work.{{end}} That wastes {{printf `%.1f` $value}} GPUs.{{range $w}}{{with .Labels.evidence}}
        {{.}}{{end}}{{end}}{{else}}{{range printf `corewatch:gpu:pattern{cluster=%q,job=%q,workload=%q}` $labels.cluster $labels.job $labels.workload | query}}{{if eq .Value 1.0}}Some of its GPUs always have more work, and the others wait for them.{{else}}Its GPUs wait for whichever has the largest batch, so no GPU is at fault.{{end}}{{else}}All of its GPUs wait alike, for the network or for each other.{{end}} That wastes {{printf `%.1f` $value}} GPUs.{{end}}
      now: Only a restart changes this.
      next_time: '{{if $labels.gpu}}{{range printf `corewatch:finding:words{alert="CorewatchGpuStraggler",key=%q}` $labels.key | query}}{{.Labels.next_time}}{{else}}If the GPUs have equal work, run without this one and have it checked.{{end}}{{else}}{{range printf `corewatch:gpu:pattern{cluster=%q,job=%q,workload=%q}` $labels.cluster $labels.job $labels.workload | query}}{{if eq .Value 1.0}}Even out their work. In a pipeline, give the busiest stage fewer layers.{{else}}Even out the batches, as by packing sequences of like length together.{{end}}{{else}}Use more or larger micro-batches, or fewer GPUs.{{end}}{{end}}'
      runbook_url: CorewatchGpuStraggler
  - alert: CorewatchGpuThrottled
    expr: |-
      (clamp_min(1 - corewatch:gpu:speed_ratio, 0) and ignoring (reason) corewatch:gpu:hindered_ratio
      or max without (reason) (corewatch:gpu:hindered_ratio))
      unless rate(corewatch_gpu_busy_seconds_total[<window>]) < <threshold gpu_used_ratio> # gpu_used_ratio
      unless ignoring (workload) last_over_time(corewatch:gpu:straggler_gpus[<window>])
      unless corewatch:gpu:lost
    for: <for>
    labels: {severity: warning}
    annotations:
      summary: '{{$labels.gpu}} on {{$labels.instance}} is slowed by heat or its power supply'
      description: |-
        {{$own := printf `cluster=%q,job=%q,instance=%q,gpu=%q` $labels.cluster $labels.job $labels.instance $labels.gpu}}{{range printf `corewatch_gpu_info{%s}` $own | query}}This is GPU {{.Labels.index}} ({{.Labels.name}}). {{end}}Heat, its power supply or its own protection has slowed it down.{{range printf `corewatch:gpu:hindered_ratio{%s}` $own | query}} The driver's reason is {{.Labels.reason}}.{{end}} That costs {{printf `%.2f` $value | humanizePercentage}} of its speed.{{range printf `corewatch_workload_gpu_held{%s}` $own | query}}
        It is in use by {{.Labels.workload}}.{{end}}
      now: Move urgent work to another GPU.
      next_time: Ask an administrator to check its cooling and power.
      runbook_url: CorewatchGpuThrottled
  - alert: CorewatchGpuLost
    expr: corewatch:gpu:lost
    for: <for>
    labels: {severity: critical}
    annotations:
      summary: '{{$labels.gpu}} on {{$labels.instance}} no longer answers'
      description: |-
        {{$own := printf `cluster=%q,job=%q,instance=%q,gpu=%q` $labels.cluster $labels.job $labels.instance $labels.gpu}}{{range printf `corewatch_gpu_info{%s}` $own | query}}This is GPU {{.Labels.index}} ({{.Labels.name}}). {{end}}It is out of service, and any work on it has probably failed.{{range printf `corewatch_workload_gpu_held{%s}` $own | query}}
        It is in use by {{.Labels.workload}}.{{end}}
      now: Keep new jobs off the node, and read dmesg | grep -i xid.
      next_time: Reset the GPU or reboot the node, and submit its job again. If it is lost again, have it checked.
      runbook_url: CorewatchGpuLost
  - alert: CorewatchGpuHardwareError
    expr: last_over_time(corewatch_gpu_recent_errors[<window>])
    for: <for>
    labels: {severity: warning}
    annotations:
      summary: '{{$labels.gpu}} on {{$labels.instance}} had a hardware error'
      description: It reported {{$labels.kind}}, so work on it may have failed.
      now: Keep new jobs off it, and read dmesg | grep -i xid.
      next_time: Reset it. If the error comes back, have it checked.
      runbook_url: CorewatchGpuHardwareError
  - alert: CorewatchHostOversubscribed
    expr: |-
      (
        last_over_time(corewatch_node_cpus[<window>]) - clamp_min(last_over_time(corewatch_node_cpus[<window>]) - sum without (cause,workload)
          (corewatch:window:cause_cpus{cause=~"neighbor|oversubscription"}), 0)
        or last_over_time(corewatch_node_cpus[<window>]) * 0
      ) and corewatch:window:node_excess_cpus
    for: <for>
    labels: {severity: warning}
    annotations:
      summary: '{{$labels.instance}} runs far more threads than it has cores, from several programs'
      description: |-
        Several programs together run far more threads than the node has cores, so they all slow each other down. That wastes {{printf `%.1f` $value}} cores.{{$own := printf `cluster=%q,job=%q,instance=%q` $labels.cluster $labels.job $labels.instance}}
        The most threads belong to these:{{range printf `sort_desc(topk(5, round(corewatch:window:demand_cpus{%s})))` $own | query}} {{.Labels.workload}} runs {{.Value}}.{{end}}
      now: Pause some of the programs with kill -STOP PID, and resume them with kill -CONT PID as others finish. That loses no work. Or move some to another node.
      next_time: Run fewer programs at once. If each has many threads, set the variables OMP_NUM_THREADS and OPENBLAS_NUM_THREADS to the number of cores divided by the number of programs.
      runbook_url: CorewatchHostOversubscribed
  - alert: CorewatchCpuSteal
    expr: |-
      (corewatch:window:steal_ratio > <threshold steal_ratio>) * corewatch:window:node_busy_cpus > <threshold lost_cpus> # steal_ratio, lost_cpus
      and corewatch:window:node_busy_cpus / last_over_time(corewatch_node_cpus[<window>]) > <threshold steal_busy_ratio> # steal_busy_ratio
      unless on (cluster,job,instance) corewatch:account:verdict_cpus{cause="steal"}
    for: <for>
    labels: {severity: warning}
    annotations:
      summary: '{{$labels.instance}} loses CPU time to other virtual machines'
      description: This node is a virtual machine, and the computer that hosts it (the hypervisor) gives its cores to other machines for part of the time. The host takes {{printf `%.1f` $value}} cores of this node, which top shows as steal (st).
      now: No change to the program helps. Ask whoever runs this virtual machine to move it to a quieter host, or to add CPU credit if the cloud rations its CPU time.
      next_time: Run parallel jobs on virtual machines that have dedicated cores.
      runbook_url: CorewatchCpuSteal
  - alert: CorewatchThreadLeak
    expr: |-
      corewatch_process_threads - min_over_time(corewatch_process_threads[1h]) > <threshold thread_growth> # thread_growth
      and min_over_time(corewatch_process_threads[<window>])
        > min_over_time(corewatch_process_threads[<window>] offset <window>)
      and changes(corewatch_process_threads[<window>]) > 1
    for: <for>
    labels: {severity: info}
    annotations:
      summary: pid {{$labels.pid}} on {{$labels.instance}} keeps gaining threads
      description: The process {{$labels.command}} of {{$labels.workload}} has gained {{$value}} threads in an hour, and is still gaining. It will fail at the limit on threads or memory.
      now: Tell its owner. If it is a service, restart it at a quiet time.
      next_time: In the code, create a pool of threads once and use it again.
      runbook_url: CorewatchThreadLeak
  - alert: CorewatchInterruptLoad
    expr: |-
      sum without (mode) (rate(corewatch_cpu_seconds_total{mode=~"irq|softirq"}[<window>]))
        > <threshold interrupt_ratio> # interrupt_ratio
      and sum without (mode) (rate(corewatch_cpu_seconds_total{mode=~"user|nice"}[<window>])) > 0.02
        > sum without (mode) (rate(corewatch_cpu_seconds_total{mode=~"idle|iowait"}[<window>]))
    for: <for>
    labels: {severity: info}
    annotations:
      summary: CPU {{$labels.cpu}} on {{$labels.instance}} is a busy core that interrupts take over
      description: Interrupts from a network card or a disk take {{printf `%.2f` $value | humanizePercentage}} of this core, so the thread that runs on it falls behind. In a parallel job, all of the others then wait for it.
      now: Find the device in /proc/interrupts, and spread its interrupts over more cores with irqbalance, or move them to cores that no job is given.
      next_time: Set a core or two aside for the system, and send the interrupts there.
      runbook_url: CorewatchInterruptLoad
  - alert: CorewatchExporterDown
    expr: corewatch:window:target_known and up == 0
    for: <for>
    labels: {severity: warning}
    annotations:
      summary: '{{$labels.instance}} has no corewatch that Prometheus can reach'
      description: Prometheus gets no answer from corewatch on this node, so no job here is being watched.
      now: Read the error on Prometheus's targets page, and then corewatch's log (under systemd, journalctl -u corewatch).
      next_time: Run corewatch with its systemd unit or its Helm chart, which restart it.
      runbook_url: CorewatchExporterDown
  - alert: CorewatchCollectorFailing
    expr: 'avg_over_time(corewatch_scrape_collector_success[<window>]) < <threshold collector_success_ratio> # collector_success_ratio'
    for: <for>
    labels: {severity: warning}
    annotations:
      summary: '{{$labels.collector}} on {{$labels.instance}} is a part of corewatch that keeps failing'
      description: corewatch's {{$labels.collector}} collector worked in {{printf `%.2f` $value | humanizePercentage}} of its readings, so the alerts that need its figures cannot fire.
      now: Read the reason in corewatch's log (under systemd, journalctl -u corewatch).
      next_time: If it can never work on this node, start corewatch with --no-collector.{{$labels.collector}}.
      runbook_url: CorewatchCollectorFailing
  - alert: CorewatchLimitedVisibility
    expr: max_over_time(corewatch_visibility[<window>]) == 0
    for: <for>
    labels: {severity: info}
    annotations:
      summary: '{{$labels.aspect}} on {{$labels.instance}} is a kind of fact that corewatch cannot see'
      description: corewatch cannot see the facts called {{$labels.aspect}} on this node, so alerts that need them stay quiet. The runbook says what they are.
      now: Open corewatch's own page on this node (port 12673 by default), which says what is missing.
      next_time: Give corewatch the capabilities CAP_SYS_PTRACE, CAP_DAC_READ_SEARCH and CAP_PERFMON. In a container, also let it see the host's processes (hostPID, or --pid=host).
      runbook_url: CorewatchLimitedVisibility
- name: corewatch-across-nodes
  rules:
  - record: corewatch:job:nodes
    expr: |-
      corewatch:window:used_cpus * 0 + on (cluster,job,workload) group_left count by (cluster,job,workload) (
        corewatch:window:workload_info{manager=~"slurm|pbs|lsf|sge|group"}
        and ignoring (manager,user,command,runtime) corewatch:window:used_cpus
      ) > 1 and ignoring (manager,user,command,runtime) corewatch:window:workload_info
  - record: corewatch:job:waiting_cpus
    expr: |-
      (
        (
          sum without (cause) (corewatch:window:cause_cpus{cause=~"thread_imbalance|rank_imbalance|serial|sync|idle|unknown"})
          or sum without (cause) (corewatch:window:cause_cpus) * 0
        ) and corewatch:window:allocated_cpus
        or corewatch:window:spinning_cpus + (
          corewatch:window:usable_cpus
          * ignoring (workload) group_left () (1 - corewatch:window:steal_ratio)
          - corewatch:window:demand_cpus > corewatch:window:spare_cpus
          or corewatch:window:spare_cpus
        )
      ) and corewatch:job:nodes
  - record: corewatch:job:useful_cpus
    expr: |-
      (
        sum without (cause) (corewatch:window:cause_cpus{cause="useful"})
        and corewatch:window:allocated_cpus
        or corewatch:window:used_cpus - corewatch:window:spinning_cpus
      ) and corewatch:job:nodes
  - record: corewatch:job:slack_ratio
    expr: corewatch:job:waiting_cpus / (corewatch:job:waiting_cpus + corewatch:job:useful_cpus > 0)
  - record: corewatch:job:others_slack_ratio
    expr: |-
      (sum by (cluster,job,workload) ((corewatch:job:slack_ratio or corewatch:job:nodes * 0)) - on (cluster,job,workload) group_right () (corewatch:job:slack_ratio or corewatch:job:nodes * 0))
      / (corewatch:job:nodes - 1)
  - record: corewatch:job:spin_ratio
    expr: |-
      corewatch:window:spinning_cpus
      / (corewatch:window:used_cpus + corewatch:window:spare_cpus > 0) and corewatch:job:nodes
  - record: corewatch:job:others_spin_ratio
    expr: |-
      (sum by (cluster,job,workload) ((corewatch:job:spin_ratio or corewatch:job:nodes * 0)) - on (cluster,job,workload) group_right () (corewatch:job:spin_ratio or corewatch:job:nodes * 0))
      / (corewatch:job:nodes - 1)
  - record: corewatch:job:unreached_cpus
    expr: |-
      (corewatch:window:unreached_nodes > 0)
      * (corewatch:window:allocated_cpus or corewatch:window:usable_cpus)
      unless corewatch:job:nodes
  - record: corewatch:job:node_imbalance_cpus
    expr: |-
      ((sum by (cluster,job,workload) (corewatch:job:waiting_cpus) - on (cluster,job,workload) group_right () corewatch:job:waiting_cpus) or corewatch:job:unreached_cpus)
      * ignoring (user) group_right ()
      group without (manager,command,runtime) (corewatch:window:workload_info)
      and ignoring (user) corewatch:window:demand_cpus > <threshold working_cpus> # working_cpus
      and ignoring (user) (
        corewatch:job:slack_ratio < <threshold node_slack_ratio> and ( # node_slack_ratio
          corewatch:job:others_slack_ratio > <threshold waiting_spare_ratio> # waiting_spare_ratio
          or corewatch:job:others_slack_ratio > <threshold slowed_spare_ratio> # slowed_spare_ratio
          and 1 - (corewatch:window:used_cpus + corewatch:window:spare_cpus) / corewatch:window:usable_cpus
            > <threshold slowed_neighbor_ratio> # slowed_neighbor_ratio
        )
        or corewatch:job:others_spin_ratio > <threshold stall_spin_ratio> # stall_spin_ratio
        and corewatch:job:others_slack_ratio > <threshold stall_spin_ratio>
        and (
          corewatch:job:slack_ratio < <threshold node_slack_ratio>
          or corewatch:job:others_slack_ratio - corewatch:job:slack_ratio > <threshold slack_gap_ratio> # slack_gap_ratio
        )
        or corewatch:job:others_spin_ratio > <threshold stall_spin_ratio>
        and ignoring (peer) corewatch:window:rank_lagging_ratio > <threshold lagging_ratio> # lagging_ratio
        and (corewatch:job:nodes - 1) * <threshold lagging_nodes_ratio> > on (cluster,job,workload) group_left # lagging_nodes_ratio
          count by (cluster,job,workload) (corewatch:job:nodes
          and ignoring (peer) corewatch:window:rank_lagging_ratio) - 1
        or corewatch:job:useful_cpus > on (cluster,job,workload) group_left
          <threshold lone_node_ratio> * sum by (cluster,job,workload) (corewatch:job:useful_cpus) > <threshold idle_cpus> # lone_node_ratio, idle_cpus
        or corewatch:job:unreached_cpus and corewatch:window:used_cpus > <threshold idle_cpus>
      )
  - record: corewatch:job:slow_node_reason
    expr: |-
      (label_replace(corewatch:job:unreached_cpus,"reason","unreached","","")
      or ignoring (reason) label_replace(corewatch:window:throttled_ratio > <threshold throttled_ratio> # throttled_ratio
      ,"reason","quota","","")
      or ignoring (reason) label_replace(corewatch:job:nodes * 0 + ignoring (workload) group_left
      round(100 * (corewatch:window:steal_ratio > <threshold steal_ratio>)) # steal_ratio
      ,"reason","steal","","")
      or ignoring (reason) label_replace(round(100 * (1 - (corewatch:window:used_cpus + corewatch:window:spare_cpus) / corewatch:window:usable_cpus > <threshold neighbor_ratio>)) # neighbor_ratio
      ,"reason","neighbor","","")
      or ignoring (reason) label_replace(corewatch:job:useful_cpus > on (cluster,job,workload) group_left
          <threshold lone_node_ratio> * sum by (cluster,job,workload) (corewatch:job:useful_cpus) # lone_node_ratio
      ,"reason","alone","","")
      or ignoring (reason) label_replace(max by (cluster,job,workload) (corewatch:window:usable_cpus) > on (cluster,job,workload) group_right
      corewatch:window:usable_cpus / <threshold smaller_node_ratio> # smaller_node_ratio
      ,"reason","smaller","","")
      or ignoring (reason) label_replace(corewatch:job:nodes,"reason","work","",""))
      * ignoring (reason,manager,user,command,runtime) group_left (runtime) corewatch:window:workload_info
      and ignoring (reason,runtime,user) corewatch:job:node_imbalance_cpus
  - alert: CorewatchNodeStraggler
    expr: |-
      corewatch:job:node_imbalance_cpus * on (cluster,job,instance,workload) group_left (job_name)
      topk by (cluster,job,instance,workload) (1, corewatch:window:owner_info)
    for: <for>
    labels: {severity: warning, key: ''}
    annotations:
      summary: '{{ $labels.workload }}{{with $labels.user}} ({{.}}){{end}}{{with $labels.part_of}}, {{.}},{{end}} on {{$labels.instance}} keeps the job''s other nodes waiting'
      description: |-
        {{$own := printf `cluster=%q,job=%q,instance=%q,workload=%q` $labels.cluster $labels.job $labels.instance $labels.workload}}{{range printf `corewatch:job:nodes{%[1]s} or corewatch:window:unreached_nodes{%[1]s} + 1` $own | query}}This is the slowest of the job's {{.Value}} nodes, and the rest must wait for it. {{end}}{{range printf `corewatch:job:slow_node_reason{%s}` $own | query}}{{$r := .Labels.reason}}{{if eq $r `unreached`}}It is the only node that works, since it started nothing on the others.{{else if eq $r `quota`}}A CPU limit (a quota) holds it back here.{{else if eq $r `steal`}}This node is a virtual machine, and its host (the hypervisor) gives {{printf `%.4g` .Value}}% of its CPU time to other machines.{{else if eq $r `neighbor`}}Other programs take {{printf `%.4g` .Value}}% of its cores here.{{else if eq $r `alone`}}It is the only node that works.{{else if eq $r `smaller`}}Its cores number {{range printf `corewatch:window:usable_cpus{%s}` $own | query}}{{printf `%.4g` .Value}}{{end}} here, and {{printf `%.4g` .Value}} on its largest node.{{else}}Nothing else slows this node, so it has more of the work, or slower cores.{{end}}{{end}} That wastes {{printf `%.1f` $value}} cores on the other nodes.{{range printf `corewatch:window:rank_lagging_ratio{%[1]s} or corewatch_workload_neighbor_cpus{%[1]s} > 0.1` $own | query}}
        {{with .Labels.peer}}The rest wait for {{.}}{{else}}{{.Labels.neighbor}} runs{{end}} here.{{end}}
      now: '{{range printf `corewatch:job:slow_node_reason{cluster=%q,job=%q,instance=%q,workload=%q}` $labels.cluster $labels.job $labels.instance $labels.workload | query}}{{$r := .Labels.reason}}{{if eq $r `quota`}}Raise its CPU limit on this node: corewatch explain there says how.{{else if eq $r `steal`}}Ask for this virtual machine to be moved to a quieter host.{{else if eq $r `neighbor`}}Have the other programs stopped, or moved with taskset -acp CORES PID.{{else}}Only a restart can divide the work differently.{{end}}{{end}} More cores on the other nodes will not help.'
      next_time: '{{range printf `corewatch:job:slow_node_reason{cluster=%q,job=%q,instance=%q,workload=%q}` $labels.cluster $labels.job $labels.instance $labels.workload | query}}{{$o := args}}{{$l := 0}}{{if match `^slurm/` .Labels.workload}}{{$o = args `#SBATCH --nodes=1` `#SBATCH --exclude=NODE` `#SBATCH --exclusive` `#SBATCH --ntasks-per-node=N`}}{{end}}{{if match `^pbs/` .Labels.workload}}{{$o = args `#PBS -l place=pack` `` `#PBS -l place=excl` `#PBS -l place=scatter`}}{{end}}{{if match `^lsf/` .Labels.workload}}{{$o = args `#BSUB -R "span[hosts=1]"` `#BSUB -R "select[hname!=NODE]"` `#BSUB -x` `#BSUB -R "span[ptile=N]"`}}{{end}}{{$r := .Labels.reason}}{{if eq $r `quota`}}Give it the same CPU limit on every node.{{else if eq $r `steal`}}Use virtual machines that have dedicated cores, or avoid this one.{{$l = $o.arg1}}{{else if eq $r `neighbor`}}Give it cores of its own, or whole nodes, which may cost more.{{$l = $o.arg2}}{{else if eq $r `smaller`}}Use the same number of cores on each node.{{$l = $o.arg3}}{{else if eq $r `work`}}Spread the work evenly. If the node is slow in other jobs too, avoid it.{{$l = $o.arg1}}{{else}}If the program can use several nodes, launch it with srun or mpirun. If not, ask for one node.{{$l = $o.arg0}}{{end}}{{with $l}} For that, use {{.}}.{{end}}{{if eq .Labels.runtime `jvm`}} For H2O, give each node the same -nthreads and -Xmx.{{end}}{{end}}'
      runbook_url: CorewatchNodeStraggler
