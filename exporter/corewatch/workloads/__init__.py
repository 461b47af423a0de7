"""Which workload a process is in."""
