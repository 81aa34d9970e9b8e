"""A named Func with fixed extents: the unit that a target's schedule works on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import halide as hl

from .knobs import Knobs, powers_of_two

# Every stage spans a prefix of (X, ROW, COLUMN). X is split into VECTOR and LANE.
X, ROW, COLUMN = hl.Var("x"), hl.Var("row"), hl.Var("column")
VECTOR, LANE = hl.Var("vector"), hl.Var("lane")
# The kernel's outermost loop, for work that is done a vector's worth at a time.
GROUP = hl.Var("group")


@dataclass
class Stage:
    """Until a schedule says otherwise, a stage is vectorised, stored whole, and loops over the rest."""

    name: str
    func: hl.Func
    extents: list[tuple[hl.Var, int]]
    steps: hl.RVar | None = None  # the serial loop of a reduction or a recurrence
    step_count: int = 0
    _inside: tuple["Stage", hl.Var] | None = field(default=None, init=False)

    def __call__(self, *indices: hl.Expr | int) -> hl.Expr:
        return hl.Expr(self.func[(*indices, GROUP)])

    def planes(self, *indices: hl.Expr | int) -> list[hl.Expr]:
        count = self.func.outputs()
        return (
            [hl.Expr(self.func[(*indices, GROUP)][i]) for i in range(count)]
            if count > 1
            else [self(*indices)]
        )

    def compute_inside(self, consumer: "Stage", loop: hl.Var) -> None:
        """Computes one slice of the last dimension in each turn of that loop, so it can stay in registers."""
        self._inside = (consumer, loop)

    def unroll_steps(self, factor: int) -> None:
        if self.steps is None:
            return
        if factor >= self.step_count:
            self.func.update().unroll(self.steps)
        elif factor > 1:
            self.func.update().unroll(self.steps, factor, hl.TailStrategy.GuardWithIf)

    def place(self, group_loop: hl.LoopLevel) -> None:
        level = hl.LoopLevel(self._inside[0].func, self._inside[1]) if self._inside else group_loop
        # Stack memory above a few KiB would come from halide_malloc; Register never does.
        self.func.compute_at(level).store_in(hl.MemoryType.Register)
        for var, extent in self.extents[:-1] if self._inside else self.extents:
            self.func.bound(var, 0, extent)


def compute_together(stages: Sequence[Stage], loop: hl.Var) -> None:
    """Computes the others inside that loop of the last."""
    for stage in stages[:-1]:
        stage.compute_inside(stages[-1], loop)


def unroll_knob(
    stages: Iterable[Stage], knobs: Knobs, default: int, most: int, is_inert: bool = False
) -> None:
    """Gives each serial loop a knob named `<stage>_unroll`. An inert one leaves the loop rolled."""
    for stage in stages:
        factor = knobs.choose(f"{stage.name}_unroll", powers_of_two(most), default, is_inert)
        stage.unroll_steps(1 if is_inert else factor)


def unroll_rows(stages: Sequence[Stage], knobs: Knobs) -> None:
    if stages and not knobs.rolls_loops():
        for stage in stages:
            stage.func.unroll(ROW)
