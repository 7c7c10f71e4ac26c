"""What builds the book and keeps its notebooks in step. None of it is installed."""
