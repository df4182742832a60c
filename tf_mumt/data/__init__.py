"""Corpora: reading, cleaning, checking and encoding them."""
