"""What rated jokes need beyond other sources."""
