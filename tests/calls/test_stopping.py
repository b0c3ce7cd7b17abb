"""Ctrl-C, where it does not simply reach `asyncio.run`."""

import asyncio
import signal

import pytest

from interleave.api.waiting import finish


def in_a_notebook(job):
    """Its loop is running, and unlike `asyncio.run`, it leaves Ctrl-C to raise."""

    async def cell():
        return finish(job)

    loop = asyncio.new_event_loop()
    try:
        return loop.run_until_complete(cell())
    finally:
        loop.close()


def test_a_notebook_gets_the_result_or_the_error():
    async def divide(by):
        return 6 / by

    assert in_a_notebook(divide(2)) == 3
    with pytest.raises(ZeroDivisionError):
        in_a_notebook(divide(0))


def test_interrupting_a_notebook_stops_the_job_once_it_has_cleared_up():
    steps = []

    async def job():
        try:
            await asyncio.sleep(0.05)
            signal.raise_signal(signal.SIGINT)
            await asyncio.sleep(5)
            steps.append("went on paying")
        finally:
            await asyncio.sleep(0)
            steps.append("cleared up")

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            in_a_notebook(job())
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert steps == ["cleared up"]
