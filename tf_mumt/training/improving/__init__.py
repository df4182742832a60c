"""From a run and its corrections to a better run."""
