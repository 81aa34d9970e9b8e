"""The files of one kernel on its own."""

import json
import shlex
from collections.abc import Callable
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from ..errors import HqcgenError
from ..templating import render
from .cache import cached, tool_versions
from .inspection import variable_time_instructions
from .kernels import Generated
from .object_files import read_object
from .objects import Object, code_flags, compile_unit
from .package import MANIFEST_FORMAT
from .stack import CallGraph
from .tools import zig

MANIFEST_SUFFIX = ".kernel.json"


def _command(generated: Generated) -> str:
    kernel = generated.kernel
    source = kernel.user_kernel.file_name if kernel.user_kernel else kernel.name
    options = (
        f"--target {kernel.target.name} --platform {kernel.platform.name} --profile {kernel.profile.name}"
    )
    if not kernel.user_kernel:
        options += f" --spec {kernel.scheme.revision.name} --level {kernel.scheme.level}"
    settings = kernel.scheme.parameters | {name: knob.value for name, knob in generated.knobs.items()}
    words = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
    return f"hqcgen generate {source} {options} {shlex.join(words)}".strip()


def _stack(generated: Generated, compiled: Object) -> dict[str, int]:
    calls = CallGraph([compiled], generated.kernel.platform.architecture)
    return {symbol: calls.peak(symbol) for symbol in map(generated.symbol, generated.signatures)}


def _header(generated: Generated, compiled: Object) -> str:
    return render(
        "toolchain/kernel.h.j2",
        generated=generated,
        name=compiled.name,
        command=_command(generated),
        stack=_stack(generated, compiled),
    )


def _manifest(generated: Generated, compiled: Object) -> str:
    """What `hqcgen verify` needs to check the object."""
    kernel = generated.kernel
    manifest = {
        "format": MANIFEST_FORMAT,
        "command": _command(generated),
        "tools": tool_versions(),
        "name": kernel.name,
        "stem": kernel.stem,
        "platform": kernel.platform.name,
        "target": kernel.target.name,
        "spec": kernel.scheme.revision.name,
        "level": kernel.scheme.level,
        "parameters": kernel.scheme.parameters,
        "object_sha256": sha256(compiled.path.read_bytes()).hexdigest(),
        "stack": _stack(generated, compiled),
        "functions": [asdict(signature) for signature in generated.signatures],
        "examples": generated.examples,
    }
    return json.dumps(manifest, indent=1) + "\n"


def _optimised_ir(generated: Generated, _: Object) -> str:
    unit = generated.unit

    def produce(folder: Path) -> None:
        unit.write(folder)
        zig("clang", [*code_flags(unit), "-S", "-emit-llvm", unit.main, "-o", "optimised.ll"], folder)

    return (cached(("llvm", unit, code_flags(unit)), produce) / "optimised.ll").read_text()


def _statement(generated: Generated, _: Object) -> str:
    if generated.statement is None:
        raise HqcgenError(
            f"{generated.kernel.name} is C and has no Halide statement; emit object, header, asm or llvm"
        )
    return generated.statement.read_text()


EMITTERS: dict[str, tuple[str, Callable[[Generated, Object], bytes | str]]] = {
    "object": ("o", lambda _, compiled: compiled.path.read_bytes()),
    "header": ("h", _header),
    "asm": ("s", lambda _, compiled: compiled.assembly),
    "llvm": ("ll", _optimised_ir),
    "stmt": ("stmt", _statement),
}


def kernel_files(generated: Generated, forms: list[str]) -> dict[str, bytes | str]:
    compiled = compile_unit(generated.unit)
    if findings := variable_time_instructions([read_object(compiled.path)], generated.kernel.platform):
        raise HqcgenError(f"refusing to write an unsafe kernel: {findings[0]}")
    name, emitters = generated.kernel.name, (EMITTERS[form] for form in forms)
    files = {f"{name}.{suffix}": emit(generated, compiled) for suffix, emit in emitters}
    return files | ({name + MANIFEST_SUFFIX: _manifest(generated, compiled)} if "object" in forms else {})
