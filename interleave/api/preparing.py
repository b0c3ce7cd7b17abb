"""Turning rated answers into screened contests."""

__all__: list[str] = []
