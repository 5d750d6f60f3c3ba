"""How every benchmark takes a time or a peak of memory, and prints a table."""

import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence


def seconds(*jobs: Callable[[], object], budget: float = 1.0) -> list[float]:
    """Return each job's best time. Jobs take turns, so that noise falls on all of them alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(3):
        for i, job in enumerate(jobs):
            deadline = time.perf_counter() + budget / (3 * len(jobs))
            while True:
                start = time.perf_counter()
                job()
                end = time.perf_counter()
                best[i] = min(best[i], end - start)
                if end > deadline:
                    break
    return best


def peak_bytes(job: Callable[[], object]) -> int:
    """Return the most memory that Python and NumPy held at once for the job."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def duration(seconds: float) -> str:
    """Write a time with three significant digits."""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def speed_up(ours: float, theirs: float) -> str:
    """Write how many times as fast we are; under 1, the peer wins."""
    return f"{float(f'{theirs / ours:.2g}'):g}×"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
