"""Builds a corpus and turns it into a model bundle."""

# Switches onnxruntime's telemetry off before anything here imports it.
import service.parser  # noqa: F401
