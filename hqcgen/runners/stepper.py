"""Traces x86-64 code by single-stepping it wherever it runs.

That is slow, so it is for what QEMU cannot run.
"""

import re
from collections.abc import Sequence

import numpy as np

from ..targets import Target
from ..toolchain.platforms import Platform
from .harness import Harness
from .protocol import Call, Mode, Result, as_groups
from .runner import Runner

# In the order of Linux's signal context.
_REGISTERS = [*(f"r{number}" for number in range(8, 16)), "di", "si", "bp", "bx", "dx", "ax", "cx", "sp"]
_IN_BRACKETS = re.compile(r"\[(.*?)\]")
_SAMPLES = 3  # of each group


class Stepper:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def obstacle(self, platform: Platform, target: Target) -> str | None:
        return self._runner.obstacle(platform, target)

    def sees_addresses(self, harness: Harness) -> bool:
        return True

    def trace(self, harness: Harness, groups: Sequence[Sequence[Call]]) -> list[tuple[Call, Result]]:
        sampled = [
            [group[i] for i in sorted({i * (len(group) - 1) // (_SAMPLES - 1) for i in range(_SAMPLES)})]
            for group in groups
        ]
        calls, sets = as_groups(sampled, Mode.STEP), _address_registers(harness)
        preparation = Call("prepare_stepping", {"sets": sets.tobytes()}, len(sets))
        return list(zip(calls, self._runner.run(harness, [preparation, *calls])[1:], strict=True))


def _address_registers(harness: Harness) -> np.ndarray:
    """For the instruction at each address, the registers that say which memory it touches."""
    sets = np.zeros(harness.instructions[-1][0] + 1, "<u2")
    for address, _, mnemonic, operands in harness.instructions:
        addressing = "sp" if mnemonic in ("lea", "nop") else " ".join(["sp", *_IN_BRACKETS.findall(operands)])
        sets[address] = sum(1 << bit for bit, name in enumerate(_REGISTERS) if name in addressing)
    return sets
