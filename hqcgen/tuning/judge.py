"""Compiles, checks and measures the candidates for one kernel."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256

from ..bench.usage import kernel_calls
from ..bench.workloads import kernel_call
from ..dsl import Value
from ..errors import HqcgenError
from ..runners.harness import Harness
from ..runners.runner import Runner
from ..toolchain.kernels import Generated, Kernel
from ..toolchain.tools import time_limit
from ..verify.kernel_check import CompiledKernel

Settings = Mapping[str, Value]
_TRACING_SECONDS = 1800


class RejectedError(HqcgenError):
    """This candidate cannot be used. The search goes on."""


@dataclass(frozen=True)
class Candidate:
    compiled: CompiledKernel
    size: int
    stack: int


class Judge:
    def __init__(self, kernel: Kernel, runner: Runner) -> None:
        self.kernel, self.runner = kernel, runner
        self.unit = runner.unit(kernel.platform)

    @property
    def is_noisy(self) -> bool:
        return self.unit == "ns"

    def compile(self, settings: Settings) -> Candidate:
        """Different code gets different symbols, so that it can race in one program."""
        kernel = replace(self.kernel, settings=dict(settings))
        digest = sha256(repr(kernel.generate().unit).encode()).hexdigest()[:12]
        generated = replace(kernel, stem=f"candidate_{digest}").generate()
        compiled = CompiledKernel(generated, self.runner)
        return Candidate(compiled, compiled.size, compiled.stack)

    def require_right_answers(self, candidate: Candidate) -> None:
        if findings := candidate.compiled.wrong_answers():
            raise RejectedError(f"wrong: {findings[0]}")

    def require_constant_time(self, candidate: Candidate) -> None:
        with time_limit(_TRACING_SECONDS):  # it is known to finish, and single-stepping is slow
            findings = candidate.compiled.leaks()
        if findings:
            raise RejectedError(f"leaks: {findings[0]}")

    def race(self, candidates: Sequence[Candidate], rounds: int) -> list[float]:
        """What each would cost one key exchange, with all of them taking turns in one run."""
        entrants = [candidate.compiled for candidate in candidates]
        functions = {symbol: f for entrant in entrants for symbol, f in entrant.functions.items()}
        objects = list(dict.fromkeys(entrant.object.path for entrant in entrants))
        weight = self.kernel.scheme.noise_weight
        calls = [kernel_call(symbol, function, weight) for symbol, function in functions.items()]
        costs = self.runner.costs(Harness(self.kernel.platform, objects, functions), calls, rounds)
        cost_of = dict(zip(functions, costs, strict=True))
        return [
            sum(
                cost_of[f"{e.kernel.stem}_{name}"] * count
                for name, count in _calls_per_exchange(e.generated).items()
            )
            for e in entrants
        ]


def _calls_per_exchange(generated: Generated) -> dict[str, int]:
    """A function that the KEM never calls counts once."""
    knobs = {name: knob.value for name, knob in generated.knobs.items()}
    calls = sum(kernel_calls(generated.kernel.scheme, knobs).values(), Counter[str]())
    return {function.name: calls[function.name] or 1 for function in generated.signatures}
