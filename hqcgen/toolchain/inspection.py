"""Checks that read finished objects: their instructions, symbols and sections."""

import re
import struct
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import capstone

from .object_files import Member
from .platforms import Platform

# pdep and pext are microcoded before Zen 3. A gather's or a string instruction's time follows its operands.
_X86 = re.compile(r"(i|v|f|fi)?div|v?sqrt|fsqrt|fprem|pdep|pext$|vp?gather|vp?scatter|rep\w* (cmps|scas)")
_ARM = re.compile(r"[usfv]div|[fv]sqrt")
_DISASSEMBLERS = {
    "x86_64": (capstone.CS_ARCH_X86, capstone.CS_MODE_64, _X86),
    "aarch64": (capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM, _ARM),
    "arm": (capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS, _ARM),
}
# Capstone has no Hexagon. It divides integers in helper functions, and floats from these seeds.
_HEXAGON = {
    "sfrecipa": (0xFFE00080, 0xEBE00080),
    "sfinvsqrta": (0xFFE00080, 0x8BE00000),
    "vgather or vscatter": (0xFF000000, 0x2F000000),
}
_CONDITIONAL = re.compile(r"(j(?!mp)\w+|b\.?(eq|ne|hs|lo|mi|pl|hi|ls|ge|lt|gt|le)|[ct]bn?z)$")
_DIVIDE_HELPER = re.compile(r"__\w*(div|mod)")


def disassembler(architecture: str) -> capstone.Cs:
    return capstone.Cs(*_DISASSEMBLERS[architecture][:2])


def changes(path: Path, digest: str) -> list[str]:
    is_same = sha256(path.read_bytes()).hexdigest() == digest
    return [] if is_same else [f"{path.name} has changed since it was built"]


def variable_time_instructions(members: list[Member], platform: Platform) -> list[str]:
    findings = []
    for member in members:
        findings += [
            f"{member.name} calls {name}" for name in sorted(member.undefined) if _DIVIDE_HELPER.match(name)
        ]
        for section in (section for section in member.sections if section.is_executable):
            function = section.name.removeprefix(".text.").removeprefix(".text$")
            found = dict.fromkeys(_suspects(section.contents, platform.architecture))
            findings += [f"{name} in {function} ({member.name})" for name in found]
    return findings


def _destination(operands: str) -> int:
    return int(operands.split()[-1].lstrip("#"), 0)


def _suspects(code: bytes, architecture: str) -> Iterator[str]:
    if architecture == "hexagon":
        words = (
            word for (word,) in struct.iter_unpack("<I", code) if word & 0xC000
        )  # the others are duplexes
        yield from (name for word in words for name, (mask, bits) in _HEXAGON.items() if word & mask == bits)
        return
    pattern, decoded = _DISASSEMBLERS[architecture][2], 0
    for address, size, mnemonic, operands in disassembler(architecture).disasm_lite(code, 0):
        decoded += size
        if pattern.match(mnemonic):
            yield mnemonic
        is_local = size == (4 if architecture == "aarch64" else 2)  # a longer jump may await its relocation
        if is_local and _CONDITIONAL.match(mnemonic) and _destination(operands) == address + size:
            yield f"{mnemonic} to the next instruction"  # which no trace would show
    if decoded < len(code):
        yield f"an instruction that cannot be decoded, {code[decoded : decoded + 8].hex()},"


def foreign_symbols(members: list[Member], platform: Platform, prefix: str) -> list[str]:
    """Globals without the prefix, and needs beyond the documented ones."""
    provided = {name for member in members for name in member.defined}
    provided |= (
        {*platform.system.imports} if platform.system else {f"{prefix}_randombytes", "_GLOBAL_OFFSET_TABLE_"}
    )
    return [
        *(
            f"{m.name} defines {name}, without the prefix"
            for m in members
            for name in sorted(m.defined)
            if not name.startswith(prefix)
        ),
        *(f"{m.name} needs {name}" for m in members for name in sorted(m.undefined - provided)),
    ]


def writable_data(members: list[Member], prefix: str) -> list[str]:
    def allowed_size(member: Member) -> int:
        return 4 * (f"{prefix}_chosen_target" in member.defined)

    return [
        f"{member.name} has writable data in {', '.join(section.name for section in writable)}"
        for member in members
        if (writable := [section for section in member.sections if section.is_writable and section.size])
        and sum(section.size for section in writable) > allowed_size(member)
    ]


def executable_stacks(members: list[Member]) -> list[str]:
    """Only ELF has them unless it is told otherwise."""

    def declines(member: Member) -> bool:
        return any(s.name == ".note.GNU-stack" and not s.is_executable for s in member.sections)

    return [
        f"{m.name} asks for an executable stack"
        for m in members
        if m.object_format == "ELF" and not declines(m)
    ]
