"""From encoded corpora to each update's examples."""
