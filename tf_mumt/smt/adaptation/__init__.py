"""A finished phrase-based translator, adapted to a few pairs from another domain."""
