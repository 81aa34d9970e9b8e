"""Runs under the Hexagon SDK's simulator, which reports processor cycles."""

import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..templating import sources
from ..toolchain.objects import Unit
from ..toolchain.platforms import Platform
from ..toolchain.tools import run
from .harness import Harness
from .protocol import Call, Result, decode, encode
from .runner import CrashError, Runner, finish


def _sdk_programs() -> Path | None:
    root = os.environ.get("HEXAGON_SDK_ROOT")
    found = Path(root).absolute().glob("tools/HEXAGON_Tools/*/Tools/bin/hexagon-sim") if root else ()
    return max((path.parent for path in found), default=None)


def hosted(harness: Harness) -> Unit:
    """The harness over a C library, in place of Linux."""
    return replace(
        harness.unit, files={**harness.unit.files, "system.h": sources("runners/hosted.h")["hosted.h"]}
    )


class HexagonSim(Runner):
    name = "hexagon-sim"

    def machine(self, platform: Platform) -> str:
        programs = _sdk_programs()
        return f"hexagon-sim {programs and programs.parents[1].name}, as v66"

    def platform_obstacle(self, platform: Platform) -> str | None:
        if platform.architecture != "hexagon":
            return "hexagon-sim runs only Hexagon code"
        return None if _sdk_programs() else "HEXAGON_SDK_ROOT names no Hexagon SDK with hexagon-sim"

    def unit(self, platform: Platform) -> str:
        return "Pcycles"

    def run(self, harness: Harness, calls: Sequence[Call]) -> list[Result]:
        return self._simulate(harness, [calls])[0][0]

    def costs(self, harness: Harness, calls: Sequence[Call], rounds: int) -> list[float]:
        """The simulator gives one total for a run, so a call costs what one more repeat of it adds."""
        runs = [
            [replace(call, randomness=2 * call.randomness, repeats=repeats)]
            for call in calls
            for repeats in (0, 1)
        ]
        totals = [cycles for _, cycles in self._simulate(harness, runs)]
        return [twice - once for once, twice in zip(totals[::2], totals[1::2], strict=True)]

    def _simulate(self, harness: Harness, runs: Sequence[Sequence[Call]]) -> list[tuple[list[Result], int]]:
        programs, found = _sdk_programs(), []
        assert programs is not None
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            hosted(harness).write(folder)
            clang = (programs / "hexagon-clang", "-mv66", "-mhvx", "-mhvx-length=128B", "-O2")
            # Without -fPIC, LLVM 21 can relocate the wrong half of a duplex instruction.
            run("hexagon-clang", [*clang, "-fPIC", "-c", harness.unit.main, "-o", "harness.o"], folder)
            run("hexagon-clang", [*clang, "harness.o", *harness.objects, "-o", "harness"], folder)
            for calls in runs:
                (folder / "requests").write_bytes(encode(calls, harness.functions))
                (folder / "responses").write_bytes(b"")
                done = finish(["env", "-C", name, programs / "hexagon-sim", "-mv66", "harness"], b"")
                results = list(decode((folder / "responses").read_bytes(), calls, harness.functions))
                total = re.search(rb"Total: .*Pcycles=(\d+)", done.stdout + done.stderr)
                if len(results) < len(calls) or not total:
                    raise CrashError(
                        f"the harness stopped early under hexagon-sim, with status {done.returncode}"
                    )
                found.append((results, int(total[1])))
        return found
