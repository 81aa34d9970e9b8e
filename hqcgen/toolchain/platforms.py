"""Where a library will run: an architecture and an operating system, if any."""

import platform as host
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..errors import HqcgenError
from ..targets import TARGETS, Target


@dataclass(frozen=True)
class System:
    name: str
    triple: str  # after the architecture
    object_format: Literal["ELF", "Mach-O", "COFF"]
    compiler_flags: tuple[str, ...]
    imports: tuple[str, ...]  # all that the library may need of it: randomness, then CPU features
    libraries: tuple[str, ...] = ()  # that provide those, beyond the C library


@dataclass(frozen=True)
class Platform:
    """All are little-endian, as the C requires."""

    name: str
    architecture: str
    system: System | None
    triple: str
    halide: str
    compiler_flags: tuple[str, ...]
    has_vectors: bool = True  # in its baseline
    directives: str = ""  # that end each assembly file

    @property
    def object_format(self) -> str:
        return self.system.object_format if self.system else "ELF"

    @property
    def has_shared_libraries(self) -> bool:
        return "-fno-pic" not in self.compiler_flags

    def fits(self, target: Target) -> bool:
        return target.architecture in (None, self.architecture)

    @property
    def targets(self) -> list[Target]:
        return [self.target(name) for name, target in TARGETS.items() if self.fits(target)]

    def target(self, name: str) -> Target:
        target = TARGETS[name]
        if not self.fits(target):
            choices = ", ".join(fitting.name for fitting in self.targets)
            raise HqcgenError(f"target {name} does not run on {self.name}; choose from {choices}")
        return target if self.has_vectors else target.without_vectors or target


_ELF = ("-fPIC", "-fstack-clash-protection")
_SYSTEMS = (
    System("linux", "linux-gnu", "ELF", _ELF, ("getentropy", "getauxval")),
    System("android", "linux-android21", "ELF", _ELF, ("arc4random_buf", "getauxval")),
    System("macos", "apple-macos11", "Mach-O", (), ("getentropy", "sysctlbyname")),
    # MinGW and Microsoft name the stack probe differently, so api.c probes instead.
    System(
        "windows",
        "windows-gnu",
        "COFF",
        ("-mno-stack-arg-probe",),
        ("SystemFunction036", "IsProcessorFeaturePresent"),
        ("advapi32",),
    ),
)
_ARCHITECTURES = {
    # A red zone would hide part of a frame from the stack accounting.
    "x86_64": ("x86-64-noos", ("-march=x86-64", "-mno-red-zone")),
    "aarch64": ("arm-64-noos", ("-march=armv8-a",)),
}
# Halide has neither a Hexagon without HVX nor Thumb. For WebAssembly it writes plain 32-bit IR.
_SCALAR_32 = "wasm-32-wasmrt"
# No call passes a float, a wide character or an enum, so say that any convention for them may link.
_ANY_ARM_ABI = ".eabi_attribute 18, 0\n.eabi_attribute 26, 0\n.eabi_attribute 28, 3\n"


def _platforms() -> Iterator[Platform]:
    for system in _SYSTEMS:
        for architecture, (halide, flags) in _ARCHITECTURES.items():
            name, triple = f"{architecture}-{system.name}", f"{architecture}-{system.triple}"
            yield Platform(name, architecture, system, triple, halide, flags + system.compiler_flags)
    # For small code, LLVM would call helpers of the SDK to save registers.
    hexagon = ("-mv66", "-fPIC", "-G0", "-mllvm", "-spill-func-threshold-Os=99")
    yield Platform("hexagon", "hexagon", None, "hexagon-unknown-elf", _SCALAR_32, hexagon, False)
    # Constants among the instructions would stop the disassembler that checks them.
    thumb = ("-mcpu=cortex-m4", "-mfloat-abi=soft", "-mexecute-only", "-fomit-frame-pointer", "-fno-pic")
    yield Platform("cortex-m4", "arm", None, "thumbv7em-none-eabi", _SCALAR_32, thumb, False, _ANY_ARM_ABI)


PLATFORMS = {platform.name: platform for platform in _platforms()}
HOST = f"{host.machine()}-{host.system().lower()}"


def default_platform(targets: list[Target]) -> Platform:
    """The host's if the targets fit it, else the first that they do fit."""
    for platform in sorted(PLATFORMS.values(), key=lambda platform: platform.name != HOST):
        if all(map(platform.fits, targets)):
            return platform
    raise HqcgenError(f"no platform runs all of {', '.join(t.name for t in targets)}; build them separately")
