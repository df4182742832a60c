"""Models to hand to others."""
