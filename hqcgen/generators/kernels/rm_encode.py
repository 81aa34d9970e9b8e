import halide as hl
import numpy as np

from ...dsl import Blocks, Builder, if_bit, xor_all
from ..codes import Code


def kernel(builder: Builder, code: Code) -> None:
    """The repeated Reed-Muller block of each symbol."""
    inner = code.inner
    symbols = builder.input("symbols", inner.blocks)
    bits = [[(j ^ inner.flip | 128) >> bit & 1 for j in range(128)] for bit in range(8)]
    generator = builder.table(np.tile(np.packbits(bits, axis=1, bitorder="little"), -(-builder.lanes // 16)))

    def run(symbol: hl.Expr, lane: hl.Expr) -> hl.Expr:
        return xor_all(if_bit(symbol, bit, generator[lane, bit]) for bit in range(8))

    Blocks(builder, inner.blocks, inner.copies).output("codeword", symbols, run)
