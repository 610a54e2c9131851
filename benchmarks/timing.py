"""Time rocwise and its peers in turn, on the same inputs, once their answers agree."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

Call = Callable[[], Any]

_ROUNDS = 5
_AGREE = partial(np.testing.assert_allclose, rtol=1e-9)


@dataclass
class Race:
    """`entrants` makes a call for each name, rocwise's first. Preparing inputs is not timed."""

    work: str
    target: float
    entrants: Callable[[], Mapping[str, Call]]
    check: Callable[[Any, Any], None] = _AGREE


class SelfTimed(NamedTuple):
    """The answer of a peer that is run once, and says itself how long the work took."""

    answer: Any
    seconds: float


def best_times(calls: Mapping[str, Call], seconds_each: float = 1.0) -> dict[str, float]:
    """Rounds alternate between the calls, so that a noisy spell hits them all."""
    best = dict.fromkeys(calls, np.inf)
    for round_ in range(_ROUNDS):
        for name, call in calls.items():
            if round_ and round_ * best[name] > seconds_each * 4:
                continue
            deadline = time.perf_counter() + seconds_each / _ROUNDS
            while (start := time.perf_counter()) < deadline:
                call()
                best[name] = min(best[name], time.perf_counter() - start)
    return best


def run(races: Sequence[Race]) -> None:
    print("| Work | rocwise | Fastest peer | Ratio | Target |\n|---|---|---|---|---|")
    for race in races:
        calls = race.entrants()
        answers = {name: _first_run(call) for name, call in calls.items()}
        ours = answers.pop("rocwise").answer
        for theirs in answers.values():
            race.check(ours, theirs.answer)
        times = {name: one.seconds for name, one in answers.items() if one.seconds < np.inf}
        times |= best_times({name: call for name, call in calls.items() if name not in times})
        own = times.pop("rocwise")
        peer = min(times, key=times.__getitem__)
        ratio = times[peer] / own
        target = f"{race.target:.2g}x" if race.target < 1 else f"{race.target:g}x"
        cells = [
            race.work,
            duration(own),
            f"{peer}, {duration(times[peer])}",
            f"{ratio:.3g}x",
            target,
        ]
        print(f"| {' | '.join(cells)}{' MISSED' * (ratio < race.target)} |", flush=True)


def _first_run(call: Call) -> SelfTimed:
    answer = call()
    return answer if isinstance(answer, SelfTimed) else SelfTimed(answer, np.inf)


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"
