"""The HTTP API and the `waypost` command."""
