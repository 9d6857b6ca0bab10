"""Run an ONNX model, read its card, and hold the bundled weights."""
