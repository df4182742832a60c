"""The screen for typed text, and its parts."""
