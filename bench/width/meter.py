"""Times an action by the clock, and by the CPU time of this process and all that it has started."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# An action that times itself gives its milliseconds as a float.
Action = Callable[[], object]


class Cost(NamedTuple):
    ms: float
    cpu_ms: float | None


def cpu_ms(pid: int) -> float:
    """With that of its children, running or ended."""
    with suppress(OSError):
        own = time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid() gives
        ended = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15])) / os.sysconf("SC_CLK_TCK")
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return 1000 * (own + ended) + sum(cpu_ms(int(child)) for child in children)
    return 0


def cost_of(action: Action) -> Cost:
    cpu_before, start = cpu_ms(os.getpid()), time.perf_counter()
    own_time = action()
    elapsed = 1000 * (time.perf_counter() - start)
    return Cost(own_time, None) if isinstance(own_time, float) else Cost(elapsed, cpu_ms(os.getpid()) - cpu_before)


def least_costs(actions: tuple[Action, Action], repeats: int) -> list[Cost]:
    """The actions take turns, so that a load on the machine weighs on both."""
    rounds = [[cost_of(action) for action in actions] for _ in range(repeats)]
    return [Cost(min(cost.ms for cost in costs), min((cost.cpu_ms for cost in costs if cost.cpu_ms), default=None)) for costs in zip(*rounds)]
