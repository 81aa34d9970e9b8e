from ...dsl import Builder, Matrix, Space, Symbols, stage, where
from ..codes import Code, ReedSolomon


def forney(
    locator: Symbols, evaluator: Symbols, values: Symbols, code: ReedSolomon, degrees: range
) -> Symbols:
    """With z = alpha^-p at a root, the error is z^(2t + first root) evaluator(z) / (z locator'(z)).

    Elsewhere it is zero.
    """

    def z_to_the(exponent: int, i: int) -> int:
        return code.field.alpha(-degrees[i] * exponent)

    scaled_powers = Matrix(lambda i, j: z_to_the(2 * code.correctable + code.first_root + j, i), len(degrees))
    odd_powers = Matrix(lambda i, j: z_to_the(j, i) * (j % 2), len(degrees))
    numerator = stage("numerator", scaled_powers @ evaluator)
    denominator = stage("denominator", odd_powers @ locator)
    return where(values.is_zero(), numerator * denominator.inverse(), values.space.zero())


def kernel(builder: Builder, code: Code) -> None:
    """The error at each position, from the outputs of `locator` and `chien`."""
    space, outer = Space(builder, code.outer.field), code.outer
    locator = space.input("locator", outer.correctable + 1)
    evaluator = space.input("evaluator", outer.correctable)
    values = space.input("values", outer.length)
    space.output("errors", forney(locator, evaluator, values, outer, outer.degrees))
