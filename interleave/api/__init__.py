"""The Python API. Each command of the command line calls one of its functions."""
