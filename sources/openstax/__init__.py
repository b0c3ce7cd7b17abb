"""OpenStax textbooks, read from their CNXML repositories."""
