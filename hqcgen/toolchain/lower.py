"""Lowers the pickled pipeline on standard input into the working folder, or leaves its refusal there.

It is a process of its own, because Halide can crash, and numbers its names per process.
"""

import pickle
import sys
from pathlib import Path

from ..dsl import KernelError

try:
    pickle.load(sys.stdin.buffer).lower(Path.cwd())
except KernelError as error:
    Path("refusal").write_bytes(pickle.dumps(error))
