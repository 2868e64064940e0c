"""Times by the clock, in milliseconds."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

Side = TypeVar("Side")


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def in_turns(action: Callable[[Side], object], sides: Iterable[Side], repeats: int) -> list[list[float]]:
    """The times of each side. The sides take turns, so that a load on the machine weighs on all."""
    sides = list(sides)
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(repeats):
        for side, taken in zip(sides, times):
            taken.append(milliseconds(lambda: action(side)))
    return times
