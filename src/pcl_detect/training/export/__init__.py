"""Writing a detector as ONNX. `scoring.exported` reads it, without torch."""
