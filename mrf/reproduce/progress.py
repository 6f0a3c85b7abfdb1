"""Count a run's jobs, and estimate the time that is left."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple


class _Job(NamedTuple):
    rule: str
    threads: int
    start: float

    def cost(self, now: float) -> float:
        return self.threads * (now - self.start)


class Progress:
    """The state of a run, whose times are seconds since its start.

    Jobs take from a second to an hour, so each counts by its cost in core-seconds. `planned` is
    the number of jobs of each rule, and `reference` what a rule's jobs once cost together.
    """

    def __init__(self, planned: Mapping[str, int], reference: Mapping[str, float]) -> None:
        self.total = sum(planned.values())
        self.done = 0
        self._waiting = Counter(planned)
        self._known = {rule: reference[rule] / planned[rule] for rule in planned.keys() & reference}
        self._running: dict[int, _Job] = {}
        self._costs: dict[str, list[float]] = defaultdict(list)

    def start(self, job: int, rule: str, threads: int, now: float) -> None:
        self._waiting[rule] -= 1
        self._running[job] = _Job(rule, threads, now)

    def finish(self, job: int, now: float) -> None:
        if ended := self._running.pop(job, None):
            self.done += 1
            self._costs[ended.rule].append(ended.cost(now))

    def fail(self, job: int) -> None:
        """Put a job back, since Snakemake may try it again."""
        if ended := self._running.pop(job, None):
            self._waiting[ended.rule] += 1

    @property
    def running(self) -> list[str]:
        """The rules that have a job running."""
        return list(dict.fromkeys(job.rule for job in self._running.values()))

    def seconds_left(self, now: float) -> float | None:
        """Return the cost that is left over the rate so far, or None before there is a rate."""
        if not self.done or now <= 0:
            return None
        usual = self._known | {rule: fmean(costs) for rule, costs in self._costs.items()}
        running = [(job.rule, job.cost(now)) for job in self._running.values()]
        for rule, cost in running:
            usual[rule] = max(usual.get(rule, 0), cost)
        unknown = fmean(usual.values())
        left = sum(count * usual.get(rule, unknown) for rule, count in (+self._waiting).items())
        left += sum(usual[rule] - cost for rule, cost in running)
        spent = sum(map(sum, self._costs.values())) + sum(cost for _, cost in running)
        # A run starts with downloads and brief jobs, which leave its cores half idle.
        cores = max(spent / now, sum(job.threads for job in self._running.values()), 1)
        return left / cores
