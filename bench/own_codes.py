"""Regenerates the table of docs/own-codes.md."""

from hqcgen.bench.workloads import kernel_call
from hqcgen.hqc.own_codes import varied
from hqcgen.hqc.scheme import Scheme
from hqcgen.runners.choice import candidates, runner_for
from hqcgen.targets import TARGETS
from hqcgen.toolchain.kernels import Kernel
from hqcgen.toolchain.platforms import default_platform
from hqcgen.verify.kernel_check import CompiledKernel
from pages import DOCS, rewrite, table
from runs import figure

COLUMNS = {"avx2": "µs", "neon": "instructions", "neon-pmull": "instructions", "hvx": "packets"}
JOBS = {
    "RS(255, 223)": ("rs_decode", {"n": "255", "k": "223"}),
    "RS(26, 19)": ("rs_decode", {"n": "26", "k": "19"}),
    "BIKE, weight 71": ("ring_product", {"n": "12323", "weight": "71"}),
    "BIKE, weight 134": ("ring_product", {"n": "12323", "weight": "134"}),
}


def cost(name: str, parameters: dict[str, str], target_name: str) -> str:
    target, scheme = TARGETS[target_name], varied(Scheme("5.0", 1), name, parameters)
    platform = default_platform([target])
    runner = runner_for(candidates(None), platform, target)
    kernel = CompiledKernel(Kernel(name, scheme, target, platform, "k").generate(), runner)
    symbols = [symbol for symbol in (f"k_{name}", "k_ring_prepare") if symbol in kernel.functions]
    calls = [kernel_call(symbol, kernel.functions[symbol], scheme.noise_weight) for symbol in symbols]
    return figure(sum(runner.costs(kernel.harness, calls, rounds=10)), runner.unit(platform))


if __name__ == "__main__":
    rows = ([title, *(cost(*job, target) for target in COLUMNS)] for title, job in JOBS.items())
    columns = [f"`{target}`, {unit}" for target, unit in COLUMNS.items()]
    rewrite(DOCS / "own-codes.md", {"costs": table(["", *columns], rows)})
