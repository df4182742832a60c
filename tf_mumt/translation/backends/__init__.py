"""What translates segments. Each back end is imported only when a model needs it."""
