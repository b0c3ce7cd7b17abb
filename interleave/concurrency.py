"""Running coroutines side by side."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import asynccontextmanager
from typing import TypeVar, cast

from schemas.errors import PostponedError, RequestError

T = TypeVar("T")


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """The first failure ends the others, and is raised as itself so that callers can catch it."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def together(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """All run to their end before any failure is raised, so that one batch gets every request."""
    results = await asyncio.gather(*jobs, return_exceptions=True)
    if failures := [each for each in results if isinstance(each, BaseException)]:
        raise min(failures, key=lambda error: isinstance(error, PostponedError | RequestError))
    return cast(list[T], results)
