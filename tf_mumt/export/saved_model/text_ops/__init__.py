"""The twin of `tf_mumt.text` in TensorFlow ops, built from the same tables of patterns."""
