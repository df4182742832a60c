"""Evidence of translation where there are no pairs: co-occurrence, spelling and mined lines."""
