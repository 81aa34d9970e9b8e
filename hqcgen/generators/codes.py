"""The error-correcting codes that kernels are generated for."""

from dataclasses import dataclass

from ..dsl import Field


@dataclass(frozen=True)
class ReedSolomon:
    """Shortened and systematic. The generator polynomial has `parity` roots, from alpha^first_root up.

    A word starts at its lowest degree, with the parity; or at its highest, with the message.
    """

    field: Field
    length: int
    dimension: int
    first_root: int = 1
    is_message_first: bool = False
    flags_failure: bool = False  # whether the decoder says that it could not correct a word

    @property
    def degrees(self) -> range:
        """Of each symbol of a word."""
        return range(self.length)[:: -1 if self.is_message_first else 1]

    @property
    def message(self) -> slice:
        return slice(0, self.dimension) if self.is_message_first else slice(self.parity, self.length)

    @property
    def roots(self) -> range:
        """As powers of alpha."""
        return range(self.first_root, self.first_root + self.parity)

    @property
    def parity(self) -> int:
        return self.length - self.dimension

    @property
    def correctable(self) -> int:
        return self.parity // 2


@dataclass(frozen=True)
class ReedMuller:
    """RM(1, 7), repeated. Bit j of symbol s is parity(s & (j ^ flip) & 127) ^ (s >> 7)."""

    blocks: int
    copies: int
    flip: int


@dataclass(frozen=True)
class Code:
    outer: ReedSolomon
    inner: ReedMuller
