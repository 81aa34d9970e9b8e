"""Counts and traces from QEMU's own log, where it has no plugins.

That is slow, and shows no data addresses.
"""

import os
import subprocess
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeAlias, TypeVar

from .harness import Harness
from .protocol import Call, Divergence, Mode, Result
from .runner import exchange

T = TypeVar("T")
Trace: TypeAlias = "array[int]"


def observe(emulator: list[str], harness: Harness, calls: Sequence[Call], count: bool) -> list[Result]:
    results, found = follow(emulator, harness, calls, lambda traces: _compare(traces, calls), count)
    for result, (length, divergence) in zip(results, found, strict=True):
        result.instructions, result.divergence = length, divergence
    return results


def follow(
    emulator: list[str],
    harness: Harness,
    calls: Sequence[Call],
    read: Callable[[Iterator[Trace]], T],
    every_instruction: bool,
) -> tuple[list[Result], T]:
    """Gives `read` each marked call's trace: the address of every instruction, or only of every block."""
    options = ["-d", "exec,nochain"]
    if every_instruction:
        usage = subprocess.run([emulator[0], "-h"], capture_output=True, text=True).stdout
        options.append("-one-insn-per-tb" if "-one-insn-per-tb" in usage else "-singlestep")

    def read_log(log: Path) -> T:
        with log.open("rb") as lines:
            return read(_marked_traces(lines, harness))

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        log = Path(folder, "log")
        os.mkfifo(log)
        reading = pool.submit(read_log, log)
        with log.open("wb"):  # so that the reader ends even if QEMU never opens the log
            results = exchange([*emulator, *options, "-D", log, harness.executable], calls, harness.functions)
        return results, reading.result()


def _compare(traces: Iterator[Trace], calls: Sequence[Call]) -> list[tuple[int, Divergence | None]]:
    found, reference = [], array("Q")
    for trace, call in zip(traces, calls, strict=False):
        if Mode.NEW_REFERENCE in call.mode:
            reference = trace
        split = next((i for i, (a, b) in enumerate(zip(trace, reference, strict=False)) if a != b), -1)
        found.append((len(trace), None if trace == reference else Divergence(False, trace[split - 1])))
    return found


def _marked_traces(lines: Iterable[bytes], harness: Harness) -> Iterator[Trace]:
    starts = {name: span.start for span, name in harness.symbols.items()}
    begin, end, trace = starts["mark_begin"], starts["mark_end"], None
    for line in lines:
        if not line.startswith(b"Trace"):
            continue
        address = int(line.split(b"/", 2)[1], 16)
        if address == begin:
            trace = array("Q")
        elif trace is not None and address == end:
            yield trace
            trace = None
        elif trace is not None:
            trace.append(address)
