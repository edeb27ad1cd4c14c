"""What every benchmark reports, and how it is timed."""

import statistics
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    target: str = ""
    note: str = ""


def show(topic: str, figures: Iterable[Figure]) -> None:
    print(f"\n### {topic}\n\n| Figure | Measured | Target | Note |\n|---|--:|---|---|")
    for figure in figures:
        value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
        print(f"| {figure.name} | {value} {figure.unit} | {figure.target} | {figure.note} |", flush=True)


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median time on the wall clock, which is what a user waits."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began
