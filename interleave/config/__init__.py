"""Reading settings from TOML files, whatever their tables."""
