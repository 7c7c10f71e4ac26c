"""The engine for bandits, where a belief is a tally and a pull is a slice of an array."""
