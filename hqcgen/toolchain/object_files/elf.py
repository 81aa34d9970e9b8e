from io import BytesIO

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from .member import Member, Section, Symbol

_ARCHITECTURES = {"EM_X86_64": "x86_64", "EM_AARCH64": "aarch64", "EM_QDSP6": "hexagon", "EM_ARM": "arm"}


def read(name: str, data: bytes) -> Member:
    elf = ELFFile(BytesIO(data))
    sections, symbols = [], []
    for section in elf.iter_sections():
        kinds = (SH_FLAGS.SHF_ALLOC, SH_FLAGS.SHF_WRITE, SH_FLAGS.SHF_EXECINSTR)
        is_loaded, is_writable, is_executable = (bool(section["sh_flags"] & kind) for kind in kinds)
        sections.append(
            Section(section.name, section["sh_size"], section.data(), is_loaded, is_writable, is_executable)
        )
        if isinstance(section, SymbolTableSection):
            symbols = [
                Symbol(
                    s.name,
                    {"SHN_UNDEF": None}.get(s["st_shndx"], s["st_shndx"]),
                    s["st_value"],
                    s["st_info"]["bind"] != "STB_LOCAL",
                )
                for s in section.iter_symbols()
            ]
    return Member(name, "ELF", _ARCHITECTURES.get(elf["e_machine"], str(elf["e_machine"])), sections, symbols)
