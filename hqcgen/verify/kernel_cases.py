"""Calls of each kernel on its own, with what the model says they return."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from hashlib import shake_256
from random import Random

import numpy as np

from ..hqc import code_model, model
from ..hqc.scheme import Scheme
from ..runners.protocol import Result
from ..signatures import Signature
from .hard_inputs import (
    ScriptedXof,
    contested_codeword,
    crowded_key_stream,
    crowded_noise_stream,
    damaged_word,
)


@dataclass(frozen=True)
class KernelCase:
    function: str
    inputs: dict[str, bytes]
    expected: dict[str, bytes]  # how each output starts
    count: int = 1
    view: Callable[[str, Result], bytes] = lambda name, result: result.outputs[name]
    operand: list[int] | None = None  # positions that ring_prepare must turn into the `operand` input

    def agrees(self, result: Result) -> bool:
        outputs_agree = all(
            self.view(name, result).startswith(value) for name, value in self.expected.items()
        )
        return outputs_agree and result.status == 0 and not result.wrote_outside


Maker = Callable[[Scheme, Random, dict[str, Signature]], Iterator[KernelCase]]
MAKERS: dict[str, Maker] = {}


def _cases_of(kernel: str) -> Callable[[Maker], Maker]:
    return lambda maker: MAKERS.setdefault(kernel, maker)


def _halfwords(values: list[int]) -> bytes:
    return np.array(values, "<u2").tobytes()


def _damaged_words(scheme: Scheme, random: Random) -> Iterator[tuple[bytes, bytes]]:
    """A message and its word, with each count of errors from 0 to t, and with an error at each position."""
    code = scheme.code.outer
    for errors in range(code.correctable + 1):
        message = random.randbytes(code.dimension)
        yield message, damaged_word(code, message, errors, random)
    for start in range(0, code.length, code.correctable):
        word = code_model.rs_encode(code, message)
        yield (
            message,
            bytes(
                symbol ^ random.randrange(1, 256) * (0 <= i - start < code.correctable)
                for i, symbol in enumerate(word)
            ),
        )


def _key_equation(scheme: Scheme, word: bytes) -> tuple[list[int], list[int], list[int]]:
    """The locator, the evaluator from degree 2t up, and the locator's value for each position."""
    code = scheme.code.outer
    syndromes = code_model.syndromes(code, word)[: 2 * code.correctable]
    locator = code_model.error_locator(code.field, syndromes)
    locator += [0] * (code.correctable + 1 - len(locator))
    evaluator = code_model.product(code.field, locator, syndromes)[len(syndromes) :][: code.correctable]
    return (
        locator,
        evaluator,
        [code_model.evaluate(code.field, locator, code.field.alpha(-p)) for p in code.degrees],
    )


@_cases_of("gf_multiply")
def _all_products(scheme: Scheme, *_: object) -> Iterator[KernelCase]:
    for a in range(256):
        products = bytes(scheme.code.outer.field.multiply(a ^ b, b) for b in range(256))
        yield KernelCase(
            "gf_multiply",
            {"a": bytes(a ^ b for b in range(256)), "b": bytes(range(256))},
            {"product": products},
        )


@_cases_of("syndromes")
def _syndromes(scheme: Scheme, random: Random, _: object) -> Iterator[KernelCase]:
    for _, word in _damaged_words(scheme, random):
        yield KernelCase(
            "syndromes",
            {"received": word},
            {"syndromes": bytes(code_model.syndromes(scheme.code.outer, word))},
        )


@_cases_of("locator")
def _locator(scheme: Scheme, random: Random, _: object) -> Iterator[KernelCase]:
    code = scheme.code.outer

    def normalised(name: str, result: Result) -> bytes:
        factor = code.field.power(result.outputs["locator"][0], -1)
        return bytes(code.field.multiply(factor, symbol) for symbol in result.outputs[name])

    for _, word in _damaged_words(scheme, random):
        locator, evaluator, _ = _key_equation(scheme, word)
        expected = {"locator": bytes(locator), "evaluator": bytes(evaluator)}
        yield KernelCase(
            "locator", {"syndromes": bytes(code_model.syndromes(code, word))}, expected, view=normalised
        )


