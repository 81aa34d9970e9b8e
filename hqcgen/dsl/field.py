"""GF(256) on plain integers, for the tables that kernels are built from."""

from dataclasses import dataclass
from functools import cached_property

from .errors import KernelError


@dataclass(frozen=True)
class Field:
    """Polynomials over GF(2) modulo `modulus`; `generator` is the primitive element alpha."""

    modulus: int
    generator: int

    @classmethod
    def of(cls, modulus: int, generator: int | None = None) -> "Field":
        """Checks both. The generator defaults to the smallest."""
        candidates = (cls(modulus, x) for x in range(2, 256)) if 0x100 <= modulus < 0x200 else ()
        if not (smallest := next((field for field in candidates if field._is_whole), None)):
            raise KernelError(f"modulus {modulus:#x} is not irreducible of degree 8; 0x11d and 0x11b are")
        field = smallest if generator is None else cls(modulus, generator)
        if not 0 < field.generator < 256 or not field._is_whole:
            raise KernelError(
                f"generator {generator} is not primitive modulo {modulus:#x}; {smallest.generator} is"
            )
        return field

    @property
    def _is_whole(self) -> bool:
        return len(set(self._powers) - {0}) == 255

    def multiply(self, a: int, b: int) -> int:
        return self.alpha(self._logarithms[a] + self._logarithms[b]) if a and b else 0

    def alpha(self, exponent: int) -> int:
        return self._powers[exponent % 255]

    def power(self, a: int, exponent: int) -> int:
        return self.alpha(self._logarithms[a] * exponent) if a else int(exponent == 0)

    @cached_property
    def _powers(self) -> list[int]:
        powers = [1]
        while len(powers) < 255:
            product = 0
            for bit in reversed(range(8)):
                product = (
                    product << 1 ^ (product >> 7) * self.modulus ^ (self.generator >> bit & 1) * powers[-1]
                )
            powers.append(product)
        return powers

    @cached_property
    def _logarithms(self) -> dict[int, int]:
        return {power: exponent for exponent, power in enumerate(self._powers)}
