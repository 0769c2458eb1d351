"""Players that leave Python: a network of pairs as one ONNX file."""
