"""A user's own problems, or finished chains, a row each."""
