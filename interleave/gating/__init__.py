"""The gates outside a run's usual way, and the files that they read."""
