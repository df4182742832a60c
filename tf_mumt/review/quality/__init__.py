"""Quality estimation: what is probably wrong with a translation, judged with no reference."""
