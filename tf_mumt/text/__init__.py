"""Corpus readers, cleaning and the vocabulary."""
