"""A run as one file, which translates without TensorFlow."""
