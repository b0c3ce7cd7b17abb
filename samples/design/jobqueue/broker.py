"""Lends jobs to workers, and takes back those whose lease has run out."""

from .jobs import Job, JobState

LEASE_SECONDS = 30
MAX_ATTEMPTS = 3


class Broker:
    def __init__(self) -> None:
        self.jobs: list[Job] = []

    def submit(self, payload: str) -> Job:
        job = Job(len(self.jobs), payload)
        self.jobs.append(job)
        return job

    def lease(self, now: float) -> tuple[Job, int] | None:
        for job in self.jobs:
            if job.state is JobState.QUEUED:
                job.state = JobState.LEASED
                job.attempts += 1
                job.lease_ends = now + LEASE_SECONDS
                return job, job.attempts
        return None

    def acknowledge(self, job: Job, attempt: int) -> bool:
        if job.state is not JobState.LEASED or attempt != job.attempts:
            return False
        job.state = JobState.DONE
        return True


def reclaim_expired(jobs: list[Job], now: float) -> None:
    for job in jobs:
        if job.state is JobState.LEASED and job.lease_ends <= now:
            job.state = JobState.QUEUED if job.attempts < MAX_ATTEMPTS else JobState.DEAD
