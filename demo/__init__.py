"""A healthy job and a sick one, from the exporter to a notification."""