@_cases_of("chien")
def _chien(scheme: Scheme, random: Random, _: object) -> Iterator[KernelCase]:
    for _, word in _damaged_words(scheme, random):
        locator, _, values = _key_equation(scheme, word)
        yield KernelCase("chien", {"locator": bytes(locator)}, {"values": bytes(values)})


@_cases_of("forney")
def _forney(scheme: Scheme, random: Random, _: object) -> Iterator[KernelCase]:
    for message, word in _damaged_words(scheme, random):
        inputs = dict(
            zip(("locator", "evaluator", "values"), map(bytes, _key_equation(scheme, word)), strict=True)
        )
        errors = bytes(
            a ^ b for a, b in zip(word, code_model.rs_encode(scheme.code.outer, message), strict=True)
        )
        yield KernelCase("forney", inputs, {"errors": errors})


def _decodings(scheme: Scheme, random: Random) -> Iterator[dict[str, bytes]]:
    code = scheme.code.outer
    for message, word in _damaged_words(scheme, random):
        yield {"received": word, "message": message} | ({"failed": b"\0"} if code.flags_failure else {})
    for excess in (1, 1, 2, 3, code.length) * code.flags_failure:
        word = damaged_word(code, message, min(code.correctable + excess, code.length), random)
        nearest = code_model.rs_encode(code, code_model.rs_decode(code, word))
        failed = sum(a != b for a, b in zip(word, nearest, strict=True)) > code.correctable
        yield {
            "received": word,
            "message": (word if failed else nearest)[code.message],
            "failed": bytes([failed]),
        }


@_cases_of("rs_decode")
@_cases_of("rs_decode_batch")
def _rs_decode(scheme: Scheme, random: Random, functions: dict[str, Signature]) -> Iterator[KernelCase]:
    (function,), words = functions.values(), list(_decodings(scheme, random))
    is_batch = function.name == "rs_decode_batch"
    lanes = function.parameters[0].size // scheme.code.outer.dimension if is_batch else 1
    for start in range(0, len(words) * (3 if is_batch else 1), lanes):
        chosen = [words[(start + lane) % len(words)] for lane in range(lanes)]
        buffers = {
            name: np.array([list(word[name]) for word in chosen], np.uint8).T.tobytes() for name in words[0]
        }
        yield KernelCase(function.name, {"received": buffers.pop("received")}, buffers)


@_cases_of("rs_encode")
def _rs_encode(scheme: Scheme, random: Random, _: object) -> Iterator[KernelCase]:
    for message in (random.randbytes(scheme.code.outer.dimension) for _ in range(8)):
        yield KernelCase(
            "rs_encode", {"message": message}, {"word": code_model.rs_encode(scheme.code.outer, message)}
        )


@_cases_of("rm_encode")
def _rm_encode(scheme: Scheme, random: Random, _: object) -> Iterator[KernelCase]:
    code, every_symbol = scheme.code.inner, bytes(random.sample(range(256), 256)) * 2
    for symbols in (every_symbol[at : at + code.blocks] for at in range(0, 256, code.blocks)):
        yield KernelCase("rm_encode", {"symbols": symbols}, {"codeword": code_model.rm_encode(code, symbols)})


@_cases_of("rm_decode")
@_cases_of("rm_decode_batch")
def _rm_decode(scheme: Scheme, random: Random, functions: dict[str, Signature]) -> Iterator[KernelCase]:
    (function,), code = functions.values(), scheme.code.inner
    if function.name == "rm_decode_batch":
        code = replace(code, blocks=function.parameters[0].size)
    for codeword in (contested_codeword(code, random) for _ in range(6)):
        yield KernelCase(
            function.name, {"codeword": codeword}, {"symbols": code_model.rm_decode(code, codeword)}
        )


