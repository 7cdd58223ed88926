"""Compares Ingot with ONNX Runtime on seeded random graphs."""
