"""The checks: conditions, text and runbook of each alert."""
