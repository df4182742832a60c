"""Timing contestants in turn. Each lives in its own process, so that thread pools and settings stay apart."""

import importlib
import multiprocessing
import os
import time
from collections.abc import Sequence
from itertools import product
from multiprocessing.connection import Connection
from statistics import median
from typing import Any, NamedTuple

SETTLING_SECONDS = 0.2  # idle threads spin for a while, on the cores that the next contestant needs
CORES = sorted(os.sched_getaffinity(0))[:2]


class Entry(NamedTuple):
    """`maker` is `module.function`. Given `settings`, it returns a function that does some work and counts it."""

    maker: str
    job: Any
    settings: dict[str, Any]
    cores: int = 2


def entries(maker: str, job: Any, cores: int = 2, **choices: list[Any]) -> list[Entry]:
    """One for each combination of the settings' values."""
    return [
        Entry(maker, job, dict(zip(choices, each, strict=True)), cores) for each in product(*choices.values())
    ]


class Result(NamedTuple):
    settings: dict[str, Any]
    rates: list[float]  # one a round

    @property
    def rate(self) -> float:
        return median(self.rates)

    @property
    def described(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.settings.items())

    def ratios(self, other: "Result") -> list[float]:
        return [ours / theirs for ours, theirs in zip(self.rates, other.rates, strict=True)]


def spread(values: Sequence[float], form: str) -> str:
    return f"{median(values):{form}} ({min(values):{form}}–{max(values):{form}})"


class Contestant:
    def __init__(self, entry: Entry) -> None:
        self.settings = entry.settings
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(entry, theirs))
        self._process.start()
        theirs.close()
        self._pipe.recv()

    def rate(self, seconds: float) -> float:
        time.sleep(SETTLING_SECONDS)
        self._pipe.send(seconds)
        return self._pipe.recv()

    def close(self) -> None:
        self._pipe.send(None)
        self._process.join()


def _serve(entry: Entry, pipe: Connection) -> None:
    os.sched_setaffinity(0, CORES[: entry.cores])
    module, _, function = entry.maker.partition(".")
    work = getattr(importlib.import_module(module), function)(entry.job, **entry.settings)
    work()
    pipe.send(None)
    while seconds := pipe.recv():
        began, done = time.perf_counter(), 0
        while (spent := time.perf_counter() - began) < seconds:
            done += work()
        pipe.send(done / spent)


def fastest(entries: Sequence[Entry], seconds: float) -> Contestant:
    best, best_rate = Contestant(entries[0]), 0.0
    for entry in entries[1:]:
        best_rate = best_rate or best.rate(seconds)
        rival = Contestant(entry)
        if (rate := rival.rate(seconds)) > best_rate:
            best, rival, best_rate = rival, best, rate
        rival.close()
    return best


def race(teams: dict[str, Sequence[Entry]], rounds: int, seconds: float) -> dict[str, Result]:
    """Each team's fastest entry in a trial, then those in turn."""
    field = {name: fastest(entries, seconds) for name, entries in teams.items()}
    results = {name: Result(contestant.settings, []) for name, contestant in field.items()}
    for turn in range(rounds):
        for name in list(field)[:: 1 if turn % 2 else -1]:
            results[name].rates.append(field[name].rate(seconds))
    for contestant in field.values():
        contestant.close()
    return results
