"""What one language's text gives: its words, its language models and a way to recognise it."""
