"""Text to spans: the ONNX session, CRF decoding and confidence."""
