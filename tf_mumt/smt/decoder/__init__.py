"""From characters to characters in integer operations that NumPy and TensorFlow share, so both agree exactly."""
