# The demo's stack.
unpacked_program prometheus system prometheus prometheus
unpacked_program promtool system promtool promtool
unpacked_program prometheus-alertmanager system prometheus-alertmanager prometheus-alertmanager
