"""How long a stage of work has still to run."""

from collections import deque

WINDOW_SECONDS = 15  # cached images fly by at first, so only the recent pace counts
SHORTEST_SAMPLE_SECONDS = 1.5


class Pace:
    def __init__(self) -> None:
        self._stage = ""
        self._samples: deque[tuple[float, int]] = deque()

    def seconds_left(self, stage: str, done: int, total: int, now: float) -> float | None:
        """Take a report into account. None until there is enough to go on."""
        if stage != self._stage or (self._samples and done < self._samples[-1][1]):
            self._stage = stage
            self._samples.clear()
        self._samples.append((now, done))
        while len(self._samples) > 2 and now - self._samples[1][0] > WINDOW_SECONDS:
            self._samples.popleft()
        then, done_then = self._samples[0]
        if not total or now - then < SHORTEST_SAMPLE_SECONDS or done == done_then:
            return None
        return (total - done) * (now - then) / (done - done_then)


def in_words(seconds: float) -> str:
    if seconds < 5:
        return "a few seconds left"
    if seconds < 57.5:
        return f"about {5 * round(seconds / 5)} s left"
    minutes = round(seconds / 60)
    return f"about {minutes} min left" if minutes < 90 else f"about {minutes // 60} h {minutes % 60} min left"
