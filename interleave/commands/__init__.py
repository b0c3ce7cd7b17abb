"""The commands, by job. They import nothing heavy until they run."""
