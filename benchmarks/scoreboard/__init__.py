"""Real programs under the real exporter and Prometheus: how often is the warning right?"""
