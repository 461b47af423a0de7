# corewatch, Prometheus, Alertmanager and Grafana on one machine, reachable from it alone:
#   docker compose -f deploy/compose.yaml up --build
name: corewatch

services:
  corewatch:
    build: ..
    image: localhost/corewatch
    pid: host
    cgroup: host
    # For runtimes, ranks and spin. Without these four lines it runs with no privilege.
    entrypoint: [corewatch-sampling]
    user: "0"
    cap_add: [SYS_PTRACE, DAC_READ_SEARCH, PERFMON, SETUID, SETGID]
    security_opt: ["apparmor=unconfined"]
    cap_drop: [ALL]
    read_only: true
    command: [--path.sysfs=/host/sys]
    volumes:
      - /sys:/host/sys:ro
      - /etc/passwd:/etc/passwd:ro  # users' names
    ports: ["127.0.0.1:12673:12673"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../rules:/etc/prometheus/rules:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  alertmanager:
    image: prom/alertmanager:v0.28.1
    volumes:
      - ./alertmanager:/etc/alertmanager:ro
    ports: ["127.0.0.1:9093:9093"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.2.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
    volumes:
      - ./compose/grafana/datasources.yml:/etc/grafana/provisioning/datasources/corewatch.yml:ro
      - ./compose/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/corewatch.yml:ro
      - ../grafana:/etc/grafana/corewatch:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  prometheus:
