"""What a run will cost."""

__all__: list[str] = []
