"""Strings to strings, as TensorFlow ops."""
