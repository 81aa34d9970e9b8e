"""Thirty-two narrow registers: a column of butterflies nearly fits, and loop overhead counts."""

from ...dsl import COLUMN, Builder, Value, compute_together, unroll_knob, unroll_rows

DEFAULTS: dict[str, Value] = {
    "lanes": 2,
    "compare_block": 8,
    "schoolbook_length": 4,
    "shifter_unroll": 64,
    "scatter_tile": 16,
    "scatter_groups": 40,
    "round_order": "by_step",
    "toom_unroll": 4,
    "inlined_length": 8,
}


def schedule(builder: Builder) -> None:
    compute_together(builder.stages("counts", "butterflies"), COLUMN)
    unroll_rows(builder.stages("counts", "combine"), builder.knobs)
    unroll_knob(builder.stages("*_sum"), builder.knobs, default=4, most=16)
    unroll_knob(builder.stages("locator", "strongest"), builder.knobs, default=1, most=4)
    unroll_knob(builder.stages("peak"), builder.knobs, default=4, most=4)
