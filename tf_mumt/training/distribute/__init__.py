"""Devices, workers and the signals that stop them."""
