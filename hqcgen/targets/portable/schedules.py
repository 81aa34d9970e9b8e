"""Nothing is known about the registers, so stages go through memory and loops stay loops."""

from ...dsl import COLUMN, Builder, Value, compute_together, unroll_knob

DEFAULTS: dict[str, Value] = {}
WORD_DEFAULTS: dict[str, Value] = {
    "loops": "rolled",
    "rounds_per_turn": 1,
    "shifter_levels": 2,
    "shifter_unroll": 32,
    "scatter_tile": 6,
    "scatter_groups": 40,
}


def schedule(builder: Builder) -> None:
    compute_together(builder.stages("counts", "butterflies"), COLUMN)
    unroll_knob(builder.stages("peak"), builder.knobs, default=4, most=4)
