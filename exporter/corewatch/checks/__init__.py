"""The signals, thresholds, advice and runbook of each alert."""
