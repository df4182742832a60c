"""What goes around an engine: markup, case and unseen words. Written once, for NumPy and for the SavedModel."""
