"""The HTTP API and the `waypost` command."""

import os

# Otherwise onnxruntime stores a device id and reports its use to Microsoft. It reads this once, when first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ.get("ORT_DISABLE_TELEMETRY") or "1"
