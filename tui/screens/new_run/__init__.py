"""The form for a new run, and its parts."""
