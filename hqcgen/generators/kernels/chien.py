from ...dsl import Builder, Matrix, Space, Symbols, stage
from ..codes import Code, ReedSolomon


def chien(locator: Symbols, code: ReedSolomon, degrees: range) -> Symbols:
    """The locator at alpha^-p for each degree p: zero where that symbol is wrong."""
    powers = Matrix(lambda i, j: code.field.alpha(-degrees[i] * j), len(degrees))
    return stage("chien", powers @ locator)


def kernel(builder: Builder, code: Code) -> None:
    """The locator's value for each position of the shortened code; zero marks an error."""
    space, outer = Space(builder, code.outer.field), code.outer
    space.output("values", chien(space.input("locator", outer.correctable + 1), outer, outer.degrees))
