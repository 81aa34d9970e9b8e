"""HQC's revisions and security levels. A new revision is one more record in REVISIONS."""

from dataclasses import dataclass, replace
from typing import Literal

from ..dsl import Field
from ..generators.codes import Code, ReedMuller, ReedSolomon

SEED_BYTES = 32
SALT_BYTES = 16
SHARED_SECRET_BYTES = 32


@dataclass(frozen=True)
class Level:
    n: int
    blocks: int
    message_bytes: int
    copies: int


LEVELS = {1: Level(17669, 46, 16, 3), 3: Level(35851, 56, 24, 5), 5: Level(57637, 90, 32, 5)}


@dataclass(frozen=True)
class Revision:
    name: str
    weights: dict[int, tuple[int, int]]  # of a key vector and of a noise vector, by level
    field: Field
    flip: int
    xof_suffix: bytes
    xof_alignment: int  # a read moves the XOF on by a multiple of this
    key_seed_suffix: int | None  # the byte after the key seed; None for the message length
    draw_order: Literal["little", "big"]
    draws_in_blocks: bool  # a key vector reads `weight` draws at a time, and drops what it leaves
    seed_is_secret_key: bool
    known_answer_generator: Literal["aes", "shake"]
    known_answer_digests: dict[int, str]
    shortfall_bits: int = 256  # the constant-time key sampler fails with probability below 2^-this


_5_1 = Revision(
    name="5.1",
    weights={1: (67, 76), 3: (101, 114), 5: (132, 150)},
    field=Field(0x11B, 3),
    flip=7,
    xof_suffix=b"",
    xof_alignment=1,
    key_seed_suffix=None,
    draw_order="little",
    draws_in_blocks=False,
    seed_is_secret_key=True,
    known_answer_generator="aes",
    known_answer_digests={
        1: "c3f6ce304a00685e3aa356ef7cd81dbb35d985a1ff7123610bed9582e3638c1e",
        3: "7dcb2b670d1e108c0d7dc0c88b466c63c121de5ac4f96fd2e868c7040065a4ff",
        5: "e5066df4ec3dbe012d60a4a66ce5e0c2f1996d11af8a8eb66333f15b51095edb",
    },
)
_5_0 = Revision(
    name="5.0",
    weights={1: (66, 75), 3: (100, 114), 5: (131, 149)},
    field=Field(0x11D, 2),
    flip=0,
    xof_suffix=b"\x01",
    xof_alignment=8,
    key_seed_suffix=1,
    draw_order="big",
    draws_in_blocks=True,
    seed_is_secret_key=False,
    known_answer_generator="shake",
    known_answer_digests={
        1: "84c3812eedbddde674e0a5370ecc9bfd0f71a0006cf7bcf2b1e2e26363d638a7",
        3: "ba3f3d1e70fe73c666bede150ca7dbd0f332fc02959fe5178f8de8141b712b14",
        5: "43dd50d6f91d9d85085558e66e2ec0168b403ded47c6dad43cd2acfddca2f618",
    },
)
_5_0_NEXT = replace(
    _5_0,
    name="5.0-next",
    xof_alignment=1,
    draw_order="little",
    draws_in_blocks=False,
    known_answer_digests={
        1: "f4135530c7c6bab0d2a49eca78118310c06721518d8df3774cc5201e66ae9cd2",
        3: "edbb4725ddc4e882fea460c9d04ca6499266be3d6cacd2909c05c744fc45901b",
        5: "68d45adf1528f09554c452a5cde29929f73369b1d5374835252118c55541af5a",
    },
)
REVISIONS = {revision.name: revision for revision in (_5_1, _5_0, _5_0_NEXT)}
DEFAULT_REVISION = _5_1.name


class Scheme:
    """One revision at one level, with every size that follows."""

    def __init__(self, spec: str, level: int) -> None:
        self.revision, self.level = REVISIONS[spec], level
        sizes = LEVELS[level]
        self.n, self.message_bytes = sizes.n, sizes.message_bytes
        self.key_weight, self.noise_weight = self.revision.weights[level]
        self.code = Code(
            ReedSolomon(self.revision.field, sizes.blocks, sizes.message_bytes),
            ReedMuller(sizes.blocks, sizes.copies, self.revision.flip),
        )
        suffix = self.revision.key_seed_suffix
        self.key_seed_suffix = self.message_bytes if suffix is None else suffix
        self.parameters: dict[str, str] = {}  # in which it differs from HQC
        self.codeword_bytes = 16 * sizes.copies * sizes.blocks
        self.coins_bytes = self.message_bytes + SALT_BYTES
        self.public_key_bytes = SEED_BYTES + self.ring_bytes
        self.ciphertext_bytes = self.ring_bytes + self.codeword_bytes + SALT_BYTES
        stored_fields = self.public_key_bytes + SEED_BYTES + self.message_bytes
        self.secret_key_bytes = SEED_BYTES + (0 if self.revision.seed_is_secret_key else stored_fields)

    @property
    def ring_bytes(self) -> int:
        return -(-self.n // 8)
