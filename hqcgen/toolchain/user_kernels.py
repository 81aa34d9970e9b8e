"""A kernel that a user wrote, in a file of its own. docs/kernels.md describes the file."""

import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from ..dsl import SECRET_BRANCH, SECRET_INDEX, KernelError, KnobError, Port
from ..errors import HqcgenError

Example = dict[str, dict[str, str]]  # `inputs` and `outputs`, by name, in hexadecimal
_RANDOM_EXAMPLES = 16
_HALIDE_COMPLAINTS = {"cannot be converted to a bool": SECRET_BRANCH, "unbounded": SECRET_INDEX}


@dataclass(frozen=True)
class UserKernel:
    file_name: str
    source: bytes

    @classmethod
    def read(cls, path: Path) -> "UserKernel":
        if not re.fullmatch(r"[A-Za-z]\w*", path.stem, re.ASCII):
            raise HqcgenError(
                f"{path.name} names a C function, so it takes only letters, digits and underscores"
            )
        return cls(path.name, path.read_bytes())

    @property
    def name(self) -> str:
        return self.file_name.removesuffix(".py")

    def function(self, name: str) -> Callable[..., Any] | None:
        namespace: dict[str, Any] = {"__name__": self.name}
        exec(compile(self.source, self.file_name, "exec"), namespace)
        found = namespace.get(name)
        return found if callable(found) else None

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turns whatever goes wrong into one line that names the place in the file."""
        try:
            yield
        except KnobError:
            raise
        except (Exception, SystemExit) as error:
            lines = [
                f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == self.file_name
            ]
            place = f"{self.file_name}, line {lines[-1]}" if lines else self.file_name
            cause = str(error) if isinstance(error, KernelError) else f"{type(error).__name__}: {error}"
            cause = next((advice for words, advice in _HALIDE_COMPLAINTS.items() if words in cause), cause)
            raise KernelError(f"{place}: {cause}") from error

    def examples(self, ports: Sequence[Port]) -> list[Example]:
        """What the file's `reference` makes of seeded inputs. Without one, the outputs are empty."""
        reference, random = self.function("reference"), Random(0)
        alphabets = [b"\0", b"\xff", b"\0\1", b"\0\0\0\1\x80\xff", *[bytes(range(256))] * _RANDOM_EXAMPLES]
        sizes = {port.name: port.used_size for port in ports if port.is_output}
        examples = []
        for alphabet in alphabets:
            inputs = {
                p.name: bytes(random.choices(alphabet, k=p.used_size)) for p in ports if not p.is_output
            }
            answer = reference(**inputs) if reference else {}
            if not isinstance(answer, dict):
                raise KernelError(f"reference must return a dictionary with the keys {', '.join(sizes)}")
            outputs = {name: bytes(list(values)) for name, values in answer.items()}
            if reference and (found := {name: len(data) for name, data in outputs.items()}) != sizes:
                raise KernelError(f"reference returns outputs of the sizes {found}, and the kernel {sizes}")
            examples.append({"inputs": _in_hex(inputs), "outputs": _in_hex(outputs)})
        return examples


def _in_hex(buffers: dict[str, bytes]) -> dict[str, str]:
    return {name: data.hex() for name, data in buffers.items()}
