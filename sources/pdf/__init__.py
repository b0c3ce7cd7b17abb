"""PDF textbooks and course notes."""
