"""Finds the peers in each workload, and who holds up the rest."""
