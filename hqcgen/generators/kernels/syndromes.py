from ...dsl import Builder, Matrix, Space, Symbols, stage
from ..codes import Code, ReedSolomon


def syndromes(received: Symbols, code: ReedSolomon, name: str = "syndromes") -> Symbols:
    """S[i] is the received polynomial at root i."""
    powers = Matrix(lambda i, j: code.field.alpha(code.roots[i] * code.degrees[j]), code.parity)
    return stage(name, powers @ received)


def kernel(builder: Builder, code: Code) -> None:
    """The syndromes of a Reed-Solomon word."""
    space = Space(builder, code.outer.field)
    space.output("syndromes", syndromes(space.input("received", code.outer.length), code.outer))
