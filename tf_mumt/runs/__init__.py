"""The run folder: status, event log, lock and launching."""
