"""The pipeline, from sources to a corpus."""
