"""Models that run in this process. Only `chat`, `scorer` and `worker` import without torch."""
