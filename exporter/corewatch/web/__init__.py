"""Routes, TLS and authentication."""
