"""Jobs, and the states that they pass through."""

from dataclasses import dataclass
from enum import Enum


class JobState(Enum):
    QUEUED = "queued"
    LEASED = "leased"
    DONE = "done"
    DEAD = "dead"


@dataclass
class Job:
    id: int
    payload: str
    state: JobState = JobState.QUEUED
    attempts: int = 0
    lease_ends: float = 0.0
