"""A share of some work, which can be divided further."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise


@dataclass(frozen=True)
class Progress:
    report: Callable[[str, float], None]  # the activity, and the share of all the work that is done
    activity: str = ""
    start: float = 0.0
    end: float = 1.0

    def __call__(self, done: float) -> None:
        self.report(self.activity, self.start + done * (self.end - self.start))

    def doing(self, activity: str) -> "Progress":
        named = replace(self, activity=activity)
        named(0)
        return named

    def split(self, *costs: float) -> list["Progress"]:
        scale = (self.end - self.start) / (sum(costs) or 1)
        marks = [self.start + scale * total for total in accumulate(costs, initial=0)]
        return [replace(self, start=start, end=end) for start, end in pairwise(marks)]


SILENT = Progress(lambda activity, done: None)
