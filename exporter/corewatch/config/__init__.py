"""Readers of the config file and the web config file."""
