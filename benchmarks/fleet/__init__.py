"""A fleet made from recorded scrapes, in a real Prometheus. See docs/fleet.md."""
