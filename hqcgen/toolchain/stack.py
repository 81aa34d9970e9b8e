"""The most stack that a function can use, from the compiler's frames and the calls in its assembly."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from .objects import Object

# A return address, and the realignment of a frame that holds vectors.
CALL_OVERHEAD = {"x86_64": 8 + 64, "aarch64": 16, "arm": 8, "hexagon": 8 + 128}

_CALL = re.compile(r"\b(?:callq?|j[a-z]+|b[a-z.]{0,4}|jump(?::n?t)?)\s+#{0,2}_?([A-Za-z]\w*)")


def _function_bodies(assembly: str, names: Collection[str]) -> dict[str, str]:
    """Mach-O puts an underscore before each name."""
    if not names:
        return {}
    label = re.compile(rf"^_?({'|'.join(map(re.escape, names))}):", re.MULTILINE)
    _, *pieces = label.split(assembly)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


class CallGraph:
    def __init__(self, objects: Iterable[Object], architecture: str) -> None:
        self._overhead = CALL_OVERHEAD[architecture]
        self._functions: dict[tuple[str, str], tuple[int, set[str]]] = {}
        self._home: dict[str, str] = {}
        self._depth = cache(self._uncached_depth)
        self.add(objects)

    def add(self, objects: Iterable[Object]) -> None:
        for unit in objects:
            frames = unit.frames
            for name, body in _function_bodies(unit.assembly, frames).items():
                self._functions[unit.name, name] = (frames[name], set(_CALL.findall(body)))
                self._home[name] = unit.name

    def peak(self, function: str) -> int:
        return self._depth(self._home[function], function)

    def _uncached_depth(self, unit: str, function: str) -> int:
        frame, callees = self._functions[unit, function]
        # A static function hides any of the same name elsewhere.
        homes = {name: unit if (unit, name) in self._functions else self._home.get(name) for name in callees}
        below = (self._depth(home, name) for name, home in homes.items() if home)
        return frame + self._overhead + max(below, default=0)
