source scripts/tools/monitoring.sh
unpacked_program amtool system amtool prometheus-alertmanager
unpacked_program prometheus3 sid prometheus prometheus
unpacked_program promtool3 sid promtool promtool
unpacked_program prometheus-node-exporter system prometheus-node-exporter prometheus-node-exporter
system_package cc gcc libc6-dev
system_package ip iproute2
system_package git git
system_package tmux tmux
system_package mpicc.openmpi openmpi-bin libopenmpi-dev
