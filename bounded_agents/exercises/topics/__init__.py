"""The checks: a module for each chapter, with a dict `EXERCISES` from key to `Exercise`."""
