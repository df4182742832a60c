"""A lite file, and its int8 network on ONNX Runtime. Needs no TensorFlow."""
