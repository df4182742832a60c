"""Bytes on disk: reading them as text, archives, and writing that loses nothing."""
