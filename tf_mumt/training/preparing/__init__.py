"""All that comes before the first update."""
