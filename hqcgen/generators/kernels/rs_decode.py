from ...dsl import Builder, Space, stage, where
from ..codes import Code, ReedSolomon
from .chien import chien
from .forney import forney
from .locator import locate
from .syndromes import syndromes


def kernel(builder: Builder, code: Code) -> None:
    """The message of a Reed-Solomon word with at most t wrong symbols.

    Where there is a `failed`, it is 1 for a word that lies further than t from every codeword, else 0. Such a
    word's message is left as it came.
    """
    decode(Space(builder, code.outer.field), code.outer)


def decode(space: Space, outer: ReedSolomon) -> None:
    received = space.input("received", outer.length)
    locator, evaluator = locate(syndromes(received, outer), outer)
    degrees = outer.degrees if outer.flags_failure else outer.degrees[outer.message]
    errors = forney(locator, evaluator, chien(locator, outer, degrees), outer, degrees)
    if not outer.flags_failure:
        space.output("message", received[outer.message] + errors)
        return
    # At most t symbols changed, so the word was correctable exactly if it is now a codeword.
    errors = stage("errors", errors)
    failed = ~syndromes(stage("corrected", received + errors), outer, "recheck").is_all_zero()
    flag = stage("failed", where(failed, space.one(), space.zero()))
    space.output(
        "message", received[outer.message] + where(flag.is_zero(), errors[outer.message], space.zero())
    )
    space.output("failed", flag)
