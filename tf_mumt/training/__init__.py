"""Batches, schedule, strategy, checkpoints and the loop."""
