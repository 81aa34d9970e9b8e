from hqcgen.dsl import Field, Matrix, Space, stage, where

FIELD = Field(0x11D, 2)
SQUARES = [FIELD.multiply(x, x) for x in range(256)]


def kernel(builder):
    """Four checksums of the squared data, skipping symbols whose key is zero."""
    space = Space(builder, FIELD)
    data, key = space.input("data", 40), space.input("key", 40)
    kept = where(key == 0, space.zero(), data.looked_up(SQUARES))
    space.output("sums", stage("sums", Matrix(lambda i, j: FIELD.alpha(i * j), 4) @ kept))


def reference(data, key):
    sums = [0] * 4
    for i in range(4):
        for j in range(40):
            sums[i] ^= FIELD.multiply(FIELD.alpha(i * j), SQUARES[data[j]] if key[j] else 0)
    return {"sums": sums}
