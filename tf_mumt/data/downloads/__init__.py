"""Public corpora that `mumt download` fetches."""
