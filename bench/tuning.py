"""Regenerates the table of docs/tuning.md: untuned defaults beside shipped schedules, in one run."""

from hqcgen.hqc.scheme import LEVELS, Scheme
from hqcgen.runners.choice import CannotRunError, candidates, runner_for
from hqcgen.targets import TARGETS
from hqcgen.toolchain.kernels import Kernel
from hqcgen.toolchain.library import library_kernels
from hqcgen.toolchain.platforms import PLATFORMS, default_platform
from hqcgen.toolchain.schedule_files import Schedules
from hqcgen.tuning.judge import Judge
from pages import DOCS, rewrite, table


def compare(judge: Judge) -> str:
    untuned = judge.compile({})
    shipped = judge.compile(
        {name: knob.value for name, knob in Schedules().apply(judge.kernel).knobs.items()}
    )
    # In both orders, since a place in the program can be worth more than the difference.
    races = [judge.race([untuned, shipped][::order], rounds=30)[::order] for order in (1, -1)]
    before, after = map(min, zip(*races, strict=True))
    return (
        f"{before:,.0f}"
        if untuned.compiled.object == shipped.compiled.object
        else f"{before:,.0f} → {after:,.0f}"
    )


def main() -> None:
    rows = []
    places = [(default_platform([target]), target) for target in TARGETS.values()]
    for platform, target in [*places, (PLATFORMS["cortex-m4"], PLATFORMS["cortex-m4"].target("portable"))]:
        try:
            runner = runner_for(candidates(None), platform, target)
        except CannotRunError:
            continue
        for name in library_kernels(target):
            judges = [
                Judge(Kernel(name, Scheme("5.0", level), target, platform, "kernel"), runner)
                for level in LEVELS
            ]
            rows.append([f"`{target.full_name}`", f"`{name}`", judges[0].unit, *map(compare, judges)])
    rewrite(
        DOCS / "tuning.md",
        {"results": table(["target", "kernel", "unit", *(f"HQC-{level}" for level in LEVELS)], rows)},
    )


if __name__ == "__main__":
    main()
