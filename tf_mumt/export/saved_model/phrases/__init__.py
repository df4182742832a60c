"""The phrase-based translator in the graph. It runs the decoder that Python runs."""
