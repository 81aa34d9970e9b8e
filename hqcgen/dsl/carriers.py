"""Carries primitives through Halide, which has no way to call an instruction from Python.

An operation that no kernel needs stands in for them: a use of a primitive is written
`carry(carry(x, y), selector)`, where the selector is a parameter that names the primitive.
x and y are first mixed with two more parameters, so that neither Halide nor LLVM reasons about them.
`resolve` swaps each such pair for the target's instruction. The caller then passes zero for every
parameter, which leaves no trace of them.
"""

import re
from collections.abc import Sequence

import halide as hl

from .errors import KernelError
from .machine import Machine, Primitive

_DEFINITION = re.compile(r"^\s*(%\S+) = (.*)$", re.MULTILINE)
_DIVISION = re.compile(r"[suf](div|rem) ")


class Carriers:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._zeros = [hl.Param(hl.Int(32), f"zero_{side}") for side in "xy"]
        self._selectors: dict[tuple[Primitive, tuple[int, ...]], hl.Param] = {}

    @property
    def parameters(self) -> list[hl.Param]:
        return [*self._zeros, *self._selectors.values()]

    def opaque(self, x: hl.Expr) -> hl.Expr:
        return x ^ hl.cast(x.type(), self._zeros[0])

    def apply(self, primitive: Primitive, x: hl.Expr, y: hl.Expr, constants: Sequence[int] = ()) -> hl.Expr:
        kind, use = hl.Int(x.type().bits()), (primitive, tuple(constants))
        if use not in self._selectors:
            self._selectors[use] = hl.Param(kind, f"selector_{len(self._selectors)}")
        carry = self._machine.carrier.operation
        hidden = (hl.cast(kind, v) ^ hl.cast(kind, zero) for v, zero in zip((x, y), self._zeros, strict=True))
        return hl.cast(x.type(), carry(carry(*hidden), self._selectors[use]))

    def resolve(self, module: str) -> str:
        """The LLVM module, of one function, with every carrier replaced by its instruction."""
        definitions = dict(_DEFINITION.findall(module))
        found = {name: re.search(self._machine.carrier.in_llvm, text) for name, text in definitions.items()}
        carriers = {name: match for name, match in found.items() if match}
        selectors = {f"%{selector.name()}": use for use, selector in self._selectors.items()}

        def origin(value: str) -> str:
            """Follows a broadcast back to its parameter."""
            while value in definitions and re.match(
                r"shufflevector|insertelement|bitcast|.ext|.*splat", definitions[value]
            ):
                value = re.findall(r"%[\w.$-]+", definitions[value])[0]
            return value

        outer = {name: match for name, match in carriers.items() if origin(match["y"]) in selectors}
        inner = {match["x"] for match in outer.values()}
        functions = {}

        def replace(definition: re.Match[str]) -> str:
            name, text = definition.groups()
            if name in inner and name in carriers:
                return ""
            if name in outer and (pair := carriers.get(outer[name]["x"])):
                selector, kind = origin(outer[name]["y"]), pair["type"]
                functions[selector] = self._function(selector[1:], kind, *selectors[selector])
                return f"{name} = call {kind} @{selector[1:]}({kind} {pair['x']}, {kind} {pair['y']})"
            if name in carriers or _DIVISION.match(text):
                raise KernelError("a kernel cannot divide, or apply a primitive to scalars")
            return definition.group()

        return _DEFINITION.sub(replace, module) + "".join(functions.values())

    def _function(self, name: str, kind: str, primitive: Primitive, constants: Sequence[int]) -> str:
        vector = f"<{self._machine.lanes} x i{self._selectors[primitive, tuple(constants)].type().bits()}>"
        return f"""define internal {kind} @{name}({kind} %left, {kind} %right) alwaysinline {{
%x = bitcast {kind} %left to {vector}
%y = bitcast {kind} %right to {vector}
{self._machine.instruction(primitive)(constants)}
%result = bitcast {vector} %r to {kind}
ret {kind} %result
}}
"""
