"""The SavedModel, its check and its serving files."""
