"""The kernel language over Halide. It imports nothing else of hqcgen."""

from .blocks import Blocks
from .builder import MOST_BUFFERS, Builder, Port
from .errors import SECRET_BRANCH, SECRET_INDEX, KernelError, KnobError, UnknownKnobError
from .field import Field
from .knobs import Knob, Knobs, Value, powers_of_two
from .machine import Carrier, Instruction, Machine, Primitive, constant, shufflevector
from .matrix import Matrix
from .primitives import if_bit, xor_all
from .secrecy import require_constant_time
from .stages import COLUMN, GROUP, ROW, Stage, compute_together, unroll_knob, unroll_rows
from .symbols import Space, Symbols, stage
from .tournament import first_largest
from .vectors import Integers, Mask, Vector, iterate, where

__all__ = [
    "COLUMN",
    "GROUP",
    "MOST_BUFFERS",
    "ROW",
    "SECRET_BRANCH",
    "SECRET_INDEX",
    "Blocks",
    "Builder",
    "Carrier",
    "Field",
    "Instruction",
    "Integers",
    "KernelError",
    "Knob",
    "KnobError",
    "Knobs",
    "Machine",
    "Mask",
    "Matrix",
    "Port",
    "Primitive",
    "Space",
    "Stage",
    "Symbols",
    "UnknownKnobError",
    "Value",
    "Vector",
    "compute_together",
    "constant",
    "first_largest",
    "if_bit",
    "iterate",
    "powers_of_two",
    "require_constant_time",
    "shufflevector",
    "stage",
    "unroll_knob",
    "unroll_rows",
    "where",
    "xor_all",
]
