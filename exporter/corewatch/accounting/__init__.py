"""Readings in; totals that never fall and per-interval figures out."""