@_cases_of("hadamard")
def _hadamard(scheme: Scheme, random: Random, _: object) -> Iterator[KernelCase]:
    code = scheme.code.inner

    def unpadded(name: str, result: Result) -> bytes:
        return np.frombuffer(result.outputs[name], "<i2").reshape(128, -1)[:, : code.blocks].tobytes()

    for codeword in (contested_codeword(code, random) for _ in range(4)):
        bits = np.unpackbits(np.frombuffer(codeword, np.uint8), bitorder="little").reshape(
            code.blocks, code.copies, 128
        )
        transform = (
            reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 7)
            @ bits.sum(axis=1, dtype=int)[:, np.arange(128) ^ code.flip].T
        )
        transform[0] -= 64 * code.copies
        yield KernelCase(
            "hadamard",
            {"codeword": codeword},
            {"transform": transform.astype("<i2").tobytes()},
            view=unpadded,
        )


@_cases_of("peak")
def _peak(scheme: Scheme, random: Random, functions: dict[str, Signature]) -> Iterator[KernelCase]:
    for values in (
        [0],
        [-1, 0, 1],
        [-320, 319, 320, *range(60)],
        [-32768, 32767, *[0] * 99],
        range(-32768, 32768),
    ):
        transform = np.array(random.choices(values, k=functions["peak"].parameters[1].size // 2)).reshape(
            128, -1
        )
        first = np.abs(transform).argmax(axis=0)[: scheme.code.inner.blocks]
        symbols = bytes(
            int(index) | 128 * int(transform[index, block] > 0) for block, index in enumerate(first)
        )
        yield KernelCase("peak", {"transform": transform.astype("<i2").tobytes()}, {"symbols": symbols})


@_cases_of("ring_product")
def _ring(scheme: Scheme, random: Random, _: object) -> Iterator[KernelCase]:
    n, weight = scheme.n, scheme.noise_weight
    for positions in (
        random.sample(range(n), weight),
        [*range(weight)],
        [*range(n - weight, n)],
        random.sample(range(0, n, min(64, n // weight)), weight),
    ):
        data = random.randbytes(scheme.ring_bytes - 1) + b"\xff"
        total = int.from_bytes(data, "little") ^ model.with_bits(positions)
        product = model.multiply(scheme, model.to_ring(scheme, data), positions)
        yield KernelCase(
            "ring_add",
            {"element": data, "positions": _halfwords(positions)},
            {"element": model.to_bytes(scheme, total)},
            weight,
        )
        yield KernelCase(
            "ring_product",
            {"dense": data},
            {"product": model.to_bytes(scheme, product)},
            weight,
            operand=positions,
        )
        other = random.randbytes(scheme.ring_bytes)
        both = {
            "product": product,
            "operand": model.multiply(scheme, model.to_ring(scheme, other), positions),
        }
        expected = {name: model.to_bytes(scheme, element) for name, element in both.items()}
        yield KernelCase("ring_product_pair", {"first": data, "second": other}, expected, operand=positions)


@_cases_of("samplers")
def _samplers(scheme: Scheme, random: Random, functions: dict[str, Signature]) -> Iterator[KernelCase]:
    for crowding in (0, 0, 1, 3, 8, 20):
        stream = crowded_key_stream(scheme, crowding, random)
        xof = ScriptedXof(scheme, stream)
        y, x = (_halfwords(model.sample_key(scheme, xof)) for _ in range(2))
        for name, expected in (("sample_key", {"y": y}), ("sample_keys", {"y": y, "x": x})):
            yield KernelCase(name, {"stream": stream[: functions[name].parameters[-1].size]}, expected)
        stream = crowded_noise_stream(scheme, 8 * crowding, random)
        yield KernelCase(
            "sample_noise",
            {"stream": stream},
            {"positions": _halfwords(model.sample_noise(scheme, ScriptedXof(scheme, stream)))},
        )


@_cases_of("keccak")
def _keccak(_: Scheme, random: Random, functions: dict[str, Signature]) -> Iterator[KernelCase]:
    """One block of SHAKE256, which shows the first 17 words of a permutation."""

    def side_by_side(blocks: list[bytes]) -> bytes:
        return np.array([np.frombuffer(block, "<u8") for block in blocks]).T.tobytes()

    for function in [*functions.values()] * 16:
        (state,) = function.parameters
        messages = [random.randbytes(135) for _ in range(state.size // 200)]
        inputs = {state.name: side_by_side([message + b"\x9f" + bytes(64) for message in messages])}
        yield KernelCase(
            function.name,
            inputs,
            {state.name: side_by_side([shake_256(message).digest(136) for message in messages])},
        )
